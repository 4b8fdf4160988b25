"""Splits an item's first line into its name and the rest."""

import re
from dataclasses import dataclass, replace

from ranking_pipeline.answers import wording
from ranking_pipeline.answers.lines import Line
from ranking_pipeline.answers.markers import without_ornament

# A name ends within this many characters of its line's start.
_TITLE_CHARS = 250
_HAN = re.compile(r"[\u3400-\u9fff]")
_BRACKET = re.compile(
    r" \(((?:[^()]|\([^()]*+\))*+)\)?|（([^（）]*+)）?|(?<=[\u3400-\u9fff])\(([^()]*+)\)| \[([^\[\]]*+)\]"
)
_SEPARATOR = re.compile(
    r""":(?=\ |$) | ： | \ (?:--?|\||->|=>|→)(?:\ |$) | (?<!\d)–(?=\ ) | \ – | —+ | (?<=\w)-\ (?=[A-Z])
    | (?<=[\u3400-\u9fff]) (?: : | -(?=[\u3400-\u9fff\ ]) | \ (?=[\u3400-\u9fff]{5}) )""",
    re.X,
)
_QUOTED = re.compile(r"《([^《》]++)》|[“\"「『【]([^“”\"「」『』【】]++)[”\"」』】]")
_AUTHOR_THEN_BOOK = re.compile(r"([\u3400-\u9fff·]{2,10}?)的? ?《([^《》]++)》")
_ABBREVIATION = (
    r"\b(?:[A-Z]|Inc|Co|Ltd|Corp|Bros|[JSDM]r|Mrs|Ms|St|Mt|No|Vol|vs|[Ss]q|[FfQqPp]t|[Cc]u|[Oo]z|lbs?|e\.g)"
)
_FULL_STOP = re.compile(rf"{_ABBREVIATION}\.|(?P<stop>\. (?=[A-Z])|\.$(?<!\.\.)|[。；，]|; )")
# What may follow a name with no separator: a clause, an author, an address, a price or a score.
_AFTER_NAME = re.compile(
    rf""",\ (?=[a-z]|\d+\ [A-Z]\w*\ \w) | \ (?={wording.VERB.pattern}\ )
    | (?<=..)(?=是[一中国全目世最]|凭借|作为|位于)
    | \ by\ (?=(?:[A-Z][^\s\d]*+\ ?){{2,4}}_*$) | \ at\ (?=\d+\ [A-Z])
    | (?<!nder)\ (?=~?[$€£]\d|[\d.]+/(?:5|10)$)""",
    re.X,
)
# A coined word in brackets is no remark but the item's other name, under which other models may give it.
_SECOND_NAME = re.compile(r"[!-~]++ \((?=\w*?[a-z](?:[A-Z][a-z]|\.[a-z]{2}))[A-Za-z./]++\)")
# After "**Sony**" in "**Sony** WH-1000XM5: light".
_NAME_GOES_ON = re.compile(r"[-'’/]?[a-zA-Z\d]|(?: [A-Z\d][\w-]*+)++(?:$|:| [-–—(])")
_MINOR_WORD = re.compile("an?|and|at|by|de[lr]?|di|du|for|from|in|l[ae]|of|on|or|the|to|v[ao]n|vs|with")
_EDGES = " :：,，;；。、–—|"


@dataclass(frozen=True)
class Title:
    name: str
    rest: str = ""
    note: str = ""  # what stood in brackets by the name, or in a label before it
    marked: bool = False  # the name was set off by bold, a link or quotes


def title_of(line: Line) -> Title:
    text = line.text
    if any(text.startswith(f"The {span}") for span in line.bold + line.links):
        text = text.removeprefix("The ")
    if quoted := _QUOTED.match(text):
        return Title((quoted[1] or quoted[2]).strip(" ,"), _trimmed(text[quoted.end() :]), marked=True)
    if book := _AUTHOR_THEN_BOOK.match(text):
        return Title(book[2], _trimmed(text[book.end() :]), book[1], marked=True)

    link, italic, bold = (_opening_span(text, spans) for spans in (line.links, line.italics, line.bold))
    span = link or italic or bold
    head = (span or text)[:_TITLE_CHARS]
    masked = _BRACKET.sub(lambda bracket: "_" * len(bracket[0]), head)
    separator = _SEPARATOR.search(masked)
    set_off = bool(link or italic or (bold and text.removeprefix(bold).strip(" :")))
    if separator and separator[0] in ":：" and _is_subtitle(head, separator, set_off):
        separator = _SEPARATOR.search(masked, separator.end())
    end = separator.start() if separator else len(head)
    if not link:
        end = _end_of_name(masked[:end], delimited=bool(span or separator))
    name, note = _without_brackets(head[:end])
    return Title(name, _trimmed(text[end:]), note, marked=bool(span))


