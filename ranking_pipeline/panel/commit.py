"""Writes the snapshots of a partition's pending evaluations, each with the gate's verdict."""

from dataclasses import dataclass

import polars as pl

from ranking_pipeline.core.home import Home
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.snapshots import commit
from ranking_pipeline.core.tables import EVALUATIONS
from ranking_pipeline.panel.batch import Batch
from ranking_pipeline.panel.stages import STAGES
from ranking_pipeline.panel.tables import SNAPSHOTS


@dataclass(frozen=True)
class Committed:
    """The refusals are those of this call only, so one bad week does not fail a topic for ever."""

    snapshots: pl.DataFrame
    incomplete: dict[str, str]
    without_consensus: dict[str, str]


def commit_partition(home: Home, partition: str) -> Committed:
    # The collector's lock, so that an evaluation which another run is still asking is not judged half-way.
    with Record(home).lock(f"collect-{partition}"):
        batch = Batch(home, partition)
        if not batch.pending:
            return Committed(batch.rows_to_show(SNAPSHOTS), {}, {})
        withdrawn = {
            evaluation for evaluation, pending in batch.pending.items() if pending.terms["withdrawn"]
        }
        refusals = [
            {evaluation: problem for evaluation, problem in found.items() if evaluation not in withdrawn}
            for found in (batch.incomplete(), batch.without_consensus())
        ]
        snapshots = commit(batch.record, SNAPSHOTS, partition, _drafts(batch, refusals))
    return Committed(snapshots.reverse(), *refusals)


def _drafts(batch: Batch, refusals: list[dict[str, str]]) -> list[dict[str, object]]:
    for table in STAGES:
        batch.rows(table)
    stage_files = zip(*map(batch.files, STAGES), strict=True)
    evaluations = batch.rows(EVALUATIONS).rows_by_key(
        "evaluation_id", named=True, unique=True, include_key=True
    )
    results_hashes = batch.results_hashes()
    drafts = []
    for (evaluation, pending), files in zip(batch.pending.items(), stage_files, strict=True):
        withdrawn = pending.terms["withdrawn"]
        problems = (
            ["excluded by an editor"] if withdrawn else [r[evaluation] for r in refusals if evaluation in r]
        )
        drafts.append(
            evaluations[evaluation]
            | {
                "revision": pending.revision,
                "results_hash": results_hashes[evaluation],
                "passed": not problems,
                "problems": problems,
                "waits_for": "editor" if batch.topic.approval == "editor" else "",
                "withdrawn": withdrawn,
                "settings": pending.settings,
                "evidence_files": pending.evidence_files,
                "stage_files": list(files),
            }
        )
    return drafts
