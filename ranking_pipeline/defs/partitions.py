"""One partition per `<topic>__<language>`, kept in step with the topic files."""

import dagster as dg

from ranking_pipeline.core.config.topics import Topics, load_topics
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.defs.resources import RunOptions
from ranking_pipeline.panel.topic import PanelTopic

PARTITIONS_NAME = "topic_language"
PARTITIONS = dg.DynamicPartitionsDefinition(name=PARTITIONS_NAME)


def sync_partitions(instance: dg.DagsterInstance, topics: Topics) -> None:
    wanted = {partition for topic in topics.active(PanelTopic) for partition in topic.partitions}
    known = set(instance.get_dynamic_partitions(PARTITIONS_NAME))
    instance.add_dynamic_partitions(PARTITIONS_NAME, sorted(wanted - known))
    for partition in known - wanted:
        # A typo in a topic's file does not remove its partitions.
        if partition.rpartition("__")[0] not in topics.problems:
            instance.delete_dynamic_partition(PARTITIONS_NAME, partition)


@dg.sensor(
    description="Adds and removes partitions as topic files come and go.",
    default_status=dg.DefaultSensorStatus.RUNNING,
    minimum_interval_seconds=15,
)
def topic_files(context: dg.SensorEvaluationContext, options: RunOptions) -> dg.SkipReason:
    try:
        topics = load_topics(options.home)
    except UserError as error:
        return dg.SkipReason(str(error))
    sync_partitions(context.instance, topics)
    return dg.SkipReason("\n".join(topics.problems.values()) or "The partitions match the topic files.")
