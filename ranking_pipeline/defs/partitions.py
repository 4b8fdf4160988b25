"""One partition per `<topic>__<language>`, kept in step with the topic files."""

import dagster as dg

from ranking_pipeline.core.config.topic_base import TopicBase
from ranking_pipeline.core.config.topics import Topics, load_topics
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.hashing import digest
from ranking_pipeline.core.method import method_named
from ranking_pipeline.core.stages import Check
from ranking_pipeline.defs.resources import RunOptions
from ranking_pipeline.defs.tables import check_evaluation

PARTITIONS_NAME = "topic_language"
PARTITIONS = dg.DynamicPartitionsDefinition(name=PARTITIONS_NAME)
FILES_LOAD = Check("topic_files_load", "Every topic file, and settings.toml, can be read.")
TOPIC_FILES = dg.AssetSpec("topic_files", group_name="home")


def sync_partitions(instance: dg.DagsterInstance, topics: Topics) -> None:
    wanted = {
        partition
        for topic in topics.active(TopicBase)
        if method_named(topic.method).jobs.JOBS[0].is_partitioned
        for partition in topic.partitions
    }
    known = set(instance.get_dynamic_partitions(PARTITIONS_NAME))
    instance.add_dynamic_partitions(PARTITIONS_NAME, sorted(wanted - known))
    for partition in known - wanted:
        # A typo in a topic's file does not remove its partitions.
        if partition.rpartition("__")[0] not in topics.problems:
            instance.delete_dynamic_partition(PARTITIONS_NAME, partition)


@dg.sensor(
    description="Adds and removes partitions as topic files come and go, and reports unreadable files.",
    default_status=dg.DefaultSensorStatus.RUNNING,
    minimum_interval_seconds=15,
)
def topic_files(context: dg.SensorEvaluationContext, options: RunOptions) -> dg.SensorResult:
    try:
        topics = load_topics(options.home)
        sync_partitions(context.instance, topics)
        problems = list(topics.problems.values())
    except UserError as error:
        problems = [str(error)]
    changed = digest(problems) != context.cursor
    return dg.SensorResult(
        skip_reason="\n".join(problems) or "The partitions match the topic files.",
        asset_events=[check_evaluation(FILES_LOAD, "topic_files", problems)] if changed else [],
        cursor=digest(problems),
    )
