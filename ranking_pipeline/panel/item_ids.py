"""Gives scored items their ids, and remembers which name got which."""

import polars as pl

from ranking_pipeline.core.record import Record
from ranking_pipeline.panel.rules.evidence import Evidence
from ranking_pipeline.panel.rules.items import distinct_ids, ids_for_new_names, own_id
from ranking_pipeline.panel.tables import ITEM_NAMES


def with_item_ids(record: Record, topic: str, scores: pl.DataFrame, evidence: Evidence) -> pl.DataFrame:
    names = dict(scores.group_by("evaluation_id").agg("name").iter_rows())
    if evidence.rules.method == "brand_index":
        # No fuzzy matching here: the normalising model and the editor decide what is one brand.
        known = {name: own_id(topic, name) for name in scores["name"].unique()}
    else:
        known = _register(record, topic, names, evidence)
    ids = {
        evaluation: distinct_ids(topic, {name: known[name] for name in items})
        for evaluation, items in names.items()
    }
    column = [
        ids[evaluation][name] for evaluation, name in scores.select("evaluation_id", "name").iter_rows()
    ]
    return scores.with_columns(item_id=pl.Series(column, dtype=pl.String))


def _register(record: Record, topic: str, names: dict[str, list[str]], evidence: Evidence) -> dict[str, str]:
    with record.lock(f"items-{topic}"):
        known = dict(record.read(ITEM_NAMES, topic, ["name", "item_id"]).sort("name").iter_rows())
        before = len(known)
        for evaluation, question in evidence.terms.select("evaluation_id", "question").iter_rows():
            known |= ids_for_new_names(
                topic, names.get(evaluation, []), known, evidence.rules.for_merging(question)
            )
        if added := list(known.items())[before:]:
            rows = ITEM_NAMES.frame({"topic": topic, "name": name, "item_id": id_} for name, id_ in added)
            record.append(ITEM_NAMES, topic, rows)
    return known
