"""The Dagster entry point. Assets, jobs and schedules are made from what each method declares."""

import dagster as dg

from ranking_pipeline.defs import alerts, assets, partitions, publishing, review, schedules
from ranking_pipeline.defs.executor import chosen_executor
from ranking_pipeline.defs.resources import RunOptions

defs = dg.Definitions(
    assets=[*assets.ASSETS, *publishing.ASSETS, partitions.TOPIC_FILES],
    asset_checks=[partitions.topic_files_load],
    jobs=[*assets.JOBS.values(), publishing.JOB],
    schedules=schedules.all_schedules(),
    sensors=[partitions.topic_files, review.review_files, publishing.record_is_ahead, alerts.webhook_alerts],
    resources={"options": RunOptions(), "record": assets.record_io_manager},
    executor=chosen_executor(),
)


def job_named(name: str) -> dg.JobDefinition:
    """How a worker in another process finds a job that the command line started."""
    return defs.resolve_job_def(name)
