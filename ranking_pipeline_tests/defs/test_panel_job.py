import subprocess
import sys

import dagster as dg
import pytest

from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.definitions import defs, job_named
from ranking_pipeline.defs.partitions import PARTITIONS_NAME, sync_partitions, topic_files
from ranking_pipeline.defs.publishing import record_is_ahead
from ranking_pipeline.defs.resources import RunOptions, run_config
from ranking_pipeline.panel.brand_index import scoring
from ranking_pipeline.publish.site import build
from ranking_pipeline.publish.warehouse.all_tables import all_tables
from ranking_pipeline_tests.homes import (
    add_answers,
    query,
    ranking,
    score_and_publish,
    worked_examples,
    write_review,
    write_topic,
)


@pytest.fixture
def home(tmp_path):
    return worked_examples(tmp_path)


@pytest.fixture
def instance():
    with dg.DagsterInstance.ephemeral() as instance:
        yield instance


def run(home, instance, job, partition=None, only=None):
    sync_partitions(instance, load_topics(home))
    return job_named(job).execute_in_process(
        run_config=run_config(home_folder=str(home.root)),
        instance=instance,
        partition_key=partition,
        asset_selection=only and [dg.AssetKey(only)],
        raise_on_error=False,
    )


def failed_checks(result):
    checks = result.get_asset_check_evaluations()
    return {check.check_name: check.metadata["offenders"].value for check in checks if not check.passed}


def test_every_asset_is_described_and_every_table_asset_has_a_blocking_schema_check():
    dg.Definitions.validate_loadable(defs)
    graph = defs.resolve_asset_graph()
    for node in graph.asset_nodes:
        assert node.description, node.key
        if table := all_tables().get(node.key.to_user_string()):
            assert [c.name for c in node.metadata["dagster/column_schema"].columns] == table.schema.names()
            assert graph.get_check_spec(dg.AssetCheckKey(node.key, "schema")).blocking


def test_a_run_gives_each_asset_a_row_count_and_a_preview_in_which_text_stays_text(home, instance):
    add_answers(home, "brands", dict.fromkeys("ab", ("![x](y)",)), day="2026-02-01")
    result = run(home, instance, "panel_topics", "brands__en")
    assert result.success
    shown = {
        e.asset_key.path[0]: e.materialization.metadata for e in result.get_asset_materialization_events()
    }
    assert all({"dagster/row_count", "preview"} <= metadata.keys() for metadata in shown.values())
    assert shown["scores"]["dagster/row_count"].value == 5
    assert r"\!\[x\]\(y\)" in shown["scores"]["preview"].value


def test_a_failed_gate_fails_the_run_names_the_evaluation_and_keeps_the_last_ranking(home, instance):
    score_and_publish(home)
    before = ranking(home, "pizza")
    add_answers(home, "pizza", {"a": ["Gino's"], "b": ["Bocce"], "c": "", "d": ""}, day="2026-02-01")
    result = run(home, instance, "panel_topics", "pizza__en")
    assert not result.success
    assert "pizza__en__2026-02-01: completeness is 50.0%" in failed_checks(result)["completeness"]
    assert "pizza__en__2026-02-01: no item" in failed_checks(result)["consensus_exists"]
    assert run(home, instance, "publishing", only="published_rankings").success
    assert ranking(home, "pizza") == before


def test_rows_that_break_a_schema_are_named_and_the_next_asset_alone_cannot_go_round(
    home, instance, monkeypatch
):
    monkeypatch.setattr(scoring, "_index", lambda points: -points)
    result = run(home, instance, "panel_topics", "brands__en", only="picks")
    assert not result.success
    assert "'name': 'Tesla'" in failed_checks(result)["schema"]
    assert not run(home, instance, "panel_topics", "brands__en", only="snapshots").success
    run(home, instance, "publishing", only="published_rankings")
    assert query(home, "FROM published_rankings") == []


def test_a_run_warns_of_a_review_row_that_does_nothing_and_of_a_question_that_changed(home, instance):
    score_and_publish(home)
    write_review(home, "flags.csv", "topic,name,flag\npiza,Imperial,closed\n")
    assert "did you mean 'pizza'" in failed_checks(run(home, instance, "publishing"))["review_rows_apply"]
    write_topic(home, "pizza", kind="place", question={"en": "Best toasters?"})
    result = run(home, instance, "panel_topics", "pizza__en", only="raw_responses")
    assert result.success and "'Best toasters?' applies from" in failed_checks(result)["terms_are_current"]


def test_sensors_follow_the_topic_files_and_the_record(home, instance):
    def tick(sensor):
        options = RunOptions(home_folder=str(home.root))
        return sensor(dg.build_sensor_context(instance=instance, resources={"options": options}))

    tick(topic_files)
    write_topic(home, "pizza", kynd="place")
    write_topic(home, "brands", question={"zh": "哪个最好？"})
    assert "pizza.toml" in tick(topic_files).skip_reason.skip_message
    assert sorted(instance.get_dynamic_partitions(PARTITIONS_NAME)) == ["brands__zh", "pizza__en"]
    assert isinstance(tick(record_is_ahead), dg.RunRequest)
    run(home, instance, "publishing", only="published_rankings")
    assert isinstance(tick(record_is_ahead), dg.RunRequest), "the warehouse is ahead of the site"
    build(home)
    assert isinstance(tick(record_is_ahead), dg.SkipReason)


def test_a_new_link_or_editor_is_published_once(home, instance):
    score_and_publish(home)
    options = RunOptions(home_folder=str(home.root))
    context = dg.build_sensor_context(instance=instance, resources={"options": options})

    def publishes():
        before = isinstance(record_is_ahead(context), dg.RunRequest)
        build(home)
        return [before, isinstance(record_is_ahead(context), dg.RunRequest)]

    assert publishes() == [True, False]
    assert publishes() == [False, False]
    (home.root / "settings.toml").write_text('[site]\neditor = "The desk"\n')
    assert publishes() == [True, False]
    write_topic(home, "brands", method="brand_index", list_size=10, links={"BYD": "https://example.org/"})
    assert publishes() == [True, False]


def test_the_public_functions_and_the_command_load_no_dagster():
    code = (
        "import sys; from ranking_pipeline.cli.main import build_app; build_app()\n"
        "assert not {'dagster', 'polars', 'pydantic', 'httpx'} & sys.modules.keys()\n"
        "from ranking_pipeline import parse_answer, same_entity\n"
        "assert 'dagster' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
