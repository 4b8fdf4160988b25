"""Comparing two names: the match levels, in order. A conflict overrules each of them."""

from dataclasses import dataclass
from itertools import pairwise, takewhile

from rapidfuzz.distance import Indel

from ranking_pipeline.names.conflicts import (
    LONGEST_MODEL_NAME,
    adds_generation,
    brands_differ,
    conflict,
    share_model_name,
    share_part_number,
)
from ranking_pipeline.names.model import MergeRules
from ranking_pipeline.names.profile import Profile
from ranking_pipeline.names.proper_names import WORD_IN_FRONT, name_doubt
from ranking_pipeline.names.rarity import activity, is_known, is_rare, is_typo
from ranking_pipeline.names.vocabulary import Vocabulary
from ranking_pipeline.names.words import has_digit, is_unspaced, written_words

# The doubts that an evaluation's other names and picks can settle.
MORE_DETAILS, LONGER_MODEL_NAME = "more details", "longer model name"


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
    if rules.kind == "product" and verdict.matches and _names_an_edition(right, left, vocabulary):
        return Verdict(False, LONGER_MODEL_NAME, _alike(left, right))
    numbered = adds_generation(left, right, vocabulary) or adds_generation(right, left, vocabulary)
    if verdict.matches and numbered and not (_same_fields(left, right) and has_digit("".join(left.model))):
        return Verdict(False, "one has a number", _alike(left, right))
    return verdict


def _same_fields(one: Profile, other: Profile) -> bool:
    given = bool(one.brand and one.model)
    return given and (one.brand, "".join(one.model)) == (other.brand, "".join(other.model))


def _identity(short: Profile, long: Profile, vocabulary: Vocabulary) -> Verdict | None:
    if not (_same_fields(short, long) or share_part_number(short, long, vocabulary)):
        if not share_model_name(short, long):
            return None
        described = len(long.core) > LONGEST_MODEL_NAME
        if _narrows_model(short, long, described) and _narrows_model(long, short, described):
            return Verdict(False, LONGER_MODEL_NAME, _alike(short, long))
    return Verdict(True, "identity", 1.0, _say_as_much(short, long) and set(short.core) == set(long.core))


def _narrows_model(one: Profile, other: Profile, described: bool) -> bool:
    """By a word of its own right after the model number, or anywhere in a description."""
    own = lacking(one, other)
    return any(
        word in own and (before in one.model_name[-1:] or (described and word not in one.numbers))
        for before, word in pairwise(one.sequence)
    )


def _names_an_edition(one: Profile, other: Profile, vocabulary: Vocabulary) -> bool:
    """`Forerunner 255 Music`. A rare word there is only a trademark, and `Mixer` says what the thing is."""
    if not other.numbers or len(one.core) > LONGEST_MODEL_NAME or share_part_number(one, other, vocabulary):
        return False
    after = next((word for before, word in pairwise(one.sequence) if before == other.numbers[0]), "")
    if after not in lacking(one, other) or has_digit(after):
        return False
    says_what = after in vocabulary.topic_words or after in vocabulary.choices or activity(after) != after
    return not (says_what or is_rare(after))


def _differ_in_plural(one: Profile, other: Profile) -> bool:
    """`Alien` and `Aliens`: a name that is one ordinary word has nothing else to go by."""
    if len(one.words) > 1 or one.words != other.words or not is_known(one.words[0]):
        return False
    forms = {word for each in (one, other) for word in written_words(each.written)}
    return any(forms >= {word, word + ending} for word in forms for ending in ("s", "es"))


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
    if rules.kind != "tip" and _differ_in_plural(short, long):
        return Verdict(False, "similar spelling", Indel.normalized_similarity(short.written, long.written))
    missing = lacking(short, long)
    if rules.kind == "product":
        # Once three words have named the product, a word that other makers use too only describes it.
        naming = (*short.core[:3], short.words[-1])
        missing = [word for word in missing if word in naming or word not in vocabulary.topic_words]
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
            close = (
                overlap > 0.6
                if rules.kind == "tip"
                else rules.kind != "product" and _start_alike(short, long)
            )
            return Verdict(False, "shared words", _alike(short, long)) if close else None
        extra.remove(typos[0])
    if doubt := _DOUBTS[rules.kind](short, long, extra, vocabulary):
        return Verdict(False, doubt, _alike(short, long))
    return Verdict(True, rule, similarity, not missing and not extra and _say_as_much(short, long))


def lacking(one: Profile, other: Profile) -> list[str]:
    """The core words of one name that the other has not, however they are spaced."""
    words = [word for word in one.core if word not in other.every and word not in other.pairs]
    if not other.joined.isascii():
        words = [word for word in words if not (is_unspaced(word) and word[1:] and word in other.joined)]
    if words and not one.pairs.isdisjoint(other.every):
        glued = {word for pair in pairwise(one.sequence) if "".join(pair) in other.every for word in pair}
        words = [word for word in words if word not in glued]
    return words


