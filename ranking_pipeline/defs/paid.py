"""The panel assets that can cost money."""

import dagster as dg

from ranking_pipeline.defs.partitions import PARTITIONS
from ranking_pipeline.defs.resources import RunOptions
from ranking_pipeline.defs.tables import Check, Outcome, table_asset
from ranking_pipeline.pipeline.imports import take_in_imports
from ranking_pipeline.pipeline.panel.batch import Batch
from ranking_pipeline.storage.tables.evidence import NORMALISER_REPLIES, PLACE_LOOKUPS
from ranking_pipeline.storage.tables.panel import NORMALISED_NAMES, PARSED_ENTRIES, RAW_RESPONSES

IMPORTS = Check("imports", "Every file in imports/ could be taken in.", blocking=False)


@table_asset(RAW_RESPONSES, group="panel", partitions_def=PARTITIONS, checks=[IMPORTS])
def raw_responses(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    problems = take_in_imports(options.home)
    batch = Batch(options.home, context.partition_key)
    return Outcome(batch.rows_to_show(RAW_RESPONSES), {IMPORTS: problems}, batch.topic.notice)


@table_asset(NORMALISER_REPLIES, group="panel", partitions_def=PARTITIONS, deps=[PARSED_ENTRIES])
def normaliser_replies(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    return Outcome(Batch(options.home, context.partition_key).evidence.normaliser_replies)


@table_asset(PLACE_LOOKUPS, group="panel", partitions_def=PARTITIONS, deps=[NORMALISED_NAMES])
def place_lookups(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    return Outcome(Batch(options.home, context.partition_key).evidence.place_lookups)
