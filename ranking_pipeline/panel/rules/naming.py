"""From entries to items, one evaluation at a time."""

import json
from collections.abc import Mapping

import polars as pl

from ranking_pipeline.names import Mention, group_spellings, merge_mentions
from ranking_pipeline.panel.brand_index.normaliser import Normalisation, normalisation
from ranking_pipeline.panel.brand_index.overruling import without_rejected
from ranking_pipeline.panel.rules.evidence import Evidence
from ranking_pipeline.panel.tables import NEAR_MISSES, NORMALISED_NAMES


def normalisations(entries: pl.DataFrame, evidence: Evidence) -> dict[str, Normalisation]:
    replies = evidence.normaliser_replies.rows_by_key("evaluation_id", named=True)
    asked = entries.filter("in_list", pl.col("evaluation_id").is_in(list(replies)))
    raw_names = dict(asked.group_by("evaluation_id").agg(pl.col("raw_name").unique()).iter_rows())
    return {
        evaluation: normalisation(raw_names.get(evaluation, []), replies.get(evaluation, []))
        for evaluation in evidence.terms["evaluation_id"]
    }


def name_items(
    entries: pl.DataFrame, evidence: Evidence, normalised: Mapping[str, Normalisation]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`normalised_names` and `near_misses`."""
    spellings = (
        entries.filter("in_list")
        .group_by("evaluation_id", "raw_name", "identity")
        .agg(pl.col("model").unique(), pl.len())
        .sort("evaluation_id", "raw_name", "identity")
        .rows_by_key("evaluation_id")
    )
    questions = dict(evidence.terms.select("evaluation_id", "question").iter_rows())
    names, near_misses = [], []
    for evaluation, rows in spellings.items():
        identities = {
            Mention(name, **json.loads(identity or "{}"), named_by=frozenset(models), picks=picks): identity
            for name, identity, models, picks in rows
        }
        rules = evidence.rules.for_merging(questions[evaluation])
        if evidence.rules.method == "brand_index":
            filed = without_rejected(normalised[evaluation].mapping, rules.rejected)
            merging = group_spellings(list(identities), filed, rules)
        else:
            merging = merge_mentions(list(identities), rules)
        names += [
            {
                "evaluation_id": evaluation,
                "raw_name": a.mention.name,
                "identity": identities[a.mention],
                **vars(a),
            }
            for a in merging.assignments
        ]
        near_misses += [
            {"evaluation_id": evaluation, "left_name": miss.left, "right_name": miss.right, **vars(miss)}
            for miss in merging.near_misses
        ]
    return NORMALISED_NAMES.frame(names).sort(NORMALISED_NAMES.key), NEAR_MISSES.frame(near_misses)


def credit_entries(entries: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """Each entry within the list size, with the item that it counts for."""
    on = ["evaluation_id", "raw_name", "identity"]
    return (
        entries.filter("in_list")
        .select(*on, "model", "rank", "position")
        .join(names.select(*on, "vague", name="canonical_name"), on=on)
        .drop("identity")
    )
