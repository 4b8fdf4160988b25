"""Certificates in the record, where each has its number as its scope."""

import json
from typing import Any

from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.proof import Proof
from ranking_pipeline.core.record import Record
from ranking_pipeline.publish.certificates.methods import read_proof
from ranking_pipeline.publish.certificates.tables import CERTIFICATES

Certificate = dict[str, Any]


def read_certificate(record: Record, number: str) -> Certificate:
    rows = record.read_files(CERTIFICATES, record.files(CERTIFICATES, number))
    if rows.is_empty():
        raise UserError(f"no certificate has the number {number} in {record.root}")
    return rows.sort("issued_at").row(0, named=True)


def proof_of(record: Record, certificate: Certificate) -> Proof:
    return read_proof(record, certificate | json.loads(certificate["document"])["snapshot"])
