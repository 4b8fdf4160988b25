"""The measured pages. Checks fail the run only at the end, so one bad page or download stops no other."""

from collections.abc import Callable, Sequence

import dagster as dg

from ranking_pipeline.core.record import Record
from ranking_pipeline.core.schema import Table
from ranking_pipeline.core.stages import Check
from ranking_pipeline.defs.resources import RunOptions
from ranking_pipeline.defs.tables import Outcome, table_asset
from ranking_pipeline.measured import tables
from ranking_pipeline.measured.agents.asking import verdict_due
from ranking_pipeline.measured.agents.tables import BLIND_AUDIT_REPLIES
from ranking_pipeline.measured.certified import prepare_certified
from ranking_pipeline.measured.collect import collect_prices, collect_products, refresh_due
from ranking_pipeline.measured.commit import Batch, commit_pages
from ranking_pipeline.measured.datasets import PRICES
from ranking_pipeline.measured.downloads import refusals_of

GROUP = "measured"

TAKEN_IN = Check(
    "taken_in", "Every file that was due or waiting is whole and of the right kind.", blocking=False
)
DOWNLOADS_WHOLE = Check(
    "downloads_are_whole", "No download or import of this run was cut off, empty or wrong."
)
GATE = Check("gate", "Every page that this run processed passes the five refusals, the audit and its judges.")
STILL_REFUSED = Check(
    "no_page_stays_refused", "No unchanged page is refused from an earlier run.", blocking=False
)
NOT_HELD = Check(
    "refresh_not_held", "No refresh waits for release because too many top threes changed.", blocking=False
)
HAS_DATA = Check("pages_have_data", "Every page's dataset has a stored download.", blocking=False)
DISTINCT = Check("no_near_duplicates", "No page nearly duplicates an earlier one.", blocking=False)
FILTERS_FIT = Check("filter_values_exist", "No value in a filter looks mistyped.", blocking=False)
DATASETS_USABLE = Check("datasets_are_usable", "Every dataset that a consensus topic names can be read.")


def _collected(
    table: Table, collect: Callable[..., None], context: dg.AssetExecutionContext, options: RunOptions
) -> Outcome:
    record, run_id = Record(options.home), context.run.run_id
    before = set(record.files(table))
    collect(
        options.home, options.topics, offline=options.offline, force=options.new_evaluation, run_id=run_id
    )
    new = set(record.files(table)) - before
    refused = refusals_of(record, run_id)
    own = [
        problem for dataset, problem in refused if (dataset == PRICES) == (table is tables.ELECTRICITY_PRICES)
    ]
    return Outcome(
        record.read_files(table, new), {TAKEN_IN: own}, "" if new else "Nothing new was due or waiting."
    )


@table_asset(tables.RAW_LISTINGS, group=GROUP, checks=[TAKEN_IN])
def raw_listings(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    return _collected(tables.RAW_LISTINGS, collect_products, context, options)


@table_asset(tables.ELECTRICITY_PRICES, group=GROUP, checks=[TAKEN_IN])
def electricity_prices(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    return _collected(tables.ELECTRICITY_PRICES, collect_prices, context, options)


def _stage(table: Table, deps: Sequence[Table]) -> dg.AssetsDefinition:
    @table_asset(table, group=GROUP, deps=deps)
    def stage(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
        return Outcome(Batch(options.home, options.topics).rows_to_show(table))

    return stage


distinct_models = _stage(tables.DISTINCT_MODELS, [tables.RAW_LISTINGS, tables.ELECTRICITY_PRICES])
measured_scores = _stage(tables.MEASURED_SCORES, [tables.DISTINCT_MODELS])
page_verdicts = _stage(tables.PAGE_VERDICTS, [tables.MEASURED_SCORES, BLIND_AUDIT_REPLIES])


@table_asset(
    tables.MEASURED_SNAPSHOTS,
    group=GROUP,
    deps=[tables.PAGE_VERDICTS],
    checks=[GATE, DOWNLOADS_WHOLE, STILL_REFUSED, NOT_HELD, HAS_DATA, DISTINCT, FILTERS_FIT],
)
def measured_snapshots(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    done = commit_pages(options.home, options.topics)
    offenders = {
        GATE: done.refused,
        DOWNLOADS_WHOLE: [problem for _, problem in refusals_of(Record(options.home), context.run.run_id)],
        STILL_REFUSED: done.still_refused,
        NOT_HELD: done.held,
        HAS_DATA: done.without_data,
        DISTINCT: done.near_duplicates,
        FILTERS_FIT: done.mistyped,
    }
    return Outcome(done.snapshots.drop("settings"), offenders)


@table_asset(
    tables.CERTIFIED_LISTINGS,
    group=GROUP,
    deps=[tables.RAW_LISTINGS, tables.ELECTRICITY_PRICES],
    checks=[DATASETS_USABLE],
)
def certified_listings(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    rows, problems = prepare_certified(options.home, options.topics)
    return Outcome(rows, {DATASETS_USABLE: problems})


MEASURED_JOB = dg.define_asset_job(
    "measured_pages",
    dg.AssetSelection.groups("measured"),
    description="Refreshes and audits the measured pages.",
)


@dg.schedule(
    "0 3 * * *",
    job=MEASURED_JOB,
    execution_timezone="UTC",
    description="Downloads the data of each measured page again every 30 days, or its `refresh_days`.",
)
def monthly_measured_pages(options: RunOptions) -> dg.RunRequest | dg.SkipReason:
    due = refresh_due(options.home) or verdict_due(options.home)
    return dg.RunRequest() if due else dg.SkipReason("Nothing is due.")
