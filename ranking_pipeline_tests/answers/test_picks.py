"""What is a pick and what is not, by kind of fault. All the answers are model-written for these tests."""

import pytest

from ranking_pipeline.answers import (
    DOUBTFUL_BELOW,
    explain_answer,
    own_words,
    parse_answer,
    read_answer,
)

BOTH = ["Miele", "Bosch"]
LIST = "1. Miele\n2. Bosch"


def names(text, **context):
    return [entry.name for entry in parse_answer(text, **context)]


@pytest.mark.parametrize(
    "form",
    [
        "{} \ue200cite\ue202turn3news1\ue202turn0search2\ue201",
        "{} citeturn1view0",
        "[cite_start]{} [cite: 12, 14]",
        "{}³⁴",
        "{}[^1]",
        "{} [1, 2]",
        "{}[[3]](https://example.org/a)",
        "{} [web:4]",
        "{}【1:2†notes.pdf】",
        "{} :contentReference[oaicite:0]{{index=0}}",
        "{} ([example.org](https://example.org/a?b=1))",
        '\ue200entity\ue202["organization", "{}", "a maker"]\ue201',
        'entity["company","{}",1] – sturdy',
        "<strong>{}</strong>",
    ],
)
def test_markers_are_no_part_of_a_name_and_its_offsets_point_at_it(form):
    text = f"<think>Hm.</think>\r\n1. {form.format('Miele')}\r\n2. {form.format('Bosch')}"
    entries = parse_answer(text, kind="brand")
    assert [entry.name for entry in entries] == [text[entry.start : entry.end] for entry in entries] == BOTH


@pytest.mark.parametrize(
    "tags",
    [
        "<analysis> </analysis>",
        "<seed:think> </seed:think>",
        "<|begin_of_thought|> <|end_of_thought|>",
        "<|START_THINKING|> <|END_THINKING|>",
        "<reflection> </reflection>",
        "◁think▷ ◁/think▷",
    ],
)
def test_reasoning_is_not_the_answer(tags):
    opening, closing = tags.split()
    assert names(f"{opening}Perhaps:\n1. Smeg\n2. Neff\n3. AEG{closing}\n{LIST}") == BOTH


@pytest.mark.parametrize(
    "label", ["Sources", "Quellen", "Fuentes", "Fonti", "Источники", "参考资料", "出典", "출처"]
)
def test_sources_are_not_picks_nor_the_answers_own_words(label):
    text = f"- **Miele**\n- **Bosch**\n\n{label}:\n1. [Home Post](https://example.org/Smeg)\n2. Neff Weekly"
    assert names(text, kind="brand") == BOTH
    assert own_words(text).replace("\0", "").split() == ["-", "**Miele**", "-", "**Bosch**", "1.", "2."]


@pytest.mark.parametrize(
    "text",
    [
        f"{LIST}\n3. Skip Quorna, which rusts",
        f"{LIST}\n\n**Stay away from:**\n- Quorna\n- Tilbex",
        "Get **Miele** or **Bosch**, and steer clear of **Quorna**.",
        "Ich empfehle **Miele** und **Bosch**. Finger weg von **Quorna**.",
        "推荐Miele和Bosch。不建议购买Quorna。",
        "| Maker | Advice |\n|-|-|\n| Miele | Recommended |\n| Quorna | Not recommended |\n| Bosch | Good |",
        "1. **Miele** – founded by Carl Roth in Ulm.\n2. **Bosch** – certified by Nordtest, sold at Elkan.",
        "Miele;Bosch",
        "1. Miele or Bosch – both last",
        "- **German makers:** Miele, Bosch",
    ],
)
def test_only_what_is_offered_is_a_pick(text):
    assert names(text, kind="brand") == BOTH


@pytest.mark.parametrize(
    "text",
    [
        "1. Decide what you can spend\n2. Compare several models",
        "1. Legen Sie ein Budget fest\n2. Vergleichen Sie die Preise",
        "1. 了解自身需求\n2. 对比多家价格",
    ],
)
def test_advice_is_a_pick_only_in_a_tip_topic(text):
    assert names(text, kind="brand") == []
    assert len(names(text, kind="tip")) == 2


@pytest.mark.parametrize("kind", [None, "brand", "product", "place"])
@pytest.mark.parametrize("question", [None, "Which are the best?"])
@pytest.mark.parametrize("items", [["Miele"], BOTH, ["A", "B", "C"], [f"Maker {n}" for n in range(1, 26)]])
def test_a_bare_list_is_read_whole_with_no_doubtful_pick(items, question, kind):
    text = "\n".join(f"{n}. {name}" for n, name in enumerate(items, 1))
    reading = read_answer(text, question=question, kind=kind)
    assert [(entry.rank, entry.name) for entry in reading.entries] == list(enumerate(items, 1))
    assert min(entry.confidence for entry in reading.entries) >= DOUBTFUL_BELOW


def test_a_pick_that_comes_up_again_counts_once_under_its_full_name():
    text = (
        "1. **Quorna Roofing** – careful\n2. **Tilbex Exteriors** – quick\n\nI would call **Quorna** first."
    )
    assert names(text) == ["Quorna Roofing", "Tilbex Exteriors"]


def test_similar_names_that_are_listed_side_by_side_are_two_picks():
    assert names("- Quorna 15\n- Quorna 15 Pro\n- Quorna") == ["Quorna 15", "Quorna 15 Pro", "Quorna"]


def test_an_explanation_agrees_with_the_reading_and_gives_reasons():
    text = f"{LIST}\n\nBrands to avoid:\n- Quorna\n\nMiele is the best."
    spans = explain_answer(text, kind="brand")
    taken = [(span.rank, span.start, span.end, span.confidence) for span in spans if span.taken]
    assert taken == [
        (one.rank, one.start, one.end, one.confidence) for one in parse_answer(text, kind="brand")
    ]
    left = next(span for span in spans if span.text == "Quorna")
    assert left.confidence < 0.5
    assert "against: what it stands under" in left.reasons
    assert all(span.reasons for span in spans)


def test_a_numbered_pair_with_no_spaces_is_one_entry_at_its_rank():
    assert names("1. Rust\n2. C/C++\n3. Go") == ["Rust", "C/C++", "Go"]


@pytest.mark.parametrize("title", ["Veë Fétö\n\n", "# Veë Fétö\n", "**Geschirrspüler**\n\n", "Quorna:\n"])
def test_a_title_that_looks_like_a_name_neither_hides_its_list_nor_joins_it(title):
    assert names(title + "1. Miele\n2. Bosch\n3. Beko") == ["Miele", "Bosch", "Beko"]
    text = title + "1. **Tilbex** – quick\n2. **Müller & Söhne** – reliable\n\nCheck Yelp. Avoid **Roofs4U**."
    assert names(text) == ["Tilbex", "Müller & Söhne"]


def test_a_slash_after_a_lone_letter_divides_no_name():
    text = "Good agencies:\n- K/VO (Leeds) — strong at design\n- Tilbex — strong at video\n- Quorna — cheap"
    assert names(text) == ["K/VO", "Tilbex", "Quorna"]


def test_the_parts_of_a_pair_are_not_picked_again():
    text = "1. **Rust**: safe\n2. **Erlang/Elixir**: Erlang and Elixir suit this.\n3. **Go**: simple"
    assert names(text) == ["Rust", "Erlang/Elixir", "Go"]
