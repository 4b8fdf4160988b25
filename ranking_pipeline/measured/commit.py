"""Stores the stages of the pending pages, and commits each with its verdict."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.hashing import digest
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.schema import Table
from ranking_pipeline.core.snapshots import commit, rows_of
from ranking_pipeline.measured.agents.page_review import STAGES, review_pages
from ranking_pipeline.measured.changes import Changes
from ranking_pipeline.measured.mistakes import mistyped_values
from ranking_pipeline.measured.plan import PlannedPage, Snapshot, plan
from ranking_pipeline.measured.results import Row, page_hash
from ranking_pipeline.measured.rows import ROWS, evaluation_row, verdict_row
from ranking_pipeline.measured.rules.hold import top_three_names
from ranking_pipeline.measured.tables import MEASURED_SNAPSHOTS, PAGE_VERDICTS
from ranking_pipeline.measured.topic import MeasuredSettings

# The pages of a run share one file per stage.
_SCOPE = "measured"
_KEY_LENGTH = 24


@dataclass(frozen=True)
class Committed:
    """`refused` is of this call only, so that one bad page does not fail every later run."""

    snapshots: pl.DataFrame
    refused: list[str]
    still_refused: list[str]
    held: list[str]
    without_data: list[str]
    near_duplicates: list[str]
    mistyped: list[str]


class Batch:
    """The pages that lack their current revision. Every stage is derived from the evidence itself."""

    def __init__(self, home: Home, only: Collection[str] = ()) -> None:
        self.home, self.record, self.plan = home, Record(home), plan(home, only)
        settings = load_settings(home, MeasuredSettings)
        self.changes = Changes(self.record, self.plan.drafts, settings.measured.hold_above_share)
        self.reviews = review_pages(self.record, settings.agents, self.plan.drafts, self.changes.is_held)
        for each in self.reviews.values():
            each.draft.settings = each.draft.settings.model_copy(update={"agents": each.key})

    def problems(self, draft: PlannedPage) -> list[str]:
        """The final word on an evaluation: whatever is listed here keeps it from being published."""
        if draft.settings.excluded:
            return ["excluded by an editor"]
        if restored := _restored(draft):
            return list(restored["problems"])
        review = self.reviews.get(draft.evaluation_id)
        return draft.page.problems or (review.problems if review else [])

    def rows(self, table: Table) -> list[Row]:
        return [
            row | {"evaluation_id": draft.evaluation_id}
            for draft in self.plan.pending
            for row in self._rows(table, draft)
        ]

    def _rows(self, table: Table, draft: PlannedPage) -> Iterable[Row]:
        if table is PAGE_VERDICTS:
            return [verdict_row(draft, self.problems(draft))]
        if table in ROWS:
            return ROWS[table](draft, self.changes)
        review = self.reviews.get(draft.evaluation_id)
        if restored := _restored(draft):
            return rows_of(self.record, table, restored).to_dicts()
        return review.rows(table) if review else []

    def store(self, table: Table, rows: Sequence[Row]) -> str:
        key = digest(rows)[:_KEY_LENGTH]
        file = self.record.find(table, _SCOPE, key)
        return (
            file
            if file and not self.record.damage(file)
            else self.record.put(table, _SCOPE, key, table.frame(rows))
        )

    def rows_to_show(self, table: Table) -> pl.DataFrame:
        """Stores the pending rows. With nothing pending, the current revisions' rows."""
        if self.plan.pending:
            return self.record.read_files(table, [self.store(table, self.rows(table))])
        current = [draft.history.current[draft.evaluation_id] for draft in self.plan.chosen]
        return pl.concat([table.frame(), *(rows_of(self.record, table, snapshot) for snapshot in current)])


