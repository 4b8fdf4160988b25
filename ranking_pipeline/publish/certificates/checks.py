"""Checks one snapshot or certificate. Each function raises Mismatch, or returns what it could not check."""

import json
from collections.abc import Mapping
from typing import Any

from ranking_pipeline.core.hashing import canonical_json, digest
from ranking_pipeline.core.method import method_named
from ranking_pipeline.core.proof import CertificatePart, Mismatch, Proof, require_same
from ranking_pipeline.core.snapshots import SNAPSHOT_ID_LENGTH, content_hash
from ranking_pipeline.publish.certificates.numbers import number_of

# The issuer's word: the document's hash covers these, but the number does not.
_AS_ISSUED = ("format", "issued_at", "shown_as", "notice")


def check_snapshot(method: CertificatePart, proof: Proof) -> list[str]:
    snapshot = proof.snapshot
    content = content_hash(snapshot["revision"], snapshot["results_hash"])
    if (content, content[:SNAPSHOT_ID_LENGTH]) != (snapshot["content_hash"], snapshot["snapshot_id"]):
        raise Mismatch("the snapshot was altered: its revision and results hash do not give its content hash")
    if method.hash_inputs(proof) != snapshot["revision"]:
        raise Mismatch(
            "evidence was altered, added or removed, or the settings were changed: "
            "they do not give the snapshot's revision"
        )
    method.check_arithmetic(proof)
    method.check_credits(proof)
    then, now = method.rules_versions(proof)
    if then == now:
        method.check_derivation(proof)
    if method.hash_results(proof.rows) != snapshot["results_hash"]:
        raise Mismatch("the stored results were altered: they do not give the snapshot's results hash")
    if then == now:
        return []
    return [
        f"Not re-derived: scored under version {then.number} of the rules, and this release has version "
        f"{now.number}. The evidence and the results match their hashes, and the scores add up. "
        "That this evidence gives these "
        f"results was not checked; a release with version {then.number} of the rules checks that."
    ]


def check_certificate(document: Mapping[str, Any], document_hash: str, proof: Proof) -> list[str]:
    method = method_named(document["method"]).certificate
    if number_of(proof.snapshot["content_hash"], document) != document["number"]:
        raise Mismatch(f"the number {document['number']} does not belong to this snapshot and name")
    unchecked = check_snapshot(method, proof)
    stated = {key: value for key, value in document.items() if key not in ("number", "snapshot", *_AS_ISSUED)}
    found = json.loads(canonical_json(method.statement(proof, document)))
    require_same(stated, found, "the certificate", "its snapshot gives")
    if digest(document) != document_hash:
        raise Mismatch(
            "the certificate's notice, display name or date was altered: it does not give its hash"
        )
    return unchecked
