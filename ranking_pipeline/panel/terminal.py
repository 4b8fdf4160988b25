"""What the panel methods share in the terminal."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from ranking_pipeline.core.queries import fetch, quoted
from ranking_pipeline.core.terminal_view import Row, TerminalView


class PanelView(TerminalView):
    def columns(self, db: DuckDBPyConnection, rows: Sequence[Row]) -> dict[str, list[object]]:
        return {"90% rank interval": [f"{row['rank_low']}–{row['rank_high']}" for row in rows]}

    def notices(self, db: DuckDBPyConnection, rows: Sequence[Row]) -> list[str]:
        snapshot = quoted(rows[0]["snapshot_id"])
        [evaluation] = fetch(db, f"FROM every_revision.evaluations WHERE snapshot_id = {snapshot}")
        notices = []
        if (state := evaluation["normalisation_state"]) in ("degraded", "failed"):
            notices.append(f"Normalisation {state}: a brand may be split over several rows.")
        if places := evaluation["unverified_places"]:
            notices.append(f"Unverified: {len(places)} of these places were not confirmed by Google Places.")
        return notices
