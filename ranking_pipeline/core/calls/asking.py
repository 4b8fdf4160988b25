"""Asks chat models in parallel, under the spending caps, and stores every attempt as it arrives."""

import asyncio
import json
import random
import time
from collections.abc import Sequence
from typing import Any

import httpx

from ranking_pipeline.core import clock
from ranking_pipeline.core.calls.budget import RESUME, Budget, Stopped
from ranking_pipeline.core.calls.caller import Progress, no_progress
from ranking_pipeline.core.calls.quotes import Quote, get_quotes, require_keys
from ranking_pipeline.core.calls.reply import Reply, read_reply
from ranking_pipeline.core.calls.request import Request, adapted, request_headers
from ranking_pipeline.core.config.services import CallSettings
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.http import Exchange, exchange, new_client
from ranking_pipeline.core.ids import reply_id
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.schema import Table

Row = dict[str, Any]


def ask(
    home: Home,
    requests: Sequence[Request],
    table: Table,
    scope: str,
    run: str,
    progress: Progress = no_progress,
) -> list[Row]:
    """Each request's last attempt, in order. One that gave no whole reply has a `problem`.

    `table` is a log with CALL_COLUMNS and the requests' own columns; `reply_id` and `outcome` are filled in
    if it has them. Calls with the same `run` share the cap per run. A cap or a refused key raises Stopped,
    once the calls under way have been stored.
    """
    require_keys(home, (request.model for request in requests))
    return asyncio.run(_Round(home, table, scope, run, progress).ask(requests))


def wait_before_retry(settings: CallSettings, failures: int, got: Exchange) -> float | None:
    """None if there is to be no retry. A call that timed out may have been billed, so it gets none."""
    asked_for = got.retry_after_s or 0
    if failures >= settings.attempts or got.timed_out or asked_for > settings.longest_wait_s:
        return None
    backoff = settings.first_wait_s * 2.0 ** (failures - 1) * random.uniform(1, 1.5)
    return max(asked_for, min(backoff, settings.longest_wait_s))


class _Round:
    def __init__(self, home: Home, table: Table, scope: str, run: str, progress: Progress) -> None:
        self.home, self.table, self.scope, self.progress = home, table, scope, progress
        self.settings, self.record, self.budget = load_settings(home), Record(home), Budget(home, run)
        self.stops: dict[str, str] = {}
        self.under_way = self.finished = 0
        self.call_ended = asyncio.Condition()

    async def ask(self, requests: Sequence[Request]) -> list[Row]:
        async with new_client() as client:
            quotes = await get_quotes(client, self.home, self.settings, requests)
            for account in {quote.account.name for quote in quotes}:
                if reason := self.budget.why_stopped(account):
                    self.stops[account] = reason
            # One call's error must not cancel the others, which are being paid for.
            calls = (self._until_answered(client, quote, len(quotes)) for quote in quotes)
            results = await asyncio.gather(*calls, return_exceptions=True)
        for account, reason in self.stops.items():
            self.budget.stop(account, reason)
        if errors := [result for result in results if isinstance(result, BaseException)]:
            raise errors[0]
        return [result for result in results if not isinstance(result, BaseException)]

    async def _until_answered(self, client: httpx.AsyncClient, quote: Quote, total: int) -> Row:
        body, attempt, failures = quote.body, quote.request.first_attempt, 0
        while True:
            row, reply, got = await self._attempt(client, quote, body, attempt)
            attempt += 1
            if reply.outcome == "stop":
                raise Stopped(self.stops[quote.account.name])
            if reply.outcome == "rejected" and (plainer := adapted(body, row["problem"])):
                body = plainer
                continue
            failures += 1
            wait = (
                wait_before_retry(self.settings.calls, failures, got)
                if reply.outcome == "transient"
                else None
            )
            if wait is None:
                self.finished += 1
                result = row["problem"] or f"answered in {row['latency_s']:.1f} s"
                self.progress(f"{self.finished}/{total} {row['model']}: {result}")
                return row
            await asyncio.sleep(wait)

    async def _attempt(
        self, client: httpx.AsyncClient, quote: Quote, body: dict[str, Any], attempt: int
    ) -> tuple[Row, Reply, Exchange]:
        model, key, sent = quote.request.model, quote.account.key, json.dumps(body, ensure_ascii=False)
        charge = await self._admit(quote)
        try:
            asked_at, started = clock.now(), time.monotonic()
            got = await exchange(
                client,
                f"{model.base_url}/chat/completions",
                headers=request_headers(model, key),
                key=key,
                deadline_s=self.settings.calls.deadline_s,
                body=sent,
            )
            reply = read_reply(got, quote.price)
            if reply.outcome == "stop":
                self.stops.setdefault(quote.account.name, _why_refused(quote, reply))
            row = {
                **quote.request.columns,
                **reply.columns,
                "model": model.id,
                "attempt": attempt,
                "answered_at": asked_at,
                "by_schema": "response_format" in body,
                "request": sent,
                "latency_s": time.monotonic() - started,
                "outcome": reply.outcome,
            }
            row["reply_id"] = reply_id(row)
            await asyncio.to_thread(self._store, row, charge, _counted_usd(quote, reply, got), quote)
            return row, reply, got
        finally:
            async with self.call_ended:
                self.under_way -= 1
                self.call_ended.notify_all()

    async def _admit(self, quote: Quote) -> int:
        """Waits for a free slot, and for room under the caps while calls under way may yet leave some."""
        account = quote.account.name
        async with self.call_ended:
            while account not in self.stops:
                if self.under_way < self.settings.calls.parallel:
                    try:
                        charge = self.budget.reserve(quote.at_most_usd)
                    except Stopped as cap:
                        if not self.under_way:
                            self.stops[account] = str(cap)
                            break
                    else:
                        self.under_way += 1
                        return charge
                await self.call_ended.wait()
        raise Stopped(self.stops[account])

    def _store(self, row: Row, charge: int, usd: float, quote: Quote) -> None:
        try:
            self.record.append(self.table, self.scope, self.table.frame([row]))
        except Exception as error:
            # No more is paid for while replies cannot be kept.
            self.stops.setdefault(quote.account.name, str(error))
            raise
        self.budget.settle(charge, usd)


def _counted_usd(quote: Quote, reply: Reply, got: Exchange) -> float:
    if (cost := reply.columns["cost_usd"]) is not None:
        return float(cost)
    turned_away = not got.reached or (reply.code is not None and not reply.columns["text"])
    return 0 if turned_away else quote.unreported_usd


def _why_refused(quote: Quote, reply: Reply) -> str:
    model, said = quote.request.model, reply.columns["problem"]
    if reply.code == 402:
        return f"Stopped: the account at {model.base_url} is out of credit ({said}). Add credit. {RESUME}"
    if not quote.account.key:
        variable = model.api_key_env or "a variable, and name that in api_key_env"
        return f"Stopped: {model.base_url} wants a key ({said}). Put it in {variable}. {RESUME}"
    return f"Stopped: {model.base_url} refused the key in {model.api_key_env} ({said}). Correct it. {RESUME}"
