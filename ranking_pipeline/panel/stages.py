"""The whole of both panel methods: each stage's rows, derived on demand from the evidence."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

import polars as pl

from ranking_pipeline.core.hashing import digest
from ranking_pipeline.core.schema import Table
from ranking_pipeline.core.tables import EVALUATIONS
from ranking_pipeline.panel import tables as t
from ranking_pipeline.panel.brand_index.normaliser import Normalisation
from ranking_pipeline.panel.consensus import quality
from ranking_pipeline.panel.rules import flags, gate, naming, scoring
from ranking_pipeline.panel.rules.evidence import Evidence
from ranking_pipeline.panel.rules.reading import read_replies
from ranking_pipeline.panel.rules.uncertainty import rank_intervals

STAGES = (
    t.RAW_RESPONSES,
    t.PARSED_ENTRIES,
    t.NORMALISED_NAMES,
    t.NEAR_MISSES,
    t.FLAGGED_ENTRIES,
    t.PICKS,
    t.SCORES,
    t.RANK_INTERVALS,
    t.MODEL_ACCURACY,
    t.SLOP_SCORES,
    EVALUATIONS,
)
# What `results_hash` covers. Stored hashes rest on this list.
HASHED_RESULTS = {
    t.SCORES: ("name", "rank", "score", "appearances"),
    t.PICKS: ("model", "name", "rank", "contribution"),
    t.MODEL_ACCURACY: ("model", "accuracy"),
    t.SLOP_SCORES: ("slop_score",),
    EVALUATIONS: ("completeness", "grade", "normalisation_state"),
}

Derived = dict[Table, pl.DataFrame]


class Stages:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.rules, self.terms = evidence, evidence.rules, evidence.terms
        self._rows: Derived = {}

    def rows(self, table: Table) -> pl.DataFrame:
        """`scores` lacks `item_id` here, since that comes from the topic's history."""
        if table not in self._rows:
            self._rows |= self.derive(table)
        return self._rows[table]

    def derive(self, table: Table) -> Derived:
        """The rows of `table`, and of any other that the same work gives."""
        if table in (t.RAW_RESPONSES, t.PARSED_ENTRIES):
            read = read_replies(self.evidence.replies, self.terms, self.rules.method)
            return dict(zip((t.RAW_RESPONSES, t.PARSED_ENTRIES), read, strict=True))
        if table in (t.NORMALISED_NAMES, t.NEAR_MISSES):
            named = naming.name_items(self.rows(t.PARSED_ENTRIES), self.evidence, self._normalisations)
            return dict(zip((t.NORMALISED_NAMES, t.NEAR_MISSES), named, strict=True))
        steps: dict[Table, Callable[[], pl.DataFrame]] = {
            t.FLAGGED_ENTRIES: lambda: flags.flag_entries(self._credits, self.evidence),
            t.PICKS: self._picks,
            t.SCORES: self._scores,
            t.RANK_INTERVALS: self._rank_intervals,
            t.MODEL_ACCURACY: lambda: self._consensus_only(table, quality.model_accuracy),
            t.SLOP_SCORES: lambda: self._consensus_only(table, quality.slop_scores),
            EVALUATIONS: self._evaluations,
        }
        return {table: steps[table]()}

    def incomplete(self) -> dict[str, str]:
        return gate.incomplete(self.rows(EVALUATIONS), self._panel, self.rules)

    def without_consensus(self) -> dict[str, str]:
        return gate.without_consensus(self.rows(EVALUATIONS), self.rows(t.SCORES), self.rules)

    def results_hashes(self) -> dict[str, str]:
        return results_hashes({table: self.rows(table) for table in HASHED_RESULTS})

    @cached_property
    def _normalisations(self) -> dict[str, Normalisation]:
        return naming.normalisations(self.rows(t.PARSED_ENTRIES), self.evidence)

    @cached_property
    def _credits(self) -> pl.DataFrame:
        return naming.credit_entries(self.rows(t.PARSED_ENTRIES), self.rows(t.NORMALISED_NAMES))

    @cached_property
    def _panel(self) -> pl.DataFrame:
        return gate.panel_members(self.rows(t.RAW_RESPONSES), self.terms)

    def _picks(self) -> pl.DataFrame:
        ballots = scoring.ballots(self.rows(t.RAW_RESPONSES), self.rows(t.PARSED_ENTRIES), self.terms)
        votes = scoring.votes(self._credits, self.rows(t.FLAGGED_ENTRIES), ballots)
        if self.rules.method == "consensus":
            picks = scoring.consensus_picks(votes, self.rules)
        else:
            picks = scoring.index_picks(votes, scoring.index_divisors(self._panel, self.rules))
        return picks.sort("evaluation_id", "model", "position", "name")

    def _scores(self) -> pl.DataFrame:
        if self.rules.method == "consensus":
            return scoring.consensus_scores(self.rows(t.PICKS), self.terms, self.rules)
        return scoring.index_scores(self.rows(t.PICKS), scoring.index_divisors(self._panel, self.rules))

    def _rank_intervals(self) -> pl.DataFrame:
        return rank_intervals(
            self.rows(t.PICKS), self.rows(t.SCORES), self.rows(t.RAW_RESPONSES), self.rules.method
        )

    def _consensus_only(self, table: Table, measure: Callable[..., pl.DataFrame]) -> pl.DataFrame:
        if self.rules.method != "consensus":
            return table.frame()
        return measure(self._credits, *map(self.rows, (t.FLAGGED_ENTRIES, t.PICKS, t.SCORES)), self.terms)

    def _evaluations(self) -> pl.DataFrame:
        latest = self.rows(t.RAW_RESPONSES).group_by("evaluation_id").agg(evaluated_at=pl.max("answered_at"))
        graded = (
            self.terms.drop("panel", "weights")
            .join(gate.completeness(self._panel, self.rules), on="evaluation_id")
            .join(latest, on="evaluation_id")
            .sort("evaluated_at", "label")
        )
        unverified = self._unverified_places() if self.rules.kind == "place" else None
        return EVALUATIONS.frame(
            row
            | {
                "method": self.rules.method,
                "kind": self.rules.kind,
                "normalisation_state": (normalised := self._normalisations[row["evaluation_id"]]).state,
                "normaliser": normalised.model,
                "invented_names": normalised.invented,
                "unverified_places": None if unverified is None else unverified[row["evaluation_id"]],
            }
            for row in graded.iter_rows(named=True)
        )

    def _unverified_places(self) -> dict[str, list[str]]:
        verdicts = flags.place_verdicts(self._credits, self.evidence.place_lookups)
        unverified = defaultdict(list)
        for evaluation, name in (
            self.rows(t.SCORES).filter("published").select("evaluation_id", "name").rows()
        ):
            if name not in verdicts.get(evaluation, {}):
                unverified[evaluation].append(name)
        return unverified


def results_hashes(results: Derived) -> dict[str, str]:
    """Per evaluation. Numbers enter as whole millionths, which hides last-digit noise between machines."""
    parts = defaultdict[str, dict[str, str]](dict)
    for table, columns in HASHED_RESULTS.items():
        rows = results[table].select("evaluation_id", *columns)
        # The small offset keeps values that end in exactly half a millionth off the rounding boundary.
        whole = rows.with_columns((pl.col(pl.Float64) * 1e6 + 0.001).round().cast(pl.Int64)).sort(columns)
        for (evaluation,), group in whole.group_by("evaluation_id"):
            parts[str(evaluation)][table.name] = digest(group.drop("evaluation_id").rows())
    return {evaluation: digest(hashes) for evaluation, hashes in parts.items()}
