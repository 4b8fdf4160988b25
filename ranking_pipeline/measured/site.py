"""Measured pages, each with a page of the models that were merged, cut or left out."""

from collections.abc import Iterator, Sequence

from duckdb import DuckDBPyConnection

from ranking_pipeline.core.pages.drawing import Renderer
from ranking_pipeline.core.pages.open_data import columns, data_files
from ranking_pipeline.core.pages.parts import Files, Part
from ranking_pipeline.core.pages.reading import Row, grouped, listed, snapshot_tables
from ranking_pipeline.core.pages.structured_data import describe
from ranking_pipeline.core.pages.wording import Wording, interface_language
from ranking_pipeline.core.queries import fetch

_STAGES = {
    "page_facts": "evaluation_id",
    "measured_scores": "group_place, place",
    "page_criteria": "position",
    "criterion_scores": "position",
    "winner_explanations": "evaluation_id",
    "left_out_models": "reason, name, model_id",
    "distinct_models": "selection_value, name, model_id",
    "page_verdicts": "evaluation_id",
    "page_checks": "position",
    "page_texts": "position",
    "agent_verdicts": "role, model",
}
_STATE_PRICES = """
    SELECT DISTINCT evaluation_id, state_name, cents_per_kwh FROM five_year_cost_by_state
    WHERE evaluation_id IN ({evaluations}) ORDER BY state_name
"""


def measured_parts(rankings: Sequence[Row]) -> Iterator[Part]:
    for ranking in rankings:
        if ranking["method"] == "measured":
            yield Part(ranking, _draw_measured)


def _draw_measured(db: DuckDBPyConnection, renderer: Renderer, rankings: Sequence[Row]) -> Iterator[Files]:
    stages = snapshot_tables(db, (ranking["snapshot_id"] for ranking in rankings), _STAGES)
    evaluations = listed(ranking["evaluation_id"] for ranking in rankings)
    states = grouped(fetch(db, _STATE_PRICES.format(evaluations=evaluations)), "evaluation_id")
    for ranking in rankings:
        tables, folder, language = stages[ranking["snapshot_id"]], ranking["folder"], ranking["language"]
        names = {row["item_id"]: row["name"] for row in ranking["rows"]}
        values = grouped(tables["criterion_scores"], "item_id")
        rows = [
            row | {"name": names[row["item_id"]], "criteria": values[row["item_id"]]}
            for row in tables["measured_scores"]
        ]
        texts = [_with_own_labels(text, tables["page_criteria"]) for text in tables["page_texts"]]
        faq = [text for text in texts if text["kind"] == "faq"]
        json_ld = describe(ranking, rows, [(text["question"], text["text"]) for text in faq])
        shown = {
            **tables,
            "page_texts": texts,
            "ranking": ranking,
            "rows": rows,
            "groups": list(grouped(rows, "group_place").values()),
            "facts": tables["page_facts"][0],
            "why": tables["winner_explanations"][0],
            "shown_name": {row["name"]: names[row["item_id"]] for row in tables["measured_scores"]},
            "states": states[ranking["evaluation_id"]],
        }
        yield (
            renderer.draw(
                "measured/ranking.html", f"{folder}/index.html", language, **shown, faq=faq, json_ld=json_ld
            )
            | renderer.draw("measured/evidence.html", f"{folder}/listings.html", language, **shown)
            | _open_data(ranking, rows, tables)
        )


def _with_own_labels(text: Row, criteria: Sequence[Row]) -> Row:
    """Stored prose names the criteria in English. It should name them as the table beside it does."""
    wording, prose = Wording(interface_language(text["language"])), text["text"]
    for label in (criterion["label"] for criterion in criteria if wording.chinese):
        prose = prose.replace(label, wording.measure(label).striptags())
    return text | {"text": prose}


def _open_data(ranking: Row, rows: Sequence[Row], tables: dict[str, list[Row]]) -> Files:
    facts = tables["page_facts"][0]
    table = [
        columns(row, "rank", "name", "score")
        | {
            f"{figure}: {criterion['criterion']}": criterion[figure]
            for criterion in row["criteria"]
            for figure in ("value", "points")
        }
        | columns(row, "kwh_per_year", "five_year_cost_usd", "record_ids", "listings", "item_id")
        | columns(facts, "source_url", "price_cents_per_kwh", "price_month")
        for row in sorted(rows, key=lambda row: row["place"])
    ]
    criteria = [columns(row, "criterion", "label", "best", "weight") for row in tables["page_criteria"]]
    return data_files(ranking, table, criteria=criteria, facts=facts)
