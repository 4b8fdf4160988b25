"""`verify`: a bundle, one certificate, or a whole home."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from ranking_pipeline.core.config.topic_base import partition_key
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.files import read_bytes
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.method import method_named
from ranking_pipeline.core.proof import Mismatch, require_same
from ranking_pipeline.core.record import REMEDY, DamageError, Record
from ranking_pipeline.core.rounding import rounded
from ranking_pipeline.core.snapshots import rests_on
from ranking_pipeline.publish.certificates.bundle import MAX_BUNDLE_BYTES, read_bundle
from ranking_pipeline.publish.certificates.checks import check_certificate, check_snapshot
from ranking_pipeline.publish.certificates.stored import proof_of, read_certificate, read_proof
from ranking_pipeline.publish.certificates.tables import CERTIFICATES
from ranking_pipeline.publish.certificates.warehouse_check import check_warehouse
from ranking_pipeline.publish.damage import (
    damage_among,
    damaged_files,
    described,
    intact_snapshots,
)
from ranking_pipeline.publish.warehouse import remembered as warehouse_copy
from ranking_pipeline.publish.warehouse.all_tables import snapshot_tables
from ranking_pipeline.publish.warehouse.refresh import has_current_layout

# What a missing field, or one of the wrong kind, raises somewhere along the way.
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, pl.exceptions.PolarsError)
_SUMMARY = "{number}: {name}, rank {rank} of {items_ranked} with a score of {score}, in {evaluation_id}"


@dataclass
class Report:
    """`notes` fail nothing: they say what was not checked."""

    passed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @contextmanager
    def checking(self, subject: object) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            cause = "it rests on a damaged file" if isinstance(error, DamageError) else error
            self.problems.append(f"{subject} does not verify: {cause}")
        except RecursionError:
            self.problems.append(f"{subject} does not verify: it is nested too deeply")
        except _MALFORMED as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
            self.problems.append(f"{subject} does not verify: it is not as it was written: {cause}")

    def certificate_passed(self, document: dict[str, Any], document_hash: str, unchecked: list[str]) -> None:
        summary = _SUMMARY.format_map(document | {"score": rounded(document["score"])})
        self.passed.append(f"{summary}\n  Document hash: {document_hash}")
        self.notes += [f"{document['number']}: {note}" for note in (*unchecked, document["notice"]) if note]


def verify_bundle(path: Path, number: str | None = None) -> Report:
    data, report = read_bytes(path, MAX_BUNDLE_BYTES), Report()
    with report.checking(path):
        document, document_hash, proof = read_bundle(data)
        if number and number != document["number"]:
            raise Mismatch(f"it holds the certificate {document['number']}, not {number}")
        report.certificate_passed(document, document_hash, check_certificate(document, document_hash, proof))
    return report


def verify_certificate(home: Home, number: str) -> Report:
    record, report = Record(home), Report()
    files = record.files(CERTIFICATES, number) or [
        file for file in {*warehouse_copy.files_held(home), *record.lost()} if f"/{number}/" in file
    ]
    if not damage_among(record, files):
        certificate = read_certificate(record, number)
        partition = partition_key(certificate["topic"], certificate["language"])
        commits = [file for table in snapshot_tables() for file in record.files(table, partition)]
        files = [*commits, *certificate["evidence_files"], *certificate["stage_files"]]
        _check_stored(record, number, report)
    _report_damage(record, damage_among(record, files), report)
    return report


def verify_home(home: Home) -> Report:
    record, report = Record(home), Report()
    if not home.record.exists():
        raise UserError(f"{home.record} is not there, so there is nothing to verify.")
    damage = damaged_files(record, warehouse_copy.files_held(home))
    lost = record.lost()
    report.notes += [f"{record.root / file} was damaged and set aside" for file in sorted(lost)]
    sound = 0
    for snapshot in _in_use(home, intact_snapshots(record, damage), lost):
        with report.checking(f"The snapshot {snapshot['snapshot_id']} of {snapshot['evaluation_id']}"):
            report.notes += check_snapshot(
                method_named(snapshot["method"]).certificate, read_proof(record, snapshot)
            )
            sound += 1
    report.passed.append(f"Snapshots that verify: {sound}")
    for number in record.scopes(CERTIFICATES):
        if record.files(CERTIFICATES, number):
            _check_stored(record, number, report)
    _report_damage(record, damage, report)
    if not damage:
        report.passed.append("Every record file matches its checksum, and none is missing")
        _check_warehouse(home, report)
    return report


def _check_warehouse(home: Home, report: Report) -> None:
    if not has_current_layout(home):
        report.notes.append(
            f"{home.warehouse} was not checked: it is missing, unreadable or from another release. "
            "`ranking-pipeline rebuild` makes it again."
        )
        return
    with report.checking(home.warehouse):
        check_warehouse(home)
        report.passed.append("The warehouse says what the record says")


def _check_stored(record: Record, number: str, report: Report) -> None:
    with report.checking(number):
        row = read_certificate(record, number)
        document = json.loads(row["document"])
        unchecked = check_certificate(document, row["document_hash"], proof_of(record, row))
        require_same(number, document["number"], "its folder", "its document says")
        for key in ("number", "topic", "language", "method", "name", "rank", "score", "evaluation_id"):
            require_same(row[key], document[key], f"its row, {key}", "its document says")
        report.certificate_passed(document, row["document_hash"], unchecked)


def _in_use(home: Home, snapshots: list[dict[str, Any]], lost: set[str]) -> list[dict[str, Any]]:
    """The published ones, and each evaluation's newest that passed, which may be about to be."""
    passed = [s for s in snapshots if s["passed"] and not rests_on(s, lost)]
    newest = {snapshot["evaluation_id"]: snapshot["snapshot_id"] for snapshot in passed}
    wanted = {*newest.values(), *warehouse_copy.published_snapshots(home)}
    return list({each["snapshot_id"]: each for each in passed if each["snapshot_id"] in wanted}.values())


def _report_damage(record: Record, damage: dict[str, str], report: Report) -> None:
    if damage:
        report.problems += [*described(record, damage), REMEDY]
