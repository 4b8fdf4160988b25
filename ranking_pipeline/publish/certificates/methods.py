"""What certificates need of a ranking method."""

from collections.abc import Mapping
from typing import Any, Protocol

from ranking_pipeline.core.home import Home
from ranking_pipeline.core.proof import SNAPSHOT_FIELDS, Columns, Proof, Rows
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.snapshots import rows_of
from ranking_pipeline.measured import certificate as measured
from ranking_pipeline.panel import certificate as panel


class Method(Protocol):
    """Only the last two functions may run the rules. Old certificates need the others unchanged."""

    EVIDENCE: Columns
    RESULTS: Columns

    def statement(self, proof: Proof, item: Mapping[str, Any]) -> dict[str, Any]:
        """What a certificate says of the ranked item with this `name` and, if measured, `record_ids`."""

    def rules_versions(self, proof: Proof) -> tuple[int, int]:
        """The snapshot's, and this release's."""

    def hash_inputs(self, proof: Proof) -> str:
        """The revision, from the raw evidence and the settings."""

    def hash_results(self, rows: Rows) -> str: ...

    def check_arithmetic(self, rows: Rows) -> None: ...

    def check_derivation(self, proof: Proof) -> None:
        """Raises Mismatch unless the evidence gives the stored results."""

    def stages_again(self, home: Home, snapshot: Mapping[str, Any], evidence: Proof) -> Rows:
        """Whole rows of each stage that the evidence decides."""


METHODS: dict[str, Method] = {"consensus": panel, "brand_index": panel, "measured": measured}


def read_proof(record: Record, snapshot: Mapping[str, Any], *, with_results: bool = True) -> Proof:
    method = METHODS[snapshot["method"]]
    wanted = {**method.EVIDENCE, **(method.RESULTS if with_results else {})}
    rows = {table: rows_of(record, table, snapshot).select(columns) for table, columns in wanted.items()}
    return Proof({field: snapshot[field] for field in SNAPSHOT_FIELDS}, rows)
