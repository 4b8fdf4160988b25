"""What a snapshot's results are checked against, whether it comes from the record or from a bundle."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.schema import Table

SNAPSHOT_FIELDS = ("snapshot_id", "content_hash", "revision", "results_hash", "settings")
_ROUNDING = 1e-6
_SHOWN_CHARS = 80

Rows = dict[Table, pl.DataFrame]
Columns = Mapping[Table, Sequence[str]]


@dataclass(frozen=True)
class Proof:
    """`snapshot` has the SNAPSHOT_FIELDS. `rows` holds its evidence and its stored results."""

    snapshot: Mapping[str, str]
    rows: Rows

    @cached_property
    def settings(self) -> dict[str, Any]:
        """As plain JSON, since today's models need not accept the settings of another release."""
        return dict(json.loads(self.snapshot["settings"]))


class Mismatch(UserError):
    """Says what does not agree with what."""


def require_same(stated: object, found: object, what: str, source: str) -> None:
    """Compares JSON-like values, and names the first place where they differ."""
    if isinstance(stated, dict) and isinstance(found, dict):
        for key in {**found, **stated}:
            require_same(stated.get(key, "nothing"), found.get(key, "nothing"), f"{what}, {key}", source)
    elif isinstance(stated, list) and isinstance(found, list):
        require_same(len(stated), len(found), f"{what}, count", source)
        for number, (one, other) in enumerate(zip(stated, found, strict=True), 1):
            label = one.get("name", one.get("model")) if isinstance(one, dict) else None
            require_same(one, other, f"{what}, {label or number}", source)
    elif stated != found and not _within_rounding(stated, found):
        raise Mismatch(f"{what}: it says {_shown(stated)}, but {source} {_shown(found)}")


def require_ranked(scores: pl.DataFrame, parts: pl.DataFrame, column: str, key: str) -> None:
    """What holds under any rules: a score is the sum of its parts, and ranks follow scores."""
    sums = dict(parts.group_by(key).agg(pl.sum(column)).iter_rows())
    for name, item, score in scores.select("name", pl.col(key).alias("item"), "score").iter_rows():
        require_same(score, sums.get(item), f"the score of {name}", "its parts add up to")
    ranked = scores.drop_nulls("rank").select("name", "rank", "score").rows()
    for name, rank, score in ranked:
        ahead = sum(other > score + _ROUNDING for *_, other in ranked)
        level = sum(abs(other - score) <= _ROUNDING for *_, other in ranked)
        if not ahead < rank <= ahead + level:
            raise Mismatch(f"the rank of {name}: it says {rank}, but the scores give {ahead + 1}")


def _within_rounding(stated: object, found: object) -> bool:
    return isinstance(stated, float) and isinstance(found, float) and abs(stated - found) <= _ROUNDING


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _SHOWN_CHARS else f"{text[:_SHOWN_CHARS]}…"
