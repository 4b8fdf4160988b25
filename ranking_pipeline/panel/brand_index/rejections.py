"""Which rejections of a brand index bear on its scores."""

from collections.abc import Sequence
from functools import lru_cache

from ranking_pipeline.core.config.decisions import Decision
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.record import Record
from ranking_pipeline.names import NamePair
from ranking_pipeline.panel.brand_index.normaliser import normalisation
from ranking_pipeline.panel.brand_index.overruling import without_rejected
from ranking_pipeline.panel.evidence_tables import NORMALISER_REPLIES


def overruling(home: Home, partition: str, decisions: Sequence[Decision]) -> tuple[NamePair, ...]:
    """Those that part names which the normaliser joined. Any other makes no revision."""
    pairs = {
        (min(d.subject, d.other), max(d.subject, d.other))
        for d in decisions
        if d.value == "reject" and d.other
    }
    files = tuple(Record(home).files(NORMALISER_REPLIES, partition))
    return _overruling(home, files, tuple(sorted(pairs))) if pairs and files else ()


# Every step of a run asks again, and record files never change.
@lru_cache(maxsize=1)
def _overruling(home: Home, files: tuple[str, ...], pairs: tuple[NamePair, ...]) -> tuple[NamePair, ...]:
    replies = Record(home).read_files(NORMALISER_REPLIES, files).rows_by_key("evaluation_id", named=True)
    mappings = [normalisation([], rows).mapping for rows in replies.values()]
    return tuple(pair for pair in pairs if any(without_rejected(each, [pair]) != each for each in mappings))
