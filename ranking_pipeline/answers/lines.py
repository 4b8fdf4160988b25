"""A Markdown answer as a row of plain-text lines, each with what its markup said about it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ranking_pipeline.answers.markers import has_major_marker, split_marker, without_ornament
from ranking_pipeline.answers.near_markdown import as_markdown
from ranking_pipeline.answers.reply import MAX_DEPTH, TOO_DEEP, Unreadable, one_line

Style = Literal["heading", "numbered", "bullet", "row", "bold", "plain"]

# Markup is read only this far into a line, which bounds what a line of brackets can cost.
_MARKUP_CHARS = 1500
# HTML is off, so that tags stay text. Models indent freely and mean no code by it, nor a heading by `---`.
_BLOCKS = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": 2 * MAX_DEPTH + 4})
    .enable("table")
    .disable(["code", "lheading", "inline"])
)
_INLINE = MarkdownIt("commonmark", {"html": False, "maxNesting": 6})
_LINK = r"\[[^\[\]]*+\](?:\[\d++\]|\([^()]*+\))"
_FOOTNOTE = r"\[\^?\d{1,3}(?:[,–-]\ ?\d{1,3})*+\]"
# Citations, and what the model struck out.
_NOT_TEXT = re.compile(
    rf"""\((?:{_LINK}[,;\ ]*+)++\) | (?<!\]){_FOOTNOTE}(?:\([^()]*+\)|{_FOOTNOTE})*+
    | 【\d[^【】]{{0,40}}】 | \[citation:\d++\] | <sup>[^<]{{0,40}}</sup> | ~~[^~]{{1,80}}~~""",
    re.X,
)
_MARKUP = re.compile(r"[*_`\\\[<]|&[#\w]")
_BREAK_TAG = re.compile(r"<br ?/?>")


@dataclass(frozen=True)
class Line:
    text: str
    style: Style = "plain"
    number: int | None = None
    major_number: bool = False  # `一、` or `I.`, which stands above `1.`
    level: int = 0  # of a heading
    indent: int = 0
    opens_paragraph: bool = False
    bold: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    italics: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    rows: list[list[Line]]  # the header first


def blocks_of(text: str) -> Iterator[Line | Table]:
    source = as_markdown(text).expandtabs(4).split("\n")
    links: dict[str, Any] = {}
    tokens = _BLOCKS.parse("\n".join(source), links)
    if any(token.level > 2 * MAX_DEPTH + 1 for token in tokens):
        raise Unreadable(TOO_DEEP)
    table: Table | None = None
    for index, token in enumerate(tokens):
        if token.type == "table_open":
            table = Table([])
        elif table is not None:
            if token.type == "tr_open":
                table.rows.append([])
            elif token.type == "inline":
                table.rows[-1].append(_read_markup(token.content, links))
            elif token.type == "table_close":
                yield table
                table = None
        elif token.type == "inline":
            yield from _lines_of(token, tokens[index - 1], tokens[index - 2], source, links)
        elif token.type == "list_item_close" and tokens[index - 1].info and tokens[index - 1].nesting == 1:
            yield Line("", "numbered", int(tokens[index - 1].info))


def _lines_of(
    inline: Token, block: Token, item: Token, source: list[str], links: dict[str, Any]
) -> Iterator[Line]:
    first_row = inline.map[0] if inline.map else 0
    for offset, markup in enumerate(inline.content.split("\n")):
        row = source[first_row + offset]
        line = _read_markup(markup, links)
        number, text = split_marker(line.text)
        style: Style = "plain"
        if offset == 0 and item.type == "list_item_open":
            if len(item.info) > 3:  # a year, as in "1984. A novel"
                text = f"{item.info}. {text}"
            elif item.info and number != int(item.info):  # the second number is in the name: "2. No. 7 Serum"
                number, text = int(item.info), line.text
            style = "bullet" if number is None else "numbered"
        elif block.type == "heading_open":
            style = "heading"
        elif number is not None:
            style = "numbered"
        elif any(text.startswith(span) for span in line.bold + line.links):
            style = "bold"
        if text or number is not None:
            yield replace(
                line,
                text=text,
                style=style,
                number=number,
                major_number=has_major_marker(line.text),
                level=int(block.tag[1]) if style == "heading" else 0,
                indent=len(row) - len(row.lstrip()),
                opens_paragraph=offset == 0,
            )


def _read_markup(markup: str, links: dict[str, Any]) -> Line:
    if not markup:  # as most cells of a ragged table are
        return Line("")
    head = _BREAK_TAG.sub(" ", _NOT_TEXT.sub("", markup[:_MARKUP_CHARS]))
    # Most lines have no markup but bold, which is read below at a fraction of the parser's cost.
    text, tokens = head, None
    if _MARKUP.search(head.replace("**", "")):
        text, tokens = "", _INLINE.parseInline(head, links)[0].children
    starts: dict[str, int] = {}
    spans: dict[str, list[str]] = {"strong": [], "a": [], "em": []}
    for token in tokens or []:
        if token.nesting == 1:
            starts[token.tag] = len(text)
        elif token.nesting == -1:
            spans[token.tag].append(text[starts[token.tag] :])
        elif token.type != "image":
            text += token.content
    # CommonMark leaves `**名称：**说明` and `**Name: **` as they are, though bold was meant.
    pieces = text.split("**")
    spans["strong"] += pieces[1::2]
    bold, linked, italics = (
        tuple(filter(None, (split_marker(one_line(span.replace("**", "")))[1] for span in found)))
        for found in spans.values()
    )
    text = without_ornament(one_line("".join(pieces) + markup[_MARKUP_CHARS:]))
    return Line(text, bold=bold, links=linked, italics=italics)
