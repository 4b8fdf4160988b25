"""When a brand or a place that holds another's name is the same one."""

import re
from itertools import pairwise

from ranking_pipeline.names.profile import Profile
from ranking_pipeline.names.rarity import activity, are_distinctive, is_everyday, is_known, is_rare, is_typo
from ranking_pipeline.names.vocabulary import Vocabulary
from ranking_pipeline.names.words import is_unspaced

WORD_IN_FRONT, SHARED_WORDS = "a word in front", "shared words"
_SUBTITLE = re.compile(r":| and the ")


def name_doubt(short: Profile, long: Profile, extra: list[str], vocabulary: Vocabulary) -> str:
    """Why the names may be two things, or nothing. `extra` holds the core words that only the longer has."""
    rare = are_distinctive(short.core, vocabulary.topic_words)
    own_short, own_long = _own_trade(short, long, vocabulary), _own_trade(long, short, vocabulary)
    if _named_after(short, long, vocabulary) or _named_after(long, short, vocabulary):
        return "named after it"
    if (
        bool(_SUBTITLE.search(short.written)) != bool(_SUBTITLE.search(long.written))
        and short.words != long.words
    ):
        return SHARED_WORDS
    extra = [
        word for word in extra if activity(word) not in map(activity, set(short.words) - set(short.core))
    ]
    if not extra:
        if not rare and (_inverts(short, long) or _inverts(long, short)):
            return "word order"
        differ = own_short and own_long and not _share_trade(short, long, vocabulary)
        return "different generic words" if differ else ""
    if all(any(is_typo(word, other) for other in own_short) for word in extra) or short.core in long.parts:
        return ""
    if (own_short and not (rare and _share_trade(short, long, vocabulary))) or short.aside - long.every:
        return SHARED_WORDS
    return _added_words_doubt(short, long, extra, rare, vocabulary)


def _added_words_doubt(
    short: Profile, long: Profile, extra: list[str], rare: bool, vocabulary: Vocabulary
) -> str:
    several = len(short.core) > 1
    if long.core[0] in extra and not long.core[0].startswith(short.core[0]):
        # A maker may stand in front of a name, but `New`, `West` or `First` makes another name.
        if several and rare:
            return ""
        maker = _adds_word_in_front(short, long) and not is_everyday(extra[0])
        return ("" if rare and not is_known(short.core[0]) else WORD_IN_FRONT) if maker else SHARED_WORDS
    if is_unspaced(short.core[0]):
        return "" if several or vocabulary.kind == "place" else SHARED_WORDS
    # Two firms seldom share a rare name, but many things share an ordinary or famous one: `Uber Eats`.
    added = [word for word in extra if word not in vocabulary.topic_words and len(word) > several]
    return (
        ""
        if rare or "'s" in short.written[-2:] or not added or (several and _continues_a_list(short, long))
        else SHARED_WORDS
    )


def _adds_word_in_front(short: Profile, long: Profile) -> bool:
    """As a maker's name does: `Atlassian Jira`, `阿里钉钉`."""
    word = short.core[0]
    if is_unspaced(word) and len(long.core) == 1:
        return long.core[0][2:] == word
    return long.core[1:] == short.core and (long.core[0], short.words[0]) in pairwise(long.sequence)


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
    if vocabulary.kind != "place" or not place.words:
        return False
    last = place.words[-1]
    if last not in vocabulary.landmarks and last not in vocabulary.generic:
        return False
    after = next((after for word, after in pairwise(other.sequence) if word == last), None)
    if after is None or after in place.every or after in vocabulary.question or after in vocabulary.filler:
        return False
    if last in vocabulary.landmarks:
        return after not in other.aside
    return after in vocabulary.generic or after in vocabulary.landmarks


def _inverts(one: Profile, other: Profile) -> bool:
    """`Bank of China` is not `China Bank`, nor is `University of Miami` `Miami University`."""
    return "of" in one.every - other.every and one.words[0] in other.words[1:]