def _alike(short: Profile, long: Profile) -> float:
    return Indel.normalized_similarity("".join(short.core), "".join(long.core))


def _say_as_much(one: Profile, other: Profile) -> bool:
    return (set(one.measures), one.aside, one.address) == (set(other.measures), other.aside, other.address)


def _start_alike(short: Profile, long: Profile) -> bool:
    """Both begin with one rare word, though it may run into the next."""
    one, other = short.core[0], long.core[0]
    return len(one) > 2 and other.startswith(one) and is_rare(other)


def _one_slip(missing: list[str], extra: list[str]) -> bool:
    return len(extra) == 1 and Indel.normalized_similarity(missing[0], extra[0]) >= 0.8


# Overlap alone would merge a name with every name that contains it. These say when that is too little.


def _product_doubt(short: Profile, long: Profile, extra: list[str], vocabulary: Vocabulary) -> str:
    sizes = _unshared_sizes(short, long)
    words = [word for word in extra if word not in long.numbers and word not in vocabulary.choices]
    named = set(takewhile(lambda word: word != "with", long.sequence))
    if not sizes and words == extra and named.isdisjoint(extra):
        return ""  # `with Pump` is a feature
    if len(short.core) == 1 and not short.numbers:
        # The one word is the brand, unless the other name puts a maker before it.
        return WORD_IN_FRONT if long.core[-1] == short.core[0] != long.core[0] else "brand only"
    words = [word for word in words if word not in vocabulary.topic_words]
    if (
        len(short.core) == 2
        and not short.numbers
        and words
        and long.core[0] == short.core[0]
        and long.core[1] in words
    ):
        return LONGER_MODEL_NAME
    # One size, colour or code says more about the same product. With more, the shorter name may be a range.
    colour, code = not vocabulary.choices.isdisjoint(extra), any(word in long.numbers for word in extra)
    details = len(sizes) + colour
    described = code or len(long.core) > LONGEST_MODEL_NAME + 1
    if details + code > 1 or (details and words) or (described and len(words) > 1):
        return MORE_DETAILS
    # Words after `Lucid Air` name a model; after `Theragun Prime Plus`, they describe one.
    complete = short.numbers or (len(short.core) > 2 and short.core[-1] in short.variants)
    for before, after in pairwise(long.sequence):
        sub_model = before == short.core[-1] and after in words and not complete
        other_line = (
            before in words
            and before != long.core[0]
            and after in short.numbers
            and after.isdigit()
            and len(after) <= 2
        )
        if sub_model or other_line:
            return LONGER_MODEL_NAME
    return ""


def only_describes(long: Profile, short: Profile, vocabulary: Vocabulary) -> bool:
    """Whether a name only adds ordinary words that lead up to the sort of thing: `Mint Foam Mattress`."""
    added, last = long.core[len(short.core) :], long.words[-1]
    if (
        long.core[: len(short.core)] != short.core
        or has_digit(short.core[-1])
        or _unshared_sizes(short, long)
    ):
        return False
    ends_in_sort = last not in added or last in vocabulary.topic_words
    return ends_in_sort and all(len(word) > 2 and not is_rare(word) for word in added)


def _unshared_sizes(one: Profile, other: Profile) -> set[str]:
    """What only one name measures. Beside a size that both give, a count (`6-in-1`) is only a feature."""
    left, right = ({unit.base for _, unit in each.measures} for each in (one, other))
    counts = {unit.base for _, unit in (*one.measures, *other.measures) if unit.is_count}
    return (left ^ right) - counts if (left & right) - counts else left ^ right


def _tip_doubt(short: Profile, long: Profile, extra: list[str], vocabulary: Vocabulary) -> str:
    # `Healthcare Technology` is a kind of healthcare, and not what is meant by `Technology`.
    leads = any("".join(part).startswith(short.core[0]) for part in long.parts)
    return "shared words" if len(extra) >= len(short.core) and not leads else ""


_DOUBTS = {"product": _product_doubt, "place": name_doubt, "brand": name_doubt, "tip": _tip_doubt}


def are_rivals(broad: Profile, one: Profile, other: Profile, vocabulary: Vocabulary) -> bool:
    """Whether two names each add their own word to a third, in the same place: two models of one line."""
    common = vocabulary.topic_words if vocabulary.kind == "product" else frozenset()
    return not _insertions(one, broad, other, common).isdisjoint(_insertions(other, broad, one, common))


def _insertions(narrow: Profile, broad: Profile, rival: Profile, common: frozenset[str]) -> set[str]:
    """The words of the broad name after which the narrow one adds something."""
    own = set(lacking(narrow, broad)).intersection(lacking(narrow, rival)) - common
    places, last = set(), ""
    for word in narrow.core:
        if word in own:
            places.add(last)
        elif word in broad.every:
            last = word
    # What follows a shared model number describes that model.
    return places.difference(broad.model_name[-1:])
