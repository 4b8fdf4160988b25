"""What certificates need of a ranking method."""

from collections.abc import Mapping
from typing import Any, Protocol

from ranking_pipeline.pipeline.certificates import measured, panel
from ranking_pipeline.pipeline.certificates.proof import SNAPSHOT_FIELDS, Columns, Proof
from ranking_pipeline.storage.record import Record
from ranking_pipeline.storage.snapshots import rows_of


class Method(Protocol):
    EVIDENCE: Columns
    RESULTS: Columns

    def statement(self, proof: Proof, name: str) -> dict[str, Any]:
        """What a certificate says of an item. Issued ones are compared with it, so it never changes."""


METHODS: dict[str, Method] = {"consensus": panel, "brand_index": panel, "measured": measured}


def read_proof(record: Record, snapshot: Mapping[str, Any]) -> Proof:
    method = METHODS[snapshot["method"]]
    rows = {
        table: rows_of(record, table, snapshot).select(columns)
        for table, columns in {**method.EVIDENCE, **method.RESULTS}.items()
    }
    return Proof({field: snapshot[field] for field in SNAPSHOT_FIELDS}, rows)
