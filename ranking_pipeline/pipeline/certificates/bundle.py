"""A bundle: one JSON file with a certificate and all that it rests on."""

import json

import polars as pl

from ranking_pipeline.home import Home
from ranking_pipeline.pipeline.certificates.stored import proof_of, read_certificate
from ranking_pipeline.storage.record import Record


def bundle_bytes(home: Home, number: str) -> bytes:
    """The same bytes every time. Raises UserError if a record file that it needs is damaged."""
    record = Record(home)
    certificate = read_certificate(record, number)
    bundle = {
        "certificate": json.loads(certificate["document"]),
        "document_hash": certificate["document_hash"],
        "tables": {
            table.name: rows.with_columns(pl.col(pl.Binary).bin.encode("base64")).to_dicts()
            for table, rows in proof_of(record, certificate).rows.items()
        },
    }
    return json.dumps(bundle, ensure_ascii=False, indent=1, default=str).encode()
