"""Runs every benchmark, or those named, each in its own process: `make bench ARGS="scoring history"`."""

import subprocess
import sys
from pathlib import Path

every = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
statuses = []
for name in sys.argv[1:] or every:
    print(f"\n== {name}", flush=True)
    statuses.append(subprocess.run([sys.executable, "-m", f"{__package__}.bench_{name}"]).returncode)
sys.exit(any(statuses))
