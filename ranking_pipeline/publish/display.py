"""Renames, and a brand index's accepted merges: decisions that change what is shown and no stored score."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection

from ranking_pipeline.core.config.decisions import Decision, Merges, with_rows
from ranking_pipeline.core.queries import fetch
from ranking_pipeline.names import spelling_key
from ranking_pipeline.panel.rules.flags import items_meant
from ranking_pipeline.panel.rules.items import own_id
from ranking_pipeline.publish.people_files import recorded_decisions
from ranking_pipeline.publish.tables import DISPLAY_ITEMS

_ITEMS = """
    SELECT name, item_id, list(DISTINCT raw_name) AS raw_names, list(DISTINCT snapshot_id) AS snapshots
    FROM (
        SELECT snapshot_id, name, item_id, raw_name FROM every_revision.scores
        JOIN (SELECT snapshot_id, raw_name, canonical_name AS name FROM every_revision.normalised_names)
            USING (snapshot_id, name)
        UNION ALL SELECT snapshot_id, name, item_id, name FROM every_revision.measured_scores
    )
    WHERE snapshot_id IN (
        SELECT snapshot_id FROM snapshot_status WHERE topic = ? AND status IN ('published', 'waiting')
    )
    GROUP BY ALL ORDER BY name, item_id
"""
_IS_BRAND_INDEX = "SELECT 1 FROM snapshots WHERE topic = ? AND method = 'brand_index' LIMIT 1"

Clash = tuple[str, list[Decision]]


def display_items(db: DuckDBPyConnection) -> pl.DataFrame:
    rows = []
    for topic, decisions in recorded_decisions(db).items():
        display = Display(db, topic, decisions)
        shown_as, names = display.shown_as, display.names
        rows += [
            {
                "topic": topic,
                "item_id": id_,
                "shown_as": shown_as.get(id_, id_),
                "display_name": names.get(id_),
            }
            for id_ in sorted(shown_as | names)
        ]
    return DISPLAY_ITEMS.frame(rows)


class Display:
    """How one topic's items are shown. A decision that clashes is left out, and `refusals` says why."""

    def __init__(self, db: DuckDBPyConnection, topic: str, decisions: Sequence[Decision]) -> None:
        self._db, self._topic = db, topic
        self.refusals: list[str] = []
        self.shown_as = self._merged_rows(decisions)
        renames = self._ids_of([d for d in decisions if d.kind == "rename"])
        # Leaving one out brings its old name back, which another may then clash with.
        while renames and (clash := next(self._clashes(renames), None)):
            self.refusals.append(with_rows(*clash))
            renames = {rename: ids for rename, ids in renames.items() if rename not in clash[1]}
        self.names = {id_: rename.value for rename, ids in renames.items() for id_ in ids}

    @cached_property
    def _items(self) -> list[dict[str, Any]]:
        return fetch(self._db, _ITEMS, self._topic)

    def _meant(self, typed: list[str]) -> dict[str, set[str]]:
        return items_meant(typed, [(raw, i["name"]) for i in self._items for raw in i["raw_names"]], None)

    def _merged_rows(self, decisions: Sequence[Decision]) -> dict[str, str]:
        accepts = [d for d in decisions if (d.kind, d.value) == ("merge", "accept")]
        if not accepts or not fetch(self._db, _IS_BRAND_INDEX, self._topic):
            return {}
        # A name that the normaliser filed under another stands for that one too.
        named_by = {name: accept for accept in accepts for name in (accept.subject, accept.other)}
        links = {
            replace(named_by[typed], subject=typed, other=name): named_by[typed]
            for typed, items in self._meant(list(named_by)).items()
            for name in sorted(items)
            if spelling_key(name) != spelling_key(typed)
        }
        merges = Merges([*accepts, *links])
        for rejection in Merges(decisions).rejections:
            if chain := merges.chain(rejection.subject, rejection.other):
                cause = f"'{rejection.subject}' and '{rejection.other}' are joined through a normalised name"
                rows = dict.fromkeys(links.get(accept, accept) for accept in chain)
                self.refusals.append(with_rows(cause, [*rows, rejection]))
                merges = Merges(accepts)
        names = {*named_by, *(link.other for link in links)}
        return {own_id(self._topic, name): own_id(self._topic, merges.group(name)) for name in names}

    def _ids_of(self, renames: list[Decision]) -> dict[Decision, set[str]]:
        meant = self._meant([rename.subject for rename in renames]) if renames else {}
        return {
            rename: {item["item_id"] for item in self._items if item["name"] in meant.get(rename.subject, ())}
            for rename in renames
        }

    def _clashes(self, renames: dict[Decision, set[str]]) -> Iterator[Clash]:
        rename_of: dict[str, Decision] = {}
        for rename, ids in renames.items():
            for id_ in sorted(ids):
                if (first := rename_of.setdefault(id_, rename)).value != rename.value:
                    yield f"'{first.subject}' is one item with two display names", [first, rename]
        by_shown_name = defaultdict(list)
        for item in self._items:
            shown = rename_of[item["item_id"]].value if item["item_id"] in rename_of else item["name"]
            by_shown_name[spelling_key(shown)].append(item)
        for namesakes in by_shown_name.values():
            for one, other in combinations(namesakes, 2):
                pair = [one["item_id"], other["item_id"]]
                at_fault = list(dict.fromkeys(rename_of[id_] for id_ in pair if id_ in rename_of))
                two_rows = len({self.shown_as.get(id_, id_) for id_ in pair}) == 2
                if at_fault and two_rows and not set(one["snapshots"]).isdisjoint(other["snapshots"]):
                    cause = f"'{one['name']}' and '{other['name']}' would be two rows with one name"
                    yield f"{cause} (if they are one item, accept their merge)", at_fault
