"""The manual's commands, queries, files and links work as printed."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

from ranking_pipeline.cli.main import build_app
from ranking_pipeline.core.home import Home
from ranking_pipeline_tests import table_reference
from ranking_pipeline_tests.homes import cli, new_home, query, ranking, score_and_publish

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(*languages, pages=PAGES):
    tokens = [token for page in pages for token in MarkdownIt().parse(page.read_text(encoding="utf-8"))]
    return [token.content for token in tokens if token.type == "fence" and token.info in languages]


def commands(block):
    lines = re.findall(r"(?m)^(?:\$ )?ranking-pipeline (.*)", block.replace("\\\n", " "))
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("sql", blocks("sql"), ids=lambda sql: " ".join(sql.split())[:50])
def test_each_query_gives_rows_on_the_sample(sample_home, sql):
    assert query(sample_home, sql)


def test_the_readmes_tour_runs(sample_home, tmp_path):
    home = Home(Path(shutil.copytree(sample_home.root, tmp_path / "home", symlinks=True)))
    [tour] = [block for block in blocks("sh", pages=PAGES[:1]) if "certify" in block]
    for arguments in commands(tour):
        done = cli(home, *arguments)
        assert (done.returncode, bool(done.stdout)) == (0, True), (arguments, done.stderr)


def test_every_other_command_takes_the_arguments_that_are_shown():
    """These need keys, servers or the reader's own files, so here they are only parsed."""
    root = typer.main.get_command(build_app())
    for arguments in (arguments for block in blocks("sh", "console") for arguments in commands(block)):
        command = root
        while arguments and arguments[0] in getattr(command, "commands", ()):
            command = command.commands[arguments.pop(0)]
        assert command is not root, arguments
        assert command.make_context(command.name, arguments).params


def test_the_topic_and_answers_shown_make_a_ranking(tmp_path):
    home, page = new_home(tmp_path), [ROOT / "docs" / "configuration.md"]
    home.imports.mkdir()
    (home.topics / "project-tools.toml").write_text(blocks("toml", pages=page)[0], encoding="utf-8")
    (home.imports / "answers.jsonl").write_text(blocks("json", pages=page)[0], encoding="utf-8")
    score_and_publish(home)
    assert [name for _, name, _ in ranking(home, "project-tools")] == ["Asana", "Trello"]
    assert all(tomllib.loads(block) for block in blocks("toml"))


def test_the_table_reference_is_current():
    assert table_reference.PAGE.read_text(encoding="utf-8") == table_reference.reference(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
