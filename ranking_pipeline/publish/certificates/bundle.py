"""A bundle: one JSON file with a certificate and all that it rests on."""

import json
from collections.abc import Sequence
from typing import Any

import polars as pl

from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.method import method_named
from ranking_pipeline.core.proof import Proof
from ranking_pipeline.core.record import FORMAT, Record
from ranking_pipeline.core.schema import BYTES, DATE, TEXT, TIME, Table
from ranking_pipeline.publish.certificates.stored import proof_of, read_certificate

MAX_BUNDLE_BYTES = 256 << 20

_FROM_TEXT = {
    BYTES: lambda text: text.str.decode("base64"),
    DATE: lambda text: text.str.to_date("%F"),
    TIME: lambda text: text.str.to_datetime("%F %T%.f", time_unit="us"),
}


def bundle_bytes(home: Home, number: str) -> bytes:
    """The same bytes every time. Raises UserError if a record file that it needs is damaged."""
    record = Record(home)
    certificate = read_certificate(record, number)
    bundle = {
        "certificate": json.loads(certificate["document"]),
        "document_hash": certificate["document_hash"],
        "tables": {table.name: _as_json(rows) for table, rows in proof_of(record, certificate).rows.items()},
    }
    return json.dumps(bundle, ensure_ascii=False, indent=1, default=str).encode()


def _as_json(rows: pl.DataFrame) -> list[dict[str, Any]]:
    # Answers with no `sample` are written without one, so that earlier releases' bundles keep their bytes.
    if "sample" in rows.columns and rows["sample"].is_null().all():
        rows = rows.drop("sample")
    return rows.with_columns(pl.col(pl.Binary).bin.encode("base64")).to_dicts()


def read_bundle(data: bytes) -> tuple[dict[str, Any], str, Proof]:
    """The certificate's document, the hash that is claimed for it, and its proof."""
    bundle = json.loads(data)
    document = bundle["certificate"]
    if document["format"] > FORMAT:
        raise UserError(
            f"it says format {document['format']}, and this version reads up to format {FORMAT}. "
            "Upgrade ranking-pipeline to check it."
        )
    method = method_named(document["method"]).certificate
    rows = {
        table: _frame(table, columns, bundle["tables"][table.name])
        for table, columns in {**method.EVIDENCE, **method.RESULTS}.items()
    }
    return document, bundle["document_hash"], Proof(document["snapshot"], rows)


def _frame(table: Table, columns: Sequence[str], rows: list[dict[str, Any]]) -> pl.DataFrame:
    types = {name: table.schema[name] for name in columns}
    as_written = {name: TEXT if dtype in _FROM_TEXT else dtype for name, dtype in types.items()}
    # A bundle from an earlier release lacks the nullable columns that were added since.
    absent = {column.name: None for column in table.columns if column.nullable}
    frame = pl.DataFrame(
        {name: [(absent | row)[name] for row in rows] for name in columns}, schema=as_written
    )
    return frame.with_columns(
        _FROM_TEXT[dtype](pl.col(name)) for name, dtype in types.items() if dtype in _FROM_TEXT
    )
