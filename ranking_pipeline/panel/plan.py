"""Which of a partition's evaluations lack their current revision."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import polars as pl

from ranking_pipeline.core.config.review_files import Decision, load_decisions
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.record import FILE_COLUMN, Record
from ranking_pipeline.core.snapshots import current_snapshots, files_of
from ranking_pipeline.panel.brand_index.rejections import overruling
from ranking_pipeline.panel.evidence_tables import NORMALISER_REPLIES, OPENINGS, PLACE_LOOKUPS, REPLIES
from ranking_pipeline.panel.rules.choices import Choices, Rules
from ranking_pipeline.panel.rules.evidence import TERMS, freeze_settings, reads_alike, revision
from ranking_pipeline.panel.tables import SNAPSHOTS
from ranking_pipeline.panel.topic import PanelSettings, PanelTopic

EVIDENCE = (REPLIES, NORMALISER_REPLIES, PLACE_LOOKUPS)


@dataclass(frozen=True)
class Pending:
    """`read_before` holds the stage files of an earlier revision whose entries still stand."""

    terms: dict[str, Any]
    settings: str
    revision: str
    evidence_files: list[str]
    read_before: list[str]


def rules_of(topic: PanelTopic, decisions: Sequence[Decision], vocabulary: dict[str, list[str]]) -> Rules:
    def merges(value: str) -> tuple[tuple[str, str], ...]:
        # In a brand index they are for display only, and make no revision.
        pairs = [(d.subject, d.other) for d in decisions if (d.kind, d.value) == ("merge", value)]
        return (
            tuple(sorted({(min(pair), max(pair)) for pair in pairs})) if topic.method == "consensus" else ()
        )

    return Rules(
        **topic.model_dump(include={"method", "kind", *Choices.model_fields}),
        vocabulary=vocabulary,
        accepted=merges("accept"),
        rejected=merges("reject"),
        flags=tuple(sorted({(d.subject, d.value) for d in decisions if d.kind == "flag"})),
    )


def plan(home: Home, topic: PanelTopic, partition: str) -> tuple[Rules, dict[str, Pending]]:
    decisions, record = load_decisions(home, topic.id), Record(home)
    rules = rules_of(topic, decisions, load_settings(home, PanelSettings).vocabulary)
    if topic.method == "brand_index":
        rules = rules.model_copy(update={"rejected": overruling(home, partition, decisions)})
    exclusions = frozenset((d.subject, d.other) for d in decisions if d.kind == "exclude")
    stored = tuple(
        file for table in (OPENINGS, *EVIDENCE, SNAPSHOTS) for file in record.files(table, partition)
    )
    return rules, _pending(home, partition, rules.model_dump_json(), topic.approval, exclusions, stored)


# Every step of a run plans again, so that none works from stale inputs. Files never change, so their names
# are enough to tell that the answer is the same.
@lru_cache(maxsize=1)
def _pending(
    home: Home,
    partition: str,
    rules_json: str,
    approval: str,
    exclusions: frozenset[tuple[str, str]],
    stored: tuple[str, ...],
) -> dict[str, Pending]:
    record, rules = Record(home), Rules.model_validate_json(rules_json).model_dump()
    excluded = defaultdict(set)
    for evaluation, model in exclusions:
        excluded[evaluation].add(model)
    columns = ["evaluation_id", "reply_id", FILE_COLUMN]
    evidence = (
        pl.concat(record.read(table, partition, columns) for table in EVIDENCE)
        .group_by("evaluation_id")
        .agg("reply_id", pl.col(FILE_COLUMN).unique().sort())
    )
    current = current_snapshots(record, SNAPSHOTS, partition, ["revision"])
    revisions = dict(current.select("evaluation_id", "revision").iter_rows())
    openings = record.read(OPENINGS, partition, [*OPENINGS.schema, FILE_COLUMN]).rename(
        {FILE_COLUMN: "opening"}
    )
    changed = {}
    for row in openings.join(evidence, on="evaluation_id").sort("opened_at", "label").iter_rows(named=True):
        models = excluded[row["evaluation_id"]]
        row |= {"excluded_models": sorted(models - {""}), "withdrawn": "" in models}
        terms = {name: row[name] for name in TERMS}
        settings = freeze_settings(rules, terms, approval)
        if (wanted := revision(settings, row["reply_id"])) != revisions.get(row["evaluation_id"]):
            changed[row["evaluation_id"]] = Pending(
                terms, settings, wanted, [row["opening"], *row[FILE_COLUMN]], []
            )
    if changed.keys() & revisions.keys():
        _note_what_was_read_before(record, partition, changed)
    return changed


def _note_what_was_read_before(record: Record, partition: str, changed: dict[str, Pending]) -> None:
    for earlier in current_snapshots(record, SNAPSHOTS, partition).iter_rows(named=True):
        now = changed.get(earlier["evaluation_id"])
        if (
            now
            and files_of(REPLIES, now.evidence_files) == files_of(REPLIES, earlier["evidence_files"])
            and reads_alike(now.settings, earlier["settings"])
        ):
            now.read_before.extend(earlier["stage_files"])
