"""Issues a certificate from a published snapshot."""

import json

from ranking_pipeline.core import clock
from ranking_pipeline.core.hashing import canonical_json, digest
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.method import method_named
from ranking_pipeline.core.queries import open_warehouse
from ranking_pipeline.core.record import FORMAT, Record
from ranking_pipeline.publish.certificates.lookup import Found, find_item
from ranking_pipeline.publish.certificates.numbers import number_of
from ranking_pipeline.publish.certificates.stored import Certificate, read_certificate, read_proof
from ranking_pipeline.publish.certificates.tables import CERTIFICATES
from ranking_pipeline.publish.publisher import publish


def certify(home: Home, topic: str, name: str, language: str | None = None) -> Certificate:
    """Asking again gives the certificate that there is."""
    record = Record(home)
    # First too, so that a ranking which has since been withdrawn or replaced is not certified.
    publish(home)
    with open_warehouse(home) as db:
        found = find_item(db, topic, name, language)
    number = number_of(found.snapshot["content_hash"], found.item)
    with record.lock("certify"):
        if not record.files(CERTIFICATES, number):
            record.append(CERTIFICATES, number, CERTIFICATES.frame([_draft(record, found, number)]))
    publish(home)
    return read_certificate(record, number)


def merged_with(home: Home, certificate: Certificate) -> list[str]:
    """The other members of its published row, whose joint score is for display and is not certified."""
    query = (
        "SELECT unnest(members) FROM published_rankings WHERE snapshot_id = ? AND list_contains(members, ?)"
    )
    with open_warehouse(home) as db:
        members = db.execute(query, [certificate["snapshot_id"], certificate["name"]]).fetchall()
    return [name for (name,) in members if name != certificate["name"]]


def _draft(record: Record, found: Found, number: str) -> Certificate:
    proof = read_proof(record, found.snapshot)
    document = method_named(found.snapshot["method"]).certificate.statement(proof, found.item) | {
        "format": FORMAT,
        "number": number,
        "snapshot": proof.snapshot,
        "issued_at": clock.now().replace(microsecond=0),
        "shown_as": found.item["shown_as"],
        "notice": found.snapshot["notice"],
    }
    frozen = canonical_json(document)
    hashed = {"document": frozen, "document_hash": digest(json.loads(frozen))}
    return found.snapshot | document | hashed | {"item_id": found.item["item_id"]}
