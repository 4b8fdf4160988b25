"""Cutting folded text into words that can be compared."""

import html
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Combining marks are no letters to `\w`, yet Indic and Thai words are full of them.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0e7f])"
_WORD = re.compile(rf"[{_UNSPACED}]+|{_LETTER}+(?:(?<=\d)\.\d{_LETTER}*)*(?:\+\+|#(?!\d)|--$)?")
_UNSPACED_WORD = re.compile(rf"[{_UNSPACED}]")
_DOTTED_INITIALS = re.compile(r"(?<![\w.])(?:[a-z]\.){1,}[a-z]\b")
_PLUS = re.compile(r"(?<=\w)\+(?![\w+])")
_LONGEST_AFFIX = 8
_PLURAL_AND_GENERATION = re.compile(r"([a-z]+[aeiou][a-z])s(\d)")
_DIGIT = re.compile(r"\d")
_ENTITY = re.compile(r"&#?\w+;")
_UNITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = [
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_NUMBERS = dict(zip(_UNITS + _TEENS + _TENS, [*range(20), *range(20, 100, 10)], strict=True))
_TENS_BEFORE_UNIT = rf"({'|'.join(_TENS)})[ -](?=(?:{'|'.join(_UNITS[1:])})\b)"
_NUMBER_WORD = re.compile(rf"\b(?:{_TENS_BEFORE_UNIT})?({'|'.join(_NUMBERS)})\b")
_ORDINAL_FIGURES = dict(zip(_ORDINALS, ["1st", "2nd", "3rd", *(f"{n}th" for n in range(4, 11))], strict=True))


def unescaped(name: str) -> str:
    """`AT&amp;T` as `AT&T`."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), name) if ";" in name else name


def in_figures(folded: str) -> str:
    """`Four Seasons` as `4 Seasons`, and `twenty-one` as `21`."""
    return _NUMBER_WORD.sub(lambda found: str(_NUMBERS.get(found[1], 0) + _NUMBERS[found[2]]), folded)


def plain_words(folded: str) -> list[str]:
    """Words in the singular, with `first` as `1st`."""
    return [_singular(word) for word in written_words(folded)]


def written_words(folded: str) -> list[str]:
    """`C++` and `C#` keep their signs; a run of Chinese or Japanese is one word."""
    text = folded.replace("n't", " not").replace("'", "").replace("&", " and ")
    if "." in text:
        text = _DOTTED_INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
    if "+" in text:
        text = _PLUS.sub(" plus ", text)
    return _WORD.findall(text)


def has_digit(word: str) -> bool:
    return not word.isalpha() and _DIGIT.search(word) is not None


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _UNSPACED_WORD.match(word) is not None


@lru_cache(maxsize=65536)
def _singular(word: str) -> str:
    if word in _ORDINAL_FIGURES:
        return _ORDINAL_FIGURES[word]
    if plural := _PLURAL_AND_GENERATION.fullmatch(word):
        return plural[1] + plural[2]
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "js", "series")) or has_digit(word):
        return word
    if word.endswith("ies") and len(word) > 5:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word[:-1]


class Phrases:
    """Reads listed phrases as one word, and `first = second = third` as the first."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._terms: dict[str, str] = {}
        self._starts: set[str] = set()
        # Synonyms come first, so that a plain listing of one of them does not undo it.
        for entry in sorted(entries, key=lambda entry: "=" not in entry):
            spellings = [words for part in entry.split("=") if (words := plain_words(part))]
            for words in spellings:
                first = "".join(spellings[0])
                self._terms.setdefault("".join(words), self._terms.get(first, first))
                self._starts.update("".join(words[:count]) for count in range(1, len(words)))
        unspaced = sorted(filter(is_unspaced, self._terms), key=len, reverse=True)
        self._unspaced = re.compile(f"({'|'.join(map(re.escape, unspaced)) or '(?!)'})")

    def term(self, entry: str) -> str:
        first = "".join(plain_words(entry.partition("=")[0]))
        return self._terms.get(first, first)

    def join(self, words: Sequence[str]) -> list[str]:
        joined, start = [], 0
        while start < len(words):
            phrase, end = words[start], start + 1
            term, after = self._terms.get(phrase, phrase), end
            while end < len(words) and phrase in self._starts:
                phrase, end = phrase + words[end], end + 1
                if phrase in self._terms:
                    term, after = self._terms[phrase], end
            joined.append(term)
            start = after
        return joined

    def cut(self, run: str) -> list[str]:
        """Cut a sentence that has no spaces at every listed word."""
        return list(filter(None, self._unspaced.split(run)))

    def peel(self, run: str, question: str) -> list[str]:
        """Cut listed words, and the question's, off the ends of a run that has no spaces to cut at."""
        endings: list[str] = []
        while run not in self._terms and run not in question:
            cuts = range(max(2, len(run) - _LONGEST_AFFIX), len(run))
            ending = next((run[at:] for at in cuts if self._is_affix(run[at:], question)), "")
            if not ending:
                cuts = range(min(_LONGEST_AFFIX, len(run) - 2), 1, -1)
                at = next((at for at in cuts if run[:at] in self._terms), 0)
                return [part for part in (run[:at], run[at:], *endings) if part]
            run, endings = run.removesuffix(ending), [ending, *endings]
        return [run, *endings]

    def _is_affix(self, text: str, question: str) -> bool:
        return text in self._terms or (len(text) > 1 and text in question)
