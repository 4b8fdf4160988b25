"""Compares the newest downloads with the pages that are up: which models carry over, and what is held."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from ranking_pipeline.core.ids import item_id
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.snapshots import files_of
from ranking_pipeline.measured.plan import PlannedPage, Snapshot
from ranking_pipeline.measured.rules.hold import Hold, RankedModel, RefreshedPage, hold, top_three_changed
from ranking_pipeline.measured.tables import MEASURED_SCORES


@dataclass(frozen=True)
class Change:
    previous_evaluation_id: str
    before: list[RankedModel]
    after: list[RankedModel]

    @property
    def changed(self) -> bool:
        return top_three_changed(self.before, self.after)


class Changes:
    """`drafts` are those of every page in the home, whichever the run is for."""

    def __init__(self, record: Record, drafts: Sequence[PlannedPage], hold_above_share: float) -> None:
        self._record, self._drafts, self._share = record, drafts, hold_above_share
        self._scores: dict[str, pl.DataFrame] = {}

    @cached_property
    def refresh(self) -> Hold:
        pages = [
            RefreshedPage(
                draft.topic.id, draft.topic.dataset, change.changed, _is_up(draft), _was_held(draft)
            )
            for draft in self._drafts
            if (change := self.change(draft))
        ]
        return hold(pages, self._share)

    def change(self, draft: PlannedPage) -> Change | None:
        """None for a page that is refused, or that was never published on an older download."""
        previous = _previous(draft)
        if not draft.newest or previous is None or draft.page.problems:
            return None
        return Change(previous["evaluation_id"], list(self._placed(previous).values()), _placed_now(draft))

    def is_held(self, draft: PlannedPage) -> bool:
        # An undo can lead back to a revision that was held, and must not let it through.
        history, is_same = draft.history, draft.settings.is_same_page
        if any(s["waits_for"] == "release" and is_same(s["settings"]) for s in history.snapshots):
            return not any(is_same(s["settings"]) for s in history.published)
        return draft.newest and not _is_up(draft) and draft.topic.dataset in self.refresh.datasets

    def item_ids(self, draft: PlannedPage) -> list[str]:
        """One per model on the page. A model keeps its id for as long as one of its listings carries over."""
        published = [
            s for each in self._drafts if each.topic.id == draft.topic.id for s in each.history.published
        ]
        known = (
            self._placed(max(published, key=lambda s: (s["label"], s["committed_at"]))) if published else {}
        )
        taken, ids, repeats = set(known), [], Counter[str]()
        for placed in _placed_now(draft):
            same = [each for each, old in known.items() if old.is_same_model(placed)]
            if same:
                ids.append(max(same, key=lambda each: len(known[each].listings & placed.listings)))
                del known[ids[-1]]
                continue
            # Brand and model number are no key: two distinct models can share them.
            name = placed.name.casefold()
            while (fresh := item_id(draft.topic.id, f"{name}#{repeats[name]}")) in taken:
                repeats[name] += 1
            taken.add(fresh)
            ids.append(fresh)
        return ids

    def _placed(self, snapshot: Snapshot) -> dict[str, RankedModel]:
        (file,) = files_of(MEASURED_SCORES, snapshot["stage_files"])
        if file not in self._scores:
            self._scores[file] = self._record.read_files(MEASURED_SCORES, [file])
        rows = self._scores[file].filter(evaluation_id=snapshot["evaluation_id"]).sort("place")
        return {
            item: RankedModel.of(rank, names)
            for item, rank, names in rows.select("item_id", "rank", "listings").rows()
        }


def _placed_now(draft: PlannedPage) -> list[RankedModel]:
    """Pages that were stored under version 1 of the rules name a listing by its two cells in full."""
    return [
        RankedModel.of(
            scored.rank,
            [
                *scored.model.listing_names,
                *(each.brand + each.model_number for each in scored.model.listings),
            ],
        )
        for scored in draft.page.ranking
    ]


def _previous(draft: PlannedPage) -> Snapshot | None:
    return next((s for s in reversed(draft.history.published) if s["label"] < draft.download.label), None)


def _is_up(draft: PlannedPage) -> bool:
    return any(snapshot["evaluation_id"] == draft.evaluation_id for snapshot in draft.history.published)


def _was_held(draft: PlannedPage) -> bool:
    since = (_previous(draft) or {}).get("label", "")
    return any(
        s["waits_for"] == "release"
        and s["label"] > since
        and s["evaluation_id"] not in draft.history.excluded
        for s in draft.history.snapshots
    )
