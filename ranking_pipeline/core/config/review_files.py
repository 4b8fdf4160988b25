"""The CSV files in `review/`, read as one ledger of decisions."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ranking_pipeline.core.config.decisions import FLAGS, NO_FLAG, Decision, DecisionKind, contradictions
from ranking_pipeline.core.config.topics import topic_ids
from ranking_pipeline.core.errors import UserError, did_you_mean, refuse_if_any
from ranking_pipeline.core.files import read_bytes
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.plain_text import from_spreadsheet
from ranking_pipeline.core.sheets import Sheet, header_key, read_sheet

__all__ = ["NOTES", "REVIEW_FILES", "Decision", "Ledger", "ReviewFile", "load_decisions", "read_ledger"]

NOTES = ("who", "when", "why")
_SYNONYMS = {"accepted": "accept", "rejected": "reject"}


@dataclass(frozen=True)
class ReviewFile:
    """Which of a file's columns hold a decision's subject, second subject and value."""

    name: str
    subject: str
    other: str = ""
    value: str = ""
    values: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [column for column in ("topic", self.subject, self.other, self.value) if column]

    @property
    def required(self) -> list[str]:
        return [column for column in self.columns if column not in self.optional]

    def path(self, home: Home) -> Path:
        """In any letter case, and also if it was saved as a workbook."""
        names = (self.name, Path(self.name).with_suffix(".xlsx").name)
        found = sorted(path for path in home.review.glob("*") if path.name.lower() in names)
        if len(found) > 1:
            raise UserError(
                f"{found[0]} and {found[1].name} hold the same kind of decision. Keep one of them."
            )
        return found[0] if found else home.review / self.name

    def read(self, data: bytes, source: str) -> Sheet:
        sheet = read_sheet(data, source, self.columns)
        if sheet.header and (missing := [column for column in self.required if column not in sheet.keys]):
            raise UserError(f"{source}, line {sheet.header_line}: no column for {', '.join(missing)}")
        return sheet

    def fault(self, decision: Decision) -> str:
        """What keeps a decision from being a row of this file; empty if nothing."""
        cells = self.cells(decision)
        if empty := [column for column in self.required if not cells[column]]:
            return f"'{empty[0]}' is empty"
        if self.values and decision.value not in self.values:
            hint = did_you_mean(decision.value, self.values)
            return f"{self.value} is one of {', '.join(self.values)}, not '{decision.value}'{hint}"
        if decision.kind == "merge" and decision.subject == decision.other:
            return f"'{decision.subject}' is on both sides"
        return ""

    def cells(self, decision: Decision) -> dict[str, str]:
        columns = ("topic", self.subject, self.other, self.value, *NOTES)
        fields = ("topic", "subject", "other", "value", *NOTES)
        return {
            column: getattr(decision, name) for column, name in zip(columns, fields, strict=True) if column
        }


REVIEW_FILES: dict[DecisionKind, ReviewFile] = {
    "merge": ReviewFile("merges.csv", "left", "right", "decision", ("accept", "reject")),
    "flag": ReviewFile("flags.csv", "name", value="flag", values=(*FLAGS, NO_FLAG)),
    "rename": ReviewFile("renames.csv", "name", value="display_name"),
    # With no model, the whole evaluation is excluded.
    "exclude": ReviewFile("exclusions.csv", "evaluation_id", "model", optional=("model",)),
    "approve": ReviewFile("approvals.csv", "content_hash"),
}


@dataclass
class Ledger:
    """Every row, by topic. Those of a topic that has problems are not to be applied."""

    by_topic: dict[str, list[Decision]] = field(default_factory=lambda: defaultdict(list))

    @property
    def decisions(self) -> list[Decision]:
        return [decision for decisions in self.by_topic.values() for decision in decisions]

    def problems(self, topic: str) -> list[str]:
        decisions = self.by_topic.get(topic, [])
        return _faults(decisions) or list(contradictions(decisions))


def read_ledger(home: Home) -> Ledger:
    """Raises only for what cannot be laid at one topic's door."""
    ledger, topics = Ledger(), {topic.casefold(): topic for topic in topic_ids(home)}
    for kind, file in REVIEW_FILES.items():
        if (path := file.path(home)).exists():
            for row in file.read(read_bytes(path), str(path)).rows:
                cells = {column: from_spreadsheet(cell) for column, cell in row.cells.items()}
                topic = topics.get(cells["topic"].casefold(), cells["topic"])
                ledger.by_topic[topic].append(_decision(kind, topic, cells, str(path), row.line))
    refuse_if_any(_faults(ledger.by_topic.get("", [])))
    return ledger


def load_decisions(home: Home, topic: str | None = None) -> list[Decision]:
    """One topic's, refused if they are at fault; or every well-formed row, with no word on conflicts."""
    ledger = read_ledger(home)
    if topic is None:
        return [decision for decision in ledger.decisions if not _faults([decision])]
    refuse_if_any(ledger.problems(topic))
    return ledger.by_topic[topic]


def _decision(kind: DecisionKind, topic: str, cells: dict[str, str], path: str, line: int) -> Decision:
    file = REVIEW_FILES[kind]
    subject, other, value = (cells.get(column, "") for column in (file.subject, file.other, file.value))
    if file.values:
        value = _SYNONYMS.get(header_key(value), header_key(value) or value)
    if kind == "approve":
        subject = subject.lower()
    if kind == "exclude" and subject.casefold().startswith(f"{topic.casefold()}__"):
        subject = topic + subject[len(topic) :]
    who, when, why = (cells.get(note, "") for note in NOTES)
    return Decision(kind, topic, subject, other, value, who, when, why, path, line)


def _faults(decisions: list[Decision]) -> list[str]:
    return [
        f"{d.file}, line {d.line}: {fault}" for d in decisions if (fault := REVIEW_FILES[d.kind].fault(d))
    ]
