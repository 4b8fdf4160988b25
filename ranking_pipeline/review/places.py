"""The places whose town a look-up could not confirm, which only an editor can flag or clear."""

from duckdb import DuckDBPyConnection

from ranking_pipeline.review.known import KnownNames

_UNSURE = """
    SELECT name FROM place_lookups JOIN (
        SELECT evaluation_id FROM snapshot_status
        WHERE topic = ? AND is_current AND status <> 'withdrawn'
        QUALIFY row_number() OVER (PARTITION BY language ORDER BY misdated, evaluated_at DESC, label DESC) = 1
    ) USING (evaluation_id)
    WHERE verdict <> 'failed'
    GROUP BY name HAVING arg_max(verdict, looked_up_at) = 'town_unsure' ORDER BY name
"""
_FLAGGED = "SELECT subject FROM decisions WHERE kind = 'flag' AND topic = ?"


def places_in_doubt(db: DuckDBPyConnection, topic: str) -> list[str]:
    """Those of the newest evaluations that have no row in `flags.csv` yet."""
    unsure = [name for (name,) in db.execute(_UNSURE, [topic]).fetchall()]
    if not unsure:
        return []
    names, decided = KnownNames(db, topic), db.execute(_FLAGGED, [topic]).fetchall()
    return [name for name in unsure if not any(names.same_item(name, other) for (other,) in decided)]
