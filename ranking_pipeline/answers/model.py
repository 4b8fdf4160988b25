"""Scores spans with the learned weights: a sum over terms, then two passes of decision trees.

Weights and scores are whole numbers, a thousand times the log of the odds, so that every machine adds
them up alike.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ranking_pipeline.answers.features import ZONES, Candidates, Terms
from ranking_pipeline.answers.lists import with_lists_whole
from ranking_pipeline.answers.neighbours import NEIGHBOUR_NAMES, neighbour_numbers

Table = NDArray[np.float64]
Scores = NDArray[np.int64]
# A span that the terms alone score under this is not shown to the trees.
HOPELESS = -5_500
_ROWS_AT_ONCE = 512


class Forest:
    """Boosted trees. A node is `[value]`, or `[value, column, limit, left, right]` if it has branches."""

    def __init__(self, trees: list[list[list[float]]]) -> None:
        self.trees = trees
        self.roots = np.cumsum([0, *map(len, trees[:-1])])
        # A leaf leads to itself, so that all trees can be walked in step.
        nodes = np.array([
            [*node[:3], root + node[3], root + node[4]] if node[1:] else [node[0], 0, 0, root + n, root + n]
            for root, tree in zip(self.roots.tolist(), trees, strict=True)
            for n, node in enumerate(tree)
        ])  # fmt: skip
        self.values, self.columns = nodes[:, 0].astype(np.int64), nodes[:, 1].astype(np.int64)
        self.limits, self.branches = nodes[:, 2].copy(), nodes[:, 3:].astype(np.int64).ravel()

    def scores(self, table: Table) -> Scores:
        chunks = [table[start : start + _ROWS_AT_ONCE] for start in range(0, len(table), _ROWS_AT_ONCE)]
        sums = (self.values[self._walk(chunk)[-1]].sum(axis=1) for chunk in chunks)
        return np.concatenate([np.zeros(0, np.int64), *sums])

    def effects(self, row: Table) -> Table:
        """How far each column moved one row's score, on the way down the trees."""
        path = np.concatenate(self._walk(row[None]))
        steps = np.diff(self.values[path], axis=0)
        return np.bincount(self.columns[path[:-1]].ravel(), steps.ravel(), len(row)).astype(np.float64)

    def _walk(self, table: Table) -> list[Scores]:
        cells, row_starts = table.ravel(), np.arange(len(table))[:, None] * table.shape[1]
        path = [np.tile(self.roots, (len(table), 1))]
        while len(path) < 2 or not np.array_equal(path[-1], path[-2]):
            nodes = path[-1]
            goes_right = cells.take(row_starts + self.columns.take(nodes)) > self.limits.take(nodes)
            path.append(self.branches.take(2 * nodes + goes_right))
        return path


@dataclass(frozen=True)
class Model:
    terms: list[dict[str, int]]  # There is one table of weights for each zone.
    passes: list[Forest]

    def zone_scores(self, terms: Sequence[Terms]) -> Scores:
        rows = [
            [
                sum(filter(None, map(weights.get, zone)))
                for weights, zone in zip(self.terms, zones, strict=True)
            ]
            for zones in terms
        ]
        return np.array(rows, dtype=np.int64).reshape(len(terms), len(ZONES))

    def scores(self, candidates: Candidates) -> tuple[Scores, list[Table]]:
        """Each span's score, and the table that each pass saw, which has no rows for hopeless spans."""
        zones = self.zone_scores(candidates.terms)
        scores, tables = zones.sum(axis=1), []
        if hopeful := hopeful_rows(zones):
            own, spans = own_columns(candidates, zones), [candidates.spans[n] for n in hopeful]
            for forest in self.passes:
                tables.append(np.hstack([own, neighbour_numbers(spans, scores[hopeful].tolist())]))
                scores[hopeful] = forest.scores(tables[-1])
        return np.array(with_lists_whole(candidates, scores.tolist()), dtype=np.int64), tables


def hopeful_rows(zones: Scores) -> list[int]:
    return [n for n, score in enumerate(zones.sum(axis=1).tolist()) if score >= HOPELESS]


def own_columns(candidates: Candidates, zones: Scores) -> Table:
    """The columns that are the same in each pass."""
    hopeful = hopeful_rows(zones)
    return np.hstack([candidates.numbers(hopeful), zones[hopeful]])


def column_names(candidates: Candidates) -> list[str]:
    return [*candidates.number_names(), *(f"{zone}.terms" for zone in ZONES), *NEIGHBOUR_NAMES]


def confidence_of(score: int) -> float:
    return round(1 / (1 + math.exp(-score / 1000)), 3)


def model_from(weights: dict[str, Any]) -> Model:
    return Model([weights["terms"][zone] for zone in ZONES], [Forest(trees) for trees in weights["passes"]])


@cache
def shipped_model() -> Model:
    return model_from(json.loads(resources.files(__package__).joinpath("weights.json").read_bytes()))
