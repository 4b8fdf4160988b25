"""The commands as a user times them, on the sample."""

import subprocess
import tempfile
from statistics import median

from ranking_pipeline_tests.benchmarks.timing import report, seconds
from ranking_pipeline_tests.homes import COMMAND


def timed(*arguments):
    return seconds(lambda: subprocess.run([COMMAND, *arguments], check=True, capture_output=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        timed("init", home, "--sample")
        took = timed("run", "--home", home)
        report("The sample's first run", f"{took:.1f} s", "at most 12 s", took <= 12)
        for arguments in (["--help"], ["show", "travel-headphones", "--home", home]):
            took = median(timed(*arguments) for _ in range(7))
            report(f"`{arguments[0]}`, median of 7", f"{took:.2f} s", "under 0.5 s", took < 0.5)
