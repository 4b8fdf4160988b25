"""The entries of an answer in Markdown or plain text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ranking_pipeline.answers import wording
from ranking_pipeline.answers.choice import ranking_in
from ranking_pipeline.answers.entries import Entry
from ranking_pipeline.answers.lists import Pick, lists_in
from ranking_pipeline.answers.outline import Node, Reach, outline_of
from ranking_pipeline.answers.prose import picks_in_prose
from ranking_pipeline.answers.titles import Title

# What follows a name on its line is a detail up to this length, and reasoning beyond it.
_DETAIL_CHARS = 80
_COMPANION = re.compile(r"(\S++) (with (?:[A-Z.]|\w+ like ).*)")
_TEXT_FENCE = re.compile(r"^ {0,3}```(?:markdown|md|text|txt|plaintext)? *$", re.M)


def text_entries(text: str) -> list[Entry]:
    picks = _picks(text)
    if not picks and _TEXT_FENCE.search(text):
        picks = _picks(_TEXT_FENCE.sub("", text))
    picks = _told_apart(_without_companions(picks))
    bodies = [list(pick.node.descendants()) for pick in picks]
    if len(bodies) > 1:
        bodies[-1] = _without_closing_words(bodies[-1], bodies[:-1])
    return [
        _entry(rank, pick.title, body)
        for rank, pick, body in zip(_ranks(picks), picks, bodies, strict=True)
        if pick.title.name
    ]


def _picks(text: str) -> list[Pick]:
    outline = outline_of(text)
    opening = next(
        (node.line for node in outline.descendants() if node.line.style != "heading"), outline.line
    )
    refuses = opening.number is None and bool(wording.REFUSAL.search(opening.text))
    return ranking_in(lists_in(outline), refuses) or ([] if refuses else picks_in_prose(outline))


def _without_companions(picks: list[Pick]) -> list[Pick]:
    """A list may pair its picks with tools, as in "Dart with Flutter". One such name may be a title."""
    found = [_COMPANION.fullmatch(pick.title.name) for pick in picks]
    habit = sum(map(bool, found)) > 1
    return [
        replace(pick, title=replace(pick.title, name=pair[1], note=f"{pair[2]} {pick.title.note}".strip()))
        if pair and (habit or " like " in pair[2])
        else pick
        for pick, pair in zip(picks, found, strict=True)
    ]


def _told_apart(picks: list[Pick]) -> list[Pick]:
    """Brackets stay in a name where they alone make it a different pick: "Air (M1)" and "Air (M2)"."""
    variants = {(pick.title.name, pick.title.note) for pick in picks if _in_full(pick) in pick.node.line.text}
    counts = Counter(name for name, _ in variants)
    return [
        replace(pick, title=replace(pick.title, name=_in_full(pick), note=""))
        if counts[pick.title.name] > 1 and (pick.title.name, pick.title.note) in variants
        else pick
        for pick in picks
    ]


def _in_full(pick: Pick) -> str:
    return f"{pick.title.name} ({pick.title.note})"


def _ranks(picks: list[Pick]) -> Iterator[int]:
    """Ranks follow the order given, and keep the gaps and ties of the answer's own numbers."""
    numbers = [pick.node.line.number for pick in picks]
    rank = previous = 0
    for place, number in enumerate(numbers, 1):
        tied = number == previous == rank and number > 1
        skipped = number is not None and previous == rank and rank < number <= place + 10
        rank = number if number is not None and (tied or skipped) else max(rank + 1, place)
        previous = number or 0
        yield rank


def _without_closing_words(last: list[Node], others: list[list[Node]]) -> list[Node]:
    """The answer's ending follows its last pick, which gets no more paragraphs than another pick has."""
    allowed: Counter[Reach] = Counter()
    for body in others:
        allowed |= Counter(node.reach for node in body if _is_loose(node))
    for index, node in enumerate(last):
        allowed[node.reach] -= _is_loose(node)
        if allowed[node.reach] < 0:
            return last[:index]
    return last


def _is_loose(node: Node) -> bool:
    return node.reach in (Reach.SECTION, Reach.TITLE, Reach.LEAD, Reach.PARAGRAPH) and node.line.indent < 2


def _entry(rank: int, title: Title, body: list[Node]) -> Entry:
    short = len(title.rest) <= _DETAIL_CHARS
    remarks = ["" if short else title.rest, *(node.line.text for node in body)]
    facts = [title.note, title.rest, *(node.line.text for node in body)]
    return Entry(
        rank,
        title.name,
        detail="; ".join(filter(None, (title.note, title.rest if short else ""))),
        reasoning=_run_together([remark for remark in remarks if remark]),
        capacity=_labelled(wording.CAPACITY_FIELD, facts),
        address=_labelled(wording.ADDRESS_FIELD, facts),
    )


def _run_together(lines: list[str]) -> str:
    ended = [line if line[-1] in ".!?:;。！？：；" else f"{line};" for line in lines[:-1]]
    return " ".join(ended + lines[-1:])


def _labelled(label: re.Pattern[str], facts: list[str]) -> str:
    pattern = rf"(?:^|[.;|,，；。(（] ?)(?:{label.pattern}) ?[:：] ?([^;|；。(（)）]++)"
    found = next(filter(None, (re.search(pattern, fact, re.I) for fact in facts)), None)
    return re.split(r" [-–—] |(?<=[a-z]{4})\. |，", found[1])[0].strip(" .") if found else ""
