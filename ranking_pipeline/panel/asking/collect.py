"""Opens or resumes a partition's evaluation, and asks the models that have yet to answer it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count, product

from ranking_pipeline.core import clock
from ranking_pipeline.core.calls.asking import Row, ask
from ranking_pipeline.core.calls.caller import Caller
from ranking_pipeline.core.calls.quotes import require_keys
from ranking_pipeline.core.calls.request import Request
from ranking_pipeline.core.config.panels import PanelModel, load_panel
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.config.topic_base import partition_key
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.ids import evaluation_id
from ranking_pipeline.core.record import Record
from ranking_pipeline.panel.asking.due import is_due
from ranking_pipeline.panel.asking.prompts import panel_messages, panel_schema
from ranking_pipeline.panel.asking.sampling import SampledTopic
from ranking_pipeline.panel.evidence_tables import OPENINGS, REPLIES
from ranking_pipeline.panel.topic import PanelTopic, load_partition

# A model that keeps failing is given up after this many runs' worth of attempts.
ROUNDS = 3
_FROZEN = ("question", "list_size", "panel", "weights", "deep_research", "samples")
_ATTEMPT_COLUMNS = ("evaluation_id", "model", "sample", "outcome", "source", "answered_at", "latency_s")


@dataclass(frozen=True)
class Collection:
    """`urgent` is false when the evaluation stands as it is, and only models that failed are tried again."""

    opening: Row
    is_new: bool
    requests: list[Request]
    urgent: bool = True


def collect(home: Home, partition: str, caller: Caller, new_evaluation: bool = False) -> list[Row]:
    """The last attempt of each model that was asked."""
    topic, language = load_partition(home, partition)
    record = Record(home)
    with record.lock(f"collect-{partition}"):
        todo = plan_collection(home, topic, language, caller.started_at if new_evaluation else None)
        if todo is None:
            return []
        require_keys(home, (request.model for request in todo.requests))
        if todo.is_new:
            record.append(OPENINGS, partition, OPENINGS.frame([todo.opening]))
        models = {request.model.id for request in todo.requests}
        caller.progress(f"Asking {len(models)} of {len(todo.opening['panel'])} models")
        return ask(home, todo.requests, REPLIES, partition, caller.run, caller.progress)


def outdated_terms(home: Home, partition: str) -> list[str]:
    """Says so if the topic's file has changed in a way that only a new evaluation takes up."""
    topic, language = load_partition(home, partition)
    now = {"question": topic.question[language], "list_size": topic.list_size}
    newest = Record(home).read(OPENINGS, partition).sort("opened_at", "label").tail(1).to_dicts()
    remedy = "`run --new-evaluation` starts one" if topic.panel else "import answers to start one"
    return [
        f"{row['evaluation_id']} keeps its {term} {row[term]!r}. The topic's {now[term]!r} "
        f"applies from the next evaluation: {remedy}."
        for row in newest
        for term in now
        if row[term] != now[term]
    ]


def panel_of(home: Home, topic: PanelTopic) -> list[PanelModel]:
    models = load_panel(home, topic.panel) if topic.panel else []
    searching = [model.id for model in models if model.always_searches]
    if searching and topic.why_no_search:
        raise UserError(
            f"{home.topics / topic.id}.toml: {topic.why_no_search}, but the panel "
            f"'{topic.panel}' has models that may search whatever they are told: {', '.join(searching)}"
        )
    return models


def plan_collection(
    home: Home, topic: PanelTopic, language: str, new_since: datetime | None = None
) -> Collection | None:
    """`new_since` asks for a new evaluation. One that was still being collected at that time counts as it."""
    if topic.retired or not (models := panel_of(home, topic)):
        return None
    record, partition, now = Record(home), partition_key(topic.id, language), clock.now()
    openings = record.read(OPENINGS, partition).sort("opened_at", "label").to_dicts()
    fresh = _opening(topic, language, models, {row["label"].casefold() for row in openings}, now)
    new = Collection(
        fresh,
        True,
        [_request(topic, fresh, model, sample, 1) for model in models for sample in _samples(fresh)],
    )
    if is_due(record, topic, language, now.date()):
        return new
    live = [row for row in openings if row["panel"]]
    if not live:
        return new if new_since else None
    last = {"samples": fresh["samples"]} | live[-1]
    attempts = record.read(REPLIES, partition, _ATTEMPT_COLUMNS).filter(evaluation_id=last["evaluation_id"])
    rows = attempts.sort("answered_at").to_dicts()
    same_day = last["opened_at"].date() == now.date()
    unchanged = same_day and all(last[term] == fresh[term] for term in _FROZEN)
    # Repeating a command that was stopped finishes its evaluation, and does not pay for another.
    if (
        new_since
        and _last_activity(last, rows) < new_since
        and not (unchanged and _was_cut_short(last, rows))
    ):
        return new
    # With no answer yet there is nothing to keep: a mended panel or a later day starts afresh.
    if not unchanged and not _answered(rows):
        return new
    # Nor is there if, without the models that have left the panel, it could never be published.
    within_reach = _answered(rows) | {model.id for model in models}
    if _too_few(topic, last, within_reach):
        return new
    return _resumption(home, topic, last, models, rows, same_day)


