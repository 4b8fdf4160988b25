"""The entries of an answer in Markdown or plain text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ranking_pipeline.answers import wording
from ranking_pipeline.answers.choice import ranking_in
from ranking_pipeline.answers.entries import Entry
from ranking_pipeline.answers.lines import Line
from ranking_pipeline.answers.lists import Pick, lists_in
from ranking_pipeline.answers.outline import Node, Reach, outline_of
from ranking_pipeline.answers.prose import picks_in_prose
from ranking_pipeline.answers.titles import Title, is_award, is_proper_name, title_of

# What follows a name on its line is a detail up to this length, and reasoning beyond it.
_DETAIL_CHARS = 80
_COMPANION = re.compile(r"(\S++) (with (?:[A-Z.]|\w+ like ).*)")
_MAKER = re.compile(r"[^\s\d]++(?: [^\s\d]++)?")
_MODEL = re.compile(
    r"(?:[A-Z][A-Za-z]*+ ){0,2}(?:[A-Z]++-?\d[\w-]*+|[A-Z][a-z]++[A-Z]\w*+ \d++)(?: [A-Z]\w*+)?"
)
_OPENING_BRACKET = re.compile(r"[(（]([^()（）]++)[)）]")
# A size in brackets is part of the name. One in the facts below is often misremembered, so is not taken.
_SIZE = re.compile(r"\d[\d.]*+[ -]?(?!s$|st|nd|rd|th)(?:[^\W\d]{1,6}|[\"”])")
# In brackets or after a dash, it may be all that tells two products apart.
_MODEL_NUMBER = re.compile(
    r"(?i:(?:model|型号)(?: no\.?| number)? ?[:：#]? ?)?((?=(?:[A-Z/-]*+\d){2})[A-Z][A-Z\d/-]{4,20})"
)
_ADDRESS = re.compile(
    rf"(?:^|[.;|,，；。(（] ?)(?:{wording.ADDRESS_FIELD.pattern}) ?[:：] ?([^;|；。(（)）]++)", re.I
)
_TEXT_FENCE = re.compile(r"^ {0,3}```(?:markdown|md|text|txt|plaintext|ya?ml|[ct]sv)? *$", re.M)


def text_entries(text: str) -> list[Entry]:
    picks = _picks(text)
    if not picks and _TEXT_FENCE.search(text):
        picks = _picks(_TEXT_FENCE.sub("", text))
    picks = _told_apart(_with_models(_without_companions(picks)))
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
    lists = lists_in(outline)
    picks = ranking_in(lists, refuses)
    if refuses or (picks and lists[0].role is not wording.Role.MORE):
        return picks
    if not picks:
        return picks_in_prose(node.line for node in outline.descendants())
    # A list of "other options" follows a winner that the opening names.
    winner = picks_in_prose([opening])[:1]
    return [one for one in winner if all(one.title.name != pick.title.name for pick in picks)] + picks


def _with_models(picks: list[Pick]) -> list[Pick]:
    """After a maker and a dash comes its model, if that has a code or the list has no habit of taglines."""
    tails = [_after_dash(pick) for pick in picks]
    unusual = 2 * sum(bool(pick.title.rest) for pick in picks) < len(picks)
    return [
        replace(pick, title=replace(tail, name=f"{pick.title.name} {tail.name}"))
        if tail and (_MODEL.fullmatch(tail.name) or (unusual and _is_one_title(pick, tail)))
        else pick
        for pick, tail in zip(picks, tails, strict=True)
    ]


def _after_dash(pick: Pick) -> Title | None:
    maker = pick.title.name
    if not _MAKER.fullmatch(maker) or not re.match(r" [-–—] ", pick.node.line.text.removeprefix(maker)):
        return None
    tail = title_of(Line(pick.title.rest))
    return tail if is_proper_name(tail.name) and not is_award(tail.name) else None


def _is_one_title(pick: Pick, tail: Title) -> bool:
    line = pick.node.line
    return " " not in pick.title.name and (line.style == "heading" or tail.name in "".join(line.bold[:1]))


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
    after_bold = _OPENING_BRACKET.match(title.rest)
    note = title.note or (after_bold[1] if after_bold else "")
    return Entry(
        rank,
        title.name,
        detail="; ".join(filter(None, (title.note, title.rest if short else ""))),
        reasoning=_run_together([remark for remark in remarks if remark]),
        model=_model_number_in([*re.split("[;,] ", note), title.rest]),
        capacity=note if _SIZE.fullmatch(note) else "",
        address=_address_in(facts),
    )


def _run_together(lines: list[str]) -> str:
    ended = [line if line[-1] in ".!?:;。！？：；" else f"{line};" for line in lines[:-1]]
    return " ".join(ended + lines[-1:])


def _model_number_in(facts: list[str]) -> str:
    return next((found[1] for found in map(_MODEL_NUMBER.fullmatch, facts) if found), "")


def _address_in(facts: list[str]) -> str:
    found = next(filter(None, map(_ADDRESS.search, facts)), None)
    return re.split(r" [-–—] |(?<=[a-z]{4})\. |，", found[1])[0].strip(" .") if found else ""
