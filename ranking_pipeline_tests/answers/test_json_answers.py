import json

import pytest

from ranking_pipeline.answers import Entry, read_answer, read_json

BOTH = [(1, "Miele"), (2, "Bosch")]


def ranks(text):
    return [(entry.rank, entry.name) for entry in read_answer(text).entries]


def test_every_field_of_our_schema_is_read():
    item = {"rank": 1, "name": "Acme F2", "detail": "d", "reasoning": "r", "brand": "Acme", "model": "F2"}
    item |= {"capacity": "5 qt", "address": "12 Elm St"}
    assert read_answer(json.dumps({"items": [item]})).entries == (Entry(**item),)


@pytest.mark.parametrize(
    "text",
    [
        '{"items": ["Miele", "Bosch"]}\nSource [2]',
        'See [1] and {this}.\n```json\n{"items": ["Miele", "Bosch"]}\n```\n1. Price\n2. Noise',
        '["Miele", "Bosch"]',
        '["1. Miele - lasts", "2. Bosch (quiet)"]',
        '[{"Name": "**Miele**"}, {"Name": "Bosch"}]',
        '{"criteria": ["Price", "Noise", "Size"], "dishwashers": ["Miele", "Bosch"]}',
        '{"data": {"topPicks": [{"productName": "Miele"}, {"productName": "Bosch"}]}}',
        '{"type": "object", "properties": {"items": [{"name": "Miele"}, {"name": "Bosch"}]}}',
        '{"ranking": [{"position": "#2", "brand": "Bosch"}, {"position": "1st", "brand": "Miele"}]}',
        '{"items": [{"rank": 2.0, "name": "Bosch"}, {"rank": "1", "name": "Miele"}]}',
        '{"items": [{"rank": 0, "name": "Miele"}, {"rank": 1, "name": "Bosch"}]}',
        '{"items": [{"rank": null, "name": "Miele"}, {"rank": -4, "name": "Bosch"}]}',
        '{"items": [{"maker": "Miele", "why": "x"}, {"maker": "Bosch", "why": "y"}]}',
        '{"items": [{"category": "a", "items": ["Miele"]}, {"category": "b", "items": ["Bosch"]}]}',
        '{"items": [[1, "Miele"], [2, "Bosch"]]}',
        '{"2": "Bosch", "1": "Miele"}',
        '{"Bosch": {"rank": 2}, "Miele": {"rank": 1}}',
        '{"排名": [{"名次": "第二名", "品牌": "Bosch"}, {"名次": "第一名", "品牌": "Miele"}]}',
        '{"rank": 1, "name": "Miele"}\n{"rank": 2, "name": "Bosch"}',
        'Format: {"items": [{"name": "..."}]}\nAnswer: {"items": ["Miele", "Bosch"]}',
        'Draft: {"items": ["Beko", "AEG"]}\nCorrected: {"items": ["Miele", "Bosch"]}',
        '<think>{"items": ["Beko", "AEG", "Smeg"</think>{"items": ["Miele", "Bosch"]}',
        '{"items": [{"name": "Miele", "detail": "a } and ``` and </think>"}, {"name": "Bosch"}]}',
        '{"items": [{"name": "Miele", "detail": "“quiet”, [they] say {"}, {"name": "Bosch"}]}',
        json.dumps(json.dumps({"items": ["Miele", "Bosch"]})),
        json.dumps({"items": json.dumps(["Miele", "Bosch"])}),
        json.dumps({"items": [json.dumps({"name": "Miele"}), json.dumps({"name": "Bosch"})]}),
        '{"items": [{"name": "Miele", "why": "it shows <think> when busy"}, {"name": "Bosch"}]}',
        '{"items": ["AEG", "Smeg", "Neff"]}\nI got that wrong. Revised:\n{"items": ["Miele", "Bosch"]}',
        'First try:\n["AEG", "Smeg", "Neff"]\n最终答案：\n["Miele", "Bosch"]',
        json.dumps({"answer": "1. Miele\n2. Bosch"}),
    ],
)
def test_shapes_that_models_give(text):
    assert ranks(text) == BOTH
    assert read_answer(text).path == "json"


