"""What a name says, worked out once so that comparing two is cheap."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from ranking_pipeline.names.addresses import Address, read_address
from ranking_pipeline.names.codes import Measure, is_model_number, part_numbers, take_measures
from ranking_pipeline.names.model import Mention
from ranking_pipeline.names.rarity import activity, describes, is_rare
from ranking_pipeline.names.spelling import fold
from ranking_pipeline.names.vocabulary import Vocabulary
from ranking_pipeline.names.words import has_digit, in_figures, is_unspaced, plain_words, unescaped

# Anything longer is prose. It has no words to compare, so it merges only with the same spelling.
_LONGEST_NAME = 400
# Shared, since thousands of empty sets would each be a visit for the garbage collector.
_NOTHING: frozenset[str] = frozenset()
_ASIDE = re.compile(r"\(([^()]*)\)")
# The owner in "Hampton by Hilton", or the author after a title.
_ENDORSEMENT = re.compile(r" by ([^()]+)$")
# The "Lite" of a maker called Maxi-Lite is no variant.
_HYPHENATED_START = re.compile(r"^ *[a-z]+-([a-z]+) ")
# Of the model numbers in `(DZ201 / DZ401)`, the first is the pick and the rest are alternatives.
_SEVERAL_MODELS = re.compile(r"([a-z]+-?\d\w+)(?: ?(?:/|,|or) ?[a-z]+-?\d\w+)+")
_EITHER = re.compile(r"/| or ")
_CONJUNCTION = re.compile(r"[/&,;:、和与]| and | or | - ")


@dataclass(eq=False, slots=True)
class Profile:
    sequence: tuple[str, ...]
    """Every word in order, those in brackets last. Sizes are not words."""
    words: tuple[str, ...]
    """The words outside brackets, less fillers."""
    core: tuple[str, ...]
    """The words that tell this name from others: not generic, descriptive or in the question."""
    aside: frozenset[str]
    """Such words in brackets."""
    every: frozenset[str]
    joined: str
    written: str
    """The folded name, plurals and all."""
    pairs: frozenset[str]
    """Neighbouring words written as one, and sizes without their units: other ways to have a word."""
    parts: tuple[tuple[str, ...], ...]
    """The core of each part of `A/B`, and in a tip, of `A and B`."""
    generic: frozenset[str]
    variants: frozenset[str]
    negations: int
    """Counted, since `Never skip breakfast` is not `Skip breakfast`."""
    numbers: tuple[str, ...]
    part_numbers: tuple[str, ...]
    measures: tuple[Measure, ...]
    model_name: tuple[str, ...]
    """A product's core words up to its first model number: `Kodak EasyShare M530`."""
    initials: frozenset[str]
    brand: str
    model: tuple[str, ...]
    address: Address | None


def profile_of(mention: Mention, vocabulary: Vocabulary) -> Profile:
    if vocabulary.kind == "product":
        return _profile(vocabulary, mention.name, mention.brand, mention.model, mention.capacity, "")
    return _profile(vocabulary, mention.name, "", "", "", mention.address if vocabulary.kind != "tip" else "")


@lru_cache(maxsize=4096)
def _profile(
    vocabulary: Vocabulary, name: str, brand: str, model: str, capacity: str, address: str
) -> Profile:
    text = written = fold(unescaped(name)) if len(name) <= _LONGEST_NAME else ""
    text = in_figures(text)
    brand, model, capacity, address = (
        _given(field, vocabulary) for field in (brand, model, capacity, address)
    )
    measures: tuple[Measure, ...] = ()
    if brand or model:
        text = f"{_unsaid(brand, text)} {text} {_unsaid(model, text)}"
    if vocabulary.kind == "product" and has_digit(text):
        text, measures = take_measures(text, vocabulary)
    if capacity:
        # Only the size counts: the "classic" of "64 oz classic jar" makes no other product.
        rest, sizes = take_measures(capacity, vocabulary)
        kept = (word for word in terms(rest, vocabulary) if has_digit(word) or word in vocabulary.choices)
        text, measures = f"{text} ({' '.join(kept)})", measures + sizes
    if vocabulary.kind == "brand":
        text = _ENDORSEMENT.sub(r" (\1)", text)
    outside, inside = _ASIDE.sub(" ", text), ", ".join(_ASIDE.findall(text))
    if vocabulary.kind == "place" and (street := read_address(inside, vocabulary)):
        inside = ""
    else:
        street = None
    if vocabulary.kind == "product" and (codes := _SEVERAL_MODELS.fullmatch(inside)):
        inside = codes[1]
    main, bracketed = terms(outside, vocabulary), terms(inside, vocabulary) if inside else []
    if not main:
        main, bracketed = bracketed, []
    sequence = (*main, *bracketed)
    every = frozenset(sequence)
    numbers = tuple(dict.fromkeys(word for word in sequence if has_digit(word)))
    parts = (_CONJUNCTION if vocabulary.kind == "tip" else _EITHER).split(outside)
    core = _core(main, vocabulary)
    words = tuple(word for word in main if word not in vocabulary.filler) or tuple(main)
    return Profile(
        sequence=sequence,
        words=words,
        core=core,
        aside=frozenset(_core(bracketed, vocabulary)) if bracketed else _NOTHING,
        every=every,
        joined="".join(sequence),
        written=written,
        pairs=frozenset((*map("".join, pairwise(sequence)), *(f"{size:g}" for size, _ in measures))),
        parts=tuple(_core(terms(part, vocabulary), vocabulary) for part in parts) if parts[1:] else (core,),
        generic=every & vocabulary.generic or _NOTHING,
        variants=(every & vocabulary.variants).difference(_HYPHENATED_START.findall(text)) or _NOTHING,
        negations=len(every & vocabulary.negations),
        numbers=numbers,
        part_numbers=part_numbers(text, vocabulary) if vocabulary.kind == "product" else (),
        measures=measures,
        model_name=_model_name(main, core, vocabulary) or _bracketed_model(core, bracketed, vocabulary)
        if numbers and vocabulary.kind == "product"
        else (),
        initials=_initials(outside, vocabulary) if vocabulary.kind != "product" else _NOTHING,
        brand="".join(word for word in terms(brand, vocabulary) if word not in vocabulary.filler)
        if brand
        else "",
        model=_core(terms(model, vocabulary), vocabulary) if model else (),
        address=read_address(address, vocabulary) if address else street,
    )


