"""Street addresses, as far as is needed to tell two apart."""

import re
from dataclasses import dataclass

from ranking_pipeline.names.rarity import is_typo
from ranking_pipeline.names.vocabulary import Vocabulary
from ranking_pipeline.names.words import plain_words

_POSTCODE_OR_SUITE = re.compile(
    r"(?<=.)\b\d{5,6}(?:-\d{4})?\b|(?:\b(?:suite|ste|unit|apt|floor|fl)\b\.?|#) *\w+"
)
_HOUSE_NUMBER = re.compile(r"(\d+)[a-z]?")
_COMPASS = frozenset("nsew")


@dataclass(frozen=True, slots=True)
class Address:
    numbers: frozenset[str]
    street: frozenset[str]
    compass: frozenset[str]


def read_address(folded: str, vocabulary: Vocabulary) -> Address | None:
    """The house number and street. A town or a district alone is no street address."""
    numbers: set[str] = set()
    for part in _POSTCODE_OR_SUITE.sub(" ", folded).split(","):
        words = vocabulary.address_words.join(plain_words(part))
        numbers |= {number[1] for word in words if (number := _HOUSE_NUMBER.fullmatch(word))}
        words = [word for word in words if not _HOUSE_NUMBER.fullmatch(word)]
        # What follows "Street" is the town; "St" at the start is a saint, "Rue" is followed by the name.
        end = next((at for at, word in enumerate(words) if at and word in vocabulary.street_types), None)
        if words and (numbers or end):
            street = frozenset(words[:end]) - vocabulary.street_types - vocabulary.filler
            compass = _COMPASS.intersection(words[:end])
            return Address(frozenset(numbers), street - compass, compass)
    return None


def addresses_differ(left: Address | None, right: Address | None) -> bool:
    if left is None or right is None:
        return False
    if any(
        a and b and a.isdisjoint(b) for a, b in ((left.numbers, right.numbers), (left.compass, right.compass))
    ):
        return True
    same_street = any(_same_word(a, b) for a in left.street for b in right.street)
    return bool(left.street and right.street) and not same_street


def _same_word(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return short == long or (len(short) > 3 and short in long and short.isalpha()) or is_typo(short, long)
