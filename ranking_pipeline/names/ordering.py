"""One fixed order, so that no result depends on the order in which names arrive."""

from collections.abc import Iterable

from ranking_pipeline.names.model import Mention


def in_order(mentions: Iterable[Mention]) -> list[Mention]:
    return sorted(
        mentions,
        key=lambda m: (m.name, -m.picks, m.address, m.capacity, m.brand, m.model, sorted(m.named_by)),
    )
