"""What a snapshot's results are checked against, whether it comes from the record or from a bundle."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from ranking_pipeline.storage.schema import Table

SNAPSHOT_FIELDS = ("snapshot_id", "content_hash", "revision", "results_hash", "settings")

Rows = dict[Table, pl.DataFrame]
Columns = Mapping[Table, Sequence[str]]


@dataclass(frozen=True)
class Proof:
    """`snapshot` has the SNAPSHOT_FIELDS. `rows` holds its evidence and its stored results."""

    snapshot: Mapping[str, str]
    rows: Rows

    @cached_property
    def settings(self) -> dict[str, Any]:
        """As plain JSON, since today's models need not accept the settings of another release."""
        return dict(json.loads(self.snapshot["settings"]))
