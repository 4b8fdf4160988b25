"""Finds what would keep a run from working, with free requests only."""

import asyncio
from collections.abc import Iterator
from typing import Literal

from ranking_pipeline.core.calls.budget import Budget, dollars
from ranking_pipeline.core.calls.catalogue import look_up
from ranking_pipeline.core.calls.quotes import Account, account_name, may_bill, open_accounts, require_keys
from ranking_pipeline.core.calls.reply import error_message
from ranking_pipeline.core.config.misnamed import misnamed_files
from ranking_pipeline.core.config.panels import OPENROUTER_KEY, ChatModel, load_panel, panel_ids
from ranking_pipeline.core.config.settings import Settings, load_settings
from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.core.doctor import Note, doctors, noting_errors
from ranking_pipeline.core.errors import did_you_mean
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.http import new_client
from ranking_pipeline.review.audit import idle_rows, refused_rows


def examine(home: Home, offline: bool) -> list[Note]:
    settings, topics = load_settings(home), load_topics(home)
    notes = [Note("ok", f"Topics that load: {len(topics.by_id)}")]
    notes += [Note("problem", problem) for problem in topics.problems.values()]
    notes += [Note("problem", message) for message in misnamed_files(home)]
    models: list[tuple[str, ChatModel]] = []
    for doctor, own in doctors(topics):
        for topic in own:
            with noting_errors(notes):
                notes += doctor.notes(home, topic)
        notes += doctor.home_notes(home)
        models += doctor.models(home, own)
    for panel in panel_ids(home):
        with noting_errors(notes):
            load_panel(home, panel)
    notes += [Note("problem", row) for row in refused_rows(home)]
    if home.warehouse.exists():
        with noting_errors(notes):
            notes += [Note("warning", row) for row in idle_rows(home)]
    for where, model in models:
        with noting_errors(notes):
            require_keys(home, [model])
        if model.api_key_env == OPENROUTER_KEY and not (model.is_openrouter or model.is_local):
            advice = 'Set api_key_env to its own variable, or to "" for no key.'
            notes.append(Note("warning", f"{where}: {model.host} is sent {OPENROUTER_KEY}. {advice}"))
    if not offline:
        with noting_errors(notes):
            notes += asyncio.run(_server_notes(home, settings, list(dict.fromkeys(models))))
    spent, cap = Budget(home, "").spent_this_month(), settings.spending.per_month_usd
    spending = f"Spent this month: {dollars(spent)} of {dollars(cap)} (per_month_usd in settings.toml)"
    return list(dict.fromkeys([*notes, Note("ok" if spent < cap else "warning", spending)]))


async def _server_notes(home: Home, settings: Settings, models: list[tuple[str, ChatModel]]) -> list[Note]:
    notes = []
    async with new_client() as client:
        accounts = await open_accounts(client, home, (model for _, model in models))
        for name, model in {account_name(model): model for _, model in models}.items():
            account = accounts[name]
            notes.append(_listing_note(model, account))
            # OpenRouter lists its models to anybody, so the key needs a request of its own.
            if model.is_openrouter and account.key and account.catalogue.entries:
                status = (await look_up(client, f"{model.base_url}/key", account.key)).status
                notes.append(_key_note(model, status))
    for where, model in models:
        notes += _model_notes(where, model, accounts[account_name(model)], settings)
    return notes


def _listing_note(model: ChatModel, account: Account) -> Note:
    got = account.catalogue.listing
    if account.catalogue.entries:
        return Note("ok", f"Models listed by {model.base_url}: {len(account.catalogue.entries)}")
    if got.status == 401:
        return _key_note(model, got.status)
    if got.status is None:
        return Note("problem", f"{model.base_url}: {got.failure}. Start the server, or correct base_url.")
    said = f"status {got.status}: {got.failure or error_message(got)}"
    return Note("warning", f"{model.base_url}/models lists no models ({said}). base_url usually ends in /v1.")


def _key_note(model: ChatModel, status: int | None) -> Note:
    variable = model.api_key_env or "the variable that api_key_env names"
    if status == 401:
        return Note("problem", f"{model.base_url} refuses the key. Put a valid one in {variable}.")
    if status == 200:
        return Note("ok", f"{model.base_url} accepts the key in {variable}")
    return Note("warning", f"{model.base_url} did not say whether it accepts the key in {variable}.")


def _model_notes(where: str, model: ChatModel, account: Account, settings: Settings) -> Iterator[Note]:
    offer, listed = account.catalogue.offer(model), list(account.catalogue.entries)
    if listed and not offer.listed:
        # Some local servers answer to any id with the one model that they have loaded.
        level: Literal["problem", "warning"] = "problem" if len(listed) > 1 else "warning"
        unknown = f"{model.base_url} does not list '{model.id}'{did_you_mean(model.id, listed)}"
        yield Note(level, f"{where}: {unknown}. Replace or remove it.")
    elif offer.expires:
        yield Note(
            "warning", f"{where}: '{model.id}' will be retired on {offer.expires}. Choose its successor."
        )
    elif listed and offer.price is None and may_bill(model, account):
        counted = f"the caps count {dollars(settings.spending.unpriced_call_usd)} a call"
        yield Note(
            "warning", f"{where}: '{model.id}' has no price, so {counted}. Set usd_per_million_tokens."
        )
