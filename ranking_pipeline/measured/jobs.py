"""The jobs of the measured pages."""

from ranking_pipeline.core.jobs import Job
from ranking_pipeline.core.runs import Plan, Run


def _plan(run: Run) -> Plan:
    raise NotImplementedError("the assets in defs/measured.py plan for themselves")


JOBS = [
    Job(
        "measured_pages",
        "Refreshes and audits the measured pages.",
        "measured",
        [],
        _plan,
        lambda: "",
        lambda home, topics, options: [None] if any(topic.dataset for topic in topics) else [],
    )
]
