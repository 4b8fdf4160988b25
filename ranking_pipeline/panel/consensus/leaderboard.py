"""The leaderboard of models, and a page for each model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from duckdb import DuckDBPyConnection

from ranking_pipeline.core.hashing import canonical_json
from ranking_pipeline.core.pages import addresses
from ranking_pipeline.core.pages.method_pages import GeneralFacts
from ranking_pipeline.core.pages.parts import Part, general_page
from ranking_pipeline.core.pages.reading import Row, grouped
from ranking_pipeline.core.queries import fetch
from ranking_pipeline.panel.site import model_behind

RECENT = 30

# Several runs of one model in an evaluation count as one result, which is their mean.
_RESULTS = """
    CREATE OR REPLACE TEMP TABLE results AS
    SELECT topic, kind, category, own.*
    FROM (
        SELECT
            snapshot_id, behind AS model, avg(accuracy::DECIMAL(18, 9))::DECIMAL(18, 9) AS accuracy,
            count(*) AS answers, sum(flags) AS flags, sum(vague_entries) AS vague_entries
        FROM every_revision.model_accuracy
        JOIN (SELECT unnest(?::TEXT[]) AS model, unnest(?::TEXT[]) AS behind) USING (model)
        GROUP BY ALL
    ) AS own
    JOIN published_snapshots USING (snapshot_id)
    JOIN (SELECT snapshot_id, kind FROM every_revision.evaluations) USING (snapshot_id)
    JOIN topics USING (topic)
"""
_BOARDS = """
    SELECT
        CASE grouping(kind, category) WHEN 1 THEN 'kind' WHEN 2 THEN 'category' ELSE 'overall' END AS scope,
        coalesce(kind, category, '') AS scope_value,
        model, round(avg(accuracy), 9) AS accuracy, count(*) AS evaluations,
        min(accuracy)::DOUBLE AS lowest, max(accuracy)::DOUBLE AS highest,
        sum(flags) AS flags, sum(vague_entries) AS vague_entries
    FROM results
    GROUP BY GROUPING SETS ((model), (model, kind), (model, category))
    HAVING grouping(category) = 1 OR category <> ''
    ORDER BY scope DESC, scope_value, 4 DESC, model
"""
# Only rankings that are still on the site, since each row links to its page.
_RECENT = f"""
    WITH recent AS (
        SELECT model, unnest(
            arg_max(struct_pack(snapshot_id, accuracy := accuracy::DOUBLE, answers), position, {RECENT}),
            recursive := true
        )
        FROM results
        JOIN (
            SELECT snapshot_id, row_number() OVER (ORDER BY evaluated_at, evaluation_id) AS position
            FROM published_snapshots SEMI JOIN published_rankings USING (topic, language)
        ) USING (snapshot_id)
        GROUP BY model
    )
    SELECT model, accuracy, answers, topic, language, label, question, evaluated_at
    FROM recent JOIN every_revision.evaluations USING (snapshot_id)
    ORDER BY evaluated_at DESC, evaluation_id
"""


@lru_cache(maxsize=1 << 10)
def model_page(label: str) -> str:
    return f"models/{addresses.slug(model_behind(label))}.html"


def leaderboard_parts(db: DuckDBPyConnection, facts: GeneralFacts) -> Iterator[Part]:
    labels = [
        label
        for (label,) in db.execute("SELECT DISTINCT model FROM every_revision.model_accuracy").fetchall()
    ]
    db.execute(_RESULTS, [labels, list(map(model_behind, labels))])
    boards, recent = fetch(db, _BOARDS), grouped(fetch(db, _RECENT), "model")
    for board in grouped(boards, "scope", "scope_value").values():
        _add_ranks(board, facts.settings.site.ranked_from_evaluations)
    for row in boards:
        row["page"] = model_page(row["model"])
        row["category"] = facts.categories.get(row["scope_value"], row["scope_value"])
    topics = grouped(fetch(db, "SELECT DISTINCT model, topic FROM results"), "model")
    counted = {row["topic"] for rows in topics.values() for row in rows}
    yield from general_page(
        "consensus/leaderboard.html",
        "leaderboard.html",
        facts.languages,
        boards=boards,
        notices=_notices(facts, counted),
    )
    for model, rows in grouped(boards, "model").items():
        notices = _notices(facts, {row["topic"] for row in topics[model]})
        values = {"model": model, "boards": rows, "recent": recent[model], "notices": notices}
        yield from general_page("consensus/model.html", model_page(model), facts.languages, **values)


def _add_ranks(board: Sequence[Row], least_evaluations: int) -> None:
    """A model with few evaluations gets no rank, and takes none from another."""
    ranked = [row["accuracy"] for row in board if row["evaluations"] >= least_evaluations]
    for row in board:
        row["rank"] = ranked.index(row["accuracy"]) + 1 if row["evaluations"] >= least_evaluations else None
        row["ranked"] = len(ranked)


def _notices(facts: GeneralFacts, topics: set[str]) -> list[tuple[object, int]]:
    """Each distinct notice among these topics, with the number of them that have it."""
    notices = [facts.notices[topic] for topic in sorted(topics) if facts.notices[topic]]
    by_text = {canonical_json(notice): notice for notice in notices}
    return [(by_text[text], count) for text, count in Counter(map(canonical_json, notices)).items()]
