"""Comparing two names: the match levels, in order. A conflict overrules each of them."""

from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import Indel

from ranking_pipeline.names.conflicts import (
    adds_generation,
    brands_differ,
    conflict,
    share_model_name,
    share_part_number,
    sorts_differ,
)
from ranking_pipeline.names.model import MergeRules
from ranking_pipeline.names.profile import Profile
from ranking_pipeline.names.vocabulary import Vocabulary
from ranking_pipeline.names.words import is_typo


@dataclass(frozen=True, slots=True)
class Verdict:
    """The level at which two names match, or for a near miss, what held them back."""

    matches: bool
    rule: str
    similarity: float
    equivalent: bool = False
    """Neither name says more than the other, so no third name can fit one better."""


def compare(left: Profile, right: Profile, rules: MergeRules, vocabulary: Vocabulary) -> Verdict | None:
    """A match, a near miss, or nothing. The order of the two names does not matter."""
    if (len(right.core), len(right.joined), right.joined) < (len(left.core), len(left.joined), left.joined):
        left, right = right, left
    verdict = (
        _identity(left, right, vocabulary)
        or _likeness(left, right, rules, vocabulary)
        or _initials(left, right, rules)
        or _initials(right, left, rules)
    )
    if verdict is None or conflict(left, right, vocabulary):
        return None
    # No conflict as such: `Anker Q30` and `Soundcore Q30` may both join `Anker Soundcore Q30`.
    if rules.kind == "product" and brands_differ(left, right):
        return None
    if verdict.matches and (
        adds_generation(left, right, vocabulary) or adds_generation(right, left, vocabulary)
    ):
        return Verdict(False, "one has a number", _alike(left, right))
    return verdict


def _identity(short: Profile, long: Profile, vocabulary: Vocabulary) -> Verdict | None:
    same_fields = (
        short.model
        and short.brand
        and short.brand == long.brand
        and "".join(short.model) == "".join(long.model)
    )
    if not (same_fields or share_part_number(short, long, vocabulary)):
        if not share_model_name(short, long):
            return None
        if _word_after_model(short, long) and _word_after_model(long, short):
            return Verdict(False, "longer model name", _alike(short, long))
    return Verdict(True, "identity", 1.0, _say_as_much(short, long) and set(short.core) == set(long.core))


def _word_after_model(one: Profile, other: Profile) -> bool:
    return any(
        before in one.model_name[-1:] and word in lacking(one, other)
        for before, word in pairwise(one.sequence)
    )


def _initials(short: Profile, long: Profile, rules: MergeRules) -> Verdict | None:
    if len(short.words) > 1 or not short.core or long.initials.isdisjoint(short.words):
        return None
    # Two letters stand for too many things, and only brands are commonly known by their initials.
    sure = len(short.words[0]) > 2 and rules.kind == "brand"
    return Verdict(sure, "initials", 1.0 if sure else _alike(short, long))


def _likeness(short: Profile, long: Profile, rules: MergeRules, vocabulary: Vocabulary) -> Verdict | None:
    if not short.core:
        same = sorted(short.words) == sorted(long.words) and short.measures == long.measures and short.words
        return Verdict(True, "overlap", 1.0, True) if same else None
    missing = lacking(short, long)
    overlap = 1 - len(missing) / len(short.core)
    if len(missing) > 1 and overlap < rules.overlap:
        return None
    extra = lacking(long, short)
    typos = [word for word in extra if missing and is_typo(missing[0], word, alone=len(short.core) == 1)]
    # In a long name one word is under the threshold's notice, yet it is the word that tells two apart.
    swapped = missing and extra and not typos and rules.kind != "tip" and rules.overlap >= MergeRules.overlap
    if overlap >= rules.overlap and not swapped:
        rule, similarity = "overlap", overlap
    else:
        rule, similarity = "cleanup", _alike(short, long)
        if not typos or similarity < rules.cleanup:
            if _one_slip(missing, extra):
                return Verdict(False, "similar spelling", similarity)
            return Verdict(False, "shared words", overlap) if rules.kind == "tip" and overlap > 0.6 else None
        extra.remove(typos[0])
    if doubt := _DOUBTS[rules.kind](short, long, extra, vocabulary):
        return Verdict(False, doubt, _alike(short, long))
    return Verdict(True, rule, similarity, not missing and not extra and _say_as_much(short, long))


