"""When a brand or a place that holds another's name is the same one."""

import re

from ranking_pipeline.names.model import Doubt
from ranking_pipeline.names.profile import Profile
from ranking_pipeline.names.rarity import (
    activity,
    are_distinctive,
    is_everyday,
    is_known,
    is_rare,
    is_typo,
    is_very_common,
)
from ranking_pipeline.names.vocabulary import Vocabulary
from ranking_pipeline.names.words import is_unspaced

_SUBTITLE = re.compile(r":| and the ")


def name_doubt(short: Profile, long: Profile, extra: list[str], vocabulary: Vocabulary) -> Doubt | None:
    """Why the names may be two things. `extra` holds the core words that only the longer has."""
    if _named_after(short, long, vocabulary) or _named_after(long, short, vocabulary):
        return Doubt.NAMED_AFTER
    if short.words == long.words:
        return None
    if bool(_SUBTITLE.search(short.written)) != bool(_SUBTITLE.search(long.written)):
        return Doubt.SHARED_WORDS
    if not extra and set(short.words) <= long.every and "of" not in short.every ^ long.every:
        return None
    rare = are_distinctive(short.core, vocabulary.topic_words)
    other_trade = _own_trade(short, long, vocabulary) and not _share_trade(short, long, vocabulary)
    # `Painters` is no new word beside `Painting`, and a mistyped trade is none either.
    trade = set(short.words).difference(short.core)
    extra = [w for w in extra if not any(activity(w) == activity(each) or is_typo(w, each) for each in trade)]
    if not extra:
        if not rare and (_inverts(short, long) or _inverts(long, short)):
            return Doubt.WORD_ORDER
        return Doubt.OTHER_TRADE if other_trade and _own_trade(long, short, vocabulary) else None
    if short.core in long.parts:
        return None
    own_words = trade.difference(long.every, long.pairs) and not _share_trade(short, long, vocabulary)
    if (other_trade if rare else own_words) or short.aside - long.every:
        return Doubt.SHARED_WORDS
    if long.core[0] in extra and not long.core[0].startswith(short.core[0]):
        return _doubt_about_front(short, long, rare)
    # Two things seldom share a rare name, but many share an ordinary or famous one: `Uber Eats`.
    # Even after a rare name, one everyday word is how makers name their other products: `Zoho Books`.
    another_product = long.words == (*short.words, extra[0]) and is_everyday(extra[0])
    same = (rare and not another_product) or _adds_little(short, long, extra, vocabulary)
    return None if same else Doubt.SHARED_WORDS


def _doubt_about_front(short: Profile, long: Profile, rare: bool) -> Doubt | None:
    """A maker may stand before a name, as in `Atlassian Jira`, but `New` or `West` makes another name."""
    first, front = short.core[0], long.core[0]
    if rare and len(short.core) > 1:
        return None
    if is_unspaced(first) and len(long.core) == 1:
        return Doubt.WORD_IN_FRONT if front[2:] == first else Doubt.SHARED_WORDS
    if long.core[1:] != short.core or long.word_after(front) != short.words[0] or is_very_common(front):
        return Doubt.SHARED_WORDS
    return None if rare and len(short.words) == 1 and not is_known(first) else Doubt.WORD_IN_FRONT


def _adds_little(short: Profile, long: Profile, extra: list[str], vocabulary: Vocabulary) -> bool:
    """What may follow even an ordinary name: the topic's common words, an initial, or what an owner sells."""
    several = len(short.core) > 1
    if is_unspaced(short.core[0]):
        return several or vocabulary.kind == "place"
    if short.written.endswith("'s") or (several and _continues_a_list(short, long)):
        return True
    if short.words[-1] not in short.core and long.words[: len(short.words)] == short.words:
        # The name already ends in its trade, so the rest spells that out: `Ace Auto Glass`.
        return True
    return all(word in vocabulary.topic_words or (several and len(word) == 1) for word in extra)


def _continues_a_list(short: Profile, long: Profile) -> bool:
    """`Smith Fence` and `Smith Fence & Deck`."""
    rest = long.sequence[len(short.sequence) :]
    return long.sequence[: -len(rest) or None] == short.sequence and rest[:1] == ("and",) and len(rest) <= 3


def _own_trade(one: Profile, other: Profile, vocabulary: Vocabulary) -> set[str]:
    """The words outside the core that only one name has, less those that would suit any name in the topic."""
    own = set(one.words).difference(one.core, other.every, other.pairs, vocabulary.question)
    if any(map(is_rare, one.core)):
        own -= vocabulary.descriptive | vocabulary.legal_forms
    theirs = set(map(activity, other.words))
    return {word for word in own if activity(word) not in theirs}


def _share_trade(one: Profile, other: Profile, vocabulary: Vocabulary) -> bool:
    """`Smith Heating & Air` and `Smith Heating & Cooling`."""
    shared = set(one.words[1:]).intersection(other.words[1:])
    return any(word not in one.core or word not in other.core for word in shared - vocabulary.legal_forms)


def _named_after(place: Profile, other: Profile, vocabulary: Vocabulary) -> bool:
    """A place that already says what it is, and a name that goes on from there: `Hyde Park Hotel`."""
    if vocabulary.kind != "place" or not (place.words and other.words):
        return False
    last, ending = place.words[-1], other.words[-1]
    if ending in vocabulary.landmarks and ending not in place.joined and other.words[:2] == place.words[:2]:
        return True
    if last not in vocabulary.landmarks and last not in vocabulary.generic:
        return False
    after = other.word_after(last)
    if not after or after in place.every or after in vocabulary.question or after in vocabulary.filler:
        return False
    if last in vocabulary.landmarks:
        return after not in other.aside
    return after in vocabulary.generic or after in vocabulary.landmarks


def _inverts(one: Profile, other: Profile) -> bool:
    """`Bank of China` is not `China Bank`, nor is `University of Miami` `Miami University`."""
    return "of" in one.every - other.every and one.words[0] in other.words[1:]
