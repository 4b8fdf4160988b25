"""The calls that a run would make, and their cost, without making any."""

import asyncio
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ranking_pipeline.core import clock
from ranking_pipeline.core.calls.quotes import Quote, get_quotes
from ranking_pipeline.core.calls.request import Request
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.config.topic_base import partition_key
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.http import new_client
from ranking_pipeline.core.record import Record
from ranking_pipeline.panel.asking.collect import plan_collection
from ranking_pipeline.panel.asking.prompts import NORMALISER_SCHEMA, normaliser_messages
from ranking_pipeline.panel.asking.unscored import with_unscored_answers
from ranking_pipeline.panel.brand_index.normalise import names_to_normalise
from ranking_pipeline.panel.brand_index.topic import BrandIndexSettings
from ranking_pipeline.panel.job import run_of
from ranking_pipeline.panel.places.lookups import places_key, places_to_look_up
from ranking_pipeline.panel.topic import PanelTopic

# A guess at how many of a panel's entries are distinct names. The worst case is all of them.
_DISTINCT_SHARE = 0.35


@dataclass(frozen=True)
class Line:
    """Without retries. `likely_usd` is None where the server gives no price."""

    partition: str
    purpose: str
    model: str
    calls: int
    likely_usd: float | None
    at_most_usd: float


@dataclass(frozen=True)
class _Calls:
    """`request` is None for Google Places."""

    partition: str
    purpose: str
    request: Request | None
    likely: int = 1
    at_most: int = 1


def estimate(home: Home, topics: Sequence[PanelTopic], new_evaluation: bool) -> tuple[list[Line], list[str]]:
    """The calls, and why any topic could not be planned."""
    settings, planned, problems = load_settings(home, BrandIndexSettings), list[_Calls](), []
    for topic in topics:
        try:
            for language in topic.question:
                planned += [c for c in _planned(home, settings, topic, language, new_evaluation) if c.at_most]
        except UserError as error:
            problems.append(str(error))
    quotes = iter(asyncio.run(_quotes(home, settings, [calls.request for calls in planned if calls.request])))
    lines = []
    for calls in planned:
        model, each, most = "Google Places", settings.places.lookup_usd, settings.places.lookup_usd
        priced = True
        if calls.request:
            quote = next(quotes)
            model, each, most = calls.request.model.id, quote.likely_usd, quote.at_most_usd
            priced = quote.price is not None
        likely = each * calls.likely if priced else None
        lines.append(Line(calls.partition, calls.purpose, model, calls.likely, likely, most * calls.at_most))
    return lines, problems


async def _quotes(home: Home, settings: BrandIndexSettings, requests: Sequence[Request]) -> list[Quote]:
    async with new_client() as client:
        return await get_quotes(client, home, settings, requests)


def _planned(
    home: Home, settings: BrandIndexSettings, topic: PanelTopic, language: str, new: bool
) -> Iterator[_Calls]:
    partition, normaliser = partition_key(topic.id, language), settings.normaliser
    collection = plan_collection(home, topic, language, clock.now() if new else None)
    requests = collection.requests if collection else []
    yield from (_Calls(partition, "panel", request) for request in requests)
    most_names = len(requests) * topic.list_size
    names = math.ceil(most_names * _DISTINCT_SHARE)
    unscored = with_unscored_answers(Record(home), partition)
    if normaliser.model and topic.method == "brand_index":
        size = normaliser.batch_size
        waiting = names_to_normalise(run_of(home, topic, language)).values() if unscored else ()
        batches = sum(math.ceil(len(stored) / size) for stored in waiting)
        stand_ins = ["A brand's name"] * size
        messages = normaliser_messages(topic.question[language], stand_ins * 4, stand_ins)
        request = Request(normaliser.serving(normaliser.model), messages, NORMALISER_SCHEMA)
        yield _Calls(
            partition, "normaliser", request, *(batches + math.ceil(n / size) for n in (names, most_names))
        )
    if places_key(home, topic):
        lookups = len(places_to_look_up(run_of(home, topic, language))) if unscored else 0
        yield _Calls(partition, "places", None, lookups + names, lookups + most_names)
