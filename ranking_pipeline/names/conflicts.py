"""What forbids a merge, however alike two names look."""

from itertools import pairwise, takewhile

from ranking_pipeline.names.addresses import addresses_differ
from ranking_pipeline.names.codes import (
    differ_in_suffix,
    is_part_number,
    is_year,
    occurs,
    size_alone,
    sizes_differ,
)
from ranking_pipeline.names.profile import Profile
from ranking_pipeline.names.rarity import is_typo
from ranking_pipeline.names.vocabulary import Vocabulary
from ranking_pipeline.names.words import is_unspaced

# Longer names are descriptions, where a stray number is a specification and not a generation.
LONGEST_MODEL_NAME = 5


def conflict(left: Profile, right: Profile, vocabulary: Vocabulary) -> bool:
    identified = share_part_number(left, right, vocabulary)
    return (
        addresses_differ(left.address, right.address)
        or left.negations != right.negations
        or sizes_differ(left.measures, right.measures, rounded=identified)
        or (bool(left.numbers or right.numbers) and _numbers_differ(left, right, vocabulary, identified))
        or _adds_variant(left, right, identified)
        or _adds_variant(right, left, identified)
        or _choose_differently(left, right, vocabulary)
        or (vocabulary.kind == "product" and _products_differ(left, right, vocabulary, identified))
        or (vocabulary.kind == "brand" and _sorts_differ(left, right))
        or (vocabulary.kind in ("brand", "place") and _asides_differ(left, right))
    )


def share_part_number(left: Profile, right: Profile, vocabulary: Vocabulary) -> bool:
    return any(
        f"{code}series" not in other.pairs
        and (_has(other, code, vocabulary) or _has_stem(other, code, vocabulary))
        for one, other in ((left, right), (right, left))
        for code in one.part_numbers
        if code[:4] in other.joined
    )


def share_model_name(left: Profile, right: Profile) -> bool:
    return any(
        one.model_name and all(word in other.every or word in other.pairs for word in one.model_name)
        for one, other in ((left, right), (right, left))
    )


def _sorts_differ(left: Profile, right: Profile) -> bool:
    """`Delta Airlines` and `Delta Hotels`."""
    return bool(left.generic and right.generic) and left.generic.isdisjoint(right.generic)


def _has(profile: Profile, code: str, vocabulary: Vocabulary) -> bool:
    return code in profile.every or (
        code in profile.joined and occurs(code, profile.sequence, vocabulary.model_suffixes)
    )


def _has_stem(profile: Profile, code: str, vocabulary: Vocabulary) -> bool:
    """Whether a name has the part number as it was before a shop added the colour, and no other colour."""
    stems = (code[:-cut] for cut in (1, 2, 3) if code[-cut:] in vocabulary.model_suffixes)
    return any(
        occurs(stem, profile.sequence, frozenset())
        and not any(stem in part[:-1] and not part.endswith(stem) for part in profile.part_numbers)
        for stem in filter(is_part_number, stems)
    )


def _own_numbers(one: Profile, other: Profile, vocabulary: Vocabulary) -> list[str]:
    """The numbers of one name that the other lacks. `Swift 14` has the 14 of `Swift 14-inch`."""
    own = [code for code in one.numbers if not _has(other, code, vocabulary)]
    if own:
        shared = set(map(size_alone, other.measures))
        shared.update(
            code for code in own if any(code in word and word in one.pairs for word in other.numbers)
        )
        own = [code for code in own if code not in shared]
    return own


def _numbers_differ(left: Profile, right: Profile, vocabulary: Vocabulary, identified: bool) -> bool:
    own_left, own_right = _own_numbers(left, right, vocabulary), _own_numbers(right, left, vocabulary)
    if vocabulary.kind == "tip":
        return bool(own_left and own_right)
    if any(map(is_year, own_left)) and any(map(is_year, own_right)):
        return True
    own_left, own_right = ([code for code in own if not is_year(code)] for own in (own_left, own_right))
    if identified:
        return _extends_code(left, right, own_left) or _extends_code(right, left, own_right)
    if share_model_name(left, right):
        # After the same model number, a long code that repeats it, or that only one has, is a shop's own.
        model = (left.model_name or right.model_name)[-1]
        own_left, own_right = (
            [code for code in own if not (is_part_number(code) and model in code)]
            for own in (own_left, own_right)
        )
        if all(map(is_part_number, own_left)) != all(map(is_part_number, own_right)):
            return False
    return bool(own_left and own_right)


def _extends_code(profile: Profile, other: Profile, own: list[str]) -> bool:
    """`RX100 II` is not `RX100`."""
    return any(
        (len(code) == 1 or any(map(str.isalpha, profile.part_numbers)))
        and _follows_part_number(code, profile, other)
        for code in own
    )


def _follows_part_number(word: str, profile: Profile, other: Profile) -> bool:
    at = profile.sequence.index(word)
    before = [each for each in profile.sequence[max(0, at - 2) : at] if each not in ("mark", "generation")]
    return any(
        last in other.joined and code.endswith(last) for last in before[-1:] for code in profile.part_numbers
    )


