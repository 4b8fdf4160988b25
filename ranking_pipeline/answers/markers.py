"""The ways to number an item that Markdown does not know: `1、`, `一、`, `第一名`, `#1`, `II.`, `①`."""

import re
import unicodedata

_HAN_DIGITS = "一二三四五六七八九"
HAN_NUMBER = rf"[{_HAN_DIGITS}]?十[{_HAN_DIGITS}]?|[{_HAN_DIGITS}]"
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"]
_LETTERS = list("abcdefghij")
_NUMBER = rf"\d{{1,3}}|{HAN_NUMBER}"
# These stand above a plain `1.` in an outline.
_MAJOR = rf"""({HAN_NUMBER})[、．.] | 第\ ?({_NUMBER})\ ?(?:[名位]|(?=[:：，、\ ]))
    | (?-i:({"|".join(_ROMAN)})\.(?=\ \w[^.]))"""
_MAJOR_MARKER = re.compile(_MAJOR, re.X)
_MARKER = re.compile(
    rf"""(?: {_MAJOR}
    | (\d{{1,3}}) (?: [.．](?!\d{{1,2}}(?!\d)) | [、)）] | [:：](?!\d) | \ [-–—|]\  | \ufe0f?\u20e3 )
    | [(（]({_NUMBER})[)）] | 【第({_NUMBER})[名位]】 | \(?([a-j])\)(?=\ ) | ([①-⑳])
    | (?:\#|No\.\ ?|(?:Rank|Number|Tip|Option|Pick)\ \#?)(\d{{1,3}})(?![\da-z])\.?
    | TOP\ ?(\d{{1,2}})(?=[:：.]|\ ?[\u4e00-\u9fff](?<![名个大款本]))\.?
    | (\d{{1,2}})(?:st|nd|rd|th)(?:\ place\b|[:.)]|(?=\ [-–—]))
    | ({"|".join(_ORDINALS)})(?:\ place)?(?=:|\ [-–—])
    ) [\ :：、，,–—-]*+""",
    re.X | re.I,
)
_ORNAMENT = re.compile(
    "[\U0001f000-\U0001faff\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\ufe0f\u200d ]*+"
)


def split_marker(text: str) -> tuple[int | None, str]:
    """The number that a line opens with, if any, and the rest."""
    text = without_ornament(text)
    if not (marker := _MARKER.match(text)):
        return None, text
    return number_in(next(filter(None, marker.groups()))), without_ornament(text[marker.end() :])


def has_major_marker(text: str) -> bool:
    return bool(_MAJOR_MARKER.match(text))


def without_ornament(text: str) -> str:
    """Less the emoji and arrows at either end."""
    start, end = (len(found[0]) if (found := _ORNAMENT.match(side)) else 0 for side in (text, text[::-1]))
    return text[start : len(text) - end]


def number_in(text: str) -> int | None:
    """The number in `3`, `#3`, `3rd`, `third`, `III`, `c`, `③` or `第三名`."""
    text = unicodedata.normalize("NFKC", text[:20])
    for series, form in ((_ROMAN, text), (_ORDINALS, text.lower()), (_LETTERS, text.lower())):
        if form in series:
            return series.index(form) + 1
    if not (found := re.search(rf"\d+|{HAN_NUMBER}", text)):
        return None
    if found[0].isdecimal():
        return int(found[0])
    tens, ten, units = found[0].rpartition("十")
    return (10 * (_HAN_DIGITS.index(tens) + 1) if ten else 0) + (_HAN_DIGITS.index(units) + 1 if units else 0)
