"""Consensus and brand index pages, each with a page of the raw replies behind it."""

from collections.abc import Iterator, Sequence

from duckdb import DuckDBPyConnection

from ranking_pipeline.core.home import Home
from ranking_pipeline.core.pages.charts import history_chart
from ranking_pipeline.core.pages.drawing import Renderer
from ranking_pipeline.core.pages.open_data import columns, data_files
from ranking_pipeline.core.pages.parts import Files, Part
from ranking_pipeline.core.pages.reading import Row, grouped, listed, snapshot_tables
from ranking_pipeline.core.pages.structured_data import describe
from ranking_pipeline.core.queries import fetch
from ranking_pipeline.panel.consensus.quality import SLOP_WEIGHTS
from ranking_pipeline.panel.places.lookups import place_details
from ranking_pipeline.panel.rules.flags import items_meant

HISTORY_LENGTH = 26

_STAGES = {
    "scores": "score DESC, lower(name), name",
    "picks": "rank, model, name",
    "raw_responses": "model, usable DESC, answered_at, reply_id",
    "parsed_entries": "model, position",
    "normalised_names": "lower(canonical_name), canonical_name, raw_name, identity",
    "flagged_entries": "flag, name, model, position",
    "model_accuracy": "accuracy DESC, model",
    "slop_scores": "slop_score",
}
_HISTORY = f"""
    SELECT topic, language, list(struct_pack(snapshot_id, evaluated_at) ORDER BY age DESC) AS history
    FROM published_snapshots WHERE method = 'brand_index' AND age < {HISTORY_LENGTH} GROUP BY ALL
"""
_LOOKUPS = """
    SELECT evaluation_id, name, verdict, looked_up_at FROM place_lookups
    WHERE verdict <> 'failed' AND evaluation_id IN (SELECT evaluation_id FROM published_rankings)
    ORDER BY looked_up_at, reply_id
"""
_BESIDE = ("language", "question", "evaluated_at", "completeness", "rows")
_PARTS = ("position_points", "top_pick_bonus", "consensus_bonus")


def panel_parts(home: Home, db: DuckDBPyConnection, rankings: Sequence[Row]) -> Iterator[Part]:
    histories = {(row["topic"], row["language"]): row["history"] for row in fetch(db, _HISTORY)}
    display = grouped(fetch(db, "FROM display_items ORDER BY ALL"), "topic")
    lookups, by_topic = grouped(fetch(db, _LOOKUPS), "evaluation_id"), grouped(rankings, "topic")
    certified = grouped(fetch(db, "FROM certified_picks"), "evaluation_id")
    for ranking in rankings:
        topic, evaluation = ranking["topic"], ranking["evaluation_id"]
        if ranking["method"] == "consensus":
            details = place_details(home, evaluation) if lookups[evaluation] else {}
            looked_up = [row | {"details": details.get(row["name"])} for row in lookups[evaluation]]
            yield Part(ranking | {"lookups": looked_up, "certified": certified[evaluation]}, _draw_consensus)
        elif ranking["method"] == "brand_index":
            beside = {
                "history": histories[topic, ranking["language"]],
                # Merges and renames also change the past that the chart shows.
                "display": display[topic],
                "others": [columns(other, *_BESIDE) for other in by_topic[topic] if other is not ranking],
            }
            yield Part(ranking | beside, _draw_brand_index)


def _draw_consensus(db: DuckDBPyConnection, renderer: Renderer, rankings: Sequence[Row]) -> Iterator[Files]:
    stages = snapshot_tables(db, (ranking["snapshot_id"] for ranking in rankings), _STAGES)
    for ranking in rankings:
        tables = stages[ranking["snapshot_id"]]
        scores = {score["name"]: score for score in tables["scores"]}
        rows = [row | columns(scores[row["members"][0]], *_PARTS) for row in _with_evidence(ranking, tables)]
        yield _files(
            renderer,
            ranking,
            rows,
            tables,
            data_columns=_PARTS,
            places=_places(ranking, tables),
            picked_by={pick["name"]: pick["model"] for pick in tables["picks"]},
            slop_weights=SLOP_WEIGHTS,
        )


