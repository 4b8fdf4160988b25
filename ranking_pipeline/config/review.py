"""The CSV files in `review/`, read as one ledger of decisions."""

from dataclasses import dataclass
from typing import Literal

from ranking_pipeline.errors import UserError, refuse_if_any
from ranking_pipeline.files import read_bytes
from ranking_pipeline.home import Home
from ranking_pipeline.methods.panel.rules import FLAGS, NO_FLAG
from ranking_pipeline.plain_text import from_spreadsheet
from ranking_pipeline.sheets import header_key, read_sheet

DecisionKind = Literal["merge", "flag", "rename", "exclude", "approve"]
NOTES = ("who", "when", "why")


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


REVIEW_FILES: dict[DecisionKind, ReviewFile] = {
    "merge": ReviewFile("merges.csv", "left", "right", "decision", ("accept", "reject")),
    "flag": ReviewFile("flags.csv", "name", value="flag", values=(*FLAGS, NO_FLAG)),
    "rename": ReviewFile("renames.csv", "name", value="display_name"),
    # With no model, the whole evaluation is excluded.
    "exclude": ReviewFile("exclusions.csv", "evaluation_id", "model", optional=("model",)),
    "approve": ReviewFile("approvals.csv", "content_hash"),
}


@dataclass(frozen=True)
class Decision:
    kind: DecisionKind
    topic: str
    subject: str
    other: str = ""
    value: str = ""
    who: str = ""
    when: str = ""
    why: str = ""
    source: str = ""


def load_decisions(home: Home, topic: str | None = None) -> list[Decision]:
    decisions = [decision for kind in REVIEW_FILES for decision in _read_file(home, kind)]
    return [decision for decision in decisions if topic in (None, decision.topic)]


def _read_file(home: Home, kind: DecisionKind) -> list[Decision]:
    file = REVIEW_FILES[kind]
    path = home.review / file.name
    if not path.exists():
        return []
    sheet = read_sheet(read_bytes(path), str(path), file.columns)
    required = [column for column in file.columns if column not in file.optional]
    if sheet.header and (missing := [c for c in required if c not in map(header_key, sheet.header)]):
        raise UserError(f"{path}, line {sheet.header_line}: no column for {', '.join(missing)}")
    decisions, problems = [], []
    for row in sheet.rows:
        cells, source = {k: from_spreadsheet(v) for k, v in row.cells.items()}, f"{path}, line {row.line}"
        value = header_key(cells[file.value]) if file.values else cells.get(file.value, "")
        if empty := [column for column in required if not cells[column]]:
            problems.append(f"{source}: '{empty[0]}' is empty")
        elif file.values and value not in file.values:
            problems.append(f"{source}: {file.value} is one of {', '.join(file.values)}, not '{value}'")
        who, when, why = (cells.get(note, "") for note in NOTES)
        subject, other = cells[file.subject], cells.get(file.other, "")
        decisions.append(Decision(kind, cells["topic"], subject, other, value, who, when, why, source))
    refuse_if_any(problems)
    return decisions
