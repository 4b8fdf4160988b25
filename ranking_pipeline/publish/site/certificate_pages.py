"""A certificate's page, badge and bundle. They stay when its topic is retired."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from duckdb import DuckDBPyConnection

from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.pages.drawing import Renderer
from ranking_pipeline.core.pages.parts import Files, Part
from ranking_pipeline.core.pages.reading import Row, listed
from ranking_pipeline.core.queries import fetch
from ranking_pipeline.publish.certificates.bundle import bundle_bytes

# The topic's notice of today shows beside the frozen one, since it may be a warning that came later.
_CERTIFICATES = """
    WITH issued AS (
        SELECT
            * EXCLUDE (document),
            json_extract_string(document, ['/question', '/notice', '/shown_as', '/snapshot/content_hash'])
                AS frozen
        FROM certificates
    )
    SELECT
        number, topic, language, frozen[3] AS name, rank, issued_at, evaluation_id, document_hash,
        frozen[1] AS question,
        list_filter([frozen[2], nullif(topics.notice, frozen[2])], lambda text: text <> '') AS notices,
        frozen[4] IN (SELECT subject FROM decisions WHERE kind = 'approve') AS approved
    FROM issued LEFT JOIN topics USING (topic)
    ORDER BY issued_at DESC, number
"""
_TIMES = ("evaluated_on", "issued_at", "answered_at", "price_month")


def issued_certificates(db: DuckDBPyConnection) -> list[Row]:
    return fetch(db, _CERTIFICATES)


def certificate_parts(home: Home, certificates: Sequence[Row], rankings: Sequence[Row]) -> Iterator[Part]:
    def draw_certificates(db: DuckDBPyConnection, renderer: Renderer, rows: Sequence[Row]) -> Iterator[Files]:
        numbers = listed(row["number"] for row in rows)
        documents = dict(
            db.execute(f"SELECT number, document FROM certificates WHERE number IN ({numbers})").fetchall()
        )
        for row in rows:
            yield _files(home, renderer, row, json.loads(documents[row["number"]], object_hook=_with_times))

    folders = {(ranking["topic"], ranking["language"]): ranking["folder"] for ranking in rankings}
    for row in certificates:
        yield Part(row | {"folder": folders.get((row["topic"], row["language"]))}, draw_certificates)


def _files(home: Home, renderer: Renderer, row: Row, frozen: Row) -> Files:
    number, language, bundle = row["number"], row["language"], Files()
    folder = f"certificates/{number}"
    # Damaged evidence must not stop the site. The page then says that there is no bundle.
    with suppress(UserError):
        bundle = {f"{folder}/{number}.json": bundle_bytes(home, number)}
    shown = row | {"frozen": frozen, "has_bundle": bool(bundle)}
    return (
        renderer.draw("certificate.html", f"{folder}/index.html", language, **shown)
        | renderer.draw("badge.svg", f"{folder}/badge.svg", language, **shown)
        | bundle
    )


def _with_times(values: Row) -> Row:
    return values | {key: datetime.fromisoformat(values[key]) for key in _TIMES if values.get(key)}
