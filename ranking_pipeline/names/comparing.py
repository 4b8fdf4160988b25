"""Comparing two names: the rules by which they match, in order. A conflict overrules each of them."""

from dataclasses import dataclass

from rapidfuzz.distance import Indel

from ranking_pipeline.names.conflicts import (
    adds_generation,
    brands_differ,
    conflict,
    share_model_name,
    share_part_number,
)
from ranking_pipeline.names.model import Doubt, MergeRules
from ranking_pipeline.names.products import describe_two_things, names_an_edition, product_doubt
from ranking_pipeline.names.profile import Profile
from ranking_pipeline.names.proper_names import name_doubt
from ranking_pipeline.names.rarity import is_known, is_rare, is_typo
from ranking_pipeline.names.vocabulary import Vocabulary
from ranking_pipeline.names.words import has_digit, written_words


@dataclass(frozen=True, slots=True)
class Match:
    """The rule by which two names match, or for a near miss, the doubt that held them back."""

    sure: bool
    rule: str
    similarity: float
    equivalent: bool = False
    """Neither name says more than the other, so no third name can fit one better."""


def compare(left: Profile, right: Profile, rules: MergeRules, vocabulary: Vocabulary) -> Match | None:
    """A sure match, a near miss, or nothing. The order of the two names does not matter."""
    short, long = by_length(left, right)
    match = (
        _identity(short, long, vocabulary)
        or _likeness(short, long, rules, vocabulary)
        or _initials(short, long, rules)
        or _initials(long, short, rules)
    )
    if match is None or conflict(short, long, vocabulary):
        return None
    # This is no conflict, since `Anker Q30` and `Soundcore Q30` may both join `Anker Soundcore Q30`.
    if rules.kind == "product" and brands_differ(short, long):
        return None
    for one, other in ((long, short), (short, long)) if match.sure else ():
        if rules.kind == "product" and names_an_edition(one, other, vocabulary):
            return _doubtful(Doubt.LONGER_MODEL_NAME, short, long)
        if adds_generation(one, other, vocabulary) and not (
            _same_fields(one, other) and has_digit("".join(one.model))
        ):
            return _doubtful(Doubt.ONE_HAS_A_NUMBER, short, long)
    return match


def by_length(left: Profile, right: Profile) -> tuple[Profile, Profile]:
    swap = (len(right.core), len(right.joined), right.joined) < (
        len(left.core),
        len(left.joined),
        left.joined,
    )
    return (right, left) if swap else (left, right)


def _identity(short: Profile, long: Profile, vocabulary: Vocabulary) -> Match | None:
    if vocabulary.kind != "product":
        return None
    if not (_same_fields(short, long) or share_part_number(short, long, vocabulary)):
        if not share_model_name(short, long):
            return None
        if describe_two_things(short, long):
            return _doubtful(Doubt.LONGER_MODEL_NAME, short, long)
    return Match(True, "identity", 1.0, _say_as_much(short, long) and set(short.core) == set(long.core))


def _same_fields(one: Profile, other: Profile) -> bool:
    given = bool(one.brand and one.model)
    return given and (one.brand, "".join(one.model)) == (other.brand, "".join(other.model))


def _initials(short: Profile, long: Profile, rules: MergeRules) -> Match | None:
    if len(short.words) > 1 or not short.core or long.initials.isdisjoint(short.words):
        return None
    # Two letters stand for too many things, and only brands are commonly known by their initials.
    sure = len(short.words[0]) > 2 and rules.kind == "brand"
    return Match(sure, "initials", 1.0 if sure else _alike(short, long))


