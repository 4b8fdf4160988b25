"""Prints published rankings, and what stands between a newer one and publication."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby
from typing import Any

from ranking_pipeline.cli.terminal import print_table, say
from ranking_pipeline.home import Home
from ranking_pipeline.storage.queries import fetch, open_warehouse, quoted

_UNPUBLISHED = """
    SELECT evaluation_id, status, problems, waits_for FROM snapshot_status
    WHERE topic IN ({topics}) AND is_current AND status <> 'withdrawn'
    QUALIFY row_number() OVER (PARTITION BY topic, language ORDER BY evaluated_at DESC, label DESC) = 1
        AND status <> 'published'
    ORDER BY evaluation_id
"""
_RANKINGS = """
    SELECT current_rankings.*, normalisation_state, unverified_places
    FROM current_rankings JOIN every_revision.evaluations USING (snapshot_id)
    WHERE current_rankings.topic IN ({topics})
    ORDER BY current_rankings.topic, current_rankings.language, rank, lower(name), name
"""


def print_rankings(home: Home, topics: Sequence[str], top: int | None = None) -> bool:
    """Whether there was anything to print."""
    # Quoted in place: DuckDB imports NumPy to bind a parameter, which doubles the time that `show` takes.
    listed = ", ".join(map(quoted, topics)) or "NULL"
    with open_warehouse(home) as db:
        rows = fetch(db, _RANKINGS.format(topics=listed))
        unpublished = fetch(db, _UNPUBLISHED.format(topics=listed))
    for _, ranking in groupby(rows, key=lambda row: row["evaluation_id"]):
        _print_ranking(list(ranking), top)
    for row in unpublished:
        why = (
            "; ".join(row["problems"])
            or f"it waits for: {row['waits_for']} (see `ranking-pipeline review list`)"
        )
        say(f"\nNot published: {row['evaluation_id']}: {why}", "yellow")
    return bool(rows or unpublished)


def _print_ranking(rows: list[dict[str, Any]], top: int | None) -> None:
    first = rows[0]
    say(f"\n{first['question']}", "bold")
    facts = [first["topic"], first["language"], first["method"], f"{first['evaluated_at']:%Y-%m-%d}"]
    if first["grade"]:
        facts.append(f"completeness {first['completeness']:.0%} ({first['grade']})")
    say(" · ".join(facts), "dim")
    for notice in _notices(first):
        say(notice, "yellow")
    header = ["#", "Name", "Score", *(["90% rank interval"] if first["grade"] else [])]
    print_table(header, [_cells(row)[: len(header)] for row in rows[:top]])
    if top is not None and len(rows) > top:
        say(f"and {len(rows) - top} more: ranking-pipeline show {first['topic']}", "dim")


def _notices(ranking: dict[str, Any]) -> list[str]:
    notices = [ranking["notice"]] if ranking["notice"] else []
    if ranking["normalisation_state"] in ("degraded", "failed"):
        notices.append(
            f"Normalisation {ranking['normalisation_state']}: a brand may be split over several rows."
        )
    if unverified := ranking["unverified_places"]:
        notices.append(f"Unverified: {len(unverified)} of these places were not confirmed by Google Places.")
    return notices


def _cells(row: dict[str, Any]) -> list[object]:
    members = f" ({' + '.join(row['members'])})" if len(row["members"]) > 1 else ""
    interval = "" if row["rank_low"] is None else f"{row['rank_low']}–{row['rank_high']}"
    return [row["rank"], row["name"] + members, Decimal(f"{row['score']:.2f}"), interval]
