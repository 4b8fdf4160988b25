"""Whether one page nearly duplicates another."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

# The share of the shorter page's models that the other page lists too.
NEARLY_ALL = 0.8
_FILLER = frozenset(["a", "an", "are", "is", "s", "the", "what", "which"])


@dataclass(frozen=True)
class PageSummary:
    """What a page asks and answers. Models go by their ids."""

    topic: str
    language: str
    question: str
    dataset: str
    winners: frozenset[str]
    models: frozenset[str]


def near_duplicate(page: PageSummary, others: Iterable[PageSummary]) -> str | None:
    """A clause that names the first of `others` that the page nearly duplicates."""
    for other in others:
        if other.language != page.language:
            continue
        if _words(other.question) == _words(page.question):
            return f"it asks the same question as '{other.topic}'"
        shared = len(page.models & other.models)
        shorter = min(len(page.models), len(other.models))
        if other.dataset == page.dataset and page.winners & other.winners and shared >= NEARLY_ALL * shorter:
            return f"it shares its #1 and {shared} of its {len(page.models)} models with '{other.topic}'"
    return None


def _words(question: str) -> list[str]:
    """Order counts: 'over 18 and under 25' is not 'over 25 and under 18'."""
    words = re.findall(r"[^\W_]+|[<>≤≥]", unicodedata.normalize("NFKC", question).casefold())
    return [word.removesuffix("s") for word in words if word not in _FILLER]
