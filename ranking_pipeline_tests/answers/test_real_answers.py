"""What must hold of every real answer, whatever its key says."""

import json
import re

import pytest

from ranking_pipeline.answers import parse_answer
from ranking_pipeline_tests.shared_data import SHARED_DATA, needs_real_data

pytestmark = needs_real_data


def answers_in(name):
    lines = (SHARED_DATA / "answers" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize(
    ("name", "kind", "asked_for"),
    [
        ("advice", "tip", 5),
        ("science-fiction-zh", "brand", 10),
    ],
)
def test_each_answer_gives_as_many_entries_as_were_asked_for(name, kind, asked_for):
    for answer in answers_in(name):
        entries = parse_answer(answer["text"], kind=kind)
        assert [entry.rank for entry in entries] == list(range(1, asked_for + 1))


@pytest.mark.parametrize("name", ["languages", "products", "project-tools"])
def test_free_form_answers_give_bare_names(name):
    for answer in answers_in(name):
        if answer.get("expected") == []:
            continue
        names = [entry.name for entry in parse_answer(answer["text"])]
        assert len(names) >= 3, answer["text"]
        assert not [name for name in names if re.search(r"\*\*|\]\(|^(Best|Price|Pros|Why|Here)\b|\?$", name)]


def test_small_cases_of_known_faults_are_read_rightly():
    lines = (SHARED_DATA / "natural" / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if "text" in case]
    wrong = [
        case["fault"]
        for case in cases
        if [entry.name for entry in parse_answer(case["text"], kind=case["kind"])] != case["expected"]
    ]
    assert wrong == []
