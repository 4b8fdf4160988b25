"""Runs the jobs from the command line, with their history in the home's Dagster instance."""

import multiprocessing
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial

import dagster as dg
import sqlalchemy
from sqlalchemy.exc import DatabaseError

from ranking_pipeline.cli.instance import instance_folder
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.scale_out import is_distributed
from ranking_pipeline.core.terminal import complain
from ranking_pipeline.definitions import job_named
from ranking_pipeline.defs.paid import command_tags
from ranking_pipeline.defs.resources import run_config

RUNS_AT_ONCE_ON_WORKERS = 8
# The event log has everything; the terminal gets only what went wrong.
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass(frozen=True)
class Launch:
    job: str
    config: dict[str, object]
    tags: dict[str, str]


@dataclass(frozen=True)
class Finding:
    message: str
    heading: str = ""
    fails: bool = True


@dataclass
class Runner:
    """Prints each failure and warning once."""

    home: Home
    instance: dg.DagsterInstance
    failed: bool = False
    _said: set[str] = field(default_factory=set)

    def run(self, job: str, partition: str | None = None, /, **options: object) -> None:
        self._report(_execute(self.instance, self._launch(job, options), partition))

    def run_each(self, job: str, partitions: Sequence[str], /, **options: object) -> None:
        """A run per partition: one after another here, or several at once when workers take the steps."""
        launch = self._launch(job, options)
        with ExitStack() as stack:
            results: Iterator[list[Finding]] = map(partial(_execute, self.instance, launch), partitions)
            if is_distributed() and len(partitions) > 1:
                # Processes, since two runs in threads deadlock while Dagster sets up their logging.
                size = min(len(partitions), RUNS_AT_ONCE_ON_WORKERS)
                pool = stack.enter_context(multiprocessing.get_context("spawn").Pool(size))
                results = pool.imap(partial(_execute_apart, self.home, launch), partitions)
                pool.close()
                stack.push(lambda error, *_: None if error else pool.join())
            for number, partition in enumerate(partitions, 1):
                complain(f"[{number}/{len(partitions)}] {partition}", "dim")
                self._report(next(results))

    def fail(self, problem: str) -> None:
        self._report([Finding(problem)])

    def _launch(self, job: str, options: Mapping[str, object]) -> Launch:
        return Launch(job, run_config(home_folder=str(self.home.root), **options) | _QUIET, command_tags())

    def _report(self, findings: list[Finding]) -> None:
        for finding in findings:
            self.failed |= finding.fails
            if not self._said.issuperset(finding.message.splitlines()):
                self._said.update(finding.message.splitlines())
                complain(finding.heading + finding.message, "red" if finding.fails else "yellow")


@sqlalchemy.event.listens_for(sqlalchemy.Engine, "connect")
def _write_history_without_syncing(connection: object, _: object) -> None:
    # Dagster would sync the disk several times per event, which is half of a run's time. Nothing rests on
    # its history: if a power cut damages it, the folder can be deleted.
    if isinstance(connection, sqlite3.Connection):
        connection.execute("PRAGMA synchronous = OFF")


@contextmanager
def open_runner(home: Home) -> Iterator[Runner]:
    try:
        # Two processes that both create the instance's tables would collide.
        with Record(home).lock("dagster"):
            instance = dg.DagsterInstance.from_config(str(instance_folder(home)))
        with instance:
            yield Runner(home, instance)
    except (DatabaseError, sqlite3.DatabaseError) as error:
        raise UserError(
            f"Dagster cannot keep its history: {getattr(error, 'orig', error)}. The record is intact. "
            f"Make room if the disk is full; otherwise remove {home.dagster}, on which no result depends."
        ) from error


def _execute_apart(home: Home, launch: Launch, partition: str) -> list[Finding]:
    with open_runner(home) as runner:
        return _execute(runner.instance, launch, partition)


def _execute(instance: dg.DagsterInstance, launch: Launch, partition: str | None) -> list[Finding]:
    job, config = launch.job, launch.config
    result: dg.ExecuteInProcessResult | dg.JobExecutionResult
    if is_distributed():
        found_again = dg.build_reconstructable_job(job_named.__module__, job_named.__name__, (job,))
        tags = launch.tags | ({"dagster/partition": partition} if partition else {})
        result = dg.execute_job(found_again, instance, run_config=config, tags=tags)
    else:
        result = job_named(job).execute_in_process(
            run_config=config, instance=instance, partition_key=partition, raise_on_error=False
        )
    findings = list(_findings(result, partition or job))
    if not result.success and not any(finding.fails for finding in findings):
        findings.append(
            Finding(f"Failed: {partition or job}. The Dagster UI has the log of run {result.run_id}.")
        )
    return findings


def _findings(result: dg.ExecuteInProcessResult | dg.JobExecutionResult, subject: str) -> Iterator[Finding]:
    for check in result.get_asset_check_evaluations():
        if not check.passed:
            fails = check.severity == dg.AssetCheckSeverity.ERROR
            name = f"{check.asset_key.to_user_string()}, check {check.check_name}"
            yield Finding(
                str(check.metadata["offenders"].value), f"{'Failed' if fails else 'Warning'}: {name}\n", fails
            )
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if failure.user_failure_data:
            yield Finding(failure.user_failure_data.description or "", f"Failed: {subject}\n")
        elif failure.error and failure.error.cls_name != "DagsterAssetCheckFailedError":
            cause = failure.error.cause or failure.error
            yield Finding(cause.message.strip(), f"Failed: {subject}, {event.step_key}\n")
