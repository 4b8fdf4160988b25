"""The entries of an answer in Markdown or plain text: its picks, each with what the answer says of it."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ranking_pipeline.answers.candidates import Candidates
from ranking_pipeline.answers.entries import Entry
from ranking_pipeline.answers.layout import PARAGRAPH, Line
from ranking_pipeline.answers.model import confidence_of
from ranking_pipeline.answers.picks import Pick, picks_among
from ranking_pipeline.answers.spans import FULL_STOP, SECOND_NAME, Span

# What follows a name on its line is a detail up to this length, and reasoning beyond it.
_DETAIL_CHARS = 80
_CONTEXT_CHARS = 1000
_BODY_LINES = 30
_NOTE = re.compile(r"[》”\"」]? ?[(（]([^()（）]{1,200}+)[)）]")
# A size in brackets is part of the identity. One in the facts below is often misremembered, so is not taken.
_SIZE = re.compile(r"\d[\d.]*+[ -]?(?!s$|st|nd|rd|th)(?:[^\W\d]{1,6}|[\"”])")
# In brackets or after a dash, a model number may be all that tells two products apart.
_MODEL_NUMBER = re.compile(
    r"(?i:(?:models?|型号)(?: no\.?| number)? ?[:：#]? ?)?"
    r"((?=(?:[A-Z/-]*+\d){2})[A-Z][A-Z\d/-]{4,20}(?: (?:/|or) [A-Z][A-Z\d-]{3,20})*+)"
)
_ADDRESS = re.compile(
    r"(?:^|[.;|,，；。(（] ?)(?:(?:street )?address|location|地址|位置) ?[:：] ?([^;|；。(（)）]++)", re.I
)


def text_entries(candidates: Candidates, scores: Sequence[int]) -> list[Entry]:
    picks = picks_among(candidates.spans, scores)
    notes = defaultdict(set)
    for pick in picks:
        notes[pick.span.key].add(_note(pick.span)[0])
    pick_lines = {pick.span.line for pick in picks}
    # Brackets stay in a name where they alone make it another pick: "Air (M1)" and "Air (M2)".
    return [_entry(pick, len(notes[pick.span.key]) > 1, candidates, pick_lines) for pick in picks]


def offsets_in_answer(candidates: Candidates, line: Line, start: int, end: int) -> tuple[int, int]:
    offsets = candidates.plain.offsets
    return offsets[line.start + start], offsets[line.start + end - 1] + 1


def _entry(pick: Pick, keeps_note: bool, candidates: Candidates, pick_lines: set[Line]) -> Entry:
    span, line = pick.span, pick.span.line
    note, after_note = _note(span)
    end = span.end
    if note and (keeps_note or SECOND_NAME.fullmatch(line.text, span.start, after_note)):
        note, end = "", after_note
    label, rest = "", _sentence(span)
    if span.opens_segment or (line.style != "paragraph" and span.start < _DETAIL_CHARS):
        label = _tidied(line.text[: span.start].removesuffix("The ").rstrip(' -《"“「的'))
        rest = _tidied(line.text[after_note : after_note + _CONTEXT_CHARS].lstrip('》"”」'))
    short = (span.opens_segment or bool(label)) and len(rest) <= _DETAIL_CHARS
    body = _body(line, pick_lines) if span.opens_segment or line.style != "paragraph" else []
    in_brackets = re.split("[;,，] ?", note)
    after_dash = re.split(" [-–—] ", span.text)[1:]
    start, stop = offsets_in_answer(candidates, line, span.start, end)
    return Entry(
        pick.rank,
        " ".join(line.text[span.start : end].split()),
        detail="; ".join(filter(None, (label, note, rest if short else ""))),
        reasoning=_run_together([remark for remark in ("" if short else rest, *body) if remark]),
        model=next(
            (found[1] for found in map(_MODEL_NUMBER.fullmatch, [*in_brackets, rest, *after_dash]) if found),
            "",
        ),
        capacity=next(filter(_SIZE.fullmatch, [note, *in_brackets[1:], *in_brackets[:1]]), ""),
        address=_address_in([note, rest, *body]),
        confidence=confidence_of(pick.score),
        start=start,
        end=stop,
    )


def _note(span: Span) -> tuple[str, int]:
    """What stands in brackets right after a name, and where that ends."""
    found = _NOTE.match(span.line.text, span.end)
    return (found[1], found.end()) if found else ("", span.end)


def _tidied(text: str) -> str:
    text = re.sub(r"^(?:[-.>=→]+ )+", "", text.lstrip(" :：,，;；。、–—|")).rstrip(" :：–—")
    return text if any(map(str.isalnum, text)) else ""


def _sentence(span: Span) -> str:
    text = span.line.text
    low, high = max(span.start - _CONTEXT_CHARS, 0), span.end + _CONTEXT_CHARS
    stops = [stop.end() for stop in FULL_STOP.finditer(text, low, high) if stop["stop"]]
    start = max((stop for stop in stops if stop <= span.start), default=low)
    return text[start : min((stop for stop in stops if stop > span.end), default=high)].strip()


def _body(line: Line, pick_lines: set[Line]) -> list[str]:
    """The other cells of a pick's row, or the lines under it."""
    if line.row:
        cells = [cell for cell in line.row[:_BODY_LINES] if cell is not line and not cell.text.isdecimal()]
        return [f"{cell.parent.text}: {cell.text}" for cell in cells if cell.parent and line.style == "cell"]
    children = line.children[:_BODY_LINES]
    # The answer's closing words follow its last pick, which gets no more lines than the pick before it.
    if line.place and line is line.siblings[-1] and line.depth < PARAGRAPH:
        allowed = sum(child.style == "paragraph" for child in line.siblings[-2].children)
        paragraphs = [n for n, child in enumerate(children) if child.style == "paragraph"]
        children = children[: paragraphs[allowed]] if paragraphs[allowed:] else children
    below = (
        one for child in children if child not in pick_lines for one in (child, *child.children[:_BODY_LINES])
    )
    return [one.text for one in below if one not in pick_lines and not one.row]


def _run_together(lines: list[str]) -> str:
    ended = [line if line[-1] in ".!?:;。！？：；" else f"{line};" for line in lines[:-1]]
    return " ".join(ended + lines[-1:])


def _address_in(facts: list[str]) -> str:
    found = next(filter(None, map(_ADDRESS.search, facts)), None)
    return re.split(r" [-–—] |(?<=[a-z]{4})\. |，", found[1])[0].strip(" .") if found else ""
