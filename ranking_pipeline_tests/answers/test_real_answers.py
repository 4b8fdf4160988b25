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


@pytest.mark.parametrize(("name", "asked_for"), [("advice", 5), ("science-fiction-zh", 10)])
def test_each_answer_gives_as_many_entries_as_were_asked_for(name, asked_for):
    for answer in answers_in(name):
        assert [entry.rank for entry in parse_answer(answer["text"])] == list(range(1, asked_for + 1))


@pytest.mark.parametrize("name", ["languages", "products", "project-tools"])
def test_free_form_answers_give_bare_names(name):
    for answer in answers_in(name):
        if answer.get("expected") == []:
            continue
        names = [entry.name for entry in parse_answer(answer["text"])]
        assert len(names) >= 3, answer["text"]
        assert not [name for name in names if re.search(r"\*\*|\]\(|^(Best|Price|Pros|Why|Here)\b|\?$", name)]


def test_each_small_case_of_a_known_fault_is_read_rightly():
    lines = (SHARED_DATA / "natural" / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if "text" in case]
    read = {
        case["text"]: [entry.name for entry in parse_answer(case["text"], kind=case["kind"])]
        for case in cases
    }
    assert read == {case["text"]: case["expected"] for case in cases}