def commit_pages(home: Home, only: Collection[str] = ()) -> Committed:
    with Record(home).lock("measured-pages"):
        batch = Batch(home, only)
        committed = _commit(batch) if batch.plan.pending else []
    unchanged = [
        draft.history.current[draft.evaluation_id] for draft in batch.plan.chosen if not draft.is_pending
    ]
    snapshots = {snapshot["evaluation_id"]: snapshot for snapshot in (*committed, *unchanged)}
    waiting = [
        draft
        for draft in batch.plan.chosen
        if draft.newest
        and snapshots[draft.evaluation_id]["passed"]
        and snapshots[draft.evaluation_id]["waits_for"] == "release"
        and snapshots[draft.evaluation_id]["content_hash"] not in draft.history.approved
    ]
    return Committed(
        MEASURED_SNAPSHOTS.frame(snapshots.values()),
        refused=[*batch.plan.problems, *_refusals(committed)],
        still_refused=_refusals(unchanged),
        held=_what_changed(batch, waiting),
        without_data=batch.plan.without_data,
        near_duplicates=[
            f"{each.draft.topic.id}: {warning}"
            for evaluation, each in batch.reviews.items()
            if evaluation in snapshots
            for warning in each.warnings
        ],
        mistyped=sorted(
            {
                f"{draft.topic.id}: {mistake}"
                for draft in batch.plan.chosen
                for mistake in mistyped_values(draft.page)
            }
        ),
    )


def _restored(draft: PlannedPage) -> Snapshot | None:
    """An older evaluation that is no longer excluded comes back as it was, with its verdicts."""
    same = (
        []
        if draft.newest
        else [s for s in draft.history.snapshots if s["revision"] == draft.settings.revision]
    )
    return same[-1] if same else None


def _commit(batch: Batch) -> list[Row]:
    pending = batch.plan.pending
    verdicts = [verdict_row(draft, batch.problems(draft)) for draft in pending]
    stage_files = [batch.store(table, batch.rows(table)) for table in (*ROWS, PAGE_VERDICTS, *STAGES)]
    snapshots: dict[str, list[Row]] = {}
    for draft, verdict in zip(pending, verdicts, strict=True):
        snapshots.setdefault(draft.partition, []).append(
            evaluation_row(draft)
            | verdict
            | {
                "revision": draft.settings.revision,
                "results_hash": page_hash(draft.page, draft.settings),
                "waits_for": _waits_for(batch, draft, verdict["passed"]),
                "withdrawn": draft.settings.excluded,
                "settings": draft.settings.as_json,
                "evidence_files": [each.record_file for each in (draft.download, draft.price) if each],
                "stage_files": stage_files,
            }
        )
    return [
        snapshot
        for partition, rows in snapshots.items()
        for snapshot in commit(batch.record, MEASURED_SNAPSHOTS, partition, rows).to_dicts()
    ]


def _waits_for(batch: Batch, draft: PlannedPage, passed: bool) -> str:
    """An editor's approval comes first, so that releasing a refresh cannot stand in for it."""
    if restored := _restored(draft):
        return str(restored["waits_for"])
    if passed and draft.settings.approval == "editor":
        return "editor"
    review = batch.reviews.get(draft.evaluation_id)
    # A held page that a judge refused is marked too, so that no later download thins out its hold.
    is_held = review and not review.releases_hold and batch.changes.is_held(draft)
    return "release" if is_held else ""


def _refusals(snapshots: Sequence[Row]) -> list[str]:
    return [
        f"{snapshot['topic']}: {problem}"
        for snapshot in snapshots
        if not snapshot["withdrawn"]
        for problem in snapshot["problems"]
    ]


def _what_changed(batch: Batch, waiting: Sequence[PlannedPage]) -> list[str]:
    if not waiting:
        return []
    refresh = batch.changes.refresh
    lines = [
        f"The refresh is held, and the old pages stay up: the top 3 changed on "
        f"{len(refresh.changed_pages)} of {refresh.refreshed_pages} pages. "
        "`ranking-pipeline review release` publishes it."
    ]
    for draft in batch.plan.drafts:
        if draft.topic.id in refresh.changed_pages and (change := batch.changes.change(draft)):
            before, after = (", ".join(top_three_names(page)) for page in (change.before, change.after))
            lines.append(f"{draft.topic.id}: was {before}; would be {after}")
    return list(dict.fromkeys(lines))
