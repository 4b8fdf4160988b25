"""Renames, and a brand index's accepted merges: decisions that change what is shown and no stored score."""

from collections import defaultdict

import polars as pl
from duckdb import DuckDBPyConnection

from ranking_pipeline.methods.panel.items import own_id
from ranking_pipeline.names import spelling_key
from ranking_pipeline.storage.queries import fetch
from ranking_pipeline.storage.tables.published import DISPLAY_ITEMS

_ACCEPTED_IN_A_BRAND_INDEX = """
    SELECT topic, subject, other FROM decisions JOIN topics USING (topic)
    WHERE kind = 'merge' AND value = 'accept' AND method = 'brand_index'
"""
_RENAMES = "SELECT topic, subject, value FROM decisions WHERE kind = 'rename' ORDER BY recorded_at, subject"
_NAMES_IN_RENAMED_TOPICS = """
    SELECT DISTINCT topic, name, item_id
    FROM (
        SELECT snapshot_id, name, item_id FROM every_revision.scores
        UNION ALL SELECT snapshot_id, name, item_id FROM every_revision.measured_scores
    ) JOIN snapshot_status USING (snapshot_id)
    WHERE topic IN (SELECT topic FROM decisions WHERE kind = 'rename') AND status IN ('published', 'waiting')
"""


def display_items(db: DuckDBPyConnection) -> pl.DataFrame:
    shown_as, display_names = _merged_rows(db), _display_names(db)
    return DISPLAY_ITEMS.frame(
        {
            "topic": item[0],
            "item_id": item[1],
            "shown_as": shown_as.get(item, item[1]),
            "display_name": display_names.get(item),
        }
        for item in sorted(shown_as | display_names)
    )


def _merged_rows(db: DuckDBPyConnection) -> dict[tuple[str, str], str]:
    groups: dict[tuple[str, str], frozenset[str]] = {}
    for topic, *pair in db.execute(_ACCEPTED_IN_A_BRAND_INDEX).fetchall():
        keys = [spelling_key(name) for name in pair]
        joined = frozenset(keys).union(*(groups.get((topic, key), ()) for key in keys))
        groups |= {(topic, key): joined for key in joined}
    # The shortest name is as a rule the one without a suffix, so the row keeps the id that it had.
    return {
        (topic, own_id(topic, key)): own_id(topic, min(group, key=lambda key: (len(key.encode()), key)))
        for (topic, key), group in groups.items()
    }


def _display_names(db: DuckDBPyConnection) -> dict[tuple[str, str], str]:
    items = defaultdict(list)
    for row in fetch(db, _NAMES_IN_RENAMED_TOPICS):
        items[row["topic"], spelling_key(row["name"])].append(row["item_id"])
    return {
        (topic, item): display_name
        for topic, name, display_name in db.execute(_RENAMES).fetchall()
        for item in items[topic, spelling_key(name)]
    }