def lacking(one: Profile, other: Profile) -> list[str]:
    """The core words of one name that the other has not, however they are spaced."""
    words = [word for word in one.core if word not in other.every and word not in other.pairs]
    if words and not one.pairs.isdisjoint(other.every):
        glued = {word for pair in pairwise(one.sequence) if "".join(pair) in other.every for word in pair}
        words = [word for word in words if word not in glued]
    return words


def _alike(short: Profile, long: Profile) -> float:
    return Indel.normalized_similarity("".join(short.core), "".join(long.core))


def _say_as_much(one: Profile, other: Profile) -> bool:
    return (set(one.measures), one.aside, one.address) == (set(other.measures), other.aside, other.address)


def _one_slip(missing: list[str], extra: list[str]) -> bool:
    return len(extra) == 1 and Indel.normalized_similarity(missing[0], extra[0]) >= 0.8


# Overlap alone would merge a name with every name that contains it. These say when that is too little.


def _product_doubt(short: Profile, long: Profile, extra: list[str], vocabulary: Vocabulary) -> str:
    sizes = {unit.base for _, unit in long.measures} ^ {unit.base for _, unit in short.measures}
    if len(short.core) == 1 and not short.numbers:
        # The one word may be a model (`Infuser`), but is more often the brand.
        return "brand only" if extra or sizes else ""
    words = [word for word in extra if word not in long.numbers]
    # One size or colour says more about the same product. With more, the shorter name may be a whole range.
    choices = [word for word in extra if word in vocabulary.choices]
    details = len(sizes) + bool(choices) + max(0, len(words) - 1)
    if details > 1 or (details and len(extra) > len(choices)):
        return "more details"
    words = [word for word in words if word not in choices]
    for before, after in pairwise(long.sequence):
        sub_model = before == short.core[-1] and after in words and len(words) <= 2 and not short.numbers
        other_line = (
            before in words
            and before != long.core[0]
            and after in short.numbers
            and after.isdigit()
            and len(after) <= 2
        )
        if sub_model or other_line:
            return "longer model name"
    return ""


def _name_doubt(short: Profile, long: Profile, extra: list[str], vocabulary: Vocabulary) -> str:
    own_short, own_long = _own_weak_words(short, long), _own_weak_words(long, short)
    if not extra:
        differ = own_short - vocabulary.question and own_long - vocabulary.question
        return "different generic words" if differ or sorts_differ(short, long) else ""
    if all(any(is_typo(word, other) for other in own_short) for word in extra) or short.core in long.parts:
        return ""
    one_word, other_start = len(short.core) == 1, long.core[0] in extra
    weak = (one_word or other_start) if vocabulary.kind == "brand" else (one_word and other_start)
    return "shared words" if own_short or weak or short.aside - long.every else ""


def _own_weak_words(one: Profile, other: Profile) -> set[str]:
    return set(one.words).difference(one.core, other.every, other.pairs)


def _tip_doubt(short: Profile, long: Profile, extra: list[str], vocabulary: Vocabulary) -> str:
    # `Healthcare Technology` is a kind of healthcare, and not what is meant by `Technology`.
    leads = any(part[:1] == short.core for part in long.parts)
    return "shared words" if extra and len(short.core) == 1 and not leads else ""


_DOUBTS = {"product": _product_doubt, "place": _name_doubt, "brand": _name_doubt, "tip": _tip_doubt}


def are_rivals(broad: Profile, one: Profile, other: Profile) -> bool:
    """Whether two names each add their own word to a third, in the same place: two models of one line."""
    return not _insertions(one, broad, other).isdisjoint(_insertions(other, broad, one))


def _insertions(narrow: Profile, broad: Profile, rival: Profile) -> set[str]:
    """The words of the broad name after which the narrow one adds something."""
    own = set(lacking(narrow, broad)).intersection(lacking(narrow, rival))
    places, last = set(), ""
    for word in narrow.core:
        if word in own:
            places.add(last)
        elif word in broad.every:
            last = word
    return places
