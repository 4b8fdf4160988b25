"""Refreshes the warehouse by swapping in a changed copy, so readers never block it or see half of it."""

import shutil
from collections.abc import Callable
from pathlib import Path

import duckdb

from ranking_pipeline.errors import UserError
from ranking_pipeline.files import move_into_place
from ranking_pipeline.hashing import digest
from ranking_pipeline.home import Home
from ranking_pipeline.storage.layout import layout_sql
from ranking_pipeline.storage.loading import load
from ranking_pipeline.storage.queries import OFFLINE, open_warehouse, quoted
from ranking_pipeline.storage.record import Record
from ranking_pipeline.storage.tables import all_tables

Derive = Callable[[duckdb.DuckDBPyConnection], None]


def has_current_layout(home: Home) -> bool:
    """False for a warehouse that is missing, unreadable or from another release."""
    try:
        with open_warehouse(home) as db:
            return db.execute("FROM superseded.layout").fetchone() == (digest(layout_sql()),)
    except (UserError, duckdb.Error):
        return False


def refresh(home: Home, derive: Derive, *, from_scratch: bool = False) -> None:
    """Adds what is pending, then calls `derive` on the draft. The caller holds the publisher's lock."""
    record = Record(home)
    pending = record.pending()
    from_scratch = from_scratch or not has_current_layout(home)
    if not pending and not from_scratch:
        return
    draft = home.root / ".draft" / home.warehouse.name
    shutil.rmtree(draft.parent, ignore_errors=True)
    try:
        draft.parent.mkdir()
        if not from_scratch:
            shutil.copyfile(home.warehouse, draft)
        _fill(draft, record, None if from_scratch else pending, derive)
        draft.chmod(0o444)
        # A log left by someone who wrote to the published file would be replayed into the new one.
        home.warehouse.with_name(f"{home.warehouse.name}.wal").unlink(missing_ok=True)
        move_into_place(draft, home.warehouse)
    except (OSError, duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        raise UserError(
            f"{home.warehouse} could not be refreshed, and is as it was: {error}\n"
            "Nothing is lost. If the disk has room, run `ranking-pipeline rebuild`."
        ) from error
    finally:
        shutil.rmtree(draft.parent, ignore_errors=True)
    record.clear_pending(pending)


def _fill(draft: Path, record: Record, files: list[str] | None, derive: Derive) -> None:
    with duckdb.connect(config=OFFLINE | {"temp_directory": str(draft.parent)}) as db:
        # DuckDB 1.x clients cannot open the default format of 2.0.
        db.execute(f"ATTACH {quoted(str(draft))} AS rankings (STORAGE_VERSION 'v1.0.0'); USE rankings; BEGIN")
        if files is None:
            db.execute(layout_sql())
            db.execute("CREATE TABLE superseded.layout AS SELECT ? AS hash", [digest(layout_sql())])
            db.execute("COMMENT ON TABLE superseded.layout IS 'Tells a later release to rebuild this file.'")
            loaded = [table for table in all_tables().values() if table.role in ("log", "snapshot")]
            files = [file for table in loaded for file in record.files(table)]
        load(db, record, files)
        derive(db)
        db.execute("COMMIT; CHECKPOINT rankings")
