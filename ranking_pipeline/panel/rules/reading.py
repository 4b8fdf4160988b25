"""From stored replies to the answers that vote, and their entries."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from ranking_pipeline.answers import Entry, Reading, read_answer
from ranking_pipeline.core.hashing import canonical_json
from ranking_pipeline.panel.rules.choices import PanelMethod
from ranking_pipeline.panel.tables import PARSED_ENTRIES, RAW_RESPONSES

IDENTITY_FIELDS = ("brand", "model", "capacity", "address")
_NOT_WHOLE = {
    "length": "cut off at the token limit",
    "max_tokens": "cut off at the token limit",
    "content_filter": "stopped by a content filter",
    "refusal": "the model refused",
    "error": "ended by an error",
}
# Entries become a frame this many replies at a time, since as dicts they take ten times the memory.
_REPLIES_PER_CHUNK = 5000
# Samples whose labels are not numbers have no order of their own, so they go by their time.
_SAMPLE_NUMBER = pl.col("sample").fill_null("1").cast(pl.Int64, strict=False)


def read_replies(
    replies: pl.DataFrame, terms: pl.DataFrame, method: PanelMethod
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`raw_responses` and `parsed_entries`. A model's first usable sample is its vote."""
    in_order = (
        replies.unique("reply_id")
        .join(terms.select("evaluation_id", "list_size", "excluded_models"), on="evaluation_id")
        .sort("evaluation_id", "model", _SAMPLE_NUMBER, "answered_at", "attempt", "reply_id")
    )
    responses, entries = [RAW_RESPONSES.frame()], [PARSED_ENTRIES.frame()]
    last_voter = None
    for chunk in in_order.iter_slices(_REPLIES_PER_CHUNK):
        response_rows, entry_rows = [], []
        for reply in chunk.iter_rows(named=True):
            voter = (reply["evaluation_id"], reply["model"])
            reading = read_answer(reply["text"])
            cause = _why_unusable(reply, reading, method)
            if not cause and voter == last_voter:
                cause = "an earlier reply of this model already votes"
            if not cause:
                last_voter = voter
                entry_rows += [_entry_row(reply, entry, n) for n, entry in enumerate(reading.entries, 1)]
            path = "schema" if reading.path == "json" and reply["by_schema"] else reading.path
            response_rows.append(reply | {"parse_path": path, "usable": not cause, "cause": cause})
        responses.append(RAW_RESPONSES.frame(response_rows))
        entries.append(PARSED_ENTRIES.frame(entry_rows))
    return pl.concat(responses), pl.concat(entries)


def _why_unusable(reply: Mapping[str, Any], reading: Reading, method: PanelMethod) -> str:
    if reply["problem"]:
        return str(reply["problem"])
    if not_whole := _NOT_WHOLE.get((reply["finish_reason"] or "").casefold()):
        return not_whole
    if reply["searched"] and method == "brand_index":
        return "the model searched the web, and a brand index measures what it remembers"
    if reply["model"] in reply["excluded_models"]:
        return "excluded by an editor"
    if not any(entry.rank <= reply["list_size"] for entry in reading.entries):
        return reading.problem or "names no item"
    return ""


def _entry_row(reply: Mapping[str, Any], entry: Entry, position: int) -> dict[str, Any]:
    identity = {field: getattr(entry, field) for field in IDENTITY_FIELDS if getattr(entry, field)}
    return {
        "evaluation_id": reply["evaluation_id"],
        "model": reply["model"],
        "rank": entry.rank,
        "raw_name": entry.name,
        "position": position,
        "in_list": max(entry.rank, position) <= reply["list_size"],
        "identity": canonical_json(identity) if identity else "",
        "detail": entry.detail,
        "reasoning": entry.reasoning,
    }
