"""Finds every list in an outline, telling the lines that name a pick from those that only group picks."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from ranking_pipeline.answers import wording
from ranking_pipeline.answers.lines import Line
from ranking_pipeline.answers.outline import Node, Reach
from ranking_pipeline.answers.titles import (
    Title,
    is_award,
    is_label,
    is_name,
    is_phrase,
    is_proper_name,
    name_after_label,
    title_of,
)
from ranking_pipeline.answers.wording import Role

_NOT_PICKS = (Role.RECAP, Role.ADVICE, Role.ASIDE)
_NO_NAME = Title("")
# A line's style, its level as a heading, and whether it has a number.
_Form = tuple[str, int, bool]


@dataclass(frozen=True)
class Pick:
    title: Title  # with no name, it only holds a place
    node: Node


@dataclass(frozen=True)
class PickList:
    picks: list[Pick]
    role: Role
    parent: Node

    @property
    def style(self) -> str:
        return self.picks[0].node.line.style

    @property
    def numbered(self) -> bool:
        return self.picks[0].node.line.number is not None

    @property
    def names(self) -> list[str]:
        return [pick.title.name for pick in self.picks if pick.title.name]

    @property
    def named(self) -> bool:
        """Whether these are proper names, as opposed to tips or remarks."""
        return most(map(is_name, self.names))

    @property
    def marked(self) -> bool:
        return most(pick.title.marked for pick in self.picks)


def most(votes: Iterable[object]) -> bool:
    return sum(1 if vote else -1 for vote in votes) > 0


def lists_in(parent: Node, role: Role = Role.NONE) -> list[PickList]:
    """The lists below a node, in reading order."""
    below = {node: lists_in(node, _role_below(node, role)) for node in parent.children if node.children}
    peers: dict[_Form, list[Node]] = {}
    for node in parent.children:
        peers.setdefault(_form(node.line), []).append(node)
    awarded = heads_award(parent) and not parent.title.rest
    titles = {
        node: title for nodes in peers.values() for node, title in _titles(nodes, below, awarded).items()
    }

    found: list[PickList] = []
    current: dict[_Form, PickList] = {}
    for before, node in pairwise([parent, *parent.children]):
        form = _form(node.line)
        if title := titles.get(node):
            if form not in current or _restarts(current[form], node):
                # Headings are not held by the sentence that introduces them.
                introduced = before is not parent and before.reach is Reach.SECTION and not before.children
                current[form] = PickList([], _role_below(before, role) if introduced else role, parent)
                found.append(current[form])
            current[form].picks.append(Pick(title, node))
        elif _may_hold_picks(node, parent) and (
            inner := below.get(node) or _pick_in_prose(node, _role_below(node, role))
        ):
            current.clear()
            found += inner
    return [one for one in found if one.names]


def heads_award(node: Node) -> bool:
    return node.line.style != "plain" and is_award(node.title.name)


def _may_hold_picks(node: Node, parent: Node) -> bool:
    """A field's list describes a pick, unless it is numbered and there is nothing above to describe."""
    return not node.is_field or (not parent.line.text and any(child.line.number for child in node.children))


def _restarts(one: PickList, node: Node) -> bool:
    """Whether the count starts again, as opposed to counting down, or every item being a `1.`"""
    return node.line.number == 1 and (one.picks[0].node.line.number or 0) < (
        one.picks[-1].node.line.number or 0
    )


def _form(line: Line) -> _Form:
    return line.style, line.level, line.number is not None


def _role_below(node: Node, outer: Role) -> Role:
    if node.is_field:
        return Role.ADVICE
    inherits = node.role is Role.NONE or (
        outer in _NOT_PICKS and node.line.style != "plain" and node.reach > Reach.SECTION
    )
    return outer if inherits else node.role


def _titles(peers: list[Node], below: dict[Node, list[PickList]], awarded: bool) -> dict[Node, Title | None]:
    """Lines of one form are judged together: one doubtful line is what most of its peers are."""
    if _are_fields(peers):
        return {}
    headings = peers[0].line.style == "heading"
    labelled = most(is_award(node.title.name) for node in peers if not _is_apparatus(node))
    labelled = labelled or _are_merits(peers)
    # "3. Comparison" is a section among sections, but "3. Comparison shopping" is a tip among tips.
    sections = headings and (labelled or most(node.role is not Role.NONE and node.children for node in peers))
    if sections or peers[0].line.number is None:
        peers = [node for node in peers if not _is_apparatus(node)]
    elif headings and peers[-1].role is Role.RECAP:
        peers = peers[:-1]
    alike = _share_fields(peers)
    if len(peers) == 1:
        grouping = not awarded and _is_lone_heading(peers[0], below.get(peers[0], []))
    else:
        grouping = not alike and most(_groups_picks(node, below.get(node, [])) for node in peers)
        grouping = grouping or (headings and most(map(_is_linked, peers)))
    return {node: _title(node, below.get(node, []), labelled, grouping or sections) for node in peers}


