"""Model numbers and sizes."""

import re
from dataclasses import dataclass
from math import isclose

from ranking_pipeline.names.vocabulary import Unit, Vocabulary
from ranking_pipeline.names.words import has_digit

Measure = tuple[float, Unit]

_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_IN_ONE = re.compile(r"\b(\d+)[ -]in[ -](?:1|one)\b")
_FUNCTIONS = Unit("in 1", "in 1", 1)
_CHUNK = re.compile(r"[a-z\d]+(?:[-/.][a-z\d]+)*")
_JOINTS = re.compile(r"[-/.]")
_YEAR = re.compile(r"(19[89]|20[0-3])\d")
# Makers round when they convert: 5.8 quarts is sold as 5.5 litres, 1 TB as 1024 GB.
_CONVERSION_TOLERANCE = 0.03


@dataclass(frozen=True, slots=True)
class Codes:
    """A name's words with digits, and the whole name without spaces to look for another's in."""

    numbers: tuple[str, ...]
    part_numbers: tuple[str, ...]
    """Long enough to name a product by themselves; `WH-1000XM5` is one."""
    words: tuple[str, ...]


def take_measures(text: str, vocabulary: Vocabulary) -> tuple[str, tuple[Measure, ...]]:
    """The text without its sizes, and the sizes."""
    text = _THOUSANDS.sub("", text)
    measures = [(float(count), _FUNCTIONS) for count in _IN_ONE.findall(text)]
    text = _IN_ONE.sub(" ", text)
    measures += [(float(size), vocabulary.units[unit]) for size, unit in vocabulary.measure.findall(text)]
    return vocabulary.measure.sub(" ", text), tuple(measures)


def sizes_differ(left: tuple[Measure, ...], right: tuple[Measure, ...]) -> bool:
    """Whether, in some dimension, each has a size that the other lacks."""
    return bool(left and right and _unmatched(left, right) & _unmatched(right, left))


def _unmatched(measures: tuple[Measure, ...], others: tuple[Measure, ...]) -> set[str]:
    return {one[1].base for one in measures if not any(_same_size(one, other) for other in others)}


def _same_size(one: Measure, other: Measure) -> bool:
    (size, unit), (other_size, other_unit) = one, other
    tolerance = 0 if unit == other_unit else _CONVERSION_TOLERANCE
    return unit.base == other_unit.base and isclose(
        size * unit.size, other_size * other_unit.size, rel_tol=tolerance
    )


def read_codes(text: str, words: list[str]) -> Codes:
    numbers = tuple(dict.fromkeys(word for word in words if has_digit(word)))
    chunks = (_JOINTS.sub("", chunk) for chunk in _CHUNK.findall(text)) if numbers else ()
    part_numbers = tuple(dict.fromkeys(code for code in (*chunks, *numbers) if text and is_part_number(code)))
    return Codes(numbers, part_numbers, tuple(words))


def is_part_number(code: str) -> bool:
    return len(code) >= 5 and has_digit(code) and "." not in code


def is_year(code: str) -> bool:
    return _YEAR.fullmatch(code) is not None


def occurs(code: str, other: Codes, suffixes: frozenset[str]) -> bool:
    """Whether the other name has this code, however it is spaced or hyphenated."""
    if code in other.words:
        return True
    if code not in "".join(other.words):
        return False
    long = is_part_number(code)
    for start in range(len(other.words)):
        run = ""
        for word in other.words[start : start + 5]:
            run += word
            before, found, after = run.partition(code)
            if found:
                starts = not before or ((long or len(code) > 2) and before.isalpha())
                if starts and (not after or (long and (after in suffixes or code[-1] + after in suffixes))):
                    return True
                break
    return False
