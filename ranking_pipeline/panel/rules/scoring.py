"""What each vote is worth, and the ranking that the votes make."""

import polars as pl

from ranking_pipeline.panel.rules.choices import Rules
from ranking_pipeline.panel.rules.exact import UNIT, from_units, in_units, ratio
from ranking_pipeline.panel.tables import PICKS, SCORE_PARTS

TOP_PICK_MULTIPLIERS = {1: 2, 2: 1, 3: 0.6, 4: 0.35, 5: 0.2}
INDEX_RANKS = 10

_VOTER = ["evaluation_id", "model"]
_ITEM = ["evaluation_id", "name"]
_PARTS = [column.name for column in SCORE_PARTS]
_PARTS_AS_POINTS = [from_units(pl.col(part)) for part in _PARTS]
_rank = pl.col("rank")


def ballots(responses: pl.DataFrame, entries: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """One row per usable answer, with its weight and the length of its list."""
    lengths = entries.group_by(_VOTER).agg(length=pl.max_horizontal(pl.len().cast(pl.Int64), _rank.max()))
    return (
        responses.filter("usable")
        .select(*_VOTER, "weight")
        .join(lengths, on=_VOTER)
        .join(terms.select("evaluation_id", "list_size"), on="evaluation_id")
        .with_columns(length=pl.min_horizontal("length", "list_size"))
    )


def votes(credits: pl.DataFrame, flagged: pl.DataFrame, ballots: pl.DataFrame) -> pl.DataFrame:
    void = flagged.filter(~pl.col("still_scores"))
    return credits.join(void, on=[*_VOTER, "position", "name"], how="anti").join(ballots, on=_VOTER)


def consensus_picks(votes: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    size = pl.col("list_size" if rules.bonus_size == "list_size" else "length")
    half_multipliers = {rank: round(times * UNIT / 2) for rank, times in TOP_PICK_MULTIPLIERS.items()}
    halved = (pl.len().over(_ITEM) == 1) & (_rank > 1)
    picks = (
        votes.lazy()
        .with_columns(
            position_points=(pl.col("length") - _rank + 1) * in_units("weight"),
            top_pick_bonus=size * _rank.replace_strict(half_multipliers, default=0, return_dtype=pl.Int64),
            consensus_bonus=(2 * size + 4) // 5 * UNIT,  # ceil(0.4 x size), in whole numbers
        )
        .with_columns(
            *_PARTS_AS_POINTS,
            contribution=from_units(pl.sum_horizontal(_PARTS)) * pl.when(halved).then(0.5).otherwise(1),
        )
    )
    return PICKS.conform(picks.collect())


def consensus_scores(picks: pl.DataFrame, terms: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    shared = pl.col("appearances") > 1
    halved = ~shared & (pl.col("best_rank") > 1)
    cutoff = pl.col("list_size") if rules.lone_pick_cutoff is None else rules.lone_pick_cutoff
    scores = (
        _totals(picks)
        .join(terms.select("evaluation_id", "list_size"), on="evaluation_id")
        .with_columns(
            halved=halved,
            score=from_units(pl.sum_horizontal(_PARTS)) * pl.when(halved).then(0.5).otherwise(1),
        )
        # A lone pick sorts ahead of the shared items that it ties with, so those above it outscore it.
        .sort("score", shared, descending=[True, False])
        .with_columns(published=shared | (~halved & (shared.cum_sum().over("evaluation_id") < cutoff)))
    )
    return _ranked(scores)


def index_picks(votes: pl.DataFrame, divisors: pl.DataFrame) -> pl.DataFrame:
    points = (INDEX_RANKS + 1 - _rank) * in_units("weight")
    picks = (
        votes.filter(_rank <= INDEX_RANKS)
        .join(divisors, on="evaluation_id")
        .with_columns(
            position_points=from_units(points),
            top_pick_bonus=0,
            consensus_bonus=0,
            contribution=_index(points),
        )
    )
    return PICKS.conform(picks)


def index_scores(picks: pl.DataFrame, divisors: pl.DataFrame) -> pl.DataFrame:
    scores = _totals(picks).join(divisors, on="evaluation_id")
    return _ranked(scores.with_columns(score=_index(pl.col("position_points")), halved=False, published=True))


def index_divisors(panel: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    counted = panel.filter("usable") if rules.index_divisor == "usable" else panel
    return counted.group_by("evaluation_id").agg(total_weight=in_units("weight").sum())


def _index(points: pl.Expr) -> pl.Expr:
    return ratio(100 // INDEX_RANKS * points, pl.col("total_weight"))


def _totals(picks: pl.DataFrame) -> pl.DataFrame:
    parts = [in_units(part).sum() for part in _PARTS]
    return picks.group_by(_ITEM).agg(*parts, appearances=pl.len(), best_rank=_rank.min())


def _ranked(scores: pl.DataFrame) -> pl.DataFrame:
    rank = pl.when("published").then("score").rank("min", descending=True).over("evaluation_id")
    return scores.with_columns(*_PARTS_AS_POINTS, rank=rank.cast(pl.Int64)).sort(
        "evaluation_id", "rank", -pl.col("score"), pl.col("name").str.to_lowercase(), "name", nulls_last=True
    )
