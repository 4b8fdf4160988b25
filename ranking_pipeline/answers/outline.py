"""Nests an answer's lines as a reader would: models often leave out the indentation that Markdown needs."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from functools import cached_property
from itertools import pairwise

from ranking_pipeline.answers import wording
from ranking_pipeline.answers.lines import Line, Table, blocks_of
from ranking_pipeline.answers.reply import MAX_DEPTH, TOO_DEEP, Unreadable
from ranking_pipeline.answers.tables import table_lines
from ranking_pipeline.answers.titles import Title, is_award, is_label, is_name, title_of
from ranking_pipeline.answers.wording import Role


class Reach(IntEnum):
    """At one indentation, a line holds the lines of later kinds that follow it."""

    HEADING = auto()
    SECTION = auto()  # "**Best overall**", "Here are my picks:"
    TITLE = auto()  # a name on a line of its own
    NUMBERED = auto()
    LEAD = auto()  # a paragraph that opens in bold
    FIELD = auto()  # "**Pros:**"
    PARAGRAPH = auto()
    BULLET = auto()
    CONTINUATION = auto()


@dataclass(eq=False)
class Node:
    line: Line
    reach: Reach = Reach.HEADING
    children: list["Node"] = field(default_factory=list)

    @cached_property
    def title(self) -> Title:
        return title_of(self.line)

    @cached_property
    def role(self) -> Role:
        if self.line.style == "plain":
            return wording.role_of(self.line.text) if wording.introduces(self.line.text) else Role.NONE
        role = wording.role_of(self.title.name)
        # "Best for Comparison Shoppers" is an award, whatever else its words suggest.
        return Role.PICKS if self.title.name.lower().startswith("best ") and role is not Role.ADVICE else role

    @cached_property
    def is_field(self) -> bool:
        return bool(wording.FIELD.fullmatch(self.title.name))

    def descendants(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.descendants()


def outline_of(text: str) -> Node:
    root = Node(Line("", "heading"))
    path = [root]
    for line, following in pairwise([*_lines(text), Line("")]):
        node = Node(line)
        node.reach = _reach(node, following)
        while not _holds(path[-1], node):
            path.pop()
        path[-1].children.append(node)
        if node.reach not in (Reach.PARAGRAPH, Reach.CONTINUATION):
            path.append(node)
        if len(path) > MAX_DEPTH + 1:
            raise Unreadable(TOO_DEEP)
    return root


def _lines(text: str) -> list[Line]:
    lines: list[Line] = []
    for block in blocks_of(text):
        if isinstance(block, Table):
            lines += table_lines(block)
        elif lines and not lines[-1].text and block.number is None and block.style != "heading":
            # A number alone on its line belongs to the next.
            lines[-1] = replace(block, style=lines[-1].style, number=lines[-1].number, level=lines[-1].level)
        else:
            lines.append(block)
    return lines


def _reach(node: Node, following: Line) -> Reach:
    line = node.line
    if line.style == "heading":
        return Reach.HEADING
    if line.style == "numbered":
        return Reach.NUMBERED
    if line.style in ("bullet", "row"):
        return Reach.BULLET
    before_list = following.style in ("numbered", "bullet", "row")
    if node.is_field and (line.style == "bold" or before_list):
        return Reach.FIELD
    if line.style == "bold":
        if (
            not line.text.endswith((":", "："))
            and node.title.rest
            and not line.text.endswith((")", *line.bold))
        ):
            return Reach.LEAD
        labels = is_label(node.title.name) or (is_award(node.title.name) and following.style == "bold")
        return Reach.SECTION if labels or node.role is not Role.NONE else Reach.TITLE
    introduces = line.text.endswith((":", "：")) or (
        before_list and (line.opens_paragraph or not node.title.rest)
    )
    if following.number == 1 or (introduces and node.role is not Role.NONE):
        return Reach.SECTION
    if following.style == "bullet" and line.opens_paragraph and is_name(line.text.rstrip(":：")):
        return Reach.TITLE
    return Reach.PARAGRAPH if line.opens_paragraph else Reach.CONTINUATION


def _holds(parent: Node, node: Node) -> bool:
    if node.reach is Reach.HEADING:
        return parent.reach is Reach.HEADING and parent.line.level < node.line.level
    if parent.reach is Reach.HEADING:
        return True
    # One space more or less is a slip, not a level.
    deeper = node.line.indent - parent.line.indent
    if abs(deeper) >= 2:
        return deeper > 0 and not (node.reach is parent.reach and _counts_on(parent.line, node.line))
    if node.reach is Reach.NUMBERED and parent.reach in (Reach.NUMBERED, Reach.FIELD):
        stands_above = parent.reach is Reach.FIELD or _is_dressed(parent.line)
        last = parent.children[-1].line.number if parent.children else None
        return stands_above and not _is_dressed(node.line) and node.line.number == (last or 0) + 1
    if parent.reach is Reach.FIELD and node.reach is Reach.PARAGRAPH:
        return False
    return parent.reach < node.reach


def _is_dressed(line: Line) -> bool:
    """Whether a numbered line is set as a title, which puts it above a plain `1.`"""
    return line.major_number or line.text in line.bold


def _counts_on(earlier: Line, later: Line) -> bool:
    return earlier.number is not None and later.number == earlier.number + 1 and earlier.number > 1
