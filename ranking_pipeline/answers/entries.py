"""What reading an answer gives."""

from dataclasses import dataclass
from typing import Literal

ParsePath = Literal["json", "repaired", "text", "none"]


@dataclass(frozen=True)
class Entry:
    """One pick in one model's list. Fields that the answer does not give are empty."""

    rank: int
    name: str
    detail: str = ""
    reasoning: str = ""
    brand: str = ""
    model: str = ""
    capacity: str = ""
    address: str = ""


@dataclass(frozen=True)
class Reading:
    """An answer's entries in rank order, how they were found, and the cause if there are none."""

    entries: tuple[Entry, ...]
    path: ParsePath
    problem: str = ""
