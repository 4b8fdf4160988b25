"""A part is a few files that are drawn together, and drawn again only when its inputs change."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from ranking_pipeline.core.pages.drawing import Pen

Files = dict[str, bytes]
# Takes the inputs of many parts, so that it can read for all at once. Yields each one's files in turn.
Drawer = Callable[[DuckDBPyConnection, Pen, Sequence[Any]], Iterable[Files]]


@dataclass(frozen=True)
class Part:
    """`inputs` holds all that the files show and that can change. The drawer may read only what cannot."""

    inputs: object
    draw: Drawer
