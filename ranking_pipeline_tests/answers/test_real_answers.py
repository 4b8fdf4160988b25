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


def test_each_of_five_numbered_tips_opens_with_a_pick():
    for answer in answers_in("advice"):
        text = answer["text"]
        items = [item.end() for item in re.finditer(r"^\d\.\W+", text, re.M)]
        assert len(items) == 5
        # The only other pick allowed is the second name in "A / B".
        starts = [entry.start for entry in parse_answer(text, kind="tip")]
        assert [start for start in starts if not text.endswith(" / ", 0, start)] == items


def test_each_list_of_ten_books_gives_ten_unless_one_line_repeats_a_title():
    for answer in answers_in("science-fiction-zh"):
        text = answer["text"]
        expected = 10 if "\n" in text.strip() else len(set(re.findall("《(.+?)》", text)))
        assert [entry.rank for entry in parse_answer(text, kind="brand")] == list(range(1, expected + 1))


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
