"""All that a panel result rests on, and the revision that hashes it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from ranking_pipeline.core.hashing import canonical_json, digest
from ranking_pipeline.core.schema import BOOLEAN, TEXTS
from ranking_pipeline.panel.evidence_tables import OPENINGS
from ranking_pipeline.panel.rules.choices import Rules

# What was frozen when an evaluation was opened, with the editor's exclusions.
TERMS = pl.Schema(
    {name: dtype for name, dtype in OPENINGS.schema.items() if name != "opened_at"}
    | {"excluded_models": TEXTS, "withdrawn": BOOLEAN}
)


@dataclass(frozen=True)
class Evidence:
    """Any number of evaluations under one set of rules. `terms` has a row for each."""

    rules: Rules
    terms: pl.DataFrame
    replies: pl.DataFrame
    normaliser_replies: pl.DataFrame
    place_lookups: pl.DataFrame


def freeze_settings(rules: Mapping[str, Any], terms: Mapping[str, Any], approval: str) -> str:
    return canonical_json({"rules": rules, "terms": terms, "approval": approval})


def thaw_settings(settings: str) -> tuple[Rules, pl.DataFrame]:
    frozen = json.loads(settings)
    return Rules.model_validate(frozen["rules"]), pl.DataFrame([frozen["terms"]], schema=TERMS)


def revision(settings: str, reply_ids: Iterable[str]) -> str:
    """`reply_ids` covers panel replies, normaliser replies and place look-ups."""
    return digest(settings, sorted(set(reply_ids)))


def reads_alike(settings: str, other_settings: str) -> bool:
    """Whether the same replies give the same entries under both."""

    def deciding(frozen: Mapping[str, Any]) -> object:
        return frozen["terms"], frozen["rules"]["method"], frozen["rules"]["version"]

    return deciding(json.loads(settings)) == deciding(json.loads(other_settings))
