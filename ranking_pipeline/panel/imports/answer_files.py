"""Reads a file of model answers: JSON Lines, CSV or .xlsx."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import TypeVar

from rapidfuzz.distance import Indel

from ranking_pipeline.core.clock import as_stored
from ranking_pipeline.core.config.panels import MAX_WEIGHT
from ranking_pipeline.core.errors import UserError, refuse_if_any
from ranking_pipeline.core.files import decode
from ranking_pipeline.core.sheets import (
    Row,
    is_workbook,
    read_dates,
    read_flag,
    read_number,
    read_sheet,
    uses_decimal_comma,
)
from ranking_pipeline.core.sheets.json_rows import is_json, read_json_rows

REQUIRED = ("topic", "language", "model", "answered_at", "text")
OPTIONAL = ("weight", "searched", "finish_reason", "evaluation")
FIELDS = (*REQUIRED, *OPTIONAL)
MAX_NAME_LENGTH = 200

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# Half an emoji, as left by a reply that was cut off. UTF-8 cannot hold it.
_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")
_WHOLE_DATE = re.compile(r"\d\d?/\d\d?/\d\d|\d\d?[-/.]\d\d?[-/.]\d{4}|\d{4}[-/.]\d\d?[-/.]\d\d?")
# What a spreadsheet leaves of a text that it took for a formula, such as one that starts with a dash.
_FORMULA_ERROR = re.compile(r"#(NAME\?|N/A|(VALUE|REF|NUM|NULL|DIV/0|ERROR|SPILL)!)")

Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Answer:
    line: int
    topic: str
    language: str
    label: str
    model: str
    answered_at: datetime
    text: str
    weight: float
    searched: bool
    finish_reason: str | None


def read_answers(data: bytes, source: str) -> list[Answer]:
    """Every answer in the file, or a UserError that lists what is wrong with it."""
    rows, decimal_comma = _rows(data, source)
    if not rows:
        raise UserError(f"{source}: holds no answers. Each needs {', '.join(REQUIRED)}.")
    dated_labels = filter(_WHOLE_DATE.fullmatch, {row.cells.get("evaluation", "") for row in rows})
    dates = read_dates([*(row.cells.get("answered_at", "") for row in rows), *dated_labels])
    answers, problems = [], []
    for row in rows:
        try:
            answers.append(_answer(row, dates, decimal_comma))
        except ValueError as error:
            problems.append(f"{source}, line {row.line}: {error}")
    refuse_if_any(problems)
    return answers


def _rows(data: bytes, source: str) -> tuple[list[Row], bool | None]:
    if not is_workbook(data) and is_json(text := decode(data, source)):
        return read_json_rows(text, source, FIELDS, verbatim=["text"]), False
    sheet = read_sheet(data, source, FIELDS, verbatim=["text"])
    if sheet.header and (problem := _problem_with_fields(sheet.keys)):
        raise UserError(f"{source}, line {sheet.header_line}: {problem}")
    weights = (row.cells.get("weight", "") for row in sheet.rows)
    return sheet.rows, uses_decimal_comma(weights, sheet.separator)


@cache
def _problem_with_fields(found: tuple[str, ...]) -> str | None:
    others = [name for name in found if name not in FIELDS]
    for field in FIELDS:
        if field not in found and (typo := _typo_of(field, others)):
            return f"'{typo}' looks like a misspelling of '{field}'. Correct it, or give it another name."
    if missing := [f"'{field}'" for field in REQUIRED if field not in found]:
        return f"missing field {', '.join(missing)}. An answer needs {', '.join(REQUIRED)}."
    return None


def _typo_of(field: str, names: Iterable[str]) -> str | None:
    """Other fields are ignored, but ignoring `wieght` would change the ranking without a word."""
    return next((n for n in names if Indel.distance(n, field) == 1 or sorted(n) == sorted(field)), None)


def _answer(row: Row, dates: Mapping[str, datetime | ValueError], decimal_comma: bool | None) -> Answer:
    if problem := _problem_with_fields(tuple(row.cells)):
        raise ValueError(problem)
    for field in FIELDS:
        if _FORMULA_ERROR.fullmatch(cell := row.cells.get(field, "")):
            raise ValueError(f"{field}: {cell} is a spreadsheet's error. Format the column as text.")

    def read(field: str, reader: Callable[[str], Value]) -> Value:
        cell = row.cells.get(field, "")
        if not cell and field in REQUIRED:
            raise ValueError(f"'{field}' is empty")
        try:
            return reader(cell)
        except ValueError as error:
            raise ValueError(f"{field}: {error}") from error

    def time(cell: str) -> datetime:
        if isinstance(found := dates[cell], ValueError):
            raise ValueError(str(found))
        return as_stored(found)

    def label(cell: str) -> str:
        # A spreadsheet respells a label that is a date, which must not make it another evaluation.
        return time(cell).date().isoformat() if _WHOLE_DATE.fullmatch(cell) else _name(cell)

    answered_at = read("answered_at", time)
    return Answer(
        line=row.line,
        topic=read("topic", _name),
        language=read("language", _name),
        label=read("evaluation", label) or answered_at.date().isoformat(),
        model=read("model", _name),
        answered_at=answered_at,
        text=_LONE_SURROGATE.sub("\ufffd", row.cells["text"]),
        weight=read("weight", lambda cell: _weight(cell, decimal_comma)),
        searched=read("searched", read_flag),
        finish_reason=read("finish_reason", _name).casefold() or None,
    )


def _name(cell: str) -> str:
    if len(cell) > MAX_NAME_LENGTH:
        raise ValueError(f"longer than the limit of {MAX_NAME_LENGTH} characters")
    if _UNPRINTABLE.search(cell):
        raise ValueError(f"{cell!r} holds a line break or a control character")
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def _weight(cell: str, decimal_comma: bool | None) -> float:
    weight = read_number(cell, decimal_comma) if cell else 1.0
    if not 0 < weight <= MAX_WEIGHT:
        raise ValueError(f"must be above 0 and at most {MAX_WEIGHT}, not {weight:g}")
    return weight
