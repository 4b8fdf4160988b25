"""Runs the jobs in this process, with their history in the home's Dagster instance."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import dagster as dg

from ranking_pipeline.cli.instance import instance_folder
from ranking_pipeline.cli.terminal import complain
from ranking_pipeline.definitions import defs
from ranking_pipeline.defs.resources import run_config
from ranking_pipeline.home import Home
from ranking_pipeline.storage.record import Record

# The event log has everything; the terminal gets only what went wrong.
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass
class Runner:
    """Prints each failure and warning once."""

    home: Home
    instance: dg.DagsterInstance
    failed: bool = False
    _said: set[str] = field(default_factory=set)

    def run(self, job: str, partition: str | None = None, /, **options: object) -> None:
        result = defs.resolve_job_def(job).execute_in_process(
            run_config=run_config(home_folder=str(self.home.root), **options) | _QUIET,
            instance=self.instance,
            partition_key=partition,
            raise_on_error=False,
        )
        self.failed |= not result.success
        failed_checks = [check for check in result.get_asset_check_evaluations() if not check.passed]
        for check in failed_checks:
            blocking = check.severity == dg.AssetCheckSeverity.ERROR
            offenders = str(check.metadata["offenders"].value)
            name = f"{check.asset_key.to_user_string()}, check {check.check_name}"
            self._say(
                offenders, f"{'Failed' if blocking else 'Warning'}: {name}\n", "red" if blocking else "yellow"
            )
        for event in result.get_step_failure_events():
            failure = event.step_failure_data
            if failure.user_failure_data:
                self._say(failure.user_failure_data.description or "", f"Failed: {partition or job}\n")
            elif failure.error and failure.error.cls_name != "DagsterAssetCheckFailedError":
                cause = failure.error.cause or failure.error
                self._say(cause.message.strip(), f"Failed: {partition or job}, {event.step_key}\n")

    def fail(self, problem: str) -> None:
        self.failed = True
        self._say(problem)

    def _say(self, message: str, heading: str = "", style: str = "red") -> None:
        if not self._said.issuperset(message.splitlines()):
            self._said.update(message.splitlines())
            complain(heading + message, style)


@contextmanager
def open_runner(home: Home) -> Iterator[Runner]:
    # Two processes that both create the instance's SQLite tables would collide.
    with Record(home).lock("dagster"):
        instance = dg.DagsterInstance.from_config(str(instance_folder(home)))
    with instance:
        yield Runner(home, instance)
