"""Finds the JSON in a reply, among prose and fences, and repairs it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import json_repair

from ranking_pipeline.answers.reply import MAX_DEPTH, TOO_DEEP, Unreadable

# An object opens with a key and an array with a string or an object: `{name}` and `[2]` are prose.
_OBJECT = r"""\{\s*+(?:["'“]|//|/\*|\w++\s*+:)"""
_OPENING = re.compile(rf"""{_OBJECT}|\[\s*+(?:["'“]|{_OBJECT})|^(?:\{{\s*+\}}|\[\s*+\])$""", re.M)
# A quote ends a string only where JSON could go on, which lets `"55" TV"` through.
_TOKEN = re.compile(
    r"""
    (?P<open>[{\[]) | (?P<close>[}\]]) | (?P<fence>```)
    | " (?: [^"\\] | \\. | "(?![ \t]*+(?:[,:，：}\]\n]|/[/*]|```|\Z)) )*+ "?
    | “ [^”"\n]*+ [”"]?
    | (?<!\w)' (?: [^'\\\n] | \\. | '(?![ \t]*+[,:}\]\n]) )*+ '?
    | (?<!:)//[^\n]*+
    """,
    re.X | re.S,
)


@dataclass(frozen=True)
class JsonValue:
    value: object
    length: int
    repaired: bool = False
    cut_off: bool = False


def json_values(text: str) -> Iterator[JsonValue]:
    with suppress(ValueError):
        if text.startswith('"'):  # encoded twice
            text = json.loads(text)
    position = 0
    while opening := _OPENING.search(text, position):
        end = _end_of_value(text, opening.start())
        if end is None:
            yield JsonValue(None, len(text) - opening.start(), cut_off=True)
            return
        yield _load(text[opening.start() : end])
        position = end


def _end_of_value(text: str, start: int) -> int | None:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token.lastgroup == "fence":
            return token.start()
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if depth > MAX_DEPTH:
            raise Unreadable(TOO_DEEP)
        if depth == 0:
            return token.end()
    return None


def _load(source: str) -> JsonValue:
    try:
        return JsonValue(json.loads(source), len(source))
    except (ValueError, RecursionError):
        try:
            return JsonValue(json_repair.loads(source, skip_json_loads=True), len(source), repaired=True)
        except (ValueError, RecursionError):
            return JsonValue(None, len(source))
