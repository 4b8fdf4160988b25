"""Certificates of measured pages."""

from typing import Any

from ranking_pipeline.pipeline.certificates.proof import Columns, Proof
from ranking_pipeline.storage.tables.measured import CRITERION_SCORES, DOWNLOADS, MEASURED_SCORES, PAGE_FACTS

EVIDENCE: Columns = {DOWNLOADS: ("sha256", "data")}
RESULTS: Columns = {
    MEASURED_SCORES: ("name", "rank", "score", "record_ids", "five_year_cost_usd"),
    CRITERION_SCORES: ("name", "position", "value", "points"),
    PAGE_FACTS: ("listings", "models", "updated_on", "price_cents_per_kwh", "price_month"),
}


def statement(proof: Proof, name: str) -> dict[str, Any]:
    recipe, scores = proof.settings["recipe"], proof.rows[MEASURED_SCORES]
    topic, language, _ = proof.settings["evaluation_id"].split("__", 2)
    facts = proof.rows[PAGE_FACTS].select(RESULTS[PAGE_FACTS]).row(0, named=True)
    parts = proof.rows[CRITERION_SCORES].filter(name=name).sort("position").select("value", "points")
    return {
        **{key: proof.settings[key] for key in ("evaluation_id", "question")},
        "topic": topic,
        "language": language,
        "method": "measured",
        "evaluated_on": facts.pop("updated_on"),
        **scores.filter(name=name).select(RESULTS[MEASURED_SCORES]).row(0, named=True),
        "items_ranked": scores.height,
        **facts,
        "source_url": recipe["dataset"]["source_url"],
        "source_sha256": recipe["list_sha256"],
        "criteria": [
            {"label": each["label"] or each["value"], "best": each["best"], "weight": each["weight"], **part}
            for each, part in zip(recipe["criteria"], parts.iter_rows(named=True), strict=True)
        ],
    }
