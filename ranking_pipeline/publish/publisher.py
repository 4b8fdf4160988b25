"""The one publisher."""

from collections.abc import Callable
from importlib.resources import files

import polars as pl
from duckdb import DuckDBPyConnection

from ranking_pipeline.core.home import Home
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.schema import Table
from ranking_pipeline.publish.candidates import merge_candidates
from ranking_pipeline.publish.display import display_items
from ranking_pipeline.publish.intervals import merged_intervals
from ranking_pipeline.publish.people_files import record_changes, unrecorded_changes
from ranking_pipeline.publish.review_tables import MERGE_CANDIDATES
from ranking_pipeline.publish.tables import DISPLAY_ITEMS, MERGED_INTERVALS, PUBLISHED_RANKINGS
from ranking_pipeline.publish.warehouse import refresh as warehouse
from ranking_pipeline.publish.warehouse.loading import insert


def _published_rankings(db: DuckDBPyConnection) -> pl.DataFrame:
    query = files("ranking_pipeline").joinpath("sql/published_rankings.sql").read_text(encoding="utf-8")
    return pl.DataFrame(db.sql(query))


# In order, since each may read those above it.
DERIVED: dict[Table, Callable[[DuckDBPyConnection], pl.DataFrame]] = {
    DISPLAY_ITEMS: display_items,
    MERGED_INTERVALS: merged_intervals,
    PUBLISHED_RANKINGS: _published_rankings,
    MERGE_CANDIDATES: merge_candidates,
}


def publish(home: Home, *, from_scratch: bool = False) -> list[str]:
    """Brings the warehouse up to the record. Returns the faults in single files, which stop nothing."""
    record = Record(home)
    with record.lock("publish"):
        changes = unrecorded_changes(home)
        record_changes(record, changes)
        return [*changes.problems, *warehouse.refresh(home, _derive, from_scratch=from_scratch)]


def is_behind(home: Home) -> bool:
    if not home.record.exists():
        return False
    return warehouse.is_behind(home) or any(unrecorded_changes(home).rows.values())


def _derive(db: DuckDBPyConnection) -> None:
    for table, derive in DERIVED.items():
        rows = table.conform(derive(db))
        table.validate(rows)
        db.execute(f"TRUNCATE {table.name}")
        insert(db, table, rows)
