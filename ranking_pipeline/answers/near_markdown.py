"""Rewrites as Markdown the lists that are nearly so: on one line, with `•`, in HTML or CSV, or as records."""

import csv
import re

from ranking_pipeline.answers import wording
from ranking_pipeline.answers.markers import HAN_NUMBER, number_in, split_marker

_HTML_LIST = re.compile(r"^\s?<[ou]l>", re.M)
_HTML_AS_MARKDOWN = {r"[ \t]{0,16}<li>": "\n- ", r"</?(?:b|strong)>": "**", r"</li>|</?(?:[ou]l|p)>": "\n"}
_RECORD = re.compile(r"^[ -]{0,8}(?:rank|排名)[:：] ?(\d{1,3}) *+\n *+(?=(?:name|名称)[:：])", re.M | re.I)
# A row of short headers, and the lines after it that hold the same separator.
_CSV = re.compile(r"^[\w #]{1,20}+([,;\t])(?:[\w #]{1,20}+\1?){1,20}+(?:\n(?=.*\1).*+)++", re.M)
_BARE_NUMBER = re.compile(r"^(\d{1,2})[ \t]++(?=[\w*《])", re.M)
_BULLET = re.compile(r"^([ \t]*+)(?:[•●▪◦·‣・] ?|– |-(?=[\u4e00-\u9fff《]|\*\*))", re.M)
_RUN_ON_MARKER = re.compile(
    rf"""(?<![\dA-Za-z$.\#-])(?:\*\*)?
    (?: [(（]?\d{{1,2}}[.、)）](?!\d{{1,2}}(?!\d))
    | 第(?:\d{{1,2}}|{HAN_NUMBER})[名位] | (?:{HAN_NUMBER})、 | [①-⑳] )
    | (?<=[a-z]\.)\d{{1,2}}\.\ """,
    re.X,
)
_RUN_ON_BOOK = re.compile(r"(?<=[）)。；])(?=《)")


def as_markdown(text: str) -> str:
    if _HTML_LIST.search(text):
        for tag, markdown in _HTML_AS_MARKDOWN.items():
            text = re.sub(tag, markdown, text)
    text = _BULLET.sub(r"\1- ", _RECORD.sub(r"\1. ", _CSV.sub(_as_table, text)))
    bare = [int(number) for number in _BARE_NUMBER.findall(text)]
    if len(bare) > 2 and bare == list(range(1, len(bare) + 1)):
        text = _BARE_NUMBER.sub(r"\1. ", text)
    return "\n".join(map(_an_item_per_line, text.split("\n")))


def _as_table(block: re.Match[str]) -> str:
    header, *rows = csv.reader(block[0].split("\n"), delimiter=block[1], skipinitialspace=True)
    if not any(wording.NAME_FIELD.fullmatch(cell.strip()) for cell in header):
        return block[0]
    cells = ([cell.replace("|", r"\|") for cell in row] for row in (header, ["-"] * len(header), *rows))
    return "\n" + "".join(f"|{'|'.join(row)}|\n" for row in cells)


def _an_item_per_line(line: str) -> str:
    if line.lstrip().startswith("|"):
        return line
    runs: list[list[int]] = []
    for marker in _RUN_ON_MARKER.finditer(line):
        number = number_in(marker[0])
        if runs and number == len(runs[-1]) + 1:
            runs[-1].append(marker.start())
        elif number == 1:
            runs.append([marker.start()])
    starts = [start for run in runs if len(run) > 1 for start in run]
    if not starts:
        return _RUN_ON_BOOK.sub("\n", line) if line.startswith("《") else line
    lead = line[: starts[0]]
    if lead.strip() and (re.match(r"[-*+] |\s\s", lead) or split_marker(lead.lstrip("#* "))[0] is not None):
        return line  # points made within one item
    items = (line[start:end] for start, end in zip(starts, [*starts[1:], len(line)], strict=True))
    return "\n".join([lead, *(re.sub(r"[,;，；、](?: and)?$", "", item.rstrip()) for item in items)])