def _draw_brand_index(db: DuckDBPyConnection, renderer: Renderer, rankings: Sequence[Row]) -> Iterator[Files]:
    stages = snapshot_tables(db, (ranking["snapshot_id"] for ranking in rankings), _STAGES)
    past_ids = listed(past["snapshot_id"] for ranking in rankings for past in ranking["history"])
    past_rows = grouped(fetch(db, f"FROM snapshot_rankings WHERE snapshot_id IN ({past_ids})"), "snapshot_id")
    for ranking in rankings:
        tables = stages[ranking["snapshot_id"]]
        rows = _with_evidence(ranking, tables)
        history = [
            past | {"scores": {row["item_id"]: row["score"] for row in past_rows[past["snapshot_id"]]}}
            for past in ranking["history"]
        ]
        chart = history_chart(rows, history) if len(history) > 1 else None
        yield _files(renderer, ranking, rows, tables, data_columns=["members"], history=history, chart=chart)


def _with_evidence(ranking: Row, tables: dict[str, list[Row]]) -> list[Row]:
    entries = {(entry["model"], entry["position"]): entry for entry in tables["parsed_entries"]}
    picks = grouped(tables["picks"], "name")
    scores = {score["name"]: score["score"] for score in tables["scores"]}
    rows = []
    for row in ranking["rows"]:
        # In a merged row each model counts once, at its best rank.
        votes: dict[str, Row] = {}
        for pick in sorted(
            (pick for name in row["members"] for pick in picks[name]), key=lambda p: p["rank"]
        ):
            entry = entries[pick["model"], pick["position"]]
            votes.setdefault(pick["model"], pick | {"reason": entry["reasoning"] or entry["detail"]})
        evidence = {
            "votes": votes,
            "appearances": len(votes),
            "member_scores": [scores[m] for m in row["members"]],
        }
        rows.append(row | evidence)
    return rows


def _places(ranking: Row, tables: dict[str, list[Row]]) -> dict[str, Row]:
    """Each item's newest look-up. One under the item's own name comes before one under another spelling."""
    lookups = {lookup["name"]: lookup for lookup in ranking["lookups"]}
    spellings = [(row["raw_name"], row["canonical_name"]) for row in tables["normalised_names"]]
    meant = items_meant(list(lookups), spellings, None) if lookups else {}
    pairs = sorted((name == item, name, item) for name, items in meant.items() for item in items)
    return {item: lookups[name] for _, name, item in pairs}


def _files(
    renderer: Renderer,
    ranking: Row,
    rows: list[Row],
    tables: dict[str, list[Row]],
    data_columns: Sequence[str],
    **more: object,
) -> Files:
    folder, language, replies = ranking["folder"], ranking["language"], tables["raw_responses"]
    merges = {
        (row["raw_name"], row["canonical_name"]): row
        for row in tables["normalised_names"]
        if row["raw_name"] != row["canonical_name"]
    }
    shown = {
        **tables,
        "ranking": ranking,
        "rows": rows,
        "voters": [reply for reply in replies if reply["usable"]],
        "replies": grouped(replies, "model"),
        "entries": grouped(tables["parsed_entries"], "model"),
        "merges": list(merges.values()),
        "flagged": list(grouped(tables["flagged_entries"], "name", "flag").values()),
    }
    table = [
        columns(
            row, "rank", "name", "score", *data_columns, "appearances", "rank_low", "rank_high", "item_id"
        )
        | columns(ranking, "completeness")
        for row in rows
    ]
    votes = [
        columns(row, "item_id") | columns(vote, "model", "rank", "raw_name", "weight", "contribution")
        for row in rows
        for vote in row["votes"].values()
    ]
    page = f"{ranking['method']}/ranking.html"
    return (
        renderer.draw(
            page, f"{folder}/index.html", language, **shown, **more, json_ld=describe(ranking, rows)
        )
        | renderer.draw("panel/evidence.html", f"{folder}/replies.html", language, **shown)
        | data_files(ranking, table, votes=votes, **columns(ranking, "grade", "normalisation_state"))
    )
