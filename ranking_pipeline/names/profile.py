"""What a name says, worked out once so that comparing two is cheap."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ranking_pipeline.names.codes import Codes, Measure, read_codes, take_measures
from ranking_pipeline.names.spelling import fold
from ranking_pipeline.names.vocabulary import Vocabulary
from ranking_pipeline.names.words import has_digit, is_unspaced, plain_words

_ASIDE = re.compile(r"\(([^()]*)\)")
_CONJUNCTION = re.compile(r"[/&,;:、]| and | or | - ")
_CHINESE_NEGATION = re.compile("^(不要|不|别)")


@dataclass(eq=False, slots=True)
class Profile:
    words: tuple[str, ...]
    """Every word but fillers and sizes."""
    core: tuple[str, ...]
    """The words that tell this name from others: not generic, descriptive, in brackets or in the question."""
    aside: frozenset[str]
    """Such words in brackets."""
    every: frozenset[str]
    leads: frozenset[str]
    """The first core word of each part of `A and B`."""
    generic: frozenset[str]
    variants: frozenset[str]
    accessories: frozenset[str]
    colours: frozenset[str]
    negated: bool
    codes: Codes
    measures: tuple[Measure, ...]
    brand: str
    address: tuple[str, ...]


@lru_cache(maxsize=16384)
def profile_of(
    vocabulary: Vocabulary, name: str, brand: str = "", model: str = "", capacity: str = "", address: str = ""
) -> Profile:
    text, brand = fold(name), fold(brand)
    measures: tuple[Measure, ...] = ()
    if vocabulary.kind == "product":
        text = _with_fields(text, brand, fold(model), fold(capacity), vocabulary)
        text, measures = take_measures(text, vocabulary)
    outside = _ASIDE.sub(" ", text)
    main = terms(outside, vocabulary)
    bracketed = terms(" ".join(_ASIDE.findall(text)), vocabulary) if outside != text else []
    if not main:
        main, bracketed = bracketed, []
    every = frozenset(main + bracketed)
    core = _core(main, vocabulary)
    parts = _CONJUNCTION.split(outside) if vocabulary.kind == "tip" else []
    return Profile(
        words=tuple(word for word in main if word not in vocabulary.filler),
        core=core,
        aside=frozenset(_core(bracketed, vocabulary)),
        every=every,
        leads=frozenset(word for part in parts for word in _core(terms(part, vocabulary), vocabulary)[:1]),
        generic=every & vocabulary.generic,
        variants=(every & vocabulary.variants) - vocabulary.question,
        accessories=(every & vocabulary.accessories) - vocabulary.question,
        colours=every & vocabulary.colours,
        negated=bool(every & vocabulary.negations)
        or (vocabulary.kind == "tip" and _CHINESE_NEGATION.match(text) is not None),
        codes=read_codes(text if vocabulary.kind == "product" else "", main + bracketed),
        measures=measures,
        brand="".join(plain_words(brand)) if vocabulary.kind == "product" else "",
        address=tuple(vocabulary.address_words.join(plain_words(fold(address)))) if address else (),
    )


def terms(folded: str, vocabulary: Vocabulary) -> list[str]:
    words = plain_words(folded)
    if not folded.isascii():
        peel, question = vocabulary.phrases.peel, vocabulary.question_text
        words = [part for word in words for part in (peel(word, question) if is_unspaced(word) else [word])]
    return vocabulary.phrases.join(words)


def _core(words: list[str], vocabulary: Vocabulary) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for word in words if not _says_nothing(word, vocabulary)))


def _says_nothing(word: str, vocabulary: Vocabulary) -> bool:
    return (
        word in vocabulary.filler
        or word in vocabulary.generic
        or word in vocabulary.descriptive
        or (word in vocabulary.question and not has_digit(word))
        or (vocabulary.kind == "brand" and word in vocabulary.company_suffixes)
        or (is_unspaced(word) and len(word) > 1 and word in vocabulary.question_text)
    )


def _with_fields(text: str, brand: str, model: str, capacity: str, vocabulary: Vocabulary) -> str:
    """The name, with whatever the structured fields add to it."""
    if not (brand or model or capacity):
        return text
    said = "".join(plain_words(text))
    brand, model = ("" if "".join(plain_words(field)) in said else field for field in (brand, model))
    return f"{brand} {text} {model} ({capacity})"
