"""What a daily tick starts, and what has gone too long without a refresh."""

from datetime import date, timedelta

from ranking_pipeline import clock
from ranking_pipeline.config.settings import load_settings
from ranking_pipeline.config.topics import PanelTopic, load_topics, partition_key
from ranking_pipeline.errors import UserError
from ranking_pipeline.home import Home
from ranking_pipeline.pipeline.live.collect import plan_collection
from ranking_pipeline.pipeline.live.due import interval
from ranking_pipeline.pipeline.live.unscored import with_unscored_answers
from ranking_pipeline.storage.record import Record
from ranking_pipeline.storage.schema import Table
from ranking_pipeline.storage.tables.measured import MEASURED_SNAPSHOTS
from ranking_pipeline.storage.tables.panel import SNAPSHOTS


def partitions_to_start(home: Home, method: str) -> list[str]:
    """Those that are due, and those that a crash, a cap or an outage left unfinished."""
    return [
        partition_key(topic.id, language)
        for topic in load_topics(home).panel
        if topic.panel and topic.method == method
        for language in topic.question
        if _needs_a_run(home, topic, language)
    ]


def overdue(home: Home) -> list[str]:
    """One message per live or measured ranking whose newest good evaluation is well past its refresh."""
    settings, topics, record = load_settings(home), load_topics(home), Record(home)
    watched = [
        (topic.id, topic.question, SNAPSHOTS, interval(topic)) for topic in topics.panel if topic.panel
    ]
    watched += [
        (
            topic.id,
            topic.question,
            MEASURED_SNAPSHOTS,
            timedelta(topic.refresh_days or settings.measured.refresh_days),
        )
        for topic in topics.measured
    ]
    limit = clock.now().date() - timedelta(settings.alerts.overdue_after_days)
    return [
        f"{partition} is overdue: it was last refreshed on {last}, and was due on {last + every}."
        for topic, languages, table, every in watched
        for partition in (partition_key(topic, language) for language in languages)
        if (last := _last_passed(record, table, partition)) and last + every <= limit
    ]


def _needs_a_run(home: Home, topic: PanelTopic, language: str) -> bool:
    try:
        todo = plan_collection(home, topic, language)
        return bool(
            (todo and todo.urgent) or with_unscored_answers(Record(home), partition_key(topic.id, language))
        )
    except UserError:
        # Its own run reports the mistake, where it stops no other topic and raises an alert.
        return True


def _last_passed(record: Record, table: Table, partition: str) -> date | None:
    snapshots = record.read(table, partition, ["evaluated_at", "passed"]).filter("passed")
    return max(snapshots["evaluated_at"].dt.date(), default=None)
