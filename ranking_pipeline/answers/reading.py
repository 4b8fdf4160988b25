"""Chooses between a reply's JSON and its text."""

import re

from ranking_pipeline.answers.entries import Entry, Reading
from ranking_pipeline.answers.json_values import json_values
from ranking_pipeline.answers.reply import Unreadable, one_line, visible_text

_FIELDS = ("detail", "reasoning", "brand", "model", "capacity", "address")


def parse_answer(text: str) -> list[Entry]:
    """The answer's entries in rank order; none if it is unusable."""
    return list(read_answer(text).entries)


def read_answer(text: str) -> Reading:
    try:
        return _read(visible_text(text))
    except Unreadable as cause:
        return Reading((), "none", str(cause))


def read_json(text: str) -> object | None:
    """The longest JSON value in a reply; None if it has none, or that one is cut off."""
    try:
        values = list(json_values(visible_text(text)))
    except Unreadable:
        return None
    return max(reversed(values), key=lambda found: found.length).value if values else None


def _read(text: str) -> Reading:
    for found in json_values(text):
        if found.cut_off:
            raise Unreadable("the JSON is cut off")
        items = found.value.get("items") if isinstance(found.value, dict) else found.value
        entries = []
        for position, item in enumerate(items if isinstance(items, list) else [], 1):
            item = item if isinstance(item, dict) else {"name": item}
            rank = item["rank"] if isinstance(item.get("rank"), int) else position
            if name := one_line(str(item.get("name") or "")):
                entries.append(Entry(rank, name, *(one_line(str(item.get(key) or "")) for key in _FIELDS)))
        if entries:
            return Reading(
                tuple(sorted(entries, key=lambda e: e.rank)), "repaired" if found.repaired else "json"
            )
    lines = re.findall(r"(?m)^[#* ]*\d+[.)、] *(.+)$", text)
    names = [re.split(r"[:：]| [-–—] ", line.replace("*", ""))[0].strip() for line in lines]
    if not any(names):
        raise Unreadable("the answer names no item")
    return Reading(tuple(Entry(rank, name) for rank, name in enumerate(names, 1) if name), "text")
