"""Certificates, each frozen when it is issued."""

from dataclasses import replace

from ranking_pipeline.core.schema import TEXT, TEXTS, TIME, Column, Table
from ranking_pipeline.core.tables import (
    EVALUATION_ID,
    ITEM_ID,
    LANGUAGE,
    METHOD,
    NAME,
    RANK,
    SCORE,
    SNAPSHOT_ID,
    TOPIC,
)

CERTIFICATES = Table(
    "certificates",
    "log",
    "One row per certificate: an item's rank and score in one snapshot. Nothing changes it later.",
    (
        Column("number", TEXT, "Derived from the snapshot's content hash and the item's name."),
        TOPIC,
        LANGUAGE,
        METHOD,
        replace(NAME, about="The item's name, as it was scored."),
        RANK,
        SCORE,
        Column("issued_at", TIME, "When it was issued (UTC)."),
        ITEM_ID,
        EVALUATION_ID,
        SNAPSHOT_ID,
        Column("document", TEXT, "All that its verification page shows, as JSON."),
        Column("document_hash", TEXT, "Hash of the document."),
        Column("evidence_files", TEXTS, "The snapshot's files of evidence.", record_only=True),
        Column("stage_files", TEXTS, "The snapshot's files of results.", record_only=True),
    ),
    key=("number",),
)
