"""Keeps a plain list or a series whole, so that an odd name in it, such as `1984` or `It`, is not lost."""

import re
from collections import defaultdict
from statistics import median_low

from ranking_pipeline.answers.candidates import Candidates
from ranking_pipeline.answers.layout import Line
from ranking_pipeline.answers.spans import Span
from ranking_pipeline.answers.words import cues_in

# A span is taken from this score up, which is even odds.
THRESHOLD = 0
# A list is plain if the answer has at most this many other lines, such as an opening and a closing one.
_OTHER_LINES = 2
_SURE = 3000
# A span above this score only just fails, so the names beside it may carry it.
_HARDLY = -1000
_BARE_ITEM = re.compile(r"[!-~À-ɏ]++(?: (?:[A-Z]|[A-Z]*+\d\w*+))?(?<![:?])")
_WITHIN_TITLE = re.compile(r" (?:by|with|for|in|at|from) (?=[A-Z]|the [A-Z])|\?$")
_NAMES_ON_ONE_LINE = re.compile(r"(?!.*\b[a-z]{3})(?=.{1,400}$)[^:：(（。.]++\.?")
_NOT_OFFERED = frozenset(("warning", "refusal", "follow_up"))


def with_lists_whole(candidates: Candidates, scores: list[int]) -> list[int]:
    """If most items of an answer's only list open with a pick, each item does, and as surely as the rest."""
    scores = _with_series_whole(candidates.spans, scores)
    if len(candidates.lines) == 1 and _NAMES_ON_ONE_LINE.fullmatch(candidates.lines[0].text):
        parts = [n for n, span in enumerate(candidates.spans) if _is_whole_part(span)]
        taken = [scores[n] for n in parts if scores[n] >= THRESHOLD]
        if candidates.lines[0].style == "paragraph" and parts[1:] and 2 * len(taken) >= len(parts):
            return [
                max(score, median_low(taken)) if n in parts else min(score, -_SURE)
                for n, score in enumerate(scores)
            ]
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
    # A bare title takes some of the odds from the list below it, since either could be the pick.
    title = items[0].parent if len(candidates.lines) == len(items) + 1 else None
    least = _HARDLY if title and not cues_in(candidates.words.of(title)) else THRESHOLD
    opening = [scores[n] for n in best.values() if scores[n] >= least and not candidates.spans[n].segment]
    # An answer that is only a list of single words or codes leaves nothing to judge.
    is_bare = len(candidates.lines) == len(items) and all(_BARE_ITEM.fullmatch(line.text) for line in items)
    if 2 * len(opening) <= len(best) and not is_bare:
        return scores
    typical, lifted = max(median_low(opening or [0]), _SURE * is_bare), list(scores)
    for line, n in best.items():
        if scores[n] >= THRESHOLD or not (
            cues_in(candidates.words.of(line)) & _NOT_OFFERED or line.text[-1] in ":："
        ):
            lifted[n] = max(scores[n], typical)
            for whole in rows[line]:
                if len(items) > 1 and _is_cut_title(candidates.spans[n], candidates.spans[whole]):
                    lifted[whole] = lifted[n] + 1
    return lifted


def _with_series_whole(spans: list[Span], scores: list[int]) -> list[int]:
    """Where a third of the names in "A, B and C" are taken, one that only just fails is taken too."""
    series: dict[tuple[Line, tuple[int, int]], dict[int, int]] = defaultdict(dict)
    for n in sorted(range(len(spans)), key=scores.__getitem__):
        if spans[n].series != (spans[n].start, spans[n].end):
            series[spans[n].line, spans[n].series][spans[n].start] = n
    lifted = list(scores)
    for best in series.values():
        if 3 * sum(scores[n] >= THRESHOLD for n in best.values()) >= len(best):
            for n in best.values():
                lifted[n] = max(scores[n], THRESHOLD) if scores[n] > _HARDLY else scores[n]
    return lifted


def _is_whole_part(span: Span) -> bool:
    """Whether it is all that stands between two commas or the like."""
    return span.text in [part.strip(" .") for part in re.split("[,;|，、；]", span.line.text)]


def _is_cut_title(span: Span, whole: Span) -> bool:
    """Whether a name stops at a word such as "by" that no other item has, and which so belongs to a title."""
    joint = _WITHIN_TITLE.match(whole.text, len(span.text))
    if (
        not joint
        or span.start != whole.start
        or ("segment" not in whole.origins and "bold" not in whole.origins)
    ):
        return False
    others = (line for line in span.line.siblings[:20] if line is not span.line)
    return (
        whole.segment == 0
        and "bold" not in span.origins
        and not any(joint[0] in line.text for line in others)
    )
