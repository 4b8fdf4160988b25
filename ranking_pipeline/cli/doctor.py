"""Finds what would keep a run from working, with free requests only."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from ranking_pipeline.core.calls.budget import Budget, dollars
from ranking_pipeline.core.calls.catalogue import look_up
from ranking_pipeline.core.calls.quotes import Account, account_name, may_bill, open_accounts, require_keys
from ranking_pipeline.core.calls.reply import error_message
from ranking_pipeline.core.config.panels import OPENROUTER_KEY, ChatModel, load_panel, panel_ids
from ranking_pipeline.core.config.settings import Settings, load_settings
from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.core.errors import UserError, did_you_mean
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.http import new_client, read_key
from ranking_pipeline.measured.datasets import load_dataset
from ranking_pipeline.measured.mistakes import slips
from ranking_pipeline.measured.topic import MeasuredSettings, MeasuredTopic
from ranking_pipeline.panel.asking.collect import panel_of
from ranking_pipeline.panel.brand_index.topic import BrandIndexSettings
from ranking_pipeline.panel.topic import PanelTopic
from ranking_pipeline.review.audit import idle_rows, refused_rows


@dataclass(frozen=True)
class Note:
    level: Literal["ok", "warning", "problem"]
    text: str


def examine(home: Home, offline: bool) -> list[Note]:
    settings, topics = load_settings(home, BrandIndexSettings), load_topics(home)
    measured = load_settings(home, MeasuredSettings)
    notes = [Note("ok", f"Topics that load: {len(topics.by_id)}")]
    notes += [Note("problem", problem) for problem in topics.problems.values()]
    models: list[tuple[str, ChatModel]] = []
    for topic in topics.active(PanelTopic):
        with _noting(notes):
            models += [(f"panels/{topic.panel}.toml", model) for model in panel_of(home, topic)]
        with _noting(notes):
            notes += _topic_notes(home, settings, topic)
    for panel in panel_ids(home):
        with _noting(notes):
            load_panel(home, panel)
    notes += [Note("problem", row) for row in refused_rows(home)]
    if home.warehouse.exists():
        with _noting(notes):
            notes += [Note("warning", row) for row in idle_rows(home)]
    for each in topics.by_id.values():
        if each.dataset and not each.retired:
            with _noting(notes, where := f"topics/{each.id}.toml: "):
                dataset = load_dataset(home, each.dataset)
                if isinstance(each, MeasuredTopic):
                    notes += [Note("problem", where + slip) for slip in slips(each, dataset)]
    if topics.active(MeasuredTopic) and not home.secret(variable := measured.measured.eia_key_env):
        notes.append(
            Note("warning", f"{variable} is not set, so running costs use the newest imported price.")
        )
    models += [("[agents] in settings.toml", model) for model in _agent_models(measured)]
    if settings.normaliser.model and any(
        topic.method == "brand_index" for topic in topics.active(PanelTopic)
    ):
        models.append(
            ("[normaliser] in settings.toml", settings.normaliser.serving(settings.normaliser.model))
        )
    for where, model in models:
        with _noting(notes):
            require_keys(home, [model])
        if model.api_key_env == OPENROUTER_KEY and not (model.is_openrouter or model.is_local):
            advice = 'Set api_key_env to its own variable, or to "" for no key.'
            notes.append(Note("warning", f"{where}: {model.host} is sent {OPENROUTER_KEY}. {advice}"))
    if not offline:
        with _noting(notes):
            notes += asyncio.run(_server_notes(home, settings, list(dict.fromkeys(models))))
    spent, cap = Budget(home, "").spent_this_month(), settings.spending.per_month_usd
    spending = f"Spent this month: {dollars(spent)} of {dollars(cap)} (per_month_usd in settings.toml)"
    return list(dict.fromkeys([*notes, Note("ok" if spent < cap else "warning", spending)]))


@contextmanager
def _noting(notes: list[Note], where: str = "") -> Iterator[None]:
    try:
        yield
    except UserError as error:
        notes.append(Note("problem", f"{where}{error}"))


def _agent_models(settings: MeasuredSettings) -> list[ChatModel]:
    agents = settings.agents
    players = (agents.researcher, *agents.council, agents.writer, agents.quality, agents.auditor)
    return [agents.served(player) for player in players if player]


def _topic_notes(home: Home, settings: BrandIndexSettings, topic: PanelTopic) -> Iterator[Note]:
    if topic.kind == "place" and not read_key(home, settings.places.api_key_env):
        yield Note(
            "warning", f"{settings.places.api_key_env} is not set, so places are published as unverified."
        )
    elif topic.kind == "place" and not topic.town.strip():
        yield Note("warning", f"topics/{topic.id}.toml has no `town`, so its places are not looked up.")
    if topic.panel and topic.method == "brand_index" and not settings.normaliser.model:
        advice = "Set `model` under [normaliser] in settings.toml."
        yield Note(
            "warning", f"With no normalising model, a brand's Chinese and English names stay apart. {advice}"
        )
    if topic.deep_research and (others := [m.id for m in panel_of(home, topic) if not m.is_openrouter]):
        cannot = f"search can be attached only through OpenRouter, so not to {', '.join(others)}"
        yield Note("warning", f"topics/{topic.id}.toml asks for deep research, but {cannot}.")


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
