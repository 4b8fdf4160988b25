"""Takes files of answers into the record: all of a file or none of it, and no answer twice."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from ranking_pipeline.core.config.topic_base import partition_key
from ranking_pipeline.core.config.topics import Topics, load_topics
from ranking_pipeline.core.errors import UserError, did_you_mean, refuse_if_any
from ranking_pipeline.core.files import files_to_import, read_bytes
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.ids import evaluation_id, reply_id
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.sheets import header_key
from ranking_pipeline.panel.evidence_tables import IMPORTED_FILES, OPENINGS, REPLIES
from ranking_pipeline.panel.imports.answer_files import Answer, read_answers
from ranking_pipeline.panel.topic import PanelTopic

_SCOPE = "answers"
# The time is left out: spreadsheets drop its seconds, and the answer is still the same one.
_COMPARED = ("text", "weight", "searched", "finish_reason")

Values = dict[str, Any]


@dataclass(frozen=True)
class ImportSummary:
    answers: int
    new_answers: int
    new_evaluations: int
    partitions: list[str]


@dataclass
class _Batch:
    """A file's answers for one partition, and the rows that the record lacks for them."""

    topic: PanelTopic
    language: str
    answers: list[Answer]
    openings: list[Values] = field(default_factory=list)
    replies: list[Values] = field(default_factory=list)

    @property
    def partition(self) -> str:
        return partition_key(self.topic.id, self.language)


def import_answers(home: Home, path: Path) -> ImportSummary:
    data, record = read_bytes(path), Record(home)
    answers = read_answers(data, str(path))
    batches = _batches(home, answers, path)
    checksum = hashlib.sha256(data).hexdigest()
    name = path.name.encode(errors="replace").decode()
    with record.lock("imports"), ExitStack() as collectors:
        # A live topic's collector could open an evaluation under the same label at this very moment.
        for batch in (batch for batch in batches if batch.topic.panel):
            collectors.enter_context(record.lock(f"collect-{batch.partition}"))
        clashes = sorted(clash for batch in batches for clash in _find_new(record, batch, name))
        refuse_if_any([f"{path}, line {line}: {cause}" for line, cause in clashes])
        # Each write leaves a record that makes sense, and the file is ticked off last: so
        # repeating an import that was killed completes it.
        for batch in batches:
            if batch.openings:
                record.append(OPENINGS, batch.partition, OPENINGS.frame(batch.openings).sort("label"))
            if batch.replies:
                rows = REPLIES.frame(batch.replies).sort("evaluation_id", "model")
                record.append(REPLIES, batch.partition, rows)
        if checksum not in _imported(record):
            row = {"sha256": checksum, "file": name, "answers": len(answers)}
            record.append(IMPORTED_FILES, _SCOPE, IMPORTED_FILES.frame([row]))
    return ImportSummary(
        answers=len(answers),
        new_answers=sum(len(batch.replies) for batch in batches),
        new_evaluations=sum(len(batch.openings) for batch in batches),
        partitions=[batch.partition for batch in batches],
    )


def take_in_imports(home: Home) -> list[str]:
    """Imports what is new in the home's `imports/`. Returns one message for each file that is refused."""
    files = files_to_import(home.imports)
    try:
        imported = _imported(Record(home)) if files else set()
    except UserError as error:
        return [str(error)]
    problems = []
    for path in files:
        try:
            status = path.stat()
            if _checksum(path, status.st_size, status.st_ctime_ns) not in imported:
                import_answers(home, path)
        except UserError as error:
            problems.append(str(error))
        except OSError as error:
            problems.append(f"{path}: cannot be imported: {error.strerror}")
    return problems