def _title(node: Node, inner: list[PickList], labelled: bool, grouping: bool) -> Title | None:
    """None where the line is no pick, and the lists below it count."""
    title, numbered = node.title, node.line.number is not None
    if _is_linked(node) and not is_label(title.name):
        return title
    if node.line.style == "plain" and not _is_set_off(node):
        return None
    if not numbered and any(one.named and one.numbered and one.marked for one in inner):
        return None
    if labelled or is_award(title.name):
        named = name_after_label(node.line, title) or _name_in_fields(node)
        # Among numbered names, "Best Buy: Electronics" is one more.
        if named and (labelled or is_label(title.name) or not (numbered and is_name(title.name))):
            return named
        # A tip may start as a label does: "If you can, pay in full".
        is_tip = (
            not node.children
            and node.line.style in ("numbered", "bullet")
            and not wording.GRADE.match(title.name)
        )
        heads_picks = is_label(title.name) or (labelled and (inner or is_award(title.name)))
        if (heads_picks and not is_tip) or any(one.named for one in inner):
            return _NO_NAME if numbered and not node.children else None
    if wording.NAME_FIELD.fullmatch(title.name) and title.rest:
        return replace(title_of(Line(title.rest)), marked=True)
    if grouping and (inner or not is_name(title.name)):
        return None
    return title if _can_be_item(node) else _NO_NAME if numbered else None


def _is_set_off(node: Node) -> bool:
    """Whether a line with no markup opens with a title, as opposed to a sentence."""
    ending = node.line.text.removeprefix(node.title.name)
    return node.reach is not Reach.SECTION and bool(
        node.title.marked or re.match(r"$|[:：(（]| [-–—(]", ending)
    )


def _are_fields(peers: list[Node]) -> bool:
    """Whether this lists the qualities of one pick, or the things to weigh or ask in choosing one."""
    if most(node.title.name.endswith(("?", "？")) for node in peers):
        return True
    fields = sum(node.is_field for node in peers)
    if peers[0].line.number is not None:
        return 2 * fields >= len(peers)
    return peers[0].line.style in ("bullet", "row") and 3 * fields >= len(peers)


def _are_merits(peers: list[Node]) -> bool:
    """In "Quietest: Bosch" and "Drying: Miele", a label that is known vouches for those that are not."""
    known = any(is_label(node.title.name) or wording.MERIT.fullmatch(node.title.name) for node in peers)
    return known and all(
        _has_colon(Pick(node.title, node)) and is_proper_name(title_of(Line(node.title.rest)).name)
        for node in peers
    )


def _is_apparatus(node: Node) -> bool:
    """A field, or the heading of a part that holds no picks of its own."""
    heads_part = node.reach <= Reach.SECTION or node.line.style in ("bold", "plain")
    return node.is_field or (heads_part and node.role in _NOT_PICKS and not _is_linked(node))


def _is_linked(node: Node) -> bool:
    return bool(node.title.name) and node.line.text.startswith(node.line.links)


def _can_be_item(node: Node) -> bool:
    name, line = node.title.name, node.line
    if line.text.startswith(f"《{name}》"):
        return bool(name)
    if line.number is not None or line.style in ("row", "bullet"):
        return is_phrase(name)
    return is_name(name) if line.style == "plain" else is_phrase(name) and node.role is Role.NONE


def _share_fields(peers: list[Node]) -> bool:
    """Picks are described under the same sub-titles, whereas groups hold different names."""
    subtitles = [
        {child.title.name for child in node.children if child.line.style != "plain"} for node in peers
    ]
    counts = Counter(name for names in subtitles for name in names)
    return most(counts[name] > 1 for names in subtitles for name in names)


def _is_lone_heading(node: Node, inner: list[PickList]) -> bool:
    """Whether this heads the lists below it, as opposed to being the answer's one pick."""
    return node.reach <= Reach.TITLE and any(
        one.named or one.numbered or node.line.level == 1 or not is_name(node.title.name) for one in inner
    )


def _groups_picks(node: Node, inner: list[PickList]) -> bool:
    name = node.title.name
    named = [one for one in inner if one.named and one.role not in _NOT_PICKS]
    if inner and inner[0].numbered and inner[0].picks[0].node.line.number != 1:
        return True  # the numbering runs on from the heading before
    if not named or _is_linked(node):
        return False
    if wording.CATEGORY.search(name):
        return True
    if node.line.number is not None or any(map(str.isdigit, name)):
        return False
    if not is_name(name) or (node.reach <= Reach.TITLE and node.line.text.endswith((":", "："))):
        return True
    picks = [pick for one in named for pick in one.picks]
    plural = " " in name and name.endswith("s")
    described = most(
        pick.node.children and not pick.title.rest and pick.node.reach > Reach.HEADING for pick in picks
    )
    dashed = most(pick.title.marked and pick.title.rest and not _has_colon(pick) for pick in picks)
    headed = named[0].style in ("heading", "row") and (len(picks) > 1 or picks[0].title.name[-1:].isdigit())
    return plural or described or dashed or headed or named[0].numbered


def _has_colon(pick: Pick) -> bool:
    return pick.node.line.text.removeprefix(pick.title.name).startswith((":", "："))


def _name_in_fields(label: Node) -> Title | None:
    """The pick in a "**Model:** Miele G 7000" line below a label."""
    for child in label.children:
        if wording.NAME_FIELD.fullmatch(child.title.name) and (
            title := name_after_label(child.line, child.title)
        ):
            return replace(title, note=label.title.name)
    return None


def _pick_in_prose(label: Node, role: Role) -> list[PickList]:
    """The pick that a paragraph below a label such as "Best overall" opens with or sets in bold."""
    if label.children and label.line.style != "plain" and is_label(label.title.name):
        first = label.children[0]
        subject = first.line.text if " " in first.title.name and first.title.rest else ""
        if title := name_after_label(first.line, Title(label.title.name, subject)):
            return [PickList([Pick(replace(title, rest=""), label)], role, label)]
    return []
