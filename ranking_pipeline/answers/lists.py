"""Keeps a plain list whole, so that an odd name in it, such as `1984` or `It`, is not lost."""

from collections import defaultdict
from statistics import median_low

from ranking_pipeline.answers.features import Candidates
from ranking_pipeline.answers.layout import Line

# A span is taken from this score up, which is even odds.
THRESHOLD = 0
# A list is plain if the answer has at most this many other lines, such as an opening and a closing one.
_OTHER_LINES = 2
_NOT_OFFERED = frozenset(("warning", "refusal", "follow_up"))


def with_lists_whole(candidates: Candidates, scores: list[int]) -> list[int]:
    """If most items of an answer's only list open with a pick, each item does, and as surely as the rest."""
    items = max((line.siblings for line in candidates.lines), key=len, default=[])
    if (
        not items
        or items[0].style not in ("item", "bullet")
        or len(candidates.lines) > len(items) + _OTHER_LINES
    ):
        return scores
    rows: dict[Line, list[int]] = defaultdict(list)
    for n, span in enumerate(candidates.spans):
        if span.line.siblings is items:
            rows[span.line].append(n)
    # A line's best span is its pick if it has one, and else the best that opens the line is the nearest.
    best = {
        line: max(
            own,
            key=lambda n: (scores[n] >= THRESHOLD or candidates.spans[n].slot[:2] == (0, True), scores[n]),
        )
        for line, own in rows.items()
    }
    opening = [scores[n] for n in best.values() if scores[n] >= THRESHOLD and not candidates.spans[n].segment]
    if 2 * len(opening) <= len(best):
        return scores
    typical, lifted = median_low(opening), list(scores)
    for line, n in best.items():
        if scores[n] >= THRESHOLD or not (candidates.cues[line] & _NOT_OFFERED or line.text[-1] in ":："):
            lifted[n] = max(scores[n], typical)
    return lifted