@lru_cache(maxsize=4096)
def _checksum(path: Path, *_version: int) -> str:
    """Remembered, as a run over many partitions asks about the same files each time."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _imported(record: Record) -> set[str]:
    return set(record.read(IMPORTED_FILES, _SCOPE, ["sha256"])["sha256"])


def _batches(home: Home, answers: Iterable[Answer], path: Path) -> list[_Batch]:
    as_typed: dict[tuple[str, str], list[Answer]] = defaultdict(list)
    for answer in answers:
        as_typed[answer.topic, answer.language].append(answer)
    topics, problems = load_topics(home), []
    batches: dict[tuple[str, str], _Batch] = {}
    for (typed_topic, typed_language), group in as_typed.items():
        try:
            topic = _topic(topics, typed_topic)
            language = _language(topic, typed_language)
        except UserError as error:
            more = f" (and on {len(group) - 1:,} more lines)" if len(group) > 1 else ""
            problems.append(f"{path}, line {group[0].line}: {error}{more}")
        else:
            batches.setdefault((topic.id, language), _Batch(topic, language, [])).answers.extend(group)
    refuse_if_any(problems)
    return [batches[key] for key in sorted(batches)]


def _topic(topics: Topics, typed: str) -> PanelTopic:
    known = [*topics.by_id, *topics.problems]
    topic_id = typed if typed in known else {each.casefold(): each for each in known}.get(typed.casefold())
    if topic_id is None:
        raise UserError(f"unknown topic '{typed}'{did_you_mean(typed, known)}: it has no file in topics/")
    if topic_id in topics.problems:
        raise UserError(f"the topic '{topic_id}' cannot be used: {topics.problems[topic_id]}")
    if not isinstance(topic := topics.by_id[topic_id], PanelTopic):
        raise UserError(f"'{topic_id}' is a measured topic, which takes no model's answers")
    return topic


def _language(topic: PanelTopic, typed: str) -> str:
    for language in topic.question:
        if header_key(language) == header_key(typed):
            return language
    raise UserError(
        f"the topic '{topic.id}' has no question in the language '{typed}', only in "
        f"{', '.join(topic.question)}"
    )


def _find_new(record: Record, batch: _Batch, source: str) -> list[tuple[int, str]]:
    """Fills in the batch's new rows. Returns the line and cause of each answer that cannot be added."""
    # Labels and models that differ in letter case alone are the same one.
    opened = {row["label"].casefold(): row for row in record.read(OPENINGS, batch.partition).to_dicts()}
    stored = record.read(REPLIES, batch.partition, ["evaluation_id", "model", "source", *_COMPARED])
    answered = _by_model(stored)
    clashes = []
    for answer in sorted(batch.answers, key=lambda each: (each.answered_at, each.label, each.model)):
        if answer.label.casefold() not in opened:
            batch.openings.append(_opening(batch, answer))
            opened[answer.label.casefold()] = batch.openings[-1]
        opening = opened[answer.label.casefold()]
        reply = _reply(opening["evaluation_id"], answer, source)
        earlier = answered.setdefault((reply["evaluation_id"], answer.model.casefold()), reply)
        if opening["panel"]:
            cause = f"{reply['evaluation_id']} was put to a live panel, and takes no imported answers"
        elif earlier is reply:
            batch.replies.append(reply | {"reply_id": reply_id(reply)})
            continue
        elif differing := _differences(earlier, reply):
            where = f"on line {earlier['line']}" if "line" in earlier else f"from {earlier['source']}"
            cause = (
                f"'{answer.model}' already has an answer in {reply['evaluation_id']} ({where}), "
                f"with another {' and '.join(differing)}"
            )
        else:
            continue
        clashes.append((answer.line, f"{cause}. Give the new answers another `evaluation` label."))
    return clashes


def _by_model(replies: pl.DataFrame) -> dict[tuple[str, str], Values]:
    return {(row["evaluation_id"], row["model"].casefold()): row for row in replies.iter_rows(named=True)}


def _differences(earlier: Values, later: Values) -> Sequence[str]:
    def plain(value: object) -> object:
        return value.split() if isinstance(value, str) else value

    return [name for name in _COMPARED if plain(earlier[name]) != plain(later[name])]


def _opening(batch: _Batch, first: Answer) -> Values:
    return {
        "evaluation_id": evaluation_id(batch.topic.id, batch.language, first.label),
        "topic": batch.topic.id,
        "language": batch.language,
        "label": first.label,
        "question": batch.topic.question[batch.language],
        "list_size": batch.topic.list_size,
        "opened_at": first.answered_at,
        "panel": [],
        "weights": [],
        "deep_research": batch.topic.deep_research,
    }


def _reply(evaluation: str, answer: Answer, source: str) -> Values:
    return {
        "evaluation_id": evaluation,
        "weight": answer.weight,
        "model": answer.model,
        "attempt": 1,
        "answered_at": answer.answered_at,
        "text": answer.text,
        "problem": "",
        "finish_reason": answer.finish_reason,
        "searched": answer.searched,
        "by_schema": False,
        "source": source,
        "line": answer.line,
    }
