"""Finds the header and the rows in a saved table."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

import fastexcel

from ranking_pipeline.errors import UserError
from ranking_pipeline.files import MAX_FILE_BYTES, decode

HEADER_WITHIN_ROWS = 30
_SEPARATORS = ",;\t|"
_XLSX_MAGIC = b"PK\x03\x04"

Line = tuple[int, list[str]]

csv.field_size_limit(MAX_FILE_BYTES)


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Sheet:
    """`header` is as written. Each row's cells are stripped, and keyed by `header_key`."""

    header: list[str]
    header_line: int
    rows: list[Row]
    separator: str

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(map(header_key, self.header))


def header_key(text: str) -> str:
    """`Answered At`, `answered-at` and ` ANSWERED_AT` are one header."""
    return "_".join(re.findall(r"[^\W_]+", text.casefold()))


def is_workbook(data: bytes) -> bool:
    return data.startswith(_XLSX_MAGIC)


def read_sheet(data: bytes, source: str, expected: Collection[str], verbatim: Collection[str] = ()) -> Sheet:
    """The header is the first row, under any separator or on any worksheet, with most of `expected`."""
    wanted = {header_key(name) for name in expected}
    if is_workbook(data):
        worksheets = _worksheets(data, source)
        lines = max(worksheets, key=lambda rows: _find_header(rows[:HEADER_WITHIN_ROWS], wanted)[0])
        return _sheet(lines, ",", wanted, verbatim, source)
    text = decode(data, source)

    def header_fit(separator: str) -> int:
        top = islice(_csv_lines(text, separator, source, strict=False), HEADER_WITHIN_ROWS)
        return _find_header(list(top), wanted)[0]

    separator = max(_SEPARATORS, key=header_fit)
    return _sheet(list(_csv_lines(text, separator, source, strict=True)), separator, wanted, verbatim, source)


def _worksheets(data: bytes, source: str) -> list[list[Line]]:
    try:
        book = fastexcel.read_excel(data)
        frames = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        ]
    except fastexcel.FastExcelError as error:
        raise UserError(f"{source}: not a readable .xlsx workbook") from error
    return [
        [(line, [cell or "" for cell in row]) for line, row in enumerate(frame.rows(), 1) if any(row)]
        for frame in frames
    ]


def _csv_lines(text: str, separator: str, source: str, *, strict: bool) -> Iterator[Line]:
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{source}, line {line}: a quoted cell is not closed properly ({error})") from error


def _find_header(lines: list[Line], wanted: set[str]) -> tuple[int, int]:
    """How many wanted names the best row has, and its position."""
    fits = [len(wanted & set(map(header_key, cells))) for _, cells in lines]
    return (max(fits), fits.index(max(fits))) if fits else (0, 0)


def _sheet(
    lines: list[Line], separator: str, wanted: set[str], verbatim: Collection[str], source: str
) -> Sheet:
    if not lines:
        return Sheet([], 1, [], separator)
    _, position = _find_header(lines[:HEADER_WITHIN_ROWS], wanted)
    header_line, header = lines[position]
    keys = [header_key(name) for name in header]
    if twice := sorted(key for key in wanted if keys.count(key) > 1):
        raise UserError(f"{source}, line {header_line}: the column '{twice[0]}' is there twice")
    rows = []
    for line, cells in lines[position + 1 :]:
        if wanted & set(keys) and any(cell.strip() for cell in cells[len(keys) :]):
            raise UserError(
                f"{source}, line {line}: {len(cells)} cells under a header of {len(keys)}. "
                f"Put quotes around text that holds {separator!r}."
            )
        if cells != header:
            padded = [*cells, *[""] * len(keys)]
            rows.append(
                Row(
                    line,
                    {
                        key: cell if key in verbatim else cell.strip()
                        for key, cell in zip(keys, padded, strict=False)
                        if key
                    },
                )
            )
    return Sheet([name.strip() for name in header], header_line, rows, separator)
