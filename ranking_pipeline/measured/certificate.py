"""Certificates of measured pages."""

import hashlib
from collections.abc import Mapping
from typing import Any

from ranking_pipeline.core.hashing import digest
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.proof import Columns, Mismatch, Proof, Rows, require_ranked
from ranking_pipeline.measured import page
from ranking_pipeline.measured.results import HASHED_RESULTS, recompute_results_hash, results_hash
from ranking_pipeline.measured.tables import CRITERION_SCORES, DOWNLOADS, MEASURED_SCORES, PAGE_FACTS

EVIDENCE: Columns = {DOWNLOADS: ("data",)}
# Two models on a page can have one name, so it is `item_id` that joins a score to its parts.
RESULTS: Columns = {
    **HASHED_RESULTS,
    **{table: (*HASHED_RESULTS[table], "item_id") for table in (MEASURED_SCORES, CRITERION_SCORES)},
}


def rules_versions(proof: Proof) -> tuple[int, int]:
    return proof.settings["recipe"]["rules_version"], page.RULES_VERSION


def hash_inputs(proof: Proof) -> str:
    stored = {hashlib.sha256(data).hexdigest() for data in proof.rows[DOWNLOADS]["data"]}
    for key, what in (("list_sha256", "product list"), ("price_sha256", "price file")):
        if (checksum := proof.settings["recipe"][key]) and checksum not in stored:
            raise Mismatch(f"the {what} was altered or removed: no download has the checksum {checksum}")
    return digest(proof.snapshot["settings"])


def hash_results(rows: Rows) -> str:
    return results_hash(rows)


def check_arithmetic(rows: Rows) -> None:
    require_ranked(rows[MEASURED_SCORES], rows[CRITERION_SCORES], "points", "item_id")


def check_derivation(proof: Proof) -> None:
    if recompute_results_hash(proof.snapshot["settings"], proof.rows[DOWNLOADS]) != results_hash(proof.rows):
        raise Mismatch("the stored results are not those that the product list and the settings give")


def stages_again(home: Home, snapshot: Mapping[str, Any], evidence: Proof) -> Rows:
    return {}


def statement(proof: Proof, item: Mapping[str, Any]) -> dict[str, Any]:
    recipe, scores = proof.settings["recipe"], proof.rows[MEASURED_SCORES]
    dataset = recipe["dataset"]
    topic, language, _ = proof.settings["evaluation_id"].split("__", 2)
    facts = proof.rows[PAGE_FACTS].row(0, named=True)
    (model,) = (row for row in scores.iter_rows(named=True) if row["record_ids"] == item["record_ids"])
    parts = proof.rows[CRITERION_SCORES].filter(item_id=model.pop("item_id"), name=model["name"])
    return {
        **{key: proof.settings[key] for key in ("evaluation_id", "question")},
        "topic": topic,
        "language": language,
        "method": "measured",
        "evaluated_on": facts.pop("updated_on"),
        **model,
        "items_ranked": scores.height,
        **facts,
        "source_url": dataset["url"] or f"https://data.energystar.gov/d/{dataset['energy_star_id']}",
        "criteria": [
            {"label": _label(each, dataset), "best": each["best"], "weight": each["weight"], **part}
            for each, part in zip(
                recipe["criteria"], parts.sort("position").select("value", "points").to_dicts(), strict=True
            )
        ],
    }


def _label(criterion: Mapping[str, Any], dataset: Mapping[str, Any]) -> str:
    """From the frozen JSON, as a later release may word its labels differently."""
    column = dataset["columns"].get(criterion["value"], {})
    unit = f" ({column['unit']})" if column.get("unit") else ""
    return str(criterion["label"] or f"{column.get('label') or criterion['value']}{unit}")