def terms(folded: str, vocabulary: Vocabulary) -> list[str]:
    words = plain_words(folded)
    if not folded.isascii():
        peel, question = vocabulary.phrases.peel, vocabulary.question_text
        if vocabulary.kind == "tip":
            words = [part for word in words for part in vocabulary.phrases.cut(word) if part != "的"]
        words = [part for word in words for part in (peel(word, question) if is_unspaced(word) else [word])]
    return vocabulary.phrases.join(words)


def _core(words: list[str], vocabulary: Vocabulary) -> tuple[str, ...]:
    core = [word for word in words if word not in vocabulary.weak and not _asked_in_chinese(word, vocabulary)]
    if vocabulary.kind == "product":
        # At the very end, a word such as `Touring` names an edition.
        kept = vocabulary.variants.union(word for word in words[-1:] if word.endswith("ing"))
        core[1:] = [word for word in core[1:] if word in kept or not describes(word)]
    elif vocabulary.kind != "tip" and core:
        trade = _trade(words[words.index(core[0]) + 1 :], vocabulary)
        core[1:] = [word for word in core[1:] if word not in trade]
        while len(core) > 1 and (core[-1] in vocabulary.company_suffixes or core[-1] in vocabulary.regions):
            core.pop()
    return tuple(dict.fromkeys(core))


def _trade(words: list[str], vocabulary: Vocabulary) -> set[str]:
    """Among the words after a firm's own name, those that say what it does."""
    trade = {
        word
        for word in words
        if word in vocabulary.trades or describes(word) or activity(word) in vocabulary.asked_activities
    }
    # Whatever is listed with a trade is one too, as in `Heating & Air`, and so is the word before `Co.`
    start = next(
        (at for at, word in enumerate(words) if word in trade or word in vocabulary.generic), len(words)
    )
    if "and" in words[start:]:
        trade.update(word for word in words[start:] if not has_digit(word))
    trade.update(word for word, after in pairwise(words) if after == "co" and not is_rare(word))
    return trade


def _bracketed_model(core: tuple[str, ...], bracketed: list[str], vocabulary: Vocabulary) -> tuple[str, ...]:
    """The maker and the model number of `Ninja Foodi (DZ201)`."""
    codes = [word for word in bracketed if has_digit(word) and is_model_number(word, vocabulary)]
    return (core[0], codes[0]) if core and codes else ()


def _model_name(main: list[str], core: tuple[str, ...], vocabulary: Vocabulary) -> tuple[str, ...]:
    for at, word in enumerate(core):
        if has_digit(word):
            position = main.index(word)
            names_a_range = "for" in main[:position] or main[position + 1 : position + 2] == ["series"]
            # Digits that more digits follow are the start of a part number.
            unfinished = word.isdigit() and "".join(main[position + 1 : position + 2]).isdigit()
            return (
                core[: at + 1]
                if at and is_model_number(word, vocabulary) and not (names_a_range or unfinished)
                else ()
            )
    return ()


def _initials(text: str, vocabulary: Vocabulary) -> frozenset[str]:
    """With the small words and without: `BOA` and `BA`."""
    words = plain_words(text)
    choices = (
        words,
        [word for word in words if word not in vocabulary.filler],
        [w for w in words if len(w) > 3],
    )
    return frozenset("".join(word[0] for word in choice) for choice in choices if len(choice) > 1)


def _asked_in_chinese(word: str, vocabulary: Vocabulary) -> bool:
    return word in vocabulary.question_text and len(word) > 1 and is_unspaced(word)


def _given(field: str, vocabulary: Vocabulary) -> str:
    """A structured field, unless the model only filled it with `N/A` or the like."""
    folded = in_figures(fold(field)).strip()
    return "" if folded in vocabulary.placeholders or len(field) > _LONGEST_NAME else folded


def _unsaid(field: str, text: str) -> str:
    """What a structured field adds to the name."""
    if "".join(plain_words(field)) in "".join(plain_words(text)):
        return ""
    said = set(plain_words(text))
    return " ".join(word for word in field.split() if not said.issuperset(plain_words(word)))
