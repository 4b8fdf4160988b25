"""The word lists: those in vocabulary.toml, and what a topic adds to them."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from string import ascii_lowercase
from typing import get_args

from ranking_pipeline.names.model import Kind, MergeRules
from ranking_pipeline.names.rarity import activity
from ranking_pipeline.names.spelling import fold
from ranking_pipeline.names.words import Phrases, has_digit, in_figures, plain_words

# A list holds words for every kind of topic under `all`, and for one kind under that kind's name.
_BUILT_IN: dict[str, dict[str, str]] = tomllib.loads(
    files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8")
)
VOCABULARY_LISTS = tuple(_BUILT_IN)

# Names shorten the question's town to its initials: KC for Kansas City.
_TWO_WORD_NAME = re.compile(r"(?<=[a-z] )([A-Z])[a-z]+ ([A-Z])[a-z]+")
_SIZE_IN_OTHER_UNIT = re.compile(r"(\d+(?:\.\d+)?) (.+)")


@dataclass(frozen=True)
class Unit:
    name: str
    base: str
    size: float
    is_count: bool = False


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The lists for one kind of topic and one question, in the form that names are compared in."""

    kind: Kind
    phrases: Phrases
    filler: frozenset[str]
    generic: frozenset[str]
    descriptive: frozenset[str]
    landmarks: frozenset[str]
    weak: frozenset[str]
    """Filler, generic and descriptive words, and the question's own: none tells two names apart."""
    placeholders: frozenset[str]
    trades: frozenset[str]
    regions: frozenset[str]
    variants: frozenset[str]
    accessories: frozenset[str]
    negations: frozenset[str]
    alternatives: tuple[frozenset[str], ...]
    choices: frozenset[str]
    component_prefixes: tuple[str, ...]
    model_suffixes: frozenset[str]
    company_suffixes: frozenset[str]
    legal_forms: frozenset[str]
    """The company suffixes that name no trade."""
    address_words: Phrases
    street_types: frozenset[str]
    units: dict[str, Unit]
    measure: re.Pattern[str]
    standard: re.Pattern[str]
    question: frozenset[str]
    asked_activities: frozenset[str]
    question_text: str
    topic_words: frozenset[str] = frozenset()
    """The words that many of an evaluation's names have."""


def vocabulary_for(rules: MergeRules) -> Vocabulary:
    if rules.kind not in get_args(Kind):
        raise ValueError(f"unknown kind {rules.kind!r}: use one of {', '.join(get_args(Kind))}")
    if unknown := sorted(set(rules.vocabulary) - set(VOCABULARY_LISTS)):
        raise ValueError(f"unknown vocabulary list {unknown[0]!r}: use one of {', '.join(VOCABULARY_LISTS)}")
    added = tuple(sorted((name, tuple(words)) for name, words in rules.vocabulary.items()))
    return _build(rules.kind, rules.question, added)


@lru_cache(maxsize=128)
def _build(kind: Kind, question: str, added: tuple[tuple[str, tuple[str, ...]], ...]) -> Vocabulary:
    def entries(name: str) -> list[str]:
        built_in = re.split(r"[,\n]", f"{_BUILT_IN[name].get('all', '')},{_BUILT_IN[name].get(kind, '')}")
        return [
            in_figures(fold(entry)).strip()
            for entry in (*built_in, *dict(added).get(name, ()))
            if entry.strip()
        ]

    word_lists = ["filler_words", "generic_words", "descriptive_words", "variant_words", "accessory_words"]
    word_lists += ["trade_words", "regions", "negations", "company_suffixes", "landmark_words"]
    phrases = Phrases([entry for name in [*word_lists, "synonyms"] for entry in entries(name)])

    def words(name: str) -> frozenset[str]:
        return frozenset(phrases.term(entry) for entry in entries(name))

    address_words = Phrases(entries("address_words") + entries("street_types"))
    asked = frozenset(word for word in phrases.join(plain_words(fold(question))) if not has_digit(word))
    asked |= {(first + second).lower() for first, second in _TWO_WORD_NAME.findall(question)}
    alternatives = tuple(frozenset(map(phrases.term, entry.split("/"))) for entry in entries("alternatives"))
    units = _units(entries("units"))
    return Vocabulary(
        kind=kind,
        phrases=phrases,
        filler=words("filler_words"),
        generic=words("generic_words"),
        descriptive=words("descriptive_words"),
        landmarks=words("landmark_words"),
        weak=words("filler_words")
        | words("generic_words")
        | words("descriptive_words")
        | words("negations")
        | asked,
        placeholders=frozenset(entries("placeholders")),
        trades=words("trade_words"),
        asked_activities=frozenset(map(activity, asked)),
        regions=words("regions"),
        variants=words("variant_words"),
        accessories=words("accessory_words"),
        negations=words("negations"),
        alternatives=alternatives,
        choices=frozenset[str]().union(*alternatives),
        component_prefixes=tuple(entries("component_prefixes")),
        model_suffixes=frozenset((*entries("model_suffixes"), *ascii_lowercase)),
        company_suffixes=words("company_suffixes"),
        legal_forms=words("company_suffixes") - words("generic_words"),
        address_words=address_words,
        street_types=frozenset(map(address_words.term, entries("street_types"))),
        units=units,
        measure=re.compile(rf"(?<![a-z\d.])(?<![a-z]-)(\d*\.?\d+)[ -]*({_any_of(units)})(?![a-z\d]|-\d)"),
        standard=re.compile(rf"(?<=. )({_any_of(entries('standards'))}) (\d\d?(?:\.\d)?)(?![\w.-])"),
        question=asked,
        question_text=fold(question),
    )


def _any_of(spellings: Iterable[str]) -> str:
    return "|".join(re.escape(spelling) for spelling in sorted(spellings, key=len, reverse=True)) or "(?!)"


def _units(entries: list[str]) -> dict[str, Unit]:
    """Read entries such as `quart = qt = 0.946 litre`."""
    units: dict[str, Unit] = {}
    for entry in entries:
        spellings = [part.strip() for part in entry.split("=") if part.strip()]
        if not spellings:
            continue
        unit = units.get(spellings[0], Unit(spellings[0], spellings[0], 1))
        if size := _SIZE_IN_OTHER_UNIT.fullmatch(spellings[-1]):
            other = units.get(size[2], Unit(size[2], size[2], 1))
            unit = Unit(unit.name, other.base, float(size[1]) * other.size)
            spellings.pop()
        units |= dict.fromkeys(spellings + [f"{word}s" for word in spellings if len(word) > 2], unit)
    return units
