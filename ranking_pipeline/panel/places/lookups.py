"""Looks each new item of a place topic up once."""

import asyncio
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
import polars as pl

from ranking_pipeline.core import clock
from ranking_pipeline.core.calls.asking import wait_before_retry
from ranking_pipeline.core.calls.budget import Budget
from ranking_pipeline.core.calls.caller import Caller
from ranking_pipeline.core.calls.reply import is_transient
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.files import write_whole
from ranking_pipeline.core.hashing import digest
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.http import new_client, read_key
from ranking_pipeline.core.ids import reply_id
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.runs import Run
from ranking_pipeline.panel.asking.unscored import worth_paying_for
from ranking_pipeline.panel.evidence_tables import PLACE_LOOKUPS
from ranking_pipeline.panel.places.google import Finding, judge, search
from ranking_pipeline.panel.plan import PanelPlan, plan_of
from ranking_pipeline.panel.tables import NORMALISED_NAMES
from ranking_pipeline.panel.topic import PanelSettings, PanelTopic

_PARALLEL = 8
# So many failures in a row mean a bad key or an outage, which the remaining places would only repeat.
_GIVE_UP_AFTER = 5


def places_key(home: Home, topic: PanelTopic) -> str | None:
    """None if the topic's items are not to be looked up. With no town, a namesake could get them flagged."""
    wanted = topic.kind == "place" and topic.looks_up_places and topic.town.strip()
    return read_key(home, load_settings(home, PanelSettings).places.api_key_env) if wanted else None


def look_up_places(run: Run) -> list[str]:
    """Returns why look-ups failed."""
    home, plan = run.home, plan_of(run)
    if not (key := places_key(home, plan.topic)):
        return []
    with Record(home).lock(f"collect-{run.partition}"):
        todo = places_to_look_up(run)
        return asyncio.run(_Lookups(home, plan, key, run.caller).run(todo)) if todo else []


def places_to_look_up(run: Run) -> list[tuple[str, str]]:
    """Evaluation and name."""
    plan = plan_of(run)
    if not (evaluations := worth_paying_for(plan)):
        return []
    done = plan.stored(PLACE_LOOKUPS).filter(pl.col("verdict") != "failed").select("evaluation_id", "name")
    names = run.rows(NORMALISED_NAMES).filter(pl.col("evaluation_id").is_in(evaluations))
    if plan.topic.vague_rule != "literal":
        names = names.filter(~pl.col("vague"))
    return sorted(set(names.select("evaluation_id", "canonical_name").rows()) - set(done.rows()))


def place_details(home: Home, evaluation: str) -> dict[str, dict[str, Any]]:
    """By item: address, status, rating and reviews. Empty unless the settings allow keeping them."""
    files = (
        _details_folder(home, evaluation).glob("*.json")
        if load_settings(home, PanelSettings).places.keep_details
        else ()
    )
    return {kept["name"]: kept for kept in (json.loads(file.read_bytes()) for file in files)}


def _details_folder(home: Home, evaluation: str) -> Path:
    return home.root / ".place-details" / digest(evaluation)[:16]


class _Lookups:
    def __init__(self, home: Home, plan: PanelPlan, key: str, caller: Caller) -> None:
        self.home, self.plan, self.key, self.progress = home, plan, key, caller.progress
        self.settings, self.budget = load_settings(home, PanelSettings), Budget(home, caller.run)
        self.problems: dict[str, None] = {}
        self.finished = self.failures_in_a_row = 0

    async def run(self, todo: list[tuple[str, str]]) -> list[str]:
        queue = iter(todo)
        async with new_client() as client:
            workers = (self._work(client, queue, len(todo)) for _ in range(_PARALLEL))
            for error in await asyncio.gather(*workers, return_exceptions=True):
                if error:
                    raise error
        return list(self.problems)

    async def _work(self, client: httpx.AsyncClient, queue: Iterator[tuple[str, str]], total: int) -> None:
        while self.failures_in_a_row < _GIVE_UP_AFTER and (item := next(queue, None)):
            found = await self._look_up(client, *item)
            self.failures_in_a_row = self.failures_in_a_row + 1 if found.problem else 0
            self.finished += 1
            self.progress(f"{self.finished}/{total} {item[1]}: {found.verdict}")
            if found.problem:
                self.problems[f"Google Places: {found.problem}"] = None

    async def _look_up(self, client: httpx.AsyncClient, evaluation: str, name: str) -> Finding:
        places, town, failures = self.settings.places, self.plan.topic.town, 0
        while True:
            charge = self.budget.reserve(places.lookup_usd)
            got = await search(client, places, self.key, name, town, self.plan.language)
            found = judge(got, name, town)
            cost = places.lookup_usd if got.reached and got.status in (200, None) else 0
            self._store(evaluation, name, found, cost)
            self.budget.settle(charge, cost)
            failures += 1
            again = got.status is None or is_transient(got.status)
            if not again or (wait := wait_before_retry(self.settings.calls, failures, got)) is None:
                return found
            await asyncio.sleep(wait)

    def _store(self, evaluation: str, name: str, found: Finding, cost: float) -> None:
        row = {"evaluation_id": evaluation, "name": name, "looked_up_at": clock.now(), "cost_usd": cost}
        row |= {"place_id": found.place_id, "verdict": found.verdict, "problem": found.problem}
        rows = PLACE_LOOKUPS.frame([row | {"reply_id": reply_id(row)}])
        self.plan.record.append(PLACE_LOOKUPS, self.plan.scope, rows)
        if found.details and self.settings.places.keep_details:
            file = _details_folder(self.home, evaluation) / f"{digest(name)[:16]}.json"
            write_whole(
                file, json.dumps({"evaluation_id": evaluation, "name": name, **found.details}).encode()
            )
