"""What a daily tick starts."""

from ranking_pipeline.core.config.topic_base import partition_key
from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.record import Record
from ranking_pipeline.panel.asking.collect import plan_collection
from ranking_pipeline.panel.asking.unscored import with_unscored_answers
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


def _needs_a_run(home: Home, topic: PanelTopic, language: str) -> bool:
    try:
        todo = plan_collection(home, topic, language)
        return bool(
            (todo and todo.urgent) or with_unscored_answers(Record(home), partition_key(topic.id, language))
        )
    except UserError:
        # Its own run reports the mistake, where it stops no other topic and raises an alert.
        return True
