"""The review queue: each pair of a topic's items that may be one, once, with the decision so far."""

from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection

from ranking_pipeline.names import spelling_key
from ranking_pipeline.storage.queries import fetch
from ranking_pipeline.storage.tables.review import MERGE_CANDIDATES

_NEAR_MISSES = """
    SELECT topic, left_name, right_name, min(reason) AS reason, max(similarity) AS similarity,
        list(evaluation_id) AS evaluation_ids
    FROM near_misses JOIN evaluations USING (evaluation_id) GROUP BY topic, left_name, right_name ORDER BY ALL
"""


def merge_candidates(db: DuckDBPyConnection) -> pl.DataFrame:
    merges = db.execute("SELECT topic, subject, other, value FROM decisions WHERE kind = 'merge'").fetchall()
    status = {_pair(topic, left, right): f"{value}ed" for topic, left, right, value in merges}
    candidates: dict[object, dict[str, Any]] = {}
    for row in fetch(db, _NEAR_MISSES):
        pair = _pair(row["topic"], row["left_name"], row["right_name"])
        first = candidates.setdefault(pair, row | {"status": status.get(pair, "open")})
        first["evaluation_ids"] = sorted({*first["evaluation_ids"], *row["evaluation_ids"]})
    return MERGE_CANDIDATES.frame(candidates.values())


def _pair(topic: str, left: str, right: str) -> tuple[str, frozenset[str]]:
    return topic, frozenset(map(spelling_key, (left, right)))
