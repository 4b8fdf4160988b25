"""The word lists: those in vocabulary.toml, and what a topic adds to them."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Self, get_args

from ranking_pipeline.names.model import Kind, MergeRules
from ranking_pipeline.names.rarity import activity, topic_words
from ranking_pipeline.names.spelling import fold
from ranking_pipeline.names.words import Phrases, has_digit, in_figures, plain_words

# A list holds words for every kind of topic under `all`, and for one kind under that kind's name.
_BUILT_IN: dict[str, dict[str, str]] = tomllib.loads(
    files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8")
)
VOCABULARY_LISTS = tuple(_BUILT_IN)
_LISTS_OF_WORDS = [name for name in _BUILT_IN if name.endswith("_words") and name != "address_words"]
_LISTS_OF_WORDS += ["regions", "negations", "company_suffixes", "synonyms"]

# Names shorten the question's town to its initials: KC for Kansas City.
_TWO_WORD_NAME = re.compile(r"(?<=[a-z] )([A-Z])[a-z]+ ([A-Z])[a-z]+")
_SIZE_IN_OTHER_UNIT = re.compile(r"(\d+(?:\.\d+)?) (.+)")


@dataclass(frozen=True)
class Unit:
    name: str
    base: str
    size: float
    is_count: bool = False


class Vocabulary:
    """The lists for one kind of topic and one question, in the form that names are compared in."""

    # The words that many of an evaluation's names have.
    topic_words: frozenset[str] = frozenset()

    def __init__(self, kind: Kind, question: str, added: tuple[tuple[str, tuple[str, ...]], ...]) -> None:
        def entries(name: str) -> list[str]:
            built_in = re.split(r"[,\n]", f"{_BUILT_IN[name].get('all', '')},{_BUILT_IN[name].get(kind, '')}")
            return [
                in_figures(fold(each)).strip()
                for each in (*built_in, *dict(added).get(name, ()))
                if each.strip()
            ]

        def words(name: str) -> frozenset[str]:
            return frozenset(map(self.phrases.term, entries(name)))

        self.kind = kind
        self.phrases = Phrases(entry for name in _LISTS_OF_WORDS for entry in entries(name))
        self.question_text = fold(question)
        asked = [word for word in self.phrases.join(plain_words(self.question_text)) if not has_digit(word)]
        towns = ["".join(initials).lower() for initials in _TWO_WORD_NAME.findall(question)]
        self.question = frozenset(asked + towns)
        self.asked_activities = frozenset(map(activity, asked))
        self.filler, self.generic = words("filler_words"), words("generic_words")
        self.descriptive, self.negations = words("descriptive_words"), words("negations")
        # None of these tells two names apart.
        self.weak = self.filler | self.generic | self.descriptive | self.negations | self.question
        self.trades, self.regions = words("trade_words"), words("regions")
        self.landmarks, self.company_suffixes = words("landmark_words"), words("company_suffixes")
        self.legal_forms = self.company_suffixes - self.generic
        self.variants, self.accessories = words("variant_words"), words("accessory_words")
        self.alternatives = [
            frozenset(map(self.phrases.term, each.split("/"))) for each in entries("alternatives")
        ]
        self.choices = frozenset[str]().union(*self.alternatives)
        self.placeholders = frozenset(entries("placeholders"))
        self.component_prefixes = tuple(entries("component_prefixes"))
        self.model_suffixes = frozenset(entries("model_suffixes"))
        self.address_words = Phrases(entries("address_words") + entries("street_types"))
        self.street_types = frozenset(map(self.address_words.term, entries("street_types")))
        self.units = _units(entries("units"))
        self.measure = re.compile(
            rf"(?<![a-z\d.])(?<![a-z]-)(\d*\.?\d+)[ -]*({_any_of(self.units)})(?![a-z\d]|-\d)"
        )
        self.standard = re.compile(rf"(?<=. )({_any_of(entries('standards'))}) (\d\d?(?:\.\d)?)(?![\w.-])")

    def among(self, names: Iterable[Sequence[str]]) -> Self:
        """A copy that knows which words are common among these names, each given as its words."""
        vocabulary = copy(self)
        # A product topic has few makers, so two are enough there.
        vocabulary.topic_words = topic_words(names, makers=2 if self.kind == "product" else 3)
        return vocabulary


_cached_vocabulary = lru_cache(maxsize=128)(Vocabulary)


def vocabulary_for(rules: MergeRules) -> Vocabulary:
    if rules.kind not in get_args(Kind):
        raise ValueError(f"unknown kind {rules.kind!r}: use one of {', '.join(get_args(Kind))}")
    if unknown := sorted(set(rules.vocabulary) - set(VOCABULARY_LISTS)):
        raise ValueError(f"unknown vocabulary list {unknown[0]!r}: use one of {', '.join(VOCABULARY_LISTS)}")
    added = tuple(sorted((name, tuple(words)) for name, words in rules.vocabulary.items()))
    return _cached_vocabulary(rules.kind, rules.question, added)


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
