"""1,000 against 10,000 evaluations: the same 10 topics, with ten times the weeks."""

import resource
import shutil
import tempfile
from pathlib import Path
from statistics import median

import duckdb

from ranking_pipeline.cli.refresh import refresh
from ranking_pipeline.cli.runner import open_runner
from ranking_pipeline_tests.benchmarks.panels import import_weeks
from ranking_pipeline_tests.benchmarks.timing import alone, report, seconds
from ranking_pipeline_tests.homes import new_home, query, score_and_publish, write_topic

TOPICS = [f"topic-{n}" for n in range(10)]
ROUNDS = 5


def build(folder, weeks):
    home = new_home(folder)
    for topic in TOPICS:
        write_topic(home, topic, list_size=10)
    import_weeks(home, TOPICS, range(weeks))
    score_and_publish(home)
    return home


def refresh_one(home):
    with open_runner(home) as runner:
        refresh(runner, TOPICS[:1], offline=True)
    assert not runner.failed


def add_one(home, week):
    import_weeks(home, TOPICS[:1], [week])
    refresh_one(home)


def time_additions(home, weeks):
    # The first refresh draws the whole site.
    refresh_one(home)
    added = median(seconds(lambda week=weeks + n: add_one(home, week)) for n in range(ROUNDS))
    copied = median(
        seconds(lambda: shutil.copyfile(home.warehouse, home.root / "copy")) for _ in range(ROUNDS)
    )
    return added - copied, copied


def time_query(home):
    def ask():
        with duckdb.connect(home.warehouse, read_only=True) as db:
            assert db.sql("FROM current_rankings WHERE topic = 'topic-3'").fetchall()

    return median(seconds(ask) for _ in range(ROUNDS))


def time_rescore(home):
    (home.root / "settings.toml").write_text("[rules]\nlone_pick_cutoff = 3\n")
    took = seconds(lambda: score_and_publish(home))
    assert query(home, "SELECT count(*) = 2 * count(DISTINCT evaluation_id) FROM snapshots") == [(True,)]
    return took, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def measure(weeks):
    with tempfile.TemporaryDirectory() as folder:
        home = alone(build, Path(folder), weeks)
        added, copied = alone(time_additions, home, weeks)
        size, asked = home.warehouse.stat().st_size / 1e6, alone(time_query, home)
        stored = sum(path.stat().st_size for path in home.record.rglob("*.parquet")) / 1e6
        print(
            f"{weeks * len(TOPICS):,}: record {stored:.0f} MB, "
            f"warehouse {size:.0f} MB, copied in {copied:.2f} s"
        )
        return added, asked, *alone(time_rescore, home)


if __name__ == "__main__":
    (add, _, rescore, _), (add_10, asked, rescore_10, peak_gb) = measure(100), measure(1000)
    for what, small, large, limit in (
        ("Full re-score", rescore, rescore_10, 12),
        ("Adding one, less the copy", add, add_10, 1.5),
    ):
        figure = f"{small:.2f} s, then {large:.2f} s, {large / small:.2f} times"
        report(what, figure, f"at most {limit} times", large / small <= limit)
    report("Peak memory of the re-score", f"{peak_gb:.2f} GB", "under 4 GB", peak_gb < 4)
    report(
        "Opening the file and reading a current ranking",
        f"{asked * 1000:.0f} ms",
        "under 100 ms",
        asked < 0.1,
    )
