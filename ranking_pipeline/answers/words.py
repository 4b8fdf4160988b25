"""A line's words, how common each is, and the cues among them that `cues.toml` lists."""

import re
import tomllib
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache
from importlib import resources

from ranking_pipeline.core.word_frequency import zipf

# These are the scripts that put no spaces between words: kana and Chinese characters.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{UNSPACED}]++|[^\W_{UNSPACED}]++(?:'[a-z]{{1,2}}\b)?|[^\w\s]")
_KEY_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]++[+#]*+")
_LONGEST_UNSPACED_WORD = 4
_STOPS = frozenset(".!?;。！？；")
_NO_CUES: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Words:
    """A text's words and punctuation marks in lower case, as parallel lists."""

    starts: list[int]
    words: list[str]
    frequencies: list[float]
    cues: list[frozenset[str]]
    stops: list[int]  # These are the indices of the marks that end a sentence.

    def cues_between(self, first: int = 0, last: int | None = None) -> frozenset[str]:
        return _NO_CUES.union(*self.cues[first:last])


def key_of(name: str) -> tuple[str, ...]:
    """What two mentions of one name have in common."""
    words = _KEY_WORD.findall(unicodedata.normalize("NFKC", name).casefold())
    return tuple(words[1:] if words[1:] and words[0] == "the" else words)


def language_of(text: str) -> str:
    """The language whose word frequencies suit the text best."""
    sample = text[:3000].lower()
    if len(re.findall("[\u3040-\u30ff]", sample)) > 2:
        return "ja"
    counts = Counter(re.findall(r"\w++", sample))
    markers = word_lists()["languages"]
    return max(markers, key=lambda language: sum(counts[word] for word in markers[language]))


def words_of(text: str, language: str = "en") -> Words:
    # Only İ has a lower case of another length, which would shift the offsets.
    text = text.replace("İ", "I").replace("’", "'").lower()
    starts, words, frequencies = [], [], []
    for found in _WORD.finditer(text):
        if "\u3040" <= found[0][0] <= "\u9fff":
            start = found.start()
            while start < found.end():
                word, frequency = _longest_word(
                    text[start : min(found.end(), start + _LONGEST_UNSPACED_WORD)], language
                )
                starts.append(start)
                words.append(word)
                frequencies.append(frequency)
                start += len(word)
        else:
            starts.append(found.start())
            words.append(found[0])
            english = zipf(found[0])
            frequencies.append(
                english if language == "en" else max(english, zipf(found[0], language, "small"))
            )
    phrases, cues = _phrases_by_opening(), [_NO_CUES] * len(words)
    for n, word in enumerate(words):
        if listed := phrases.get(word) or (word > "\u3040" and phrases.get(word[0])):
            cues[n] = frozenset([cue for phrase, cue in listed if text.startswith(phrase, starts[n])])
    return Words(starts, words, frequencies, cues, [n for n, word in enumerate(words) if word in _STOPS])


def has_cue(text: str, cue: str) -> bool:
    return cue in words_of(text).cues_between()


@cache
def word_lists() -> dict[str, dict[str, list[str]]]:
    tables = tomllib.loads(resources.files(__package__).joinpath("cues.toml").read_text(encoding="utf-8"))
    return {
        table: {
            name: [" ".join(phrase.split()) for phrase in text.split(",")] for name, text in lists.items()
        }
        for table, lists in tables.items()
    }


def _longest_word(text: str, language: str) -> tuple[str, float]:
    for length in range(len(text), 0, -1):
        if frequency := zipf(text[:length], "ja" if language == "ja" else "zh", "small"):
            return text[:length], frequency
    return text[0], 0.0


@cache
def _phrases_by_opening() -> dict[str, list[tuple[str, str]]]:
    phrases: dict[str, list[tuple[str, str]]] = {}
    for cue, listed in word_lists()["cues"].items():
        for phrase in listed:
            # Where an unspaced word ends is a guess, so such a phrase is filed under its first character.
            opening = phrase[0] if "\u3040" <= phrase[0] <= "\u9fff" else _WORD.findall(phrase)[0]
            phrases.setdefault(opening, []).append((phrase, cue))
    return phrases
