"""The statements that make an empty warehouse: a commented table per declaration, then the views."""

from functools import cache
from importlib.resources import files

import polars as pl

from ranking_pipeline.core.queries import quoted
from ranking_pipeline.core.schema import BOOLEAN, BYTES, DATE, INTEGER, NUMBER, TEXT, TIME, Column, Table
from ranking_pipeline.core.tables import SNAPSHOT_ID
from ranking_pipeline.publish.warehouse.all_tables import all_tables

_SQL_TYPES = {
    TEXT: "VARCHAR",
    INTEGER: "BIGINT",
    NUMBER: "DOUBLE",
    BOOLEAN: "BOOLEAN",
    DATE: "DATE",
    TIME: "TIMESTAMP",
    BYTES: "BLOB",
}


def warehouse_columns(table: Table) -> list[Column]:
    kept = [column for column in table.columns if not column.record_only]
    return [*kept, SNAPSHOT_ID] if table.role == "stage" else kept


def sql_type(dtype: object) -> str:
    if isinstance(dtype, pl.List):
        return f"{sql_type(dtype.inner)}[]"
    return next(name for known, name in _SQL_TYPES.items() if known == dtype)


@cache
def layout_sql() -> str:
    views = sorted(files("ranking_pipeline").joinpath("sql/views").iterdir(), key=lambda file: file.name)
    return "\n".join(
        [
            "CREATE SCHEMA superseded; CREATE SCHEMA every_revision;",
            *map(_create_table, all_tables().values()),
            *(file.read_text(encoding="utf-8") for file in views if file.name.endswith(".sql")),
        ]
    )


def _create_table(table: Table) -> str:
    name, columns = table.name, warehouse_columns(table)
    declared = ", ".join(f'"{column.name}" {sql_type(column.dtype)}' for column in columns)
    statements = [
        f"CREATE TABLE {name} ({declared})",
        f"COMMENT ON TABLE {name} IS {quoted(table.row)}",
        *(f'COMMENT ON COLUMN {name}."{column.name}" IS {quoted(column.about)}' for column in columns),
    ]
    if table.role == "stage":
        statements += [
            f"CREATE TABLE superseded.{name} ({declared})",
            f"COMMENT ON TABLE superseded.{name} IS 'Rows of {name} from earlier revisions.'",
            *(f'COMMENT ON COLUMN superseded.{name}."{c.name}" IS {quoted(c.about)}' for c in columns),
            f"CREATE VIEW every_revision.{name} AS FROM main.{name} UNION ALL FROM superseded.{name}",
            f"COMMENT ON VIEW every_revision.{name} IS 'Rows of {name} from all revisions, by snapshot_id.'",
        ]
    return ";\n".join(statements) + ";"
