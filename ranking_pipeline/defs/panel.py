"""The free panel assets: from stored replies to a snapshot."""

import dagster as dg
import polars as pl

from ranking_pipeline.core.schema import Table
from ranking_pipeline.core.tables import EVALUATIONS
from ranking_pipeline.defs.partitions import PARTITIONS
from ranking_pipeline.defs.resources import RunOptions
from ranking_pipeline.defs.tables import Check, Outcome, table_asset
from ranking_pipeline.panel import tables as t
from ranking_pipeline.panel.batch import Batch
from ranking_pipeline.panel.commit import commit_partition
from ranking_pipeline.panel.evidence_tables import NORMALISER_REPLIES, PLACE_LOOKUPS
from ranking_pipeline.panel.topic import load_partition

FULL_PANEL = Check("full_panel", "Enough of the panel voted for the grade `full`.", blocking=False)
NORMALISATION = Check("normalisation", "The normalising model, if asked, handled every name.", blocking=False)
COMPLETENESS = Check("completeness", "Enough of the panel gave a usable answer to publish.")
CONSENSUS = Check("consensus_exists", "At least one item was picked by two models.")


def _stage(table: Table, *deps: Table) -> dg.AssetsDefinition:
    @table_asset(table, group="panel", partitions_def=PARTITIONS, deps=deps)
    def stage(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
        batch = Batch(options.home, context.partition_key)
        return Outcome(batch.rows_to_show(table), notice=batch.topic.notice)

    return stage


stages = [
    _stage(t.PARSED_ENTRIES, t.RAW_RESPONSES),
    _stage(t.NORMALISED_NAMES, t.PARSED_ENTRIES, NORMALISER_REPLIES),
    _stage(t.NEAR_MISSES, t.NORMALISED_NAMES),
    _stage(t.FLAGGED_ENTRIES, t.NORMALISED_NAMES, PLACE_LOOKUPS),
    _stage(t.PICKS, t.FLAGGED_ENTRIES),
    _stage(t.SCORES, t.PICKS),
    _stage(t.RANK_INTERVALS, t.SCORES),
    _stage(t.MODEL_ACCURACY, t.SCORES),
    _stage(t.SLOP_SCORES, t.SCORES),
]


@table_asset(
    EVALUATIONS, group="panel", partitions_def=PARTITIONS, deps=[t.SCORES], checks=[FULL_PANEL, NORMALISATION]
)
def evaluations(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    batch = Batch(options.home, context.partition_key)
    processed = batch.rows(EVALUATIONS)
    partial = processed.filter(pl.col("grade") != "full", pl.col("missing_models").list.len() > 0).select(
        pl.format("{}: no usable answer from {}", "evaluation_id", pl.col("missing_models").list.join(", "))
    )
    degraded = processed.filter(pl.col("normalisation_state").is_in(["degraded", "failed"])).select(
        pl.format(
            "{}: normalisation {}, so a brand may be split. `normaliser_replies` has the cause, and "
            "`review accept` joins names",
            "evaluation_id",
            "normalisation_state",
        )
    )
    warnings = {FULL_PANEL: partial.to_series().to_list(), NORMALISATION: degraded.to_series().to_list()}
    return Outcome(batch.rows_to_show(EVALUATIONS), warnings, batch.topic.notice)


# The gate's checks are on the last asset, so that a refused evaluation is stored with its reason, and the
# good ones beside it are still committed.
@table_asset(
    t.SNAPSHOTS,
    group="panel",
    partitions_def=PARTITIONS,
    deps=[EVALUATIONS, t.NEAR_MISSES, t.RANK_INTERVALS, t.MODEL_ACCURACY, t.SLOP_SCORES],
    checks=[COMPLETENESS, CONSENSUS],
)
def snapshots(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    done = commit_partition(options.home, context.partition_key)
    refused = {COMPLETENESS: done.incomplete, CONSENSUS: done.without_consensus}
    offenders = {
        check: [f"{id_}: {problem}" for id_, problem in found.items()] for check, found in refused.items()
    }
    topic, _ = load_partition(options.home, context.partition_key)
    return Outcome(done.snapshots, offenders, topic.notice)
