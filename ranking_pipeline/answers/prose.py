"""The picks of an answer that has no list."""

import re

from ranking_pipeline.answers import wording
from ranking_pipeline.answers.lines import Line
from ranking_pipeline.answers.lists import Pick
from ranking_pipeline.answers.outline import Node
from ranking_pipeline.answers.titles import is_proper_name, title_of
from ranking_pipeline.answers.wording import Role

_BOOK_TITLE = re.compile(r"《[^《》]++》")
_SERIES_START = re.compile(r"[:：]|\b(?:are|is|include|recommend) |包括|分别是|依次[是为]|推荐|有")
_SERIES_SEPARATOR = re.compile(r"(?:[,;] (?:and |then )?|[、，；]| > )(?![^()（）]{0,60}[)）])")
_SERIES_END = re.compile(r"(?<=[a-z)]{2})\. |[。!！]|等")
_SERIES_CHARS = 1000


def picks_in_prose(outline: Node) -> list[Pick]:
    lines = [node.line for node in outline.descendants() if node.line.style in ("plain", "bold")]
    spans = [
        span for line in lines for span in (*line.bold, *_BOOK_TITLE.findall(line.text)) if span != line.text
    ]
    names = [span for span in spans if _names_a_pick(span)] or next(
        (found for found in map(_series, lines) if found), []
    )
    nodes = [Node(Line(name)) for name in names]
    return list({node.title.name: Pick(node.title, node) for node in nodes}.values())


def _series(line: Line) -> list[str]:
    """The names in "My picks are Miele, Bosch and Siemens", or in a line that holds nothing else."""
    text = line.text[:_SERIES_CHARS]
    starts = [0, *(found.end() for found in _SERIES_START.finditer(text))]
    for start in reversed(starts[:5]):
        series = _SERIES_END.split(text[start:])[0].strip(" :：.")
        *names, last = _SERIES_SEPARATOR.split(series)
        names = [
            name.removeprefix("the ") for name in (*names, *re.split(r" and |和|以及", last, maxsplit=1))
        ]
        presented = wording.role_of(text[:start]) not in (Role.ADVICE, Role.ASIDE)
        # In Chinese, commas alone part clauses.
        enough = len(names) >= (2 if start else 3) and ("，" not in series or "、" in series)
        if presented and enough and all(map(_is_bare_name, names)):
            return names
    return []


def _is_bare_name(text: str) -> bool:
    return _names_a_pick(text) and not title_of(Line(text)).rest and not re.match(r"[a-z]+ ", text)


def _names_a_pick(span: str) -> bool:
    return is_proper_name(title_of(Line(span)).name) and not span.endswith((":", "："))
