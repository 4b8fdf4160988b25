"""`kill -9` at 200 random moments. Arguments: the number of kills, and the first seed."""

import sys
import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from ranking_pipeline_tests.benchmarks.timing import report
from ranking_pipeline_tests.chat_server import ChatServer
from ranking_pipeline_tests.faults.kills import Rounds

KILLS = 200


def main(kills=KILLS, first_seed=0):
    started, failures = time.monotonic(), 0
    with TemporaryDirectory() as folder, ChatServer() as server:
        rounds = Rounds(Path(folder), server)
        for seed in count(first_seed):
            try:
                rounds.play(seed, kills_per_phase=3)
            except Exception as error:
                failures += 1
                print(f"round {seed} failed: {error!r}")
            print(f"{rounds.kills.total()} kills after {time.monotonic() - started:.0f} s", file=sys.stderr)
            if rounds.kills.total() >= kills or failures >= 10:
                break
    print(f"{rounds.kills.total()} kills in {seed - first_seed + 1} rounds: {dict(rounds.kills)}")
    print(f"calls under way at a kill, and so asked again: {rounds.paid_twice}")
    report("rounds that broke a promise", failures, 0, not failures)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
