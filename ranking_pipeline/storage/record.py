"""The record: immutable Parquet files at `<table>/<scope>/[<key>.]<checksum>.parquet`."""

import hashlib
import io
import os
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import polars as pl
from filelock import FileLock

from ranking_pipeline.errors import UserError
from ranking_pipeline.files import write_whole
from ranking_pipeline.home import Home
from ranking_pipeline.storage.schema import Table

FORMAT = 1
FILE_COLUMN = "record_file"
_FORMAT_KEY = "ranking_pipeline_format"
_CHECKSUM_LENGTH = 32


class Record:
    """Files are named by their path within the record. A scope is a partition, a topic or a dataset."""

    def __init__(self, home: Home) -> None:
        self.root = home.record
        self._format_file = self.root / "FORMAT"
        if self._format_file.exists():
            _refuse_newer_format(self._format_file.read_text(errors="replace").strip(), self._format_file)

    def append(self, table: Table, scope: str, rows: pl.DataFrame) -> str:
        """Stores log or snapshot rows, and marks them for the publisher."""
        data = _as_parquet(table.conform(rows))
        file = f"{table.name}/{scope}/{_checksum(data)}.parquet"
        # The marker goes first: one without a file is ignored, but a file without one would never be published.
        write_whole(self._marker(file), b"")
        return self._write(file, data)

    def put(self, table: Table, scope: str, key: str, rows: pl.DataFrame) -> str:
        """Stores a stage's rows under a key made from its inputs. Rows that break the schema are refused."""
        rows = table.conform(rows)
        table.validate(rows)
        data = _as_parquet(rows)
        return self._write(f"{table.name}/{scope}/{key}.{_checksum(data)}.parquet", data)

    def find(self, table: Table, scope: str, key: str) -> str | None:
        prefix = f"{table.name}/{scope}/{key}."
        return next((file for file in self.files(table, scope) if file.startswith(prefix)), None)

    def scopes(self, table: Table) -> list[str]:
        return _listing(self.root / table.name)

    def files(self, table: Table, scope: str | None = None) -> list[str]:
        return [
            f"{table.name}/{folder}/{name}"
            for folder in (self.scopes(table) if scope is None else [scope])
            for name in _listing(self.root / table.name / folder)
            if name.endswith(".parquet")
        ]

    def read(
        self, table: Table, scope: str | None = None, columns: Sequence[str] | None = None
    ) -> pl.DataFrame:
        """A log's rows. `columns` may include FILE_COLUMN. Quick, as checksums are not compared."""
        return self._scan(table, self.files(table, scope), columns or table.schema.names())

    def read_files(self, table: Table, files: Iterable[str], *, with_file: bool = False) -> pl.DataFrame:
        """Rows that a result will rest on, so each file is first compared with its checksum."""
        distinct = sorted(set(files))
        self._require_intact(distinct)
        return self._scan(table, distinct, [*table.schema.names(), *([FILE_COLUMN] if with_file else [])])

    def damage(self, file: str) -> str | None:
        """`removed` or `altered`, or None for a file that is as it was written."""
        path = self.root / file
        if not path.is_file():
            return "removed"
        data = path.read_bytes()
        try:
            written_as = pl.read_parquet_metadata(io.BytesIO(data)).get(_FORMAT_KEY, str(FORMAT))
        except (pl.exceptions.PolarsError, OSError):
            return "altered"
        _refuse_newer_format(written_as, path)
        return None if file.endswith(f"{_checksum(data)}.parquet") else "altered"

    def pending(self) -> list[str]:
        """The files that the warehouse may not have yet."""
        marked = [name.replace("~", "/") for name in _listing(self.root / "pending")]
        return [file for file in marked if (self.root / file).exists()]

    def clear_pending(self, files: Iterable[str]) -> None:
        for file in files:
            self._marker(file).unlink(missing_ok=True)

    def lock(self, name: str) -> AbstractContextManager[object]:
        """An OS lock, so that a killed holder frees it. It is not re-entrant."""
        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / "locks" / f"{name}.lock")

    def _marker(self, file: str) -> Path:
        return self.root / "pending" / file.replace("/", "~")

    def _write(self, file: str, data: bytes) -> str:
        if not self._format_file.exists():
            write_whole(self._format_file, f"{FORMAT}\n".encode())
        write_whole(self.root / file, data)
        return file

    def _scan(self, table: Table, files: Sequence[str], columns: Sequence[str]) -> pl.DataFrame:
        if not files:
            return table.frame().with_columns(pl.lit("").alias(FILE_COLUMN)).select(columns)
        scan = pl.scan_parquet(
            [self.root / file for file in files],
            glob=False,
            schema=table.schema,
            # A column added by a later release is null in older files.
            missing_columns="insert",
            include_file_paths=FILE_COLUMN,
        )
        try:
            relative = pl.col(FILE_COLUMN).str.strip_prefix(f"{self.root}/")
            return scan.with_columns(relative).select(columns).collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            self._require_intact(files)
            raise

    def _require_intact(self, files: Iterable[str]) -> None:
        for file in files:
            if damage := self.damage(file):
                raise UserError(
                    f"{self.root / file} is damaged: it was {damage} after it was stored. Restore it from a "
                    "backup; `ranking-pipeline verify` lists every such file. What is published stays up."
                )


def _listing(folder: Path) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))  # noqa: PTH208
    except FileNotFoundError:
        return []


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_CHECKSUM_LENGTH]


def _as_parquet(rows: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    rows.rechunk().write_parquet(buffer, metadata={_FORMAT_KEY: str(FORMAT)})
    return buffer.getvalue()


def _refuse_newer_format(written_as: str, path: Path) -> None:
    if not written_as.isdecimal() or int(written_as) > FORMAT:
        raise UserError(
            f"{path} says record format {written_as}, and this version reads up to format {FORMAT}. "
            "Upgrade ranking-pipeline to open it."
        )
