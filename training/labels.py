"""Says which of an answer's spans are its picks, given only the picks' names."""

import numpy as np
from numpy.typing import NDArray

from ranking_pipeline.answers.spans import BRACKET, Span
from ranking_pipeline.answers.words import key_of
from training.examples import Example

NO, YES, UNKNOWN = 0, 1, -1
_SPARE_WORDS = 3


def labels_of(example: Example, spans: list[Span]) -> NDArray[np.int8]:
    """Each full mention of a pick is one. A shorter or longer mention elsewhere is taught neither way."""
    keys = [_mentioned_as(name, spans) for name in example.picks]
    named = [span for span in spans if span.key in keys]
    # Of two spans with the same words, such as a name with and without its bracket, one is meant.
    misfit = {span: (span.text not in example.picks, len(span.text)) for span in named}
    picks = [
        one
        for one in named
        if not any(_overlap(one, other) and misfit[other] < misfit[one] for other in named)
    ]
    forms = {span.form for span in picks if span.opens_segment}
    labels = np.full(len(spans), NO, dtype=np.int8)
    for n, span in enumerate(spans):
        if span in picks:
            labels[n] = YES
        elif any(_overlap(span, pick) for pick in picks):
            continue
        elif any(_is_variant(span.key, key, example.question) for key in keys) or (
            not example.complete and (span.form in forms or not picks)
        ):
            labels[n] = UNKNOWN
    return labels


def _mentioned_as(name: str, spans: list[Span]) -> tuple[str, ...]:
    """The words of the span that comes closest to a name. A remark in brackets after it is left off."""
    keys = dict.fromkeys(span.key for span in spans)
    brackets = [found for found in BRACKET.finditer(name) if found.end() == len(name) and found.start()]
    wanted = key_of(name[: brackets[0].start()] if brackets else name)
    close = [key for key in keys if _holds(key, wanted) or _holds(wanted, key)]
    close = [key for key in close if abs(len(key) - len(wanted)) <= _SPARE_WORDS]
    return min(close, key=lambda key: (abs(len(key) - len(wanted)), -len(key)), default=wanted)


def _holds(long: tuple[str, ...], short: tuple[str, ...]) -> bool:
    return bool(short) and any(long[n : n + len(short)] == short for n in range(len(long) - len(short) + 1))


def _is_variant(words: tuple[str, ...], pick: tuple[str, ...], question: str | None) -> bool:
    if not words or not pick or set(words) <= set(key_of(question or "")):
        return False
    shortened = set(words) <= set(pick) and (words[0] == pick[0] or 2 * len(words) > len(pick))
    return shortened or (words[: len(pick)] == pick and len(words) <= len(pick) + 2)


def _overlap(one: Span, other: Span) -> bool:
    return one.line is other.line and one.start < other.end and other.start < one.end