def name_after_label(line: Line, label: Title) -> Title | None:
    """The pick in "Best overall: Miele G 7000" or "For flats, take the **Bosch 300**"."""
    title = title_of(replace(line, text=without_ornament(label.rest)))
    stated = is_proper_name(title.name) or (title.marked and is_name(title.name))
    if not stated or (wording.SENTENCE_START.match(label.rest) and not title.marked):
        spans = [span for span in line.bold + line.links if not line.text.startswith(span)]
        if not (named := [span for span in spans if is_proper_name(span)]):
            return None
        title = replace(title_of(Line(named[0])), rest=label.rest)
    return replace(title, note="; ".join(filter(None, (label.name, title.note))))


def is_name(text: str) -> bool:
    """Whether this is written as names are: short, and mostly in capitals where the script has them."""
    if not is_phrase(text) or not (text.isdecimal() or any(map(str.isalpha, text))):
        return False
    if _HAN.search(text):
        return len(_HAN.findall(text)) <= 12
    words = [word for word in text.split() if not _MINOR_WORD.fullmatch(word) and any(map(str.isalnum, word))]
    capitalised = sum(not word.islower() or any(map(str.isdigit, word)) or "." in word[:-1] for word in words)
    return " " not in text or capitalised > 0.6 * len(words)


def is_proper_name(text: str) -> bool:
    """The stricter test, for a name whose place in the answer does not vouch for it."""
    common_word = text.isalpha() and text.islower()
    return is_name(text) and not (common_word or is_label(text) or wording.FIELD.fullmatch(text))


def is_phrase(text: str) -> bool:
    """Whether this could be an item at all: a name, or a tip of one short sentence."""
    return (
        any(map(str.isalnum, text))
        and len(text.split()) <= 20
        and len(_HAN.findall(text)) <= 30
        and len(text) < _TITLE_CHARS
        and (
            _is_in_title_case(text) or not (text.endswith(("?", "？")) or wording.SENTENCE_START.match(text))
        )
        and not wording.PLACEHOLDER.fullmatch(text)
    )


def is_label(text: str) -> bool:
    return bool(wording.LABEL.match(text))


def is_award(text: str) -> bool:
    """Whether this is a label, or may be one."""
    return is_label(text) or bool(wording.MAYBE_LABEL.match(text))


def _opening_span(text: str, spans: tuple[str, ...]) -> str:
    span = max((span for span in spans if text.startswith(span)), key=len, default="")
    return "" if span[-1:].isalnum() and _NAME_GOES_ON.match(text, len(span)) else span


def _is_in_title_case(text: str) -> bool:
    """As a book's or a film's title is, which may well be a sentence or a question."""
    words = [word for word in text.split() if not _MINOR_WORD.fullmatch(word)]
    return len(words) > 2 and all(word[0].isupper() for word in words)


def _is_subtitle(head: str, colon: re.Match[str], set_off: bool) -> bool:
    """Whether the colon is part of the name, as in "2001: A Space Odyssey"."""
    before, after = head[: colon.start()], _SEPARATOR.split(head[colon.end() :])[0].strip()
    labelled = any(is_award(side) or wording.FIELD.fullmatch(side) for side in (before, after))
    return (set_off or before.isdecimal()) and is_name(_without_brackets(after)[0]) and not labelled


def _end_of_name(head: str, delimited: bool) -> int:
    if stop := next((stop for stop in _FULL_STOP.finditer(head) if stop["stop"]), None):
        head, delimited = head[: stop.start()], False
    for cut in _AFTER_NAME.finditer(head):
        listing = cut[0] == ", " and delimited and re.search(" (?:and|&|or) ", head)
        before = head[: cut.start()].rstrip("_")
        if not listing and is_name(before) and not is_label(before):
            return cut.start()
    return len(head)


def _without_brackets(head: str) -> tuple[str, str]:
    if _SECOND_NAME.fullmatch(head):
        return head, ""
    notes = [next(filter(None, bracket.groups()), "") for bracket in _BRACKET.finditer(head)]
    name = without_ornament(_BRACKET.sub("", head).strip(_EDGES))
    return name, "; ".join(filter(None, notes))


def _trimmed(rest: str) -> str:
    rest = re.sub(r"^(?:[-.>=→]+ )+", "", rest.lstrip(_EDGES)).rstrip(" :：")
    return rest if any(map(str.isalnum, rest)) else ""
