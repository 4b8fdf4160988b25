"""The real command in a process of its own, forked from one that has done the slow imports."""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from ranking_pipeline.cli.main import main

PATIENCE_S = 600

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        "ranking_pipeline.cli.refresh",
        "ranking_pipeline.pipeline.certificates.issue",
        "ranking_pipeline.pipeline.certificates.verify",
        "dagster._core.storage.event_log",
        "dagster._core.storage.runs",
        "dagster._core.storage.schedules",
        "pandera.polars",
        "hypothesis",
        "upath",
        "scipy.optimize",
    ]
)


class Command:
    def __init__(self, home, *arguments, largest_file=None):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        words = ["ranking-pipeline", *arguments, "--home", str(home.root)]
        self.process = FORKS.Process(target=_run, args=(words, self._log.name, largest_file), daemon=True)
        self.process.start()

    @property
    def printed(self):
        return Path(self._log.name).read_text(errors="replace")

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while self.process.is_alive() and not condition(self):
            assert time.monotonic() < deadline, self.printed
            time.sleep(0.005)

    def status(self):
        self.process.join(PATIENCE_S)
        assert "Traceback" not in self.printed, self.printed
        return self.process.exitcode

    def succeeds(self):
        assert self.status() == 0, self.printed
        return self


def _run(words, log, largest_file):
    descriptor = os.open(log, os.O_WRONLY | os.O_APPEND)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    sys.argv = words
    main()
