"""The stages of a measured page."""

from ranking_pipeline.storage.schema import Table
from ranking_pipeline.storage.tables.common import EVALUATION_ID, ITEM_ID, NAME, RANK, SCORE, SNAPSHOT_COLUMNS

MEASURED_SCORES = Table(
    "measured_scores",
    "stage",
    "One row per distinct model on a measured page.",
    (EVALUATION_ID, ITEM_ID, NAME, RANK, SCORE),
    key=("evaluation_id", "item_id"),
)

MEASURED_SNAPSHOTS = Table(
    "measured_snapshots",
    "snapshot",
    "One row per revision of a measured page, with its hashes and the gate's verdict.",
    SNAPSHOT_COLUMNS,
    key=("snapshot_id",),
)