@pytest.mark.parametrize(
    "text",
    [
        'Using {name} format: {"items": ["Miele", "Bosch",]}',
        "{'items': [{'name': 'Miele', 'detail': None}, {'name': 'Bosch'}]}",
        '{items: [{name: "Miele"}, {name: "Bosch"}]}',
        '{"items": [\n"Miele", // it\'s the best :]\n"Bosch"\n]}',
        '{"items": [{"name": "Miele", "detail": "24" wide"}, {"name": "Bosch"}]}',
        '{"items": [{"name": "Miele"} {"name": "Bosch"}]}',
        '{"items": [{"name": "Miele", "detail": "two\nlines"}, {"name": "Bosch"}]}',
        '{"items": [{"name": "Miele"}, {"name": "Bosch"}}',
        '{"items": [{"name": "Miele"}}, {"name": "Bosch"}]}',
        '{"items": [{"detail": "say "hi", then go", "name": "Miele"}, "Bosch"]}',
        '{"items": ["Miele"、"Bosch"]}',
        '{"items": [{"name": ""Miele""}, {"name": ""Bosch"}]}',
        "{“items”：[“Miele”，“Bosch”]}",
        '```json\n{"items": ["Miele", "Bosch"]\n```',
    ],
)
def test_broken_json_is_repaired_and_labelled(text):
    assert ranks(text) == BOTH
    assert read_answer(text).path == "repaired"


def test_a_brace_in_prose_is_not_the_answer():
    reading = read_answer('Using {name} format: {"items": ["Miele",]}')
    assert (reading.entries, reading.path) == ((Entry(1, "Miele"),), "repaired")


@pytest.mark.parametrize(
    "skipped", ['{"name": " ", "brand": "AEG"}', '{"name": null}', "null", '""', '"N/A"', "{}"]
)
def test_a_skipped_entry_moves_nothing_up_and_repeats_stay(skipped):
    assert ranks(f'{{"items": ["Miele", {skipped}, "Miele"]}}') == [(1, "Miele"), (3, "Miele")]


@pytest.mark.parametrize(
    "name", ["<script>a</script>", "=SUM(A1)", "[/bold]", "../../x", "A: B (C)", "<think>", 1984]
)
def test_a_name_field_is_taken_as_written(name):
    assert ranks(json.dumps({"items": [{"name": name}]})) == [(1, str(name))]


def test_brand_and_model_make_a_name():
    assert ranks('[{"brand": "Acme", "model": "F2"}, {"brand": "Zed", "model": "Zed 9"}]') == [
        (1, "Acme F2"),
        (2, "Zed 9"),
    ]


def test_json_cut_off_anywhere_gives_no_entries():
    whole = json.dumps(
        {"items": [{"rank": 1, "name": "Miele", "detail": "1. a] 2. b}"}, {"name": "Bosch"}]}, indent=1
    )
    for end in range(whole.index("items"), len(whole)):
        reading = read_answer(f"Here are the best dishwashers that I know of today.\n```json\n{whole[:end]}")
        assert (reading.entries, reading.problem) == ((), "the JSON is cut off"), whole[:end]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('{"a": {"b": 1}}', {"a": {"b": 1}}),
        ("{}", {}),
        ("```json\n[]\n```", []),
        ('<think>{"a": "a long draft"}</think>As in [1], {x}:\n```json\n{"a": 1,}\n```', {"a": 1}),
        ('Like {"a": 0}: {"a": 1, "b": 2}', {"a": 1, "b": 2}),
        ('{"a": {"b": 1}, "c": ', None),
        ("No JSON [1] here.", None),
        ("", None),
    ],
)
def test_read_json(text, value):
    assert read_json(text) == value


@pytest.mark.parametrize("name", ["[Miele](https://m.example)", "![x](y)", "401(k)", "Node.js (JavaScript)"])
def test_a_string_item_keeps_the_brackets_that_belong_to_it(name):
    assert ranks(json.dumps({"items": [name]})) == [(1, name)]
