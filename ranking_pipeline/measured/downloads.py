"""Product lists and price files in the record: checked whole, then stored with their bytes."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, fields
from datetime import datetime, timedelta

import polars as pl

from ranking_pipeline.core import clock
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.record import FILE_COLUMN, Record
from ranking_pipeline.core.schema import Table
from ranking_pipeline.measured.catalogue import read_catalogue
from ranking_pipeline.measured.datasets import PRICES, Dataset
from ranking_pipeline.measured.sources.eia import UNITED_STATES, read_prices
from ranking_pipeline.measured.tables import DOWNLOADS, ELECTRICITY_PRICES, RAW_LISTINGS

# Somebody east of Greenwich is already in UTC's tomorrow.
_AHEAD_OF_UTC = timedelta(days=1)
# The scope of failures, which no dataset can be named.
_REFUSED = "_refused"


@dataclass(frozen=True)
class Download:
    download_id: str
    dataset: str
    label: str
    url: str
    file: str
    sha256: str
    retrieved_at: datetime
    row_count: int
    record_file: str

    def data(self, record: Record) -> bytes:
        return bytes(record.read_files(DOWNLOADS, [self.record_file])["data"][0])


@dataclass(frozen=True)
class IncomingFile:
    """Bytes on their way in. `source` names them in messages; `file` is empty for a live download."""

    data: bytes
    source: str
    retrieved_at: datetime
    file: str = ""
    run_id: str = ""

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


def downloads_of(record: Record, dataset: str) -> list[Download]:
    """Those that were taken in, oldest first."""
    names = [field.name for field in fields(Download)]
    rows = record.read(DOWNLOADS, dataset, names)
    return [Download(*row) for row in rows.sort("label", FILE_COLUMN).iter_rows()]


def current_price(record: Record) -> Download | None:
    """The file with the newest national figure. Among those, the one with most states, then the latest."""
    prices = record.read(ELECTRICITY_PRICES, PRICES, ["download_id", "area", "month"])
    per_month = prices.group_by("download_id", "month").agg(
        pl.len(), national=pl.col("area").eq(UNITED_STATES).any()
    )
    newest = per_month.filter("national").sort("month").select("download_id", "month", "len")
    reach = {download_id: (month, areas) for download_id, month, areas in newest.iter_rows()}
    usable = [download for download in downloads_of(record, PRICES) if download.download_id in reach]
    return max(usable, key=lambda download: (reach[download.download_id], download.label), default=None)


def store_products(
    record: Record, dataset: Dataset, incoming: IncomingFile, expected_rows: int | None = None
) -> tuple[Download, bool]:
    """The download, and whether it is new."""
    if incoming.retrieved_at > clock.now() + _AHEAD_OF_UTC:
        raise UserError(
            f"{incoming.source}: the day of retrieval, {incoming.retrieved_at:%Y-%m-%d}, is in the future"
        )
    catalogue = read_catalogue(incoming.data, dataset, incoming.source)
    if expected_rows not in (None, found := len(catalogue.product_list.products)):
        raise UserError(
            f"{incoming.source}: {found:,} listings came, but the service counts {expected_rows:,}"
        )
    return _store(record, dataset.id, dataset.source_url, incoming, RAW_LISTINGS, catalogue.raw_listings)


def store_prices(record: Record, incoming: IncomingFile) -> tuple[Download, bool]:
    file = read_prices(incoming.data, incoming.source)
    if (month := file.newest_national.month) > clock.now().date():
        raise UserError(f"{incoming.source}: the price's month, {month:%B %Y}, is in the future")

    def rows(download_id: str) -> pl.DataFrame:
        return ELECTRICITY_PRICES.frame({"download_id": download_id, **vars(price)} for price in file.prices)

    return _store(record, PRICES, file.url, incoming, ELECTRICITY_PRICES, rows)


def store_refusal(record: Record, dataset: str, problem: str, run_id: str) -> None:
    blank = dict.fromkeys(("label", "url", "file", "sha256"), "") | {"row_count": 0, "data": b""}
    row = {"download_id": f"{dataset}__refused", "dataset": dataset, "retrieved_at": clock.now()}
    record.append(
        DOWNLOADS, _REFUSED, DOWNLOADS.frame([blank | row | {"problem": problem, "run_id": run_id}])
    )


def refusals_of(record: Record, run_id: str) -> list[tuple[str, str]]:
    """The dataset and the problem of each."""
    refused = record.read(DOWNLOADS, _REFUSED, ["run_id", "dataset", "problem"])
    return sorted(set(refused.filter(run_id=run_id).drop("run_id").rows()))


def _store(
    record: Record,
    dataset: str,
    url: str,
    incoming: IncomingFile,
    table: Table,
    rows_of: Callable[[str], pl.DataFrame],
) -> tuple[Download, bool]:
    day = f"{incoming.retrieved_at:%Y-%m-%d}"
    with record.lock("downloads"):
        same_day = [download for download in downloads_of(record, dataset) if download.label.startswith(day)]
        if same_day and same_day[-1].sha256 == incoming.sha256:
            return same_day[-1], False
        label = f"{day}.{len(same_day) + 1:03}" if same_day else day
        # An import has no time of day, and must still sort after what came earlier that day.
        retrieved_at = max([incoming.retrieved_at, *(download.retrieved_at for download in same_day)])
        download_id = f"{dataset}__{label}__{incoming.sha256[:8]}"
        rows = rows_of(download_id)
        # The download's own row goes last: without it, rows left by a killed run count for nothing.
        record.append(table, dataset, rows)
        facts = (download_id, dataset, label, url, incoming.file, incoming.sha256, retrieved_at, rows.height)
        row = vars(Download(*facts, "")) | {"problem": "", "run_id": incoming.run_id}
        return Download(
            *facts, record.append(DOWNLOADS, dataset, DOWNLOADS.frame([row | {"data": incoming.data}]))
        ), True
