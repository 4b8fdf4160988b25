"""The ways to number a list that Markdown does not know: `1、`, `一、`, `第一名`, `#1`, `①`, or all on one line."""

import re
import unicodedata

_HAN_DIGITS = "一二三四五六七八九"
_HAN_NUMBER = rf"[{_HAN_DIGITS}]?十[{_HAN_DIGITS}]?|[{_HAN_DIGITS}]"
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_NUMBER = rf"\d{{1,3}}|{_HAN_NUMBER}"
_MARKER = re.compile(
    rf"""(?: (\d{{1,3}}) (?: [.．](?!\d{{1,2}}(?!\d)) | [、)）] | [:：](?!\d) | \ [-–—]\  | \ufe0f?\u20e3 )
    | [(（]({_NUMBER})[)）] | ({_HAN_NUMBER})[、．.]
    | 第\ ?({_NUMBER})\ ?(?:[名位]|(?=[:：，、\ ]))
    | (?:\#|No\.\ ?|Rank\ \#?|Number\ |Tip\ \#?|TOP\ ?(?=\d+(?:[:：.]|\ ?[\u4e00-\u9fff](?<![名个大款本]))))(\d{{1,3}})(?![\da-z])
    | (\d{{1,2}})(?:st|nd|rd|th)(?:\ place\b|(?=[:.)]|\ [-–—]))
    | ({"|".join(_ORDINALS)})(?:\ place)?(?=:|\ [-–—])
    | ([①-⑳]) ) [\ :：.、，,–—-]{{0,3}}?(?=[^\ :：、，,–—-]|$)(?!\.(?:\ |$))""",
    re.X | re.I,
)
_EMOJI = "\U0001f000-\U0001faff\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\ufe0f\u200d"
_ORNAMENT = re.compile(f"[{_EMOJI} ]*+")
_BULLET = re.compile(r"^([ \t]*+)(?:[•●▪◦·‣・] ?|– |-(?=[\u4e00-\u9fff《]|\*\*))")
_RUN_ON_MARKER = re.compile(
    rf"(?<![\dA-Za-z$.#-])(?:\*\*)?(?:[(（]?\d{{1,2}}[.、)）](?!\d{{1,2}}(?!\d))|第(?:{_NUMBER})[名位]|(?:{_HAN_NUMBER})、|[①-⑳])"
    r"|(?<=[a-z]\.)\d{1,2}\. "
)
_RUN_ON_TITLE = re.compile(r"(?<=[）)。；])(?=《)")


def split_marker(text: str) -> tuple[int | None, str]:
    """The number that a line opens with, if any, and the rest."""
    text = without_ornament(text)
    if not (marker := _MARKER.match(text)):
        return None, text
    return number_in(next(filter(None, marker.groups()))), without_ornament(text[marker.end() :])


def without_ornament(text: str) -> str:
    start, end = (len(found[0]) if (found := _ORNAMENT.match(side)) else 0 for side in (text, text[::-1]))
    return text[start : len(text) - end]


def number_in(text: str) -> int | None:
    """The number in `3`, `#3`, `3rd`, `third`, `③` or `第三名`."""
    text = unicodedata.normalize("NFKC", text[:20]).lower()
    if text in _ORDINALS:
        return _ORDINALS.index(text) + 1
    if not (found := re.search(rf"\d+|{_HAN_NUMBER}", text)):
        return None
    if found[0].isdecimal():
        return int(found[0])
    tens, ten, units = found[0].rpartition("十")
    return (10 * (_HAN_DIGITS.index(tens) + 1) if ten else 0) + (_HAN_DIGITS.index(units) + 1 if units else 0)


def break_run_on_lists(text: str) -> str:
    return "\n".join(_broken(_BULLET.sub(r"\1- ", line)) for line in text.split("\n"))


def _broken(line: str) -> str:
    if line.lstrip().startswith("|"):
        return line
    runs: list[list[int]] = []
    for marker in _RUN_ON_MARKER.finditer(line):
        number = number_in(marker[0])
        if number == 1:
            runs.append([marker.start()])
        elif runs and number == len(runs[-1]) + 1:
            runs[-1].append(marker.start())
    starts = [start for run in runs if len(run) > 1 for start in run]
    if not starts:
        return _RUN_ON_TITLE.sub("\n", line) if line.startswith("《") else line
    lead = line[: starts[0]]
    if lead.strip() and (re.match(r"\s*+[-*+] |\s", lead) or split_marker(lead.lstrip("#* "))[0] is not None):
        return line  # points made within one item
    items = (line[start:end] for start, end in zip(starts, [*starts[1:], len(line)], strict=True))
    return "\n".join([lead, *(re.sub(r"[,;，；、](?: and)?$", "", item.rstrip()) for item in items)])
