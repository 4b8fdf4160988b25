"""Model numbers and sizes."""

import re
from collections.abc import Sequence
from math import isclose

from ranking_pipeline.names.vocabulary import Unit, Vocabulary
from ranking_pipeline.names.words import has_digit

Measure = tuple[float, Unit]

_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_FRACTION = re.compile(r"(?<![\w.-])(\d{1,3})[ -]([1357])/([248])\b")
# "6-in-1" and "2-basket" count something, whether or not it is a listed unit.
_COUNT = re.compile(r"(?<![\w.-])(\d{1,3})(?:[ -]in[ -](?:1|one)|-([a-z]{4,}?|bit|way|ply)s?)\b(?!-?\d)")
# Without spaces, a long number by a single digit is a model: 900X5.
_DIMENSIONS = re.compile(r"(?<![\w.-])(?!\d{3,}x\d\b)(\d+(?:\.\d+)?) ?[x×] ?(\d+(?:\.\d+)?)(?![\w-])")
_CHUNK = re.compile(r"[a-z\d]+(?:[-/.][a-z\d]+)*")
_FIRST_WORD = re.compile(r"^ *[a-z]+ ")
_RANGE = re.compile(r"\b\d+(?: series|-up)\b")
_JOINTS = re.compile(r"[-/]")
_CONSONANT = "[b-dfgj-np-tv-xz]"
_NO_WORD = re.compile(
    rf"\d\D*\d|[a-z]\d[a-z]|^(?!sch|mc)(?:{_CONSONANT}|h){{4}}|{_CONSONANT}{{5}}|{_CONSONANT}{{2}}[cfjqvxz]\d"
)
_CLOSING_CODE = re.compile(r"[a-z]+\d+[a-z]*")
_TAIL = re.compile(r"(.*\d)([a-z]+)")
_YEAR = re.compile(r"(19[89]|20[0-3])\d")
# Makers round when they convert: 5.8 quarts is sold as 5.5 litres, 1 TB as 1024 GB.
_CONVERSION_TOLERANCE = 0.03


def take_measures(text: str, vocabulary: Vocabulary) -> tuple[str, tuple[Measure, ...]]:
    """The text without its sizes, and the sizes."""
    measures: list[Measure] = []

    def take(name: str, *sizes: str, is_count: bool = False) -> str:
        unit = vocabulary.units.get(name) or Unit(name, name, 1, is_count)
        measures.extend((float(size), unit) for size in sizes)
        return " "

    text = _THOUSANDS.sub("", text)
    text = _FRACTION.sub(lambda found: f"{int(found[1]) + int(found[2]) / int(found[3]):g}", text)
    text = _DIMENSIONS.sub(lambda found: take("by", found[1], found[2]), text)
    text = _COUNT.sub(lambda found: take(found[2] or "in one", found[1], is_count=True), text)
    text = vocabulary.measure.sub(lambda found: take(found[2], found[1]), text)
    text = vocabulary.standard.sub(lambda found: take(found[1].replace("-", ""), found[2]), text)
    return text, tuple(measures)


def size_alone(measure: Measure) -> str:
    return f"{measure[0]:g}"


def sizes_differ(left: Sequence[Measure], right: Sequence[Measure], rounded: bool) -> bool:
    """Whether, in some dimension, each has a size that the other lacks. If `rounded`, 31.5 is 32."""
    return bool(left and right and _unmatched(left, right, rounded) & _unmatched(right, left, rounded))


def _unmatched(measures: Sequence[Measure], others: Sequence[Measure], rounded: bool) -> set[str]:
    return {one[1].base for one in measures if not any(_same_size(one, other, rounded) for other in others)}


def _same_size(one: Measure, other: Measure, rounded: bool) -> bool:
    (size, unit), (other_size, other_unit) = one, other
    if unit.name == other_unit.name:
        return size == other_size or (rounded and min(size, other_size) > 10 and abs(size - other_size) < 1)
    converted = isclose(size * unit.size, other_size * other_unit.size, rel_tol=_CONVERSION_TOLERANCE)
    return unit.base == other_unit.base and converted


def part_numbers(text: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Codes long enough to name a product by themselves, without their hyphens: `wh1000xm5`."""
    # What follows "for" is what the thing fits, except for a last word, where shops put their own number.
    named, _, fitted = text.partition(" for ")
    text = f"{named} {fitted.rpartition(' ')[2]}" if fitted else text
    # A first word without digits is the brand, however it is spelt.
    text = _FIRST_WORD.sub("", text)
    chunks = _CHUNK.findall(_RANGE.sub(" ", text))
    codes = (_JOINTS.sub("", chunk) for chunk in chunks if chunk.isalpha() or has_digit(chunk))
    # Shops end a long title with the model number, however short.
    closing = [code for code in chunks[5:][-1:] if len(code) > 2 and _CLOSING_CODE.fullmatch(code)]
    found = dict.fromkeys((*filter(is_part_number, codes), *closing))
    return tuple(code for code in found if not code.startswith(vocabulary.component_prefixes))


def is_part_number(code: str) -> bool:
    if len(code) < 5 or "." in code:
        return False
    # A word and its generation (Buds2, Watch6) is no part number, but letters that nobody could say are.
    return _NO_WORD.search(code) is not None


def is_model_number(code: str, vocabulary: Vocabulary) -> bool:
    """Too short to stand alone, perhaps, but enough after a brand: `D60`, `5200`."""
    is_component = code.startswith(vocabulary.component_prefixes)
    return len(code) >= 3 and "." not in code and not is_year(code) and not is_component


def is_year(code: str) -> bool:
    return _YEAR.fullmatch(code) is not None


def differ_in_suffix(one: str, other: str, suffixes: frozenset[str]) -> bool:
    """Whether two part numbers are one model in two colours."""
    first, second = _TAIL.fullmatch(one), _TAIL.fullmatch(other)
    if not first or not second or first[1] != second[1]:
        return False
    same_length = len(one) == len(other) and one[-1] != other[-1]
    return first[2][0] != second[2][0] or (
        same_length and suffixes >= {one[-1], other[-1]} and first[2] not in suffixes
    )


def occurs(code: str, words: Sequence[str], suffixes: frozenset[str]) -> bool:
    """Whether the words hold this code, however spaced, and perhaps with a series' letters before it."""
    long = is_part_number(code)
    for start in range(len(words)):
        run = ""
        for word in words[start : start + 6]:
            run += word
            before, found, after = run.partition(code)
            if found:
                starts = not before or (len(code) > 2 and before.isalpha())
                if starts and (not after or (long and (after in suffixes or code[-1] + after in suffixes))):
                    return True
                break
    return False
