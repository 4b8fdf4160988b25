"""Keeps the scores up to the review files, and reports the rows that do nothing."""

import json

import dagster as dg

from ranking_pipeline.core.config.review_files import read_ledger
from ranking_pipeline.core.config.topic_base import TopicBase
from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.hashing import digest
from ranking_pipeline.core.home import Home
from ranking_pipeline.defs.jobs import MEASURED_JOB, PANEL_JOB
from ranking_pipeline.defs.partitions import sync_partitions
from ranking_pipeline.defs.resources import RunOptions, run_config
from ranking_pipeline.defs.tables import Check, check_result
from ranking_pipeline.panel.plan import plan
from ranking_pipeline.panel.topic import PanelTopic
from ranking_pipeline.publish.review_tables import MERGE_CANDIDATES
from ranking_pipeline.review.audit import idle_rows, refused_rows

ROWS_APPLY = Check("review_rows_apply", "Every row of the review files takes effect.", blocking=False)


@dg.asset_check(asset=MERGE_CANDIDATES.name, name=ROWS_APPLY.name, description=ROWS_APPLY.description)
def review_rows_apply(options: RunOptions) -> dg.AssetCheckResult:
    return check_result(ROWS_APPLY, [*refused_rows(options.home), *idle_rows(options.home)])


@dg.sensor(
    jobs=[PANEL_JOB, MEASURED_JOB],
    description="Re-scores a topic, with no paid call, when its rows in the review files change.",
    default_status=dg.DefaultSensorStatus.RUNNING,
    minimum_interval_seconds=15,
)
def review_files(context: dg.SensorEvaluationContext, options: RunOptions) -> dg.SensorResult:
    home = options.home
    try:
        ledger, topics = read_ledger(home), load_topics(home)
    except UserError as error:
        return dg.SensorResult(skip_reason=str(error))
    seen, requests, problems = json.loads(context.cursor or "{}"), [], []
    for topic in (topic for topic in topics.by_id.values() if not topic.retired):
        # An exclusion is the only decision that makes a new revision of a measured page.
        rows = {
            d.id for d in ledger.by_topic[topic.id] if isinstance(topic, PanelTopic) or d.kind == "exclude"
        }
        if (state := digest(sorted(rows))) != seen.get(topic.id, digest([])):
            try:
                requests += _re_scores(home, topic)
                seen[topic.id] = state
            except UserError as error:
                problems.append(str(error))
    if not requests:
        reason = "\n".join(problems) or "The scores are up to the review files."
        return dg.SensorResult(skip_reason=reason, cursor=json.dumps(seen))
    sync_partitions(context.instance, topics)
    return dg.SensorResult(requests, cursor=json.dumps(seen))


def _re_scores(home: Home, topic: TopicBase) -> list[dg.RunRequest]:
    offline = {"home_folder": str(home.root), "offline": True}
    if not isinstance(topic, PanelTopic):
        return [
            dg.RunRequest(job_name=MEASURED_JOB.name, run_config=run_config(**offline, topics=[topic.id]))
        ]
    # Nothing is pending if the change was only to the display, or a command has dealt with it.
    return [
        dg.RunRequest(job_name=PANEL_JOB.name, partition_key=partition, run_config=run_config(**offline))
        for partition in topic.partitions
        if plan(home, topic, partition)[1]
    ]
