"""What the model is told about a span: the terms around it, and numbers that describe it."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ranking_pipeline.answers.layout import ITEM, PARAGRAPH, STYLES, Line, lines_of
from ranking_pipeline.answers.markup import plain_text
from ranking_pipeline.answers.spans import ORIGINS, Span, spans_of
from ranking_pipeline.answers.words import UNSPACED, Words, key_of, language_of, words_of

KINDS = (None, "brand", "product", "place", "tip")
# Terms are summed by zone. A zone's name is also the first part of its numbers' names.
ZONES = ("name", "before", "after", "layout", "heading", "below", "answer")
Terms = tuple[list[str], ...]

# A rarer word is only ever a term as its shape, so no weight can hold it.
_COMMON = 3.5
_WINDOW = 14
_BREAKS = frozenset((*":：-–—,，(/&", "by", "with", "and", "in"))
_UNSPACED = re.compile(f"[{UNSPACED}]")
_PATTERNS_IN_NAME = {
    "name.inner_capital": re.compile("[a-z][A-Z]"),
    "name.unspaced": _UNSPACED,
    "name.has_comma": re.compile("[,，、|]| or | / "),
    "name.has_and": re.compile(" and | & |[和与/]"),
    "name.has_separator": re.compile("[:：–—]| - "),
    "name.has_bracket": re.compile("[(（]"),
}
_CUES_AS_NUMBERS = {
    "name": ("award", "warning", "directory", "advice", "field", "category", "offering", "refusal", "recap"),
    "before": ("offering", "award", "example", "warning", "directory", "credential", "related", "name_field"),
    "after": ("offering", "warning", "citing"),
    "heading": (
        "more",
        "category",
        "offering",
        "award",
        "warning",
        "sources",
        "directory",
        "advice",
        "field",
        "name_field",
        "recap",
    ),
}


class _Name(NamedTuple):
    """What is the same wherever in the answer a name stands."""

    terms: list[str]
    sort: str
    numbers: dict[str, float]


class _Surroundings(NamedTuple):
    """A span's words in its line, from `first` to `last`, and its sentence's, from `left` to `right`."""

    left: int
    first: int
    last: int
    right: int
    cues_before: frozenset[str]
    cues_after: frozenset[str]


def _shape(text: str) -> str:
    """`Aa Aa 0` for `Acme Fryer 200`, cut to four words."""
    return " ".join(
        "字" if _UNSPACED.match(word) else "0" if word[0].isdigit() else "a" if word.islower()
        else "AA" if word.isupper() else "Aa" if word.istitle() else "aA" if word[0].isalpha() else word[0]
        for word in text.split(maxsplit=4)[:4]
    )  # fmt: skip


def _plain_terms(words: Words) -> list[str]:
    return [
        "<number>" if word[0].isdigit() else word if frequency >= _COMMON or not word.isalnum() else "<rare>"
        for word, frequency in zip(words.words, words.frequencies, strict=True)
    ]


def _tagged(tag: str, terms: Iterable[str]) -> list[str]:
    return [f"{tag}:{term}" for term in terms]


def _capitalised_share(text: str) -> float:
    words = [word for word in text.split() if word[0].isalpha() and (len(word) > 3 or not word.islower())]
    return sum(not word.islower() for word in words) / len(words) if words else -1


class Candidates:
    """An answer's spans, with the terms of each. Numbers are worked out only for the spans that need them."""

    def __init__(self, shown: str, question: str | None, kind: str | None) -> None:
        question, kind = question or "", kind if kind in KINDS else None
        self.plain = plain = plain_text(shown)
        lines = lines_of(plain)
        self.spans = spans = [span for line in lines for span in spans_of(line)]
        language = language_of(plain.text)
        self.lines, self.kind = lines, kind
        self.words = {line: words_of(line.text, language) for line in lines}
        self.line_terms = {line: _plain_terms(words) for line, words in self.words.items()}
        self.cues = {line: words.cues_between() for line, words in self.words.items()}
        self.asked = {word.removesuffix("s") for word in key_of(question[:1000])}
        self.in_lower_case = set(re.findall(r"(?<![\w.])[a-z]++\b", plain.text))
        self.mentions = Counter(span.key for span in spans)
        self.set_off = Counter(span.key for span in spans if span.slot[2] or span.slot[:2] == (0, True))
        self.first: dict[tuple[str, ...], Span] = {span.key: span for span in reversed(spans)}
        self.openings = Counter(line.text[:4] for line in lines)
        self.word_lines = Counter(word for words in self.words.values() for word in set(words.words))
        opening = frozenset().union(*(self.cues[line] for line in lines[:2] if line.depth < ITEM))
        self.opening_words = {
            word for line in lines[:1] if line.depth < ITEM for word in self.words[line].words
        }
        self.last_correction = max(
            (line.index for line in lines if "correction" in self.cues[line]), default=0
        )
        self.answer_terms = [f"kind:{kind}", *_tagged("opening", opening)]
        self.answer_numbers = {
            "question.kind": KINDS.index(kind),
            "question.asks_how": "asks_how" in words_of(question[:300]).cues_between() if question else -1,
            "answer.lines": min(len(lines) // 4, 6),
            "answer.declines": "refusal" in opening,
            "answer.opens_with_advice": bool(opening & {"advice", "asks_how"}),
            "answer.foreign": language != "en",
            "answer.listed_share": sum(line.depth >= ITEM for line in lines) / max(len(lines), 1),
            "answer.lists": min(sum(line.place == 1 and line.depth >= ITEM for line in lines), 8),
        }
        self.by_line = {line: self._describe_line(line) for line in {span.line for span in spans}}
        self.names: dict[str, _Name] = {}
        self.places = [self._place(span) for span in spans]
        self.terms = [self._terms(span, place) for span, place in zip(spans, self.places, strict=True)]

    def numbers(self, rows: Iterable[int]) -> NDArray[np.float64]:
        table = [[*a.values(), *b.values(), *c.values()] for a, b, c in map(self._numbers, rows)]
        return np.array(table, dtype=np.float64)

    def number_names(self) -> list[str]:
        return [name for part in self._numbers(0) for name in part]

    def _describe_line(self, line: Line) -> tuple[list[str], list[str], dict[str, float]]:
        above = [line.lead, *line.ancestors(3)] if line.lead else line.ancestors()
        # A long paragraph introduces a list with its last words.
        intro = self.line_terms[above[0]][-_WINDOW:] if above else ["<none>"]
        cues = self.words[above[0]].cues_between(-2 * _WINDOW) if above else frozenset()
        higher = frozenset().union(*(self.words[one].cues_between(-_WINDOW) for one in above[1:]))
        previous = self.lines[line.index - 1] if line.index else None
        heading = [*{f"word={term}" for term in intro}, f"last={intro[-1]}"]
        heading += _tagged("cue", cues) + _tagged("higher", higher)
        if previous and len(previous.text) < 60 and previous.siblings is line.siblings and line.depth < ITEM:
            heading += _tagged("previous", self.cues[previous])
        following = line.row[line.column + 1 : line.column + 6] or line.children[:4]
        following = [one for one in following if one.text]
        below_cues = frozenset().union(*(self.words[one].cues_between(0, 4) for one in following))
        below = [*{f"first={self.line_terms[one][0]}" for one in following if self.line_terms[one]}]
        below += _tagged("cue", below_cues)
        numbers = {
            "layout.style": STYLES.index(line.style),
            "layout.depth": line.depth,
            "layout.number": -1 if line.number is None else min(line.number, 4),
            "layout.column": line.column if line.row else -1,
            "layout.length": len(line.text).bit_length(),
            "layout.siblings": min(len(line.siblings), 12),
            "layout.place": min(line.place, 6),
            "layout.is_last": line is line.siblings[-1],
            "layout.recurs": min(self.openings[line.text[:4]], 3),
            "layout.asks": line.text[-1] in "?？",
            "layout.introduces": line.text[-1] in ":：",
            "layout.corrected_later": line.index < self.last_correction,
            "below.lines": min(len(line.children), 6),
            "below.style": STYLES.index(following[0].style) if following else -1,
            "below.recurs": min((self.openings[one.text[:4]] for one in following), default=0) > 1,
            "below.numbered": any(one.number is not None for one in following),
            "below.fields": "field" in below_cues,
            "below.warning": "warning" in below_cues,
            "heading.style": STYLES.index(above[0].style) if above else -1,
            "heading.length": len(above[0].text).bit_length() if above else -1,
            "heading.numbered": bool(above) and above[0].number is not None,
            "heading.warning_higher": "warning" in higher,
            **_cue_numbers("heading", cues),
        }
        return heading, below, numbers | self.answer_numbers

    def _place(self, span: Span) -> _Surroundings:
        words = self.words[span.line]
        first, last = bisect_left(words.starts, span.start), bisect_left(words.starts, span.end)
        stops = words.stops
        stop_before, stop_after = bisect_left(stops, first), bisect_left(stops, last)
        left = max(first - _WINDOW, stops[stop_before - 1] + 1 if stop_before else 0)
        right = min(last + _WINDOW, stops[stop_after] if stop_after < len(stops) else len(words.words))
        return _Surroundings(
            left, first, last, right, words.cues_between(left, first), words.cues_between(last, right)
        )

    def _terms(self, span: Span, place: _Surroundings) -> Terms:
        line, (left, first, last, right, cues_before, cues_after) = span.line, place
        words, terms = self.words[line], self.line_terms[line]
        if span.text not in self.names:
            self.names[span.text] = self._describe_name(span, first, last)
        name = self.names[span.text]
        before = ["<start>", "<start>", *terms[max(first - 2, 0) : first]]
        after = [*terms[last : last + 2], "<end>", "<end>"]
        heading, below, _ = self.by_line[line]
        slot = "{} {:d} {:d}".format(*span.slot)
        return (
            name.terms,
            [
                f"next={before[-1]}",
                f"second={before[-2]}",
                *["word=" + term for term in set(terms[left:first])],
                *_tagged("cue", cues_before),
                *_tagged("near", cues_before and words.cues_between(max(left, first - 4), first)),
            ],
            [
                f"next={after[0]}",
                f"second={after[1]}",
                *["word=" + term for term in set(terms[last:right])],
                *_tagged("cue", cues_after),
                *_tagged("near", cues_after and words.cues_between(last, min(right, last + 4))),
            ],
            [
                f"place:{line.style} {slot}",
                f"depth:{line.depth} {slot[:3]}",
                f"sort:{slot} {name.sort}",
                f"numbered:{line.number is not None} {slot[:3]}",
                f"origins:{' '.join(sorted(span.origins))}",
                *_tagged("origin", span.origins),
            ],
            heading,
            below if span.start == 0 or span.slot[2] or line.depth < PARAGRAPH else [],
            [*self.answer_terms, f"sort:{self.kind} {name.sort} {slot[:3] == '0 1'}"],
        )

    def _describe_name(self, span: Span, first: int, last: int) -> _Name:
        text, key, words = span.text, span.key or ("",), self.words[span.line]
        inside, cues = self.line_terms[span.line][first:last] or ["<rare>"], words.cues_between(first, last)
        frequencies = [words.frequencies[n] for n in range(first, last) if words.words[n].isalpha()] or [-1]
        capitals = _capitalised_share(text)
        terms = [f"first={inside[0]}", f"last={inside[-1]}", *["word=" + term for term in set(inside)]]
        terms += [f"shape:{_shape(text)}", f"rarest:{int(min(frequencies))} {round(capitals)}"]
        ending = words.cues_between(max(last - 1, first), last)
        terms += _tagged("ending", ending)
        asked = [word.removesuffix("s") in self.asked for word in key] if self.asked else [-1]
        numbers = {
            "name.words": len(key),
            "name.length": len(text),
            "name.capitalised": capitals,
            "name.starts_small": text[0].islower(),
            "name.upper_share": sum(map(str.isupper, text)) / len(text),
            "name.digit_share": sum(map(str.isdigit, text)) / len(text),
            "name.starts_with_digit": text[0].isdigit(),
            "name.plural": text[-1] == "s" and text[-2:] not in ("'s", "’s", "ss"),
            **{column: bool(pattern.search(text)) for column, pattern in _PATTERNS_IN_NAME.items()},
            **_cue_numbers("name", cues),
            "name.warns": self.kind != "tip" and "warning" in words.cues_between(first, first + 1),
            "name.ends_as_company": "company" in ending,
            "name.ends_as_category": "category" in ending,
            "name.is_phrase": len(inside) > 2 and capitals < 0.6 and min(frequencies) > 3,
            "name.word_length": len(text) / len(inside),
            "rarity.rarest": min(frequencies),
            "rarity.mean": sum([round(100 * one) for one in frequencies]) // len(frequencies),
            "rarity.first": frequencies[0],
            "rarity.last": frequencies[-1],
            "rarity.also_in_lower_case": len(self.in_lower_case.intersection(key)) / len(key),
            "rarity.first_in_lower_case": key[0] in self.in_lower_case,
            "question.share": sum(asked) / len(asked),
            "question.has_first_word": asked[0],
            "question.has_last_word": asked[-1],
            "answer.share_in_opening": len(self.opening_words.intersection(key)) / len(key),
            "mentions.count": min(self.mentions[span.key], 5),
            "mentions.set_off": min(self.set_off[span.key], 3),
            "mentions.of_last_word": min(self.word_lines[key[-1]], 8),
        }
        return _Name(terms + _tagged("cue", cues), f"{min(len(key), 7)} {round(capitals * 2)}", numbers)

    def _numbers(self, row: int) -> tuple[dict[str, float], dict[str, float], dict[str, float]]:
        span, (left, first, last, _, cues_before, cues_after) = self.spans[row], self.places[row]
        line, terms = span.line, self.line_terms[span.line]
        before = "".join(terms[left:first])
        numbers = {
            "mentions.is_first": self.first[span.key] is span,
            "boundary.others_end_alike": self._habit(line, terms[last : last + 1]),
            "boundary.others_break_within": self._habit(line, _BREAKS.intersection(terms[first:last])),
            "layout.segment": span.segment,
            "layout.opens_segment": span.opens_segment,
            "layout.words_before": min(first, 20),
            "layout.words_after": min(len(terms) - last, 20),
            "layout.within_mark": any(mark.start <= span.start < mark.end for mark in line.marks[:30]),
            "before.in_brackets": max(map(before.rfind, "(（")) > max(map(before.rfind, ")）")),
            "before.mark": _punctuation(terms[first - 1] if first else "<start>"),
            "after.mark": _punctuation(terms[last] if last < len(terms) else "<end>"),
            "after.capital": line.text[span.end + 1 : span.end + 2].isupper(),
            **_origin_numbers(frozenset(span.origins)),
            **_cue_numbers("before", cues_before),
            **_cue_numbers("after", cues_after),
        }
        return self.names[span.text].numbers, numbers, self.by_line[line][2]

    def _habit(self, line: Line, terms: Iterable[str]) -> float:
        """The share of a list's other lines that have one of these terms early on.

        A colon that every item has ends the name. One that a single item has may belong to a title.
        """
        others = [one for one in line.siblings[max(line.place - 3, 0) : line.place + 4] if one is not line]
        counts = [sum(term in self.line_terms[one][:_WINDOW] for one in others) for term in terms]
        return max(counts) / len(others) if counts and others else -1


@lru_cache(maxsize=4096)
def _cue_numbers(zone: str, cues: frozenset[str]) -> dict[str, float]:
    return {f"{zone}.{cue}": cue in cues for cue in _CUES_AS_NUMBERS[zone]}


@lru_cache(maxsize=4096)
def _origin_numbers(origins: frozenset[str]) -> dict[str, float]:
    return {f"layout.is_{origin}": origin in origins for origin in ORIGINS}


_MARKS = ("<start>", "<end>", ":：", "-–—|", "(（", ")）", ".。;；!", "《》", ",，", "、/", '"“”「」')
_MARK_NUMBERS = {
    mark: number for number, marks in enumerate(_MARKS) for mark in ([marks] if marks[0] == "<" else marks)
}


def _punctuation(term: str) -> int:
    return _MARK_NUMBERS.get(term, len(_MARKS))
