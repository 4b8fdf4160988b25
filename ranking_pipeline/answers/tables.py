"""A table as the list that it stands for: a line per row, and below it a `Header: cell` line per cell."""

from collections.abc import Iterator
from dataclasses import replace

from ranking_pipeline.answers import wording
from ranking_pipeline.answers.lines import Line, Table
from ranking_pipeline.answers.markers import number_in, split_marker
from ranking_pipeline.answers.titles import is_award, is_name, title_of


def table_lines(table: Table) -> Iterator[Line]:
    header, *rows = _upright(table.rows)
    headers = [cell.text for cell in header]
    ranks = next((column for column, text in enumerate(headers) if _holds_ranks(text, column, rows)), None)
    columns = [column for column in range(len(headers)) if column != ranks]
    if not rows or not columns:
        return
    names = max(columns, key=lambda column: _fitness_as_names(headers[column], [row[column] for row in rows]))
    model = next((column for column in columns if headers[column].lower() in ("model", "型号", "车型")), None)
    for row in rows:
        number, text = split_marker(row[names].text)
        line = replace(row[names], text=text)
        if headers[names].lower() in ("brand", "品牌") and model is not None:
            line = Line(row[model].text if row[model].text.startswith(text) else f"{text} {row[model].text}")
        yield replace(line, style="row", number=number if ranks is None else number_in(row[ranks].text))
        for column in columns:
            if column != names and row[column].text:
                yield Line(f"{headers[column]}: {row[column].text}", indent=4)


def _upright(rows: list[list[Line]]) -> list[list[Line]]:
    """A comparison with its picks across the top is turned on its side."""
    fields = sum(bool(wording.FIELD.fullmatch(row[0].text)) for row in rows[1:])
    across = all(is_name(cell.text) and not wording.FIELD.fullmatch(cell.text) for cell in rows[0][1:])
    if len(rows[0]) > 2 and across and fields and 2 * fields >= len(rows) - 1:
        return [[Line("Name"), *(row[0] for row in rows[1:])], *map(list, list(zip(*rows, strict=True))[1:])]
    return rows


def _holds_ranks(header: str, column: int, rows: list[list[Line]]) -> bool:
    counts = column == 0 and all(row[0].text == str(place) for place, row in enumerate(rows, 1))
    return counts or bool(wording.RANK_FIELD.fullmatch(header))


def _fitness_as_names(header: str, cells: list[Line]) -> tuple[bool, bool]:
    """Of equally fit columns, the leftmost holds the names."""
    names = [title_of(cell).name for cell in cells]
    labels = sum(is_award(name) for name in names)
    describes = wording.FIELD.fullmatch(header) or wording.GROUPING_FIELD.search(header)
    return not describes and 2 * labels <= len(names) and any(names), bool(
        wording.NAME_FIELD.fullmatch(header) or all(cell.bold or cell.links for cell in cells)
    )
