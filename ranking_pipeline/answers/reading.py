"""Chooses between a reply's JSON and its text."""

from collections.abc import Iterable
from dataclasses import replace

from ranking_pipeline.answers import wording
from ranking_pipeline.answers.entries import Entry, Reading
from ranking_pipeline.answers.json_entries import is_item, is_ranking, json_entries
from ranking_pipeline.answers.json_values import JsonValue, json_values
from ranking_pipeline.answers.reply import Unreadable, visible_text
from ranking_pipeline.answers.text_entries import text_entries


def parse_answer(text: str, *, question: str | None = None, kind: str | None = None) -> list[Entry]:
    """The answer's picks in rank order; none if it is unusable."""
    return list(read_answer(text, question=question, kind=kind).entries)


def read_answer(text: str, *, question: str | None = None, kind: str | None = None) -> Reading:
    try:
        reading = _read(visible_text(text))
    except Unreadable as cause:
        return Reading((), "none", str(cause), "unreadable")
    return replace(reading, entries=tuple(_located(entry, text) for entry in reading.entries))


def read_answers(
    texts: Iterable[str], *, question: str | None = None, kind: str | None = None
) -> list[Reading]:
    """The readings of one evaluation's answers. Their order changes no reading."""
    return [read_answer(text, question=question, kind=kind) for text in texts]


def _located(entry: Entry, text: str) -> Entry:
    start = text.find(entry.name)
    return entry if start < 0 else replace(entry, start=start, end=start + len(entry.name))


def read_json(text: str) -> object | None:
    """The longest JSON value in a reply; None if it has none, or that one is cut off."""
    try:
        values = list(json_values(visible_text(text)))
    except Unreadable:
        return None
    return max(reversed(values), key=lambda found: found.length).value if values else None


def _read(text: str) -> Reading:
    values = list(json_values(text))
    if any(found.cut_off for found in values):
        raise Unreadable("the JSON is cut off")
    # Any other JSON is likely a sample that an answer in text quotes.
    answers = [
        found
        for found in values
        if 2 * found.length > len(text) or (is_ranking(found.value) and not found.in_code)
    ]
    reading = _json_reading([*answers, _as_one_list(values)]) or _text_reading(text) or _json_reading(values)
    if reading:
        return reading
    if wording.REFUSAL.search(text):
        return Reading((), "none", "the model refused or said that it does not know", "refusal")
    problem = "the JSON lists no items" if answers else "the answer names no items"
    return Reading((), "none", problem, "names_nobody")


def _text_reading(text: str) -> Reading | None:
    entries = text_entries(text)
    return Reading(tuple(entries), "text") if entries else None


def _as_one_list(values: list[JsonValue]) -> JsonValue:
    """Ranked objects that follow one another with no array around them."""
    items = [found for found in values if is_item(found.value)]
    repaired = any(found.repaired for found in items)
    return JsonValue([found.value for found in items], 0, repaired)


def _json_reading(values: list[JsonValue]) -> Reading | None:
    """The longest list, and of equals the last: an echoed example is shorter, and a draft comes first."""
    readings = [
        Reading(tuple(json_entries(found.value)), "repaired" if found.repaired else "json")
        for found in values
    ]
    return max(
        (reading for reading in reversed(readings) if reading.entries),
        key=lambda reading: len(reading.entries),
        default=None,
    )
