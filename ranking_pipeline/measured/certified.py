"""Prepares the datasets that consensus topics name, for the view `certified_picks` to match picks to."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import polars as pl

from ranking_pipeline.core import clock
from ranking_pipeline.core.config.topic_base import TopicBase
from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.hashing import digest
from ranking_pipeline.core.home import Home
from ranking_pipeline.measured.catalogue import ProductCatalogue, stored_catalogue
from ranking_pipeline.measured.datasets import KWH, Dataset, load_dataset
from ranking_pipeline.measured.downloads import Download
from ranking_pipeline.measured.page import national_price
from ranking_pipeline.measured.plan import Evidence
from ranking_pipeline.measured.recipe import RULES_VERSION
from ranking_pipeline.measured.rules import certified
from ranking_pipeline.measured.rules.models import distinct_models
from ranking_pipeline.measured.rules.scoring import five_year_cost
from ranking_pipeline.measured.tables import CERTIFIED_LISTINGS
from ranking_pipeline.measured.topic import MeasuredTopic


def prepare_certified(home: Home, only: Collection[str] = ()) -> tuple[pl.DataFrame, list[str]]:
    """The rows that were new, and a problem for each topic whose dataset cannot be used."""
    evidence, stored, problems = Evidence(home), [CERTIFIED_LISTINGS.frame()], []
    for topic in load_topics(home).active(TopicBase):
        if topic.dataset and not isinstance(topic, MeasuredTopic) and (not only or topic.id in only):
            try:
                dataset = load_dataset(home, topic.dataset)
                with evidence.record.lock("certified-listings"):
                    stored += [
                        _prepare(evidence, dataset, newest) for newest in evidence.downloads(dataset.id)[-1:]
                    ]
            except UserError as error:
                problems.append(f"{topic.id}: {error}")
    return pl.concat(stored), problems


def _prepare(evidence: Evidence, dataset: Dataset, download: Download) -> pl.DataFrame:
    definition = digest(
        RULES_VERSION, download.download_id, dataset.model_dump(), evidence.price and evidence.price.sha256
    )
    earlier = evidence.record.read(CERTIFIED_LISTINGS, dataset.id, ["prepared_at", "definition"])
    if earlier.top_k(1, by="prepared_at")["definition"].to_list() == [definition]:
        return CERTIFIED_LISTINGS.frame()
    price = national_price(evidence.data(evidence.price)) if evidence.price else None
    shared = {
        "download_id": download.download_id,
        "dataset": dataset.id,
        "definition": definition,
        "prepared_at": clock.now(),
        "retrieved_on": download.retrieved_at.date(),
        "price_month": price and price.month,
    }
    rows = CERTIFIED_LISTINGS.frame(
        row
        | shared
        | {"five_year_cost_usd": five_year_cost(row[KWH], price.cents_per_kwh if price else None)}
        for row in _listings(stored_catalogue(evidence.data(download), dataset))
    )
    if rows.height:
        evidence.record.append(CERTIFIED_LISTINGS, dataset.id, rows)
    return rows


def _listings(catalogue: ProductCatalogue) -> Iterator[dict[str, Any]]:
    electric, groups = catalogue.electric(), catalogue.texts(catalogue.dataset.peer_group)
    percentiles = _percentiles(catalogue, groups)
    for line, product in catalogue.products.items():
        listing = product.listing
        if certified.is_findable(listing.brand, listing.model_number):
            yield vars(listing) | {
                "brand_pattern": certified.brand_pattern(listing.brand),
                "model_pattern": certified.model_pattern(listing.model_number),
                "fixed_characters": certified.fixed_characters(listing.model_number),
                KWH: product.numbers[KWH] if electric[line] and not catalogue.fault(line, [KWH]) else None,
                "peer_group": groups[line] or "",
                "efficiency_percentile": percentiles.get(listing.model_id),
            }


def _percentiles(catalogue: ProductCatalogue, groups: dict[int, str | None]) -> dict[str, float]:
    """Among distinct models, so that a machine sold under ten brands counts once."""
    if (measure := catalogue.dataset.efficiency) is None:
        return {}
    values, needed = catalogue.numbers(measure.value), catalogue.columns_in([measure.value])
    peers: dict[str, dict[str, float]] = defaultdict(dict)
    for model in distinct_models(product.listing for product in catalogue.products.values()):
        line = model.first.line
        if (value := values[line]) is not None and not catalogue.fault(line, needed):
            peers[(groups[line] or "").lower()][model.first.model_id] = value
    percentiles = {}
    for group in peers.values():
        ascending = sorted(group.values())
        for model_id, value in group.items():
            percentiles[model_id] = certified.efficiency_percentile(value, ascending, measure.best)
    return percentiles
