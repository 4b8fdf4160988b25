"""What a daily tick starts, and what has gone too long without a refresh."""

from datetime import date, timedelta

from ranking_pipeline.core import clock
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.config.topic_base import partition_key
from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.schema import Table
from ranking_pipeline.measured.tables import MEASURED_SNAPSHOTS
from ranking_pipeline.measured.topic import MeasuredSettings, MeasuredTopic
from ranking_pipeline.panel.asking.collect import plan_collection
from ranking_pipeline.panel.asking.due import interval
from ranking_pipeline.panel.asking.unscored import with_unscored_answers
from ranking_pipeline.panel.tables import SNAPSHOTS
from ranking_pipeline.panel.topic import PanelTopic


def partitions_to_start(home: Home, method: str) -> list[str]:
    """Those that are due, and those that a crash, a cap or an outage left unfinished."""
    return [
        partition_key(topic.id, language)
        for topic in load_topics(home).active(PanelTopic)
        if topic.panel and topic.method == method
        for language in topic.question
        if _needs_a_run(home, topic, language)
    ]


def overdue(home: Home) -> list[str]:
    """One message per live or measured ranking whose newest good evaluation is well past its refresh."""
    settings, topics, record = load_settings(home, MeasuredSettings), load_topics(home), Record(home)
    watched = [
        (topic.id, topic.question, SNAPSHOTS, interval(topic))
        for topic in topics.active(PanelTopic)
        if topic.panel
    ]
    watched += [
        (
            topic.id,
            topic.question,
            MEASURED_SNAPSHOTS,
            timedelta(topic.refresh_days or settings.measured.refresh_days),
        )
        for topic in topics.active(MeasuredTopic)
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
