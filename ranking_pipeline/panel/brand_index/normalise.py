"""Puts a brand index's new names to the normalising model, batch by batch."""

from collections import Counter

import polars as pl

from ranking_pipeline.core.calls.asking import ask
from ranking_pipeline.core.calls.request import Request
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.runs import Run
from ranking_pipeline.names import spelling_key
from ranking_pipeline.panel.asking.prompts import NORMALISER_SCHEMA, normaliser_messages
from ranking_pipeline.panel.asking.unscored import worth_paying_for
from ranking_pipeline.panel.brand_index.normaliser import normalisation
from ranking_pipeline.panel.brand_index.topic import BrandIndexSettings
from ranking_pipeline.panel.evidence_tables import NORMALISER_REPLIES
from ranking_pipeline.panel.plan import plan_of
from ranking_pipeline.panel.tables import PARSED_ENTRIES, SCORES
from ranking_pipeline.panel.topic import PanelTopic

# Keeps the prompt, and so its cost, from growing with a topic's age.
MOST_PAST_NAMES = 1000


def normalise(run: Run) -> None:
    home, partition, caller, topic = run.home, run.partition, run.caller, plan_of(run).topic
    settings, record = load_settings(home, BrandIndexSettings).normaliser, Record(home)
    if not settings.model or run.options.offline:
        return
    # One language at a time, so that the second is shown the names that the first was given.
    with record.lock(f"collect-{partition}"), record.lock(f"normalise-{topic.id}"):
        todo = names_to_normalise(run)
        known = _past_names(record, topic) if todo else []
        for evaluation, names in todo.items():
            question = plan_of(run).pending[evaluation].terms["question"]
            for start in range(0, len(names), settings.batch_size):
                some = names[start : start + settings.batch_size]
                caller.progress(f"Normalising names {start + 1} to {start + len(some)} of {len(names)}")
                request = Request(
                    settings.serving(settings.model),
                    normaliser_messages(question, known, some),
                    NORMALISER_SCHEMA,
                    {"evaluation_id": evaluation, "names": some},
                )
                replies = ask(home, [request], NORMALISER_REPLIES, partition, caller.run)
                if problem := replies[0]["problem"]:
                    caller.progress(f"{settings.model}: {problem}")
                known = list(dict.fromkeys([*known, *normalisation(some, replies).mapping.values()]))


def names_to_normalise(run: Run) -> dict[str, list[str]]:
    """Per evaluation, in an order that puts like spellings in one batch."""
    todo, answered = {}, plan_of(run).stored(NORMALISER_REPLIES).filter(outcome="answered")
    for evaluation in worth_paying_for(plan_of(run)):
        names = set(run.rows(PARSED_ENTRIES).filter("in_list", evaluation_id=evaluation)["raw_name"])
        names.difference_update(*answered.filter(evaluation_id=evaluation)["names"].to_list())
        if names:
            todo[evaluation] = sorted(names, key=lambda name: (spelling_key(name), name))
    return todo


def _past_names(record: Record, topic: PanelTopic) -> list[str]:
    """In all the topic's languages, the commonest first."""
    columns = ["reply_id", "evaluation_id", "names", "model", "attempt", "answered_at", "text", "problem"]
    used = Counter[str]()
    for partition in topic.partitions:
        scored = record.read(SCORES, partition, ["evaluation_id", "name"]).unique()
        used.update(scored["name"])
        replies = record.read(NORMALISER_REPLIES, partition, [*columns, "finish_reason"])
        unscored = replies.filter(~pl.col("evaluation_id").is_in(scored["evaluation_id"].to_list()))
        for reply in unscored.iter_rows(named=True):
            used.update(set(normalisation(reply["names"], [reply]).mapping.values()))
    return sorted(used, key=lambda name: (-used[name], name))[:MOST_PAST_NAMES]