def adds_generation(one: Profile, other: Profile, vocabulary: Vocabulary) -> bool:
    """`Vista 2` is not `Vista`; a year, a part number or a stray `5.1` only says more about it."""
    if not one.numbers or vocabulary.kind == "tip" or len(other.core) > LONGEST_MODEL_NAME:
        return False
    if len(one.core) > LONGEST_MODEL_NAME and share_model_name(one, other):
        return False
    for code in _own_numbers(one, other, vocabulary):
        stray = "." in code and one.sequence[one.sequence.index(code) - 1] not in one.core
        if not (stray or is_year(code) or any(code in part for part in one.part_numbers)):
            return not share_part_number(one, other, vocabulary)
    return False


def _adds_letter(one: Profile, other: Profile) -> bool:
    """`HD 800 S` is not `HD 800`."""
    return len(one.core) <= LONGEST_MODEL_NAME and any(
        len(letter) == 1
        and letter.isalpha()
        and letter not in other.every
        and number + letter not in other.joined
        for number, letter in pairwise(one.sequence)
        if number in other.numbers and letter in one.core
    )


def _adds_variant(one: Profile, other: Profile, identified: bool) -> bool:
    if other.numbers and _adds_letter(one, other):
        return True
    for word in one.variants - other.variants:
        spaced_otherwise = word in other.joined and any(word in pair for pair in one.pairs & other.every)
        if not spaced_otherwise and (not identified or _follows_part_number(word, one, other)):
            return True
    return False


def _choose_differently(left: Profile, right: Profile, vocabulary: Vocabulary) -> bool:
    own_left, own_right = left.every - right.every, right.every - left.every
    # Vitamin A and Vitamin D, Model S and Model X.
    if all(
        any(len(word) == 1 and "a" <= word <= "z" and word not in "nw" for word in own)
        for own in (own_left, own_right)
    ):
        return not share_part_number(left, right, vocabulary)
    return not vocabulary.choices.isdisjoint(own_left) and any(
        not choices.isdisjoint(own_left) and not choices.isdisjoint(own_right)
        for choices in vocabulary.alternatives
    )


def _asides_differ(left: Profile, right: Profile) -> bool:
    """`Joe's (Brooklyn)` and `Joe's (Queens)`."""
    return (
        bool(left.aside and right.aside)
        and left.aside.isdisjoint(right.every)
        and right.aside.isdisjoint(left.every)
    )


def _products_differ(left: Profile, right: Profile, vocabulary: Vocabulary, identified: bool) -> bool:
    last = left.part_numbers[-1:] + right.part_numbers[-1:]
    unshared = [code for code in last if code not in left.part_numbers or code not in right.part_numbers]
    return (
        (bool(left.brand and right.brand) and brands_differ(left, right))
        or (_has_other_model(left, right) and _has_other_model(right, left))
        or _series_differ(left, right)
        or (len(unshared) == 2 and differ_in_suffix(last[0], last[1], vocabulary.model_suffixes))
        or _is_accessory(left, right, vocabulary, identified)
        or _is_accessory(right, left, vocabulary, identified)
        or (not identified and _sorts_differ(left, right))
    )


def _has_other_model(one: Profile, other: Profile) -> bool:
    """For models named in words, `Hush` and `Roar`; those with numbers have their own checks."""
    return "".join(one.model).isalpha() and not any(word in other.joined for word in one.model)


def brands_differ(left: Profile, right: Profile) -> bool:
    """Where no field gives the brand it is the first word, unless that is the part number."""
    one, other = (each.brand or "".join(each.words[:1]) for each in (left, right))
    if is_unspaced(one) != is_unspaced(other) and left.part_numbers and right.part_numbers:
        return False  # 索尼 may be Sony, and the part numbers will tell
    if any(
        code.startswith(word) for word, each in ((one, left), (other, right)) for code in each.part_numbers
    ):
        return False
    return not (_names(right, one) or _names(left, other) or is_typo(one, other))


def _names(profile: Profile, brand: str) -> bool:
    return brand in profile.every or brand == profile.brand or (len(brand) > 3 and brand in profile.joined)


def _series_differ(left: Profile, right: Profile) -> bool:
    """`WH-1000XM5` and `WF-1000XM5`: the same number after different letters."""
    for code in right.every.intersection(left.numbers):
        one, other = (each.sequence[max(0, each.sequence.index(code) - 1)] for each in (left, right))
        unshared = one not in right.every and other not in left.every
        if max(len(one), len(other)) <= 3 and unshared and (one in left.core or other in right.core):
            return True
    return False


def _is_accessory(one: Profile, other: Profile, vocabulary: Vocabulary, identified: bool) -> bool:
    """`Case for X` is not `X`, but `X with Case` is."""
    maker = "".join(other.core[:1])
    fitted = one.sequence[one.sequence.index("for") :] if "for" in one.every - other.every else ()
    if maker in fitted and maker != one.sequence[0]:
        return not identified or len(other.core) <= LONGEST_MODEL_NAME
    if not other.every.isdisjoint(vocabulary.accessories):
        return False
    if identified and not other.generic and len(other.core) > 3:
        # A description with the same part number, and no other sort of thing in it, is of the same accessory.
        return False
    named = takewhile(lambda word: word not in ("with", "w", "and"), one.sequence)
    return not vocabulary.accessories.isdisjoint(named)
