"""The pages that belong to no one ranking, in English and in each script of Chinese that a ranking uses."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import cast

from duckdb import DuckDBPyConnection

from ranking_pipeline.core.config.settings import Settings
from ranking_pipeline.core.pages.drawing import Renderer, general_folder
from ranking_pipeline.core.pages.open_data import columns
from ranking_pipeline.core.pages.parts import Files, Part
from ranking_pipeline.core.pages.reading import Row, grouped
from ranking_pipeline.core.pages.wording import interface_language
from ranking_pipeline.core.queries import fetch
from ranking_pipeline.measured.agents.rules import RULES
from ranking_pipeline.measured.topic import MeasuredSettings
from ranking_pipeline.panel.rules.uncertainty import RESAMPLES
from ranking_pipeline.panel.topic import PanelSettings
from ranking_pipeline.publish.site.certificate_pages import verify_values

CARD_ROWS = 3
LOGGED_CHANGES = 500

_LEADERBOARD = """
    SELECT *, rank() OVER (PARTITION BY scope, scope_value ORDER BY accuracy DESC) AS rank
    FROM model_leaderboard ORDER BY scope DESC, scope_value, rank, model
"""
_LEADERBOARD_NOTICES = """
    SELECT notice, count(*) AS topics FROM topics
    WHERE notice <> '' AND topic IN (SELECT topic FROM published_snapshots WHERE method = 'consensus')
    GROUP BY notice ORDER BY notice
"""
_CORRECTIONS = """
    SELECT corrections.*, notice FROM corrections LEFT JOIN topics USING (topic)
    ORDER BY corrected_at DESC, topic, kind, subject, other, old_value
"""
_PANEL_CHANGES = f"""
    SELECT panel_changes.*, notice FROM panel_changes JOIN topics USING (topic)
    QUALIFY dense_rank() OVER (ORDER BY evaluated_at DESC, evaluation_id) <= {LOGGED_CHANGES + 1}
    ORDER BY evaluated_at DESC, evaluation_id, change, model
"""


def general_parts(
    db: DuckDBPyConnection, settings: Settings, rankings: Sequence[Row], certificates: Sequence[Row]
) -> Iterator[Part]:
    changes = list(grouped(fetch(db, _PANEL_CHANGES), "evaluation_id").values())
    cards = [_card(ranking) for ranking in rankings]
    pages: dict[str, Row] = {
        "index.html": {"cards": cards},
        "data.html": {"cards": [card | {"top": None} for card in cards]},
        "leaderboard.html": {
            "leaderboard": fetch(db, _LEADERBOARD),
            "notices": fetch(db, _LEADERBOARD_NOTICES),
            "sources": [
                columns(card, "folder", "question", "language")
                for card in cards
                if card["method"] == "consensus"
            ],
        },
        "verify.html": {"certificates": certificates} | verify_values(db),
        "corrections.html": {"corrections": fetch(db, _CORRECTIONS)},
        "panel-changes.html": {
            "changes": changes[:LOGGED_CHANGES],
            "truncated": len(changes) > LOGGED_CHANGES,
        },
        "methods.html": {
            "resamples": RESAMPLES,
            "quality_rules": RULES,
            "rules": cast(PanelSettings, settings).rules.model_dump(),
            "refresh_days": cast(MeasuredSettings, settings).measured.refresh_days,
            "hold_above_share": cast(MeasuredSettings, settings).measured.hold_above_share,
        },
    }
    languages = sorted({"en", *(interface_language(row["language"]) for row in [*cards, *certificates])})
    for language in languages:
        for page, values in pages.items():
            yield Part((page, language, values | {"languages": languages}), _draw_pages)
    for file in files(__package__).joinpath("static").iterdir():
        yield Part(file.name, _copy_static)


def _card(ranking: Row) -> Row:
    about = ("folder", "question", "language", "method", "category", "notice", "evaluated_at", "grade")
    top = [columns(row, "rank", "name", "score") for row in ranking["rows"][:CARD_ROWS]]
    tied = sum(row["rank"] == top[-1]["rank"] for row in ranking["rows"][CARD_ROWS:])
    return columns(ranking, *about) | {
        "top": top,
        "more_tied": tied,
        "interface": interface_language(ranking["language"]),
    }


def _draw_pages(
    db: DuckDBPyConnection, renderer: Renderer, pages: Sequence[tuple[str, str, Row]]
) -> Iterator[Files]:
    for page, language, values in pages:
        yield renderer.draw(
            page.replace("leader", "consensus/leader"),
            general_folder(language) + page,
            language,
            page=page,
            **values,
        )


def _copy_static(db: DuckDBPyConnection, renderer: Renderer, names: Sequence[str]) -> Iterator[Files]:
    for name in names:
        yield {name: files(__package__).joinpath("static").joinpath(name).read_bytes()}
