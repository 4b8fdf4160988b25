"""Dagster's event log in SQLite, written faster than Dagster's own class writes it."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Self

import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage

# The database that indexes the events of all runs. Each run also has a database of its own.
_INDEX = "index"
_BUSY_TIMEOUT_S = 30


class QuickEventLog(SqliteEventLogStorage):
    """Dagster opens a database and syncs the disk for every event, which is half of a run's time.

    This keeps the connections open and does not sync. The files are the same, so the UI reads them with
    Dagster's own class. No result rests on them: if a power cut damages them, their folder can be deleted.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        self._engines_lock = threading.RLock()
        self._tables_found: set[str] = set()
        self._partitions_found: set[tuple[str, str]] = set()
        self._empty_database = b""
        super().__init__(*arguments, **options)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls(inst_data=inst_data, **config_value)

    def run_connection(self, run_id: str | None = None) -> AbstractContextManager[sqlalchemy.Connection]:
        return self._kept_open(str(run_id))

    def index_connection(self) -> AbstractContextManager[sqlalchemy.Connection]:
        return self._kept_open(_INDEX)

    def has_table(self, table_name: str) -> bool:
        # Dagster asks this hundreds of times in a run, and a table never goes away.
        if table_name not in self._tables_found and super().has_table(table_name):
            self._tables_found.add(table_name)
        return table_name in self._tables_found

    def has_dynamic_partition(self, partitions_def_name: str, partition_key: str) -> bool:
        # A run asks this about its own partition for every input and output of every step.
        asked = partitions_def_name, partition_key
        if asked not in self._partitions_found and super().has_dynamic_partition(*asked):
            self._partitions_found.add(asked)
        return asked in self._partitions_found

    def dispose(self) -> None:
        self._close(list(self._engines))
        super().dispose()

    @contextmanager
    def _kept_open(self, database: str) -> Iterator[sqlalchemy.Connection]:
        with self._engines_lock:
            if database not in self._engines:
                # One run follows another, so only the index and the newest run's database stay open.
                self._close([name for name in self._engines if _INDEX not in (name, database)])
                self._create(database)
                self._engines[database] = _unsynced_engine(self.conn_string_for_shard(database))
            with self._engines[database].begin() as connection:
                yield connection

    def _create(self, database: str) -> None:
        """Dagster makes the tables of the first run's database. Later runs get a copy, which is quicker."""
        path = Path(self.path_for_shard(database))
        if path.exists():
            with super().run_connection(database):
                return
        if self._empty_database:
            path.write_bytes(self._empty_database)
            return
        with super().run_connection(database), closing(sqlite3.connect(path)) as created:
            self._empty_database = created.serialize()

    def _close(self, databases: list[str]) -> None:
        for database in databases:
            self._engines.pop(database).dispose()


def _unsynced_engine(url: str) -> sqlalchemy.Engine:
    engine = sqlalchemy.create_engine(url, connect_args={"timeout": _BUSY_TIMEOUT_S})
    sqlalchemy.event.listen(
        engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = OFF")
    )
    return engine
