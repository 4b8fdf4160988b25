"""What forbids a merge, however alike two names look."""

from ranking_pipeline.names.addresses import addresses_differ
from ranking_pipeline.names.codes import is_part_number, is_year, occurs, sizes_differ, without_suffix
from ranking_pipeline.names.profile import Profile
from ranking_pipeline.names.vocabulary import Vocabulary
from ranking_pipeline.names.words import is_typo

# Longer names are descriptions, where a stray number is a specification and not a generation.
_LONGEST_MODEL_NAME = 5


def conflict(left: Profile, right: Profile, vocabulary: Vocabulary) -> str:
    """The first thing that the names disagree on, or nothing."""
    if addresses_differ(left.address, right.address):
        return "address"
    if sizes_differ(left.measures, right.measures):
        return "size"
    if left.negated != right.negated:
        return "negation"
    identified = share_part_number(left, right, vocabulary)
    if (left.numbers or right.numbers) and _numbers_differ(left, right, vocabulary, identified):
        return "number"
    if _adds_variant(left, right, identified) or _adds_variant(right, left, identified):
        return "variant"
    if _choose_differently(left, right, vocabulary):
        return "alternative"
    if vocabulary.kind == "product":
        return _product_conflict(left, right, vocabulary, identified)
    if vocabulary.kind == "brand" and sorts_differ(left, right):
        return "sort"
    if vocabulary.kind != "tip" and _asides_differ(left, right):
        return "brackets"
    return ""


def share_part_number(left: Profile, right: Profile, vocabulary: Vocabulary) -> bool:
    for one, other in ((left, right), (right, left)):
        for code in one.part_numbers:
            if _has(other, code, vocabulary):
                return True
            stems = without_suffix(code, vocabulary.model_suffixes) if code[:4] in other.joined else ()
            if any(occurs(stem, other.sequence, frozenset()) for stem in stems):
                return True
    return False


def share_model_name(left: Profile, right: Profile) -> bool:
    return any(
        one.model_name and all(word in other.every or word in other.pairs for word in one.model_name)
        for one, other in ((left, right), (right, left))
    )


def sorts_differ(left: Profile, right: Profile) -> bool:
    """`Delta Airlines` and `Delta Hotels`."""
    return bool(left.generic and right.generic) and left.generic.isdisjoint(right.generic)


def _has(profile: Profile, code: str, vocabulary: Vocabulary) -> bool:
    return code in profile.every or (
        code in profile.joined and occurs(code, profile.sequence, vocabulary.model_suffixes)
    )


def _own_numbers(one: Profile, other: Profile, vocabulary: Vocabulary) -> list[str]:
    """The numbers of one name that the other lacks. `Swift 14` has the 14 of `Swift 14-inch`."""
    own = [code for code in one.numbers if not _has(other, code, vocabulary)]
    if own:
        shared = {f"{size:g}" for size, _ in other.measures}
        shared.update(
            code for code in own if any(code in word and word in one.pairs for word in other.numbers)
        )
        own = [code for code in own if code not in shared]
    return own


def _numbers_differ(left: Profile, right: Profile, vocabulary: Vocabulary, identified: bool) -> bool:
    own_left, own_right = _own_numbers(left, right, vocabulary), _own_numbers(right, left, vocabulary)
    if identified:
        return _extends_code(left, own_left) or _extends_code(right, own_right)
    if vocabulary.kind == "tip":
        return bool(own_left and own_right)
    if share_model_name(left, right) and not all(
        any(map(is_part_number, own)) for own in (own_left, own_right)
    ):
        # After the same model number, a long code is a shop's own.
        own_left, own_right = ([c for c in own if not is_part_number(c)] for own in (own_left, own_right))
    for years in (True, False):
        if all(any(is_year(code) == years for code in own) for own in (own_left, own_right)):
            return True
    return _adds_generation(left, right, own_left) or _adds_generation(right, left, own_right)


def _extends_code(profile: Profile, own: list[str]) -> bool:
    """`RX100 II` is not `RX100`."""
    return any(len(code) == 1 and _follows_part_number(code, profile) for code in own)


def _follows_part_number(word: str, profile: Profile) -> bool:
    at = profile.sequence.index(word)
    before = [each for each in profile.sequence[max(0, at - 2) : at] if each not in ("mark", "generation")]
    return bool(before) and any(code.endswith(before[-1]) for code in profile.part_numbers[:1])


def _adds_generation(one: Profile, other: Profile, own: list[str]) -> bool:
    """`Vista 2` is not `Vista`, but a year or a part number only says more about the same thing."""
    return len(other.core) <= _LONGEST_MODEL_NAME and any(
        not is_year(code) and not any(code in part for part in one.part_numbers) and not is_part_number(code)
        for code in own
    )


def _adds_variant(one: Profile, other: Profile, identified: bool) -> bool:
    for word in one.variants - other.variants:
        spaced_otherwise = word in other.joined and any(word in pair for pair in one.pairs & other.every)
        if not spaced_otherwise and (not identified or _follows_part_number(word, one)):
            return True
    return False


def _choose_differently(left: Profile, right: Profile, vocabulary: Vocabulary) -> bool:
    own_left, own_right = left.every - right.every, right.every - left.every
    return any(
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


def _product_conflict(left: Profile, right: Profile, vocabulary: Vocabulary, identified: bool) -> str:
    if _brands_differ(left, right):
        return "brand"
    if _series_differ(left, right):
        return "number"
    if _is_accessory(left, right, vocabulary, identified) or _is_accessory(
        right, left, vocabulary, identified
    ):
        return "accessory"
    if not identified and sorts_differ(left, right):
        return "sort"
    return ""


def _brands_differ(left: Profile, right: Profile) -> bool:
    """Where no field gives the brand it is the first word, unless that is the part number."""
    one, other = (each.brand or "".join(each.words[:1]) for each in (left, right))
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
        if max(len(one), len(other)) <= 3 and one not in right.every and other not in left.every:
            return one in left.core and other in right.core
    return False


def _is_accessory(one: Profile, other: Profile, vocabulary: Vocabulary, identified: bool) -> bool:
    """`Case for X` is not `X`, but `X with Case` is."""
    if not other.every.isdisjoint(vocabulary.accessories):
        return False
    named = one.sequence[: one.sequence.index("with")] if "with" in one.every else one.sequence
    return not vocabulary.accessories.isdisjoint(named)
