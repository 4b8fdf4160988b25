"""Records what the topic and review files say, so that the record alone can rebuild the warehouse."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from ranking_pipeline.core import clock
from ranking_pipeline.core.config.decisions import Decision
from ranking_pipeline.core.config.review_files import read_ledger
from ranking_pipeline.core.config.topic_base import TopicBase
from ranking_pipeline.core.config.topics import Topics, load_topics
from ranking_pipeline.core.config.translated import in_language
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.schema import Table
from ranking_pipeline.publish.tables import DECISION_LOG, TOPIC_LOG

_SCOPE = "all"

Row = dict[str, Any]


@dataclass(frozen=True)
class Changes:
    """A file that cannot be read is a problem, and what it last said stands."""

    rows: dict[Table, list[Row]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def unrecorded_changes(home: Home, who: str = "", when: str = "", why: str = "") -> Changes:
    """The notes go with any decision that was taken back, since its row is no longer there to hold them."""
    record, changes = Record(home), Changes()
    try:
        topics = load_topics(home)
        changes.problems.extend(topics.problems.values())
        changes.rows[TOPIC_LOG] = _topic_changes(_standing(record, TOPIC_LOG), topics)
        ledger = read_ledger(home)
        refused = {topic: problems for topic in ledger.by_topic if (problems := ledger.problems(topic))}
        changes.problems.extend(problem for problems in refused.values() for problem in problems)
        changes.rows[DECISION_LOG] = _decision_changes(
            [row for row in _standing(record, DECISION_LOG) if row["topic"] not in refused],
            [decision for decision in ledger.decisions if decision.topic not in refused],
            {"who": who, "decided_on": when, "why": why},
        )
    except UserError as error:
        changes.problems.append(str(error))
    return changes


def record_changes(record: Record, changes: Changes) -> None:
    """The caller holds the publisher's lock."""
    for table, rows in changes.rows.items():
        if rows:
            sequence = max(record.read(table, _SCOPE, ["sequence"])["sequence"], default=0) + 1
            stamp = {"sequence": sequence, "recorded_at": clock.now()}
            record.append(table, _SCOPE, table.frame(row | stamp for row in rows))


def _standing(record: Record, log: Table) -> list[Row]:
    subject = [column for column in log.key if column != "sequence"]
    newest = record.read(log, _SCOPE).filter(pl.col("sequence") == pl.col("sequence").max().over(subject))
    return newest.drop("sequence", "recorded_at").sort(subject).to_dicts()


def _topic_changes(standing: list[Row], topics: Topics) -> list[Row]:
    before = {row["topic"]: row for row in standing}
    gone = {id_: row | {"retired": True} for id_, row in before.items() if id_ not in topics.problems}
    now = gone | {id_: _topic_row(topic) for id_, topic in topics.by_id.items()}
    return [row for id_, row in now.items() if row != before.get(id_)]


def _topic_row(topic: TopicBase) -> Row:
    shown = topic.model_dump(include={"method", "category", "notice", "dataset", "retired"})
    notices = [in_language(topic.notice, language) for language in topic.question]
    translated = None if set(notices) == {topic.notice} else notices
    return {"topic": topic.id, "languages": list(topic.question), "notices": translated, **shown}


def _decision_changes(standing: list[Row], decisions: list[Decision], notes: Row) -> list[Row]:
    def by_subject(rows: list[Row]) -> dict[tuple[str, ...], Row]:
        return {tuple(row[column] for column in DECISION_LOG.key[:-1]): row for row in rows}

    before = by_subject([row for row in standing if row["in_force"]])
    now = by_subject([vars(d) | {"decided_on": d.when, "in_force": True} for d in decisions])
    taken_back = [row | notes | {"in_force": False} for subject, row in before.items() if subject not in now]
    # A row whose notes were edited is logged again.
    return taken_back + [
        row
        for subject, row in now.items()
        if subject not in before or any(row[note] != before[subject][note] for note in notes)
    ]
