"""The published rankings, with all that is said about each and can change while its snapshot stands."""

from collections.abc import Mapping, Sequence

from duckdb import DuckDBPyConnection

from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.pages.reading import Row, grouped
from ranking_pipeline.core.queries import fetch
from ranking_pipeline.names import spelling_key

_RANKINGS = """
    WITH shown AS (
        SELECT
            snapshot_id,
            list(
                struct_pack(
                    rank, name, score, members, item_id,
                    rank_low, rank_high, first_share, first_changes_without
                )
                ORDER BY rank, lower(name), name
            ) AS "rows"
        FROM current_rankings GROUP BY snapshot_id
    ),
    approvals AS (
        SELECT subject AS content_hash, min(struct_pack(who, decided_on)) AS approval
        FROM decisions WHERE kind = 'approve' GROUP BY subject
    )
    SELECT evaluations.*, category, notice, content_hash, approval, "rows"
    FROM shown
    JOIN every_revision.evaluations AS evaluations USING (snapshot_id)
    JOIN topics USING (topic)
    JOIN (
        SELECT snapshot_id, content_hash FROM snapshots
        UNION ALL SELECT snapshot_id, content_hash FROM measured_snapshots
    ) USING (snapshot_id)
    LEFT JOIN approvals USING (content_hash)
    ORDER BY category = '', lower(category), category, topic, language
"""


def published_rankings(home: Home, db: DuckDBPyConnection, certificates: Sequence[Row]) -> list[Row]:
    issued = grouped(certificates, "evaluation_id")
    rankings, topics = fetch(db, _RANKINGS), load_topics(home).by_id
    for topic, editions in grouped(rankings, "topic").items():
        for ranking in editions:
            ranking["folder"] = f"rankings/{topic}/{ranking['language']}"
            ranking["languages"] = [edition["language"] for edition in editions]
            ranking["certificates"] = issued[ranking["evaluation_id"]]
            ranking["links"] = _links(ranking["rows"], topics[topic].links if topic in topics else {})
    return rankings


def _links(rows: list[Row], links: Mapping[str, str]) -> dict[str, str]:
    """Affiliate links by item. They are joined here, after every score and hash is fixed."""
    if not links:
        return {}
    by_key = {spelling_key(name): address for name, address in links.items()}
    return {
        row["item_id"]: by_key[key]
        for row in rows
        for key in map(spelling_key, [*row["members"], row["name"]])
        if key in by_key
    }