def _likeness(short: Profile, long: Profile, rules: MergeRules, vocabulary: Vocabulary) -> Match | None:
    """The longer name holds the shorter's core, perhaps with one typo."""
    if not short.core:
        same = sorted(short.words) == sorted(long.words) and short.measures == long.measures and short.words
        return Match(True, "overlap", 1.0, True) if same else None
    if rules.kind != "tip" and _differ_in_plural(short, long):
        return Match(False, Doubt.SIMILAR_SPELLING, Indel.normalized_similarity(short.written, long.written))
    missing = short.beyond(long)
    if missing and rules.kind == "product":
        # Once three words have named the product, a word that other makers use too only describes it.
        naming = (*short.core[:3], short.words[-1])
        missing = [word for word in missing if word in naming or word not in vocabulary.topic_words]
    overlap = 1 - len(missing) / len(short.core)
    if len(missing) > 1 and overlap < rules.overlap:
        return None
    extra = long.beyond(short)
    typos = [word for word in extra if missing and is_typo(missing[0], word, alone=len(short.words) == 1)]
    # In a long name one changed word passes the threshold, yet it is the word that tells the two apart.
    swapped = missing and extra and not typos and rules.kind != "tip" and rules.overlap >= MergeRules.overlap
    if overlap >= rules.overlap and not swapped:
        rule, similarity = "overlap", overlap
    elif typos and _alike(short, long) >= rules.cleanup:
        rule, similarity = "cleanup", _alike(short, long)
        extra.remove(typos[0])
    elif len(extra) == 1 and Indel.normalized_similarity(missing[0], extra[0]) >= 0.8:
        return _doubtful(Doubt.SIMILAR_SPELLING, short, long)
    else:
        close = (
            overlap > 0.6 if rules.kind == "tip" else rules.kind != "product" and _start_alike(short, long)
        )
        return _doubtful(Doubt.SHARED_WORDS, short, long) if close else None
    # Overlap alone would merge a name with every name that contains it.
    if doubt := _DOUBTS[rules.kind](short, long, extra, vocabulary):
        return _doubtful(doubt, short, long)
    return Match(True, rule, similarity, not missing and not extra and _say_as_much(short, long))


def _tip_doubt(short: Profile, long: Profile, extra: list[str], vocabulary: Vocabulary) -> Doubt | None:
    """`Healthcare Technology` is a kind of healthcare, and not what is meant by `Technology`."""
    leads = any("".join(part).startswith(short.core[0]) for part in long.parts)
    return Doubt.SHARED_WORDS if len(extra) >= len(short.core) and not leads else None


_DOUBTS = {"product": product_doubt, "place": name_doubt, "brand": name_doubt, "tip": _tip_doubt}


def _doubtful(doubt: Doubt, short: Profile, long: Profile) -> Match:
    return Match(False, doubt, _alike(short, long))


def _alike(short: Profile, long: Profile) -> float:
    return Indel.normalized_similarity("".join(short.core), "".join(long.core))


def _say_as_much(one: Profile, other: Profile) -> bool:
    return (set(one.measures), one.aside, one.address) == (set(other.measures), other.aside, other.address)


def _differ_in_plural(one: Profile, other: Profile) -> bool:
    """`Alien` and `Aliens`: a name that is one ordinary word has nothing else to go by."""
    if len(one.words) > 1 or one.words != other.words or not is_known(one.words[0]):
        return False
    forms = {word for each in (one, other) for word in written_words(each.written)}
    return any(word + ending in forms for word in forms for ending in ("s", "es"))


def _start_alike(short: Profile, long: Profile) -> bool:
    """Both begin with one rare word, though it may run into the next."""
    one, other = short.core[0], long.core[0]
    return len(one) > 2 and other.startswith(one) and is_rare(other)


def are_rivals(broad: Profile, one: Profile, other: Profile, vocabulary: Vocabulary) -> bool:
    """Whether two names each add their own word to a third, in the same place: two models of one line."""
    describing = vocabulary.topic_words if vocabulary.kind == "product" else frozenset()
    places = _insertions(one, broad, other, describing) & _insertions(other, broad, one, describing)
    # What follows a shared model number describes that model.
    return bool(places.difference(broad.model_name[-1:]))


def _insertions(narrow: Profile, broad: Profile, rival: Profile, describing: frozenset[str]) -> set[str]:
    """The words of the broad name after which the narrow one adds something."""
    own = set(narrow.beyond(broad)).intersection(narrow.beyond(rival)) - describing
    places, last = set(), ""
    for word in narrow.core:
        if word in own:
            places.add(last)
        elif word in broad.every:
            last = word
    return places
