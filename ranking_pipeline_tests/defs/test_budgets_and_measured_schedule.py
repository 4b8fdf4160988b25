import dagster as dg

from ranking_pipeline.core.calls.caller import Caller
from ranking_pipeline.defs.measured import monthly_measured_pages
from ranking_pipeline.defs.resources import RunOptions, caller_of, command_tags
from ranking_pipeline_tests.homes import new_home, write_topic


def caller_of_a_run(tags):
    seen = []

    @dg.asset
    def paid(context):
        seen.append(caller_of(context.instance, context.run, context.log))

    dg.materialize([paid], tags=tags)
    return seen[0]


def test_runs_of_one_command_share_a_budget_on_workers_too():
    command = Caller()
    on_worker = caller_of_a_run(command_tags(command))
    assert (on_worker.run, on_worker.started_at) == (command.run, command.started_at)


def test_runs_of_one_backfill_share_a_budget_and_others_do_not():
    assert caller_of_a_run({"dagster/backfill": "abc"}).run == "abc"
    assert caller_of_a_run({}).run != caller_of_a_run({}).run


def test_the_measured_schedule_starts_a_run_only_when_a_page_is_due(tmp_path):
    home = new_home(tmp_path)
    write_topic(home, "not-measured")

    def tick():
        options = RunOptions(home_folder=str(home.root))
        return monthly_measured_pages(dg.build_schedule_context(resources={"options": options}))

    assert isinstance(tick(), dg.SkipReason)
    (home.topics / "fridges.toml").write_text(
        'method = "measured"\ndataset = "refrigerators"\nquestion = { en = "Which fridge?" }\n'
        'select = { value = "kwh_per_year", best = "lowest", top = 5 }\n'
        'criteria = [{ value = "kwh_per_year", best = "lowest", weight = 100 }]\n'
    )
    assert isinstance(tick(), dg.RunRequest)