def _resumption(
    home: Home, topic: PanelTopic, opening: Row, models: Sequence[PanelModel], rows: list[Row], same_day: bool
) -> Collection | None:
    answered = _answered(rows)
    too_few = _too_few(topic, opening, answered)
    most_attempts = ROUNDS * load_settings(home).calls.attempts
    requests, urgent = [], False
    for model, sample in product(models, _samples(opening)):
        tries = [row for row in rows if (row["model"], row["sample"]) == (model.id, sample)]
        if model.id not in opening["panel"] or _answered(tries):
            continue
        needed = (
            too_few or not tries or tries[-1]["outcome"] == "stop" or tries[-1]["source"] != model.base_url
        )
        # A late answer would move this language off the day that the others have.
        worth_a_try = (same_day or not topic.asks_languages_together) and len(tries) < most_attempts
        if needed or (worth_a_try and tries[-1]["outcome"] == "transient"):
            requests.append(_request(topic, opening, model, sample, len(tries) + 1))
            urgent |= needed
    return Collection(opening, False, requests, urgent) if requests else None


def _answered(attempts: Sequence[Row]) -> set[str]:
    return {row["model"] for row in attempts if row["outcome"] == "answered"}


def _too_few(topic: PanelTopic, opening: Row, models: set[str]) -> bool:
    weights = [w for model, w in zip(opening["panel"], opening["weights"], strict=True) if model in models]
    return len(weights) < 2 or round(sum(weights) / sum(opening["weights"]), 9) < topic.partial_from


def _was_cut_short(opening: Row, attempts: Sequence[Row]) -> bool:
    outcomes = {(row["model"], row["sample"]): row["outcome"] for row in attempts}
    return any(outcomes.get(call, "stop") == "stop" for call in product(opening["panel"], _samples(opening)))


def _samples(opening: Row) -> Sequence[str | None]:
    return [str(number) for number in range(1, opening["samples"] + 1)] if opening["samples"] else [None]


def _last_activity(opening: Row, attempts: Sequence[Row]) -> datetime:
    ends: list[datetime] = [row["answered_at"] + timedelta(seconds=row["latency_s"]) for row in attempts]
    return max(ends, default=opening["opened_at"])


def _opening(
    topic: PanelTopic, language: str, models: Sequence[PanelModel], taken: set[str], now: datetime
) -> Row:
    labels = (f"{now:%Y-%m-%d}" + (f"-{number}" if number > 1 else "") for number in count(1))
    label = next(label for label in labels if label not in taken)
    return {
        "evaluation_id": evaluation_id(topic.id, language, label),
        "topic": topic.id,
        "language": language,
        "label": label,
        "question": topic.question[language],
        "list_size": topic.list_size,
        "opened_at": now,
        "panel": [model.id for model in models],
        "weights": [float(model.weight) for model in models],
        "deep_research": topic.deep_research,
        "samples": topic.samples if isinstance(topic, SampledTopic) else None,
    }


def _request(topic: PanelTopic, opening: Row, model: PanelModel, sample: str | None, attempt: int) -> Request:
    question, search = opening["question"], opening["deep_research"]
    if isinstance(topic, SampledTopic):
        messages, schema = topic.messages(question), None
    else:
        messages = panel_messages(topic.kind, opening["language"], question, opening["list_size"], search)
        schema = panel_schema(topic.kind)
    columns = {
        "evaluation_id": opening["evaluation_id"],
        "weight": opening["weights"][opening["panel"].index(model.id)],
        "source": model.base_url,
        "sample": sample,
    }
    return Request(model, messages, schema, columns, search, attempt)
