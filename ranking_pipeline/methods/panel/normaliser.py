"""What the normalising model's stored replies say about one evaluation's names."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ranking_pipeline.answers import read_json


@dataclass(frozen=True)
class Normalisation:
    """A name that `mapping` lacks stands for itself."""

    mapping: dict[str, str]
    state: Literal["ok", "degraded", "failed", "off"]
    invented: list[str]
    model: str | None


def normalisation(raw_names: Collection[str], replies: Sequence[Mapping[str, Any]]) -> Normalisation:
    if not replies:
        return Normalisation({}, "off", [], None)
    mapping, invented = dict[str, str](), set[str]()
    in_order = sorted(replies, key=lambda reply: (reply["answered_at"], reply["attempt"], reply["reply_id"]))
    for reply in in_order:
        for raw, canonical in _pairs(reply):
            if raw in reply["names"]:
                mapping.setdefault(raw, canonical)
            else:
                invented.add(raw)
    state: Literal["ok", "degraded"] = "ok" if mapping.keys() >= set(raw_names) else "degraded"
    return Normalisation(mapping, state if mapping else "failed", sorted(invented), in_order[-1]["model"])


def _pairs(reply: Mapping[str, Any]) -> list[tuple[str, str]]:
    match None if reply["problem"] else read_json(reply["text"]):
        case {"names": [*rows]}:
            pairs = [(row.get("raw"), row.get("canonical")) for row in rows if isinstance(row, dict)]
            return [
                (a, b.strip()) for a, b in pairs if isinstance(a, str) and isinstance(b, str) and b.strip()
            ]
        case _:
            return []
