"""The order of a refresh from the command line: each partition, the measured pages, then one publication."""

from collections.abc import Sequence

from ranking_pipeline.cli.runner import open_runner
from ranking_pipeline.core.config.topics import load_topic, load_topics
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.terminal import complain
from ranking_pipeline.defs.jobs import MEASURED_JOB, PANEL_JOB, PUBLISHING_JOB
from ranking_pipeline.defs.partitions import sync_partitions
from ranking_pipeline.measured.topic import MeasuredTopic
from ranking_pipeline.panel.imports.importing import take_in_imports
from ranking_pipeline.panel.topic import PanelTopic
from ranking_pipeline.review.audit import refused_rows


def refresh(home: Home, names: Sequence[str], **options: object) -> tuple[list[str], bool]:
    """The topics that it covered, and whether everything succeeded."""
    topics = load_topics(home)
    for name in names:
        if load_topic(home, name).retired:
            complain(f"{name} is retired, so it is not refreshed.", "yellow")
    panel = [topic for topic in topics.active(PanelTopic) if not names or topic.id in names]
    measured = [topic for topic in topics.active(MeasuredTopic) if not names or topic.id in names]
    partitions = [partition for topic in panel for partition in topic.partitions]
    with open_runner(home) as runner:
        for problem in [*([] if names else topics.problems.values()), *take_in_imports(home)]:
            runner.fail(problem)
        sync_partitions(runner.instance, topics)
        runner.run_each(PANEL_JOB.name, partitions, **options)
        if measured or any(topic.dataset for topic in panel):
            complain("Measured pages", "dim")
            runner.run(MEASURED_JOB.name, topics=list(names), **options)
        complain("Publishing", "dim")
        runner.run(PUBLISHING_JOB.name)
        for problem in refused_rows(home, names):
            runner.fail(problem)
    return [topic.id for topic in (*panel, *measured)], not runner.failed
