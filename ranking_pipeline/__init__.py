"""Rankings that anyone can check. The public Python surface is the two names in `__all__`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ranking_pipeline.answers import parse_answer
    from ranking_pipeline.names import same_entity

__all__ = ["parse_answer", "same_entity"]

_PACKAGE_OF = {"parse_answer": "answers", "same_entity": "names"}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command line starts without the parsing libraries.
    if name not in _PACKAGE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_PACKAGE_OF[name]}"), name)
