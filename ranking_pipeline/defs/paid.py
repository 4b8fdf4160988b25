"""The panel assets that can cost money."""

from datetime import datetime

import dagster as dg

from ranking_pipeline.core import clock
from ranking_pipeline.core.calls.caller import COMMAND, Caller
from ranking_pipeline.defs.partitions import PARTITIONS
from ranking_pipeline.defs.resources import RunOptions
from ranking_pipeline.defs.tables import Check, Outcome, table_asset
from ranking_pipeline.panel.asking.collect import collect, outdated_terms
from ranking_pipeline.panel.batch import Batch
from ranking_pipeline.panel.brand_index.normalise import normalise
from ranking_pipeline.panel.evidence_tables import NORMALISER_REPLIES, PLACE_LOOKUPS
from ranking_pipeline.panel.imports.importing import take_in_imports
from ranking_pipeline.panel.places.lookups import look_up_places
from ranking_pipeline.panel.tables import NORMALISED_NAMES, PARSED_ENTRIES, RAW_RESPONSES

IMPORTS = Check("imports", "Every file in imports/ could be taken in.", blocking=False)
MODELS_REPLIED = Check(
    "models_replied", "Every model that this run asked gave a whole reply.", blocking=False
)
TERMS_CURRENT = Check(
    "terms_are_current", "The newest evaluation has the topic's question and list size.", blocking=False
)
LOOKUPS = Check("lookups_succeeded", "Every look-up of this run got an answer.", blocking=False)


_COMMAND_TAG, _STARTED_TAG = "ranking/command", "ranking/command_started_at"


def command_tags() -> dict[str, str]:
    """Tells a worker in another process which command a run belongs to."""
    command = COMMAND.get()
    return {_COMMAND_TAG: command.run, _STARTED_TAG: command.started_at.isoformat()} if command else {}


def caller_of(context: dg.AssetExecutionContext) -> Caller:
    """A command is one budget, and so is a backfill, however many Dagster runs either starts."""
    if command := COMMAND.get():
        return command
    tags = context.run.tags
    # A run that is repeated from the UI has the tags too, but is a new budget.
    if _COMMAND_TAG in tags and not context.run.parent_run_id:
        return Caller(tags[_COMMAND_TAG], datetime.fromisoformat(tags[_STARTED_TAG]), context.log.info)
    run = context.instance.get_run_record_by_id(context.run.run_id)
    launched_at = clock.as_stored(run.create_timestamp) if run else clock.now()
    return Caller(tags.get("dagster/backfill", context.run.run_id), launched_at, context.log.info)


def budget_of(context: dg.AssetExecutionContext) -> str:
    return caller_of(context).run


@table_asset(
    RAW_RESPONSES, group="panel", partitions_def=PARTITIONS, checks=[IMPORTS, MODELS_REPLIED, TERMS_CURRENT]
)
def raw_responses(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    home, partition = options.home, context.partition_key
    problems = take_in_imports(home)
    replies = [] if options.offline else collect(home, partition, caller_of(context), options.new_evaluation)
    failed = [
        f"{row['evaluation_id']}: {row['model']}: {row['problem']}" for row in replies if row["problem"]
    ]
    batch = Batch(home, partition)
    warnings = {IMPORTS: problems, MODELS_REPLIED: failed, TERMS_CURRENT: outdated_terms(home, partition)}
    return Outcome(batch.rows_to_show(RAW_RESPONSES), warnings, batch.topic.notice)


@table_asset(NORMALISER_REPLIES, group="panel", partitions_def=PARTITIONS, deps=[PARSED_ENTRIES])
def normaliser_replies(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    if not options.offline:
        normalise(options.home, context.partition_key, caller_of(context))
    return Outcome(Batch(options.home, context.partition_key).evidence.normaliser_replies)


@table_asset(
    PLACE_LOOKUPS, group="panel", partitions_def=PARTITIONS, deps=[NORMALISED_NAMES], checks=[LOOKUPS]
)
def place_lookups(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    home, partition = options.home, context.partition_key
    problems = [] if options.offline else look_up_places(home, partition, caller_of(context))
    return Outcome(Batch(home, partition).evidence.place_lookups, {LOOKUPS: problems})
