"""The picks of an answer that has no list."""

import re
from collections.abc import Iterable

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


_WORD = r"(?:[A-Z]|[a-z]{1,2}[A-Z])[\w+#'’-]*+(?:\.[a-z]++)?"
_NAME = rf"(?!{wording.PRONOUN}(?![\w-])){_WORD}(?:\ (?:&\ )?(?!I\b)(?:{_WORD}|\d[\w-]*+)){{0,6}}+"
_RECOMMENDED = re.compile(
    rf"""{wording.RECOMMENDING}\ (?:the\ |an?\ )?({_NAME})(?:\ (?:and|or)\ (?:the\ )?({_NAME})(?=[.,;]|$))?
    | (?:^|(?<=[,;]\ )|(?<=\bthe\ )|(?<=\bwhile\ )|(?<=\bbut\ )|(?<=\band\ ))(?:The\ )?
      (?P<praised>{_NAME})\ (?={wording.VERB.pattern}\ (?:\w++\ ){{0,2}}{wording.PRAISE})
    | {wording.RECOMMENDING_IN_CHINESE}(?![您你先大去看从在])([\w\ -]{{2,16}}+)(?=[，。；！]|$)""",
    re.X,
)
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[A-Z])|(?<=[。！？；])")


def picks_in_prose(all_lines: Iterable[Line]) -> list[Pick]:
    lines = [line for line in all_lines if line.style in ("plain", "bold")]
    spans = [
        span for line in lines for span in (*line.bold, *_BOOK_TITLE.findall(line.text)) if span != line.text
    ]
    names = (
        [span for span in spans if _names_a_pick(span)]
        or next((found for found in map(_series, lines) if found), [])
        or _recommended(lines)
    )
    nodes = [Node(Line(name)) for name in names]
    return list({node.title.name: Pick(node.title, node) for node in nodes}.values())


def _recommended(lines: list[Line]) -> list[str]:
    """The names in "I'd go with Miele, but Bosch is the quietest"."""
    sentences = [each for line in lines for each in _SENTENCE_END.split(line.text[:_SERIES_CHARS])]
    found = [
        match
        for sentence in sentences
        for match in _RECOMMENDED.finditer(wording.WARNING.split(sentence)[0])
        if not sentence.endswith(("?", "？"))
    ]
    names = [name.strip() for match in found for name in match.groups() if name and _names_a_pick(name)]
    # Any noun has a capital at the start of a sentence, and 其次是 may as well list things to weigh.
    sure = any(not match["praised"] and not match[0].startswith(("其次", "然后", "最后")) for match in found)
    return names if sure or len({match["praised"] for match in found} & set(names)) > 1 else []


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
    is_clause = re.search(rf"^[a-z]+ |{wording.RECOMMENDING_IN_CHINESE}", text)
    return _names_a_pick(text) and not title_of(Line(text)).rest and not is_clause


def _names_a_pick(span: str) -> bool:
    return is_proper_name(title_of(Line(span)).name) and not span.endswith((":", "："))
