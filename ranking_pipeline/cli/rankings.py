"""Prints published rankings, and what stands between a newer one and publication."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from ranking_pipeline.core.home import Home
from ranking_pipeline.core.queries import fetch, open_warehouse, quoted
from ranking_pipeline.core.rounding import rounded
from ranking_pipeline.core.terminal import print_table, say

_UNPUBLISHED = """
    SELECT topic, language, evaluation_id, status, problems, waits_for FROM snapshot_status
    WHERE topic IN ({topics}) AND is_current AND status <> 'withdrawn'
    QUALIFY row_number() OVER (PARTITION BY topic, language ORDER BY evaluated_at DESC, label DESC) = 1
        AND status <> 'published'
    ORDER BY evaluation_id
"""
_RANKINGS = """
    SELECT current_rankings.*, normalisation_state, unverified_places, kwh_per_year, five_year_cost_usd
    FROM current_rankings JOIN every_revision.evaluations USING (snapshot_id)
    LEFT JOIN (
        SELECT snapshot_id, item_id, kwh_per_year, five_year_cost_usd FROM every_revision.measured_scores
    ) USING (snapshot_id, item_id)
    WHERE current_rankings.topic IN ({topics})
    ORDER BY current_rankings.topic, current_rankings.language, rank, lower(name), name
"""
_WHY_NONE = """
    SELECT CASE
        WHEN $1 IN (SELECT topic FROM topics WHERE retired) THEN 'it is retired'
        WHEN $1 IN (SELECT topic FROM published_rankings) THEN 'it has one in another language'
        WHEN $1 IN (SELECT topic FROM snapshot_status WHERE status = 'withdrawn') THEN 'an editor excluded it'
        ELSE 'no run has found answers or a product list for it'
    END
"""


def print_rankings(
    home: Home, topics: Sequence[str], top: int | None = None, language: str | None = None
) -> set[str]:
    """The topics for which there was anything to print."""
    # Quoted in place: DuckDB imports NumPy to bind a parameter, which doubles the time that `show` takes.
    listed = ", ".join(map(quoted, topics)) or "NULL"
    with open_warehouse(home) as db:
        rows, unpublished = (
            [
                row
                for row in fetch(db, query.format(topics=listed))
                if row["language"].lower() == (language or row["language"]).lower()
            ]
            for query in (_RANKINGS, _UNPUBLISHED)
        )
    for _, ranking in groupby(rows, key=lambda row: row["evaluation_id"]):
        _print_ranking(list(ranking), top)
    for row in unpublished:
        why = (
            "; ".join(row["problems"])
            or f"it waits for: {row['waits_for']} (see `ranking-pipeline review list`)"
        )
        say(f"\nNot published: {row['evaluation_id']}: {why}", "yellow")
    return {row["topic"] for row in (*rows, *unpublished)}


def why_no_ranking(home: Home, topic: str, language: str | None = None) -> str:
    with open_warehouse(home) as db:
        (cause,) = db.execute(_WHY_NONE, [topic]).fetchall()[0]
    return f"'{topic}' has no published ranking{f' in {language!r}' if language else ''}: {cause}."


def _print_ranking(rows: list[dict[str, Any]], top: int | None) -> None:
    first = rows[0]
    say(f"\n{first['question']}", "bold")
    facts = [first["topic"], first["language"], first["method"], f"{first['evaluated_at']:%Y-%m-%d}"]
    if first["grade"]:
        facts.append(f"completeness {first['completeness']:.0%} ({first['grade']})")
    say(" · ".join(facts), "dim")
    for notice in _notices(first):
        say(notice, "yellow")
    more = ["kWh a year", "Five years, $"] if first["method"] == "measured" else ["90% rank interval"]
    print_table(["#", "Name", "Score", *more], map(_cells, rows[:top]))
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
    cells = [row["rank"], row["name"] + members, rounded(row["score"])]
    if row["method"] != "measured":
        return [*cells, f"{row['rank_low']}–{row['rank_high']}"]
    figures = ((row["kwh_per_year"], 0), (row["five_year_cost_usd"], 2))
    return [*cells, *(None if value is None else rounded(value, places) for value, places in figures)]
