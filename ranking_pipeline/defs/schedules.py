"""Daily ticks that start what is due. They start switched off, since the runs spend money.

What is due is read from the record. So a topic can set its own interval, and however many ticks were missed,
the next one catches up with one run.
"""

import dagster as dg

from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.defs.jobs import MEASURED_JOB, PANEL_JOB
from ranking_pipeline.defs.partitions import sync_partitions
from ranking_pipeline.defs.resources import RunOptions
from ranking_pipeline.measured.agents.asking import verdict_due
from ranking_pipeline.measured.collect import refresh_due
from ranking_pipeline.panel.asking.upkeep import partitions_to_start

# Early in the UTC day, so that all languages of a brand index are asked within it.
DAILY = "0 3 * * *"
_NOTHING_DUE = "Nothing is due."


def _panel_schedule(name: str, method: str, description: str) -> dg.ScheduleDefinition:
    @dg.schedule(DAILY, name=name, job=PANEL_JOB, execution_timezone="UTC", description=description)
    def tick(
        context: dg.ScheduleEvaluationContext, options: RunOptions
    ) -> list[dg.RunRequest] | dg.SkipReason:
        sync_partitions(context.instance, load_topics(options.home))
        due = partitions_to_start(options.home, method)
        return [dg.RunRequest(run_key=key, partition_key=key) for key in due] or dg.SkipReason(_NOTHING_DUE)

    return tick


weekly_brand_indexes = _panel_schedule(
    "weekly_brand_indexes",
    "brand_index",
    "Asks each brand index again every 7 days, or its `refresh_days`, in all its languages on one day.",
)
monthly_consensus_topics = _panel_schedule(
    "monthly_consensus_topics",
    "consensus",
    "Asks each consensus topic again every 30 days, or its `refresh_days`.",
)


@dg.schedule(
    DAILY,
    job=MEASURED_JOB,
    execution_timezone="UTC",
    description="Downloads the data of each measured page again every 30 days, or its `refresh_days`.",
)
def monthly_measured_pages(options: RunOptions) -> dg.RunRequest | dg.SkipReason:
    due = refresh_due(options.home) or verdict_due(options.home)
    return dg.RunRequest() if due else dg.SkipReason(_NOTHING_DUE)
