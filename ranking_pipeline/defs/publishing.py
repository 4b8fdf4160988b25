"""The warehouse, and the sensor that keeps it up to the record."""

import time

import dagster as dg
import polars as pl

from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.jobs import PUBLISHING_JOB
from ranking_pipeline.core.queries import open_warehouse
from ranking_pipeline.core.stages import Check
from ranking_pipeline.defs.resources import RunOptions
from ranking_pipeline.defs.site import site
from ranking_pipeline.defs.tables import Outcome, table_asset
from ranking_pipeline.measured.tables import MEASURED_SNAPSHOTS
from ranking_pipeline.panel.tables import NEAR_MISSES, SNAPSHOTS
from ranking_pipeline.publish.publisher import is_behind, publish
from ranking_pipeline.publish.review_tables import MERGE_CANDIDATES
from ranking_pipeline.publish.site import site_is_behind
from ranking_pipeline.publish.tables import PUBLISHED_RANKINGS
from ranking_pipeline.review.audit import idle_rows, refused_rows

# A run that was killed stays `started` for ever, so none is waited for longer than this.
PATIENCE_S = 300

PEOPLES_FILES = Check("files_are_valid", "The settings and every topic and review file load.", blocking=False)
ROWS_APPLY = Check("review_rows_apply", "Every row of the review files takes effect.", blocking=False)
ASKED_TOGETHER = Check(
    "languages_asked_together",
    "Languages that must be asked together went to one panel on one UTC day.",
    blocking=False,
)

_ASKED_APART = """
    SELECT topic || ': its languages were not put to the same panel on the same day ('
        || string_agg(evaluation_id, ', ' ORDER BY language) || ')'
    FROM every_revision.evaluations
    WHERE method IN (SELECT method FROM methods WHERE asks_languages_together)
        AND snapshot_id IN (SELECT snapshot_id FROM published_rankings)
    GROUP BY topic HAVING count(DISTINCT (evaluated_at::DATE, panel, weights)) > 1
"""


@table_asset(
    PUBLISHED_RANKINGS,
    group="publishing",
    deps=[SNAPSHOTS, MEASURED_SNAPSHOTS],
    checks=[PEOPLES_FILES, ASKED_TOGETHER],
)
def published_rankings(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    problems = publish(options.home)
    with open_warehouse(options.home) as db:
        apart = [message for (message,) in db.execute(_ASKED_APART).fetchall()]
        rows = pl.DataFrame(db.table(PUBLISHED_RANKINGS.name))
    return Outcome(rows, {PEOPLES_FILES: problems, ASKED_TOGETHER: apart})


@table_asset(
    MERGE_CANDIDATES, group="publishing", deps=[PUBLISHED_RANKINGS, NEAR_MISSES], checks=[ROWS_APPLY]
)
def merge_candidates(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    """The publisher fills this table too, so that the warehouse is swapped once."""
    with open_warehouse(options.home) as db:
        rows = pl.DataFrame(db.table(MERGE_CANDIDATES.name))
    return Outcome(rows, {ROWS_APPLY: [*refused_rows(options.home), *idle_rows(options.home)]})


ASSETS = [published_rankings, merge_candidates, site]
JOB = dg.define_asset_job(
    PUBLISHING_JOB,
    dg.AssetSelection.groups("publishing"),
    description="Brings the warehouse and the site up to the record. What failed its gate stays out.",
)


@dg.sensor(
    job=JOB,
    description="Publishes whenever the record is ahead of the warehouse, or the warehouse of the site.",
    default_status=dg.DefaultSensorStatus.RUNNING,
    minimum_interval_seconds=15,
)
def record_is_ahead(
    context: dg.SensorEvaluationContext, options: RunOptions
) -> dg.RunRequest | dg.SkipReason:
    try:
        load_settings(options.home)
    except UserError as error:
        return dg.SkipReason(str(error))
    if not is_behind(options.home) and not site_is_behind(options.home):
        return dg.SkipReason("The warehouse is up to the record, and the site is up to the warehouse.")
    for last in context.instance.get_run_records(dg.RunsFilter(job_name=JOB.name), limit=1):
        if not last.dagster_run.is_success and time.time() - last.update_timestamp.timestamp() < PATIENCE_S:
            return dg.SkipReason("A publishing run is under way, or has just failed.")
    return dg.RunRequest()
