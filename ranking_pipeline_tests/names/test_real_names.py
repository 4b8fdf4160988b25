import csv
import json
import tomllib
from collections import Counter, defaultdict
from itertools import combinations

import pytest

from ranking_pipeline import same_entity
from ranking_pipeline.answers import read_answer
from ranking_pipeline.names import Mention, MergeRules, merge_mentions
from ranking_pipeline.names import merging as consensus
from ranking_pipeline_tests.shared_data import SHARED_DATA, needs_real_data

pytestmark = needs_real_data


@pytest.fixture(scope="module")
def evaluations():
    """Each topic's mentions and rules."""
    named = defaultdict(lambda: defaultdict(list))
    for file in ("advice", "products"):
        for answer in map(json.loads, (SHARED_DATA / "answers" / f"{file}.jsonl").read_bytes().splitlines()):
            for entry in read_answer(answer["text"]).entries[:5]:
                named[answer["topic"]][entry.name].append(answer["model"])
    found = {}
    for topic, names in named.items():
        settings = tomllib.loads((SHARED_DATA / "topics" / f"{topic}.toml").read_text(encoding="utf-8"))
        mentions = [
            Mention(name, named_by=frozenset(models), picks=len(models)) for name, models in names.items()
        ]
        found[topic] = mentions, MergeRules(settings["kind"], settings["question"]["en"])
    return found


def picked_twice(evaluation):
    picks = Counter()
    for each in merge_mentions(*evaluation).assignments:
        picks[each.canonical_name] += each.mention.picks
    return [name for name, times in picks.items() if times > 1]


def test_sectors_stay_three_items(evaluations):
    assert {"Renewable Energy", "Healthcare", "Technology"} <= set(
        picked_twice(evaluations["investment-sectors"])
    )


@pytest.mark.parametrize("field", ["artificial intelligence", "data science"])
def test_fields_appear_once(evaluations, field):
    assert [
        name.lower() for name in picked_twice(evaluations["fields-to-study"]) if field in name.lower()
    ] == [field]


def test_comparing_every_pair_would_give_the_same_items(evaluations, monkeypatch):
    def assignments():
        return [set(merge_mentions(*evaluation).assignments) for evaluation in evaluations.values()]

    quick = assignments()
    monkeypatch.setattr(consensus, "candidate_pairs", lambda profiles: combinations(range(len(profiles)), 2))
    assert assignments() == quick


def test_spellings_of_one_firm_merge_within_a_topic():
    named, rules = defaultdict(lambda: defaultdict(set)), {}
    lines = (SHARED_DATA / "natural" / "firms-and-tools.jsonl").read_bytes().splitlines()
    for voter, answer in enumerate(map(json.loads, lines)):
        rules[answer["topic"]] = MergeRules(answer["kind"], answer["question"])
        for name in answer["expected"]:
            named[answer["topic"]][name].add(str(voter))
    same = json.loads((SHARED_DATA / "natural" / "same-firms.json").read_bytes())
    true = {
        (topic, *pair) for topic in same for group in same[topic] for pair in combinations(sorted(group), 2)
    }
    merged = set()
    for topic, names in named.items():
        mentions = [Mention(name, named_by=frozenset(by), picks=len(by)) for name, by in names.items()]
        assignments = merge_mentions(mentions, rules[topic]).assignments
        item = {each.mention.name: each.canonical_name for each in assignments if each.rule != "split"}
        merged |= {(topic, a, b) for a, b in combinations(sorted(item), 2) if item[a] == item[b]}
    assert len(merged & true) >= 0.95 * len(merged)
    assert len(merged & true) >= 0.75 * len(true)


@pytest.mark.parametrize(
    ("file", "kind", "least_precision", "least_f1"),
    [
        ("abt_buy", "product", 95, 88),
        ("walmart_amazon", "product", 85, 64),
        ("fodors_zagats", "place", 95, 93),
        ("nsi_brands", "brand", 90, 65),
    ],
)
def test_labelled_pairs_score_no_worse_than_documented(file, kind, least_precision, least_f1):
    with (SHARED_DATA / "name-pairs" / f"{file}.csv").open(encoding="utf-8", newline="") as rows:
        outcomes = Counter(
            (same_entity(row["left_name"], row["right_name"], kind=kind), row["same"] == "1")
            for row in csv.DictReader(rows)
        )
    right, wrong, missed = outcomes[True, True], outcomes[True, False], outcomes[False, True]
    assert 100 * right / (right + wrong) >= least_precision
    assert 200 * right / (2 * right + wrong + missed) >= least_f1
