"""Certificates of the two panel methods."""

from typing import Any

from ranking_pipeline.ids import DECIDING_FIELDS
from ranking_pipeline.methods.panel.stages import HASHED_RESULTS
from ranking_pipeline.pipeline.certificates.proof import Columns, Proof
from ranking_pipeline.storage.tables.common import EVALUATIONS
from ranking_pipeline.storage.tables.evidence import NORMALISER_REPLIES, PLACE_LOOKUPS, REPLIES
from ranking_pipeline.storage.tables.panel import PICKS, RAW_RESPONSES, SCORES

# Requests, reply bodies and sources decide nothing, and stay in the home.
EVIDENCE: Columns = {
    table: [name for name in table.schema if name in ("reply_id", *DECIDING_FIELDS)]
    for table in (REPLIES, NORMALISER_REPLIES, PLACE_LOOKUPS)
}
RESULTS: Columns = {
    **HASHED_RESULTS,
    PICKS: (*HASHED_RESULTS[PICKS], "raw_name"),
    RAW_RESPONSES: ("reply_id", "parse_path", "usable", "cause"),
}


def statement(proof: Proof, name: str) -> dict[str, Any]:
    terms, scores = proof.settings["terms"], proof.rows[SCORES].drop_nulls("rank")
    replies = (
        proof.rows[REPLIES]
        .unique("reply_id")
        .join(proof.rows[RAW_RESPONSES].select(RESULTS[RAW_RESPONSES]), on="reply_id", how="left")
        .sort("model", "answered_at", "attempt", "reply_id")
    )
    weights = dict(replies.sort("weight").select("model", "weight").iter_rows())
    weights |= dict(zip(terms["panel"], terms["weights"], strict=True))
    picks = proof.rows[PICKS].filter(name=name).rows_by_key("model", named=True, unique=True)
    voted = set(replies.filter("usable")["model"])
    return {
        **{key: terms[key] for key in ("evaluation_id", "topic", "language", "question")},
        "method": proof.settings["rules"]["method"],
        "evaluated_on": max(replies["answered_at"]).date(),
        **scores.filter(name=name).select("name", "rank", "score").row(0, named=True),
        "items_ranked": scores.height,
        **proof.rows[EVALUATIONS].select(RESULTS[EVALUATIONS]).row(0, named=True),
        "models": [
            {
                "model": model,
                "weight": weight,
                "usable": model in voted,
                "rank": picks.get(model, {}).get("rank"),
                "raw_name": picks.get(model, {}).get("raw_name"),
                "contribution": picks.get(model, {}).get("contribution", 0.0),
            }
            for model, weight in sorted(weights.items())
        ],
        "replies": replies.select("model", "answered_at", *RESULTS[RAW_RESPONSES], "text").to_dicts(),
    }
