"""Importing 240,000 answers, importing them again, and the check that every run makes."""

import json
import resource
import tempfile
import time
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

from ranking_pipeline.pipeline.imports import import_answers, take_in_imports
from ranking_pipeline.sample import headphones
from ranking_pipeline_tests.homes import new_home, write_topic

TOPICS, WEEKS, MODELS = 1000, 12, 20


def write_answers(home):
    answers = list(headphones.answers())[:MODELS]
    home.imports.mkdir()
    path = home.imports / "answers.jsonl"
    for topic in range(TOPICS):
        write_topic(home, f"topic-{topic}")
    with path.open("w") as file:
        for topic, week, answer in product(range(TOPICS), range(WEEKS), answers):
            moment = datetime.fromisoformat(answer["answered_at"]) + timedelta(weeks=week, seconds=topic)
            print(json.dumps(answer | {"topic": f"topic-{topic}", "answered_at": str(moment)}), file=file)
    return path


def report(name, target_s, step):
    started = time.perf_counter()
    step()
    took = time.perf_counter() - started
    print(f"{name}: {took:.2f} s, target {target_s} s: {'met' if took <= target_s else 'MISSED'}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        home = new_home(Path(folder))
        path = write_answers(home)
        print(f"{TOPICS * WEEKS * MODELS:,} answers in {TOPICS:,} topics, {path.stat().st_size >> 20} MiB")
        report("import", 60, lambda: import_answers(home, path))
        report("import again", 60, lambda: import_answers(home, path))
        report("nothing new in imports/", 1, lambda: take_in_imports(home))
        print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10:,} MiB")


if __name__ == "__main__":
    main()
