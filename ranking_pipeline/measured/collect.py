"""Brings in what is new: saved files, the home's `imports/`, and the downloads that are due."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from pathlib import Path

from ranking_pipeline.core import clock
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.config.topic_base import TopicBase
from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.files import files_to_import, read_bytes
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.http import read_key
from ranking_pipeline.core.record import Record
from ranking_pipeline.measured.datasets import PRICES, dataset_ids, load_dataset
from ranking_pipeline.measured.downloads import (
    Download,
    IncomingFile,
    downloads_of,
    store_prices,
    store_products,
    store_refusal,
)
from ranking_pipeline.measured.sources import eia, energy_star
from ranking_pipeline.measured.topic import MeasuredSettings

_DATED_NAME = re.compile(r"(?P<dataset>.+)_(?P<day>\d{4}-\d\d-\d\d)")


def import_products(home: Home, path: Path, dataset_id: str, retrieved: date) -> tuple[Download, bool]:
    return store_products(Record(home), load_dataset(home, dataset_id), _saved(path, retrieved))


def import_prices(home: Home, path: Path) -> tuple[Download, bool]:
    return store_prices(Record(home), _saved(path))


def collect_products(
    home: Home, only: Collection[str] = (), *, offline: bool = False, force: bool = False, run_id: str = ""
) -> None:
    """Each failure is stored under `run_id`, and stops nothing else."""
    record = Record(home)
    with record.lock("collect-products"):
        for path in files_to_import(home.imports / "products"):
            with _refusal_stored(record, path.stem.rpartition("_")[0], run_id):
                _take_in_list(home, path)
        for dataset_id in [] if offline else _due_datasets(home, only, force):
            with _refusal_stored(record, dataset_id, run_id):
                download_products(home, dataset_id, run_id)


def download_products(home: Home, dataset_id: str, run_id: str = "") -> None:
    dataset, settings = load_dataset(home, dataset_id), load_settings(home, MeasuredSettings).measured
    token = read_key(home, settings.energy_star_token_env) or ""
    url, data, count = energy_star.download_list(dataset, settings, token)
    store_products(
        Record(home), dataset, IncomingFile(data, url, clock.now(), run_id=run_id), expected_rows=count
    )


def collect_prices(
    home: Home, only: Collection[str] = (), *, offline: bool = False, force: bool = False, run_id: str = ""
) -> None:
    """With no EIA key, the newest imported price stays in use."""
    record, settings = Record(home), load_settings(home, MeasuredSettings).measured
    with record.lock("collect-prices"):
        for path in files_to_import(home.imports / "prices"):
            with _refusal_stored(record, PRICES, run_id):
                incoming = _saved(path)
                if incoming.sha256 not in {download.sha256 for download in downloads_of(record, PRICES)}:
                    store_prices(record, incoming)
        if not offline and (key := home.secret(settings.eia_key_env)) and _price_is_due(home, only, force):
            with _refusal_stored(record, PRICES, run_id):
                data = eia.download_prices(settings, key)
                store_prices(
                    record, IncomingFile(data, eia.download_url(settings), clock.now(), run_id=run_id)
                )


def refresh_due(home: Home) -> bool:
    """Whether a run would download anything."""
    has_key = home.secret(load_settings(home, MeasuredSettings).measured.eia_key_env)
    return bool(_due_datasets(home) or (has_key and _price_is_due(home)))


def refresh_days(home: Home, only: Collection[str] = ()) -> dict[str, int]:
    """For each dataset that a topic names, the shortest refresh period among them."""
    topics, default = load_topics(home), load_settings(home, MeasuredSettings).measured.refresh_days
    periods: dict[str, list[int]] = {}
    for topic in topics.active(TopicBase):
        if topic.dataset and (not only or topic.id in only):
            # A panel topic's own period is for asking its models.
            own = topic.refresh_days if topic.method == "measured" else None
            periods.setdefault(topic.dataset, []).append(own or default)
    return {dataset: min(days) for dataset, days in sorted(periods.items())}


def _due_datasets(home: Home, only: Collection[str] = (), force: bool = False) -> list[str]:
    return [
        dataset
        for dataset, days in refresh_days(home, only).items()
        if _is_downloadable(home, dataset) and (force or _is_older(downloads_of(Record(home), dataset), days))
    ]


def _is_downloadable(home: Home, dataset_id: str) -> bool:
    try:
        return load_dataset(home, dataset_id).energy_star_id is not None
    except UserError:
        # The topics that name it report this.
        return False


def _price_is_due(home: Home, only: Collection[str] = (), force: bool = False) -> bool:
    """An imported price may be of any age, so only a live one puts off the next."""
    periods = refresh_days(home, only).values()
    live = [download for download in downloads_of(Record(home), PRICES) if not download.file]
    return bool(periods) and (force or _is_older(live, min(periods)))


def _is_older(downloads: list[Download], days: int) -> bool:
    return not downloads or (clock.now().date() - downloads[-1].retrieved_at.date()).days >= days


def _saved(path: Path, retrieved: date | None = None) -> IncomingFile:
    retrieved_at = datetime.combine(retrieved, time()) if retrieved else clock.now()
    return IncomingFile(
        read_bytes(path), str(path), retrieved_at, file=path.name.encode(errors="replace").decode()
    )


def _take_in_list(home: Home, path: Path) -> None:
    parts = _DATED_NAME.fullmatch(path.stem)
    try:
        day = date.fromisoformat(parts["day"] if parts and parts["dataset"] in dataset_ids(home) else "")
    except ValueError:
        raise UserError(
            f"{path}: name it <dataset>_<YYYY-MM-DD>.csv, with the day on which it was retrieved. "
            f"The datasets are {', '.join(dataset_ids(home))}"
        ) from None
    record, dataset_id, incoming = Record(home), path.stem.rpartition("_")[0], _saved(path, day)
    stored = {
        (download.sha256, download.retrieved_at.date()) for download in downloads_of(record, dataset_id)
    }
    if (incoming.sha256, day) not in stored:
        store_products(record, load_dataset(home, dataset_id), incoming)


@contextmanager
def _refusal_stored(record: Record, dataset: str, run_id: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        store_refusal(record, dataset, str(error), run_id)
