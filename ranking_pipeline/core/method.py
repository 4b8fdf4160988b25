"""What shared code may ask of a ranking method, and how it finds one.

A method is a folder with one module for each part of the protocol below. A part is imported when it is first
asked for, so a command that only prints a ranking does not wait for the scoring libraries to load.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Protocol, cast

from ranking_pipeline.core.method_list import METHOD_FOLDERS

if TYPE_CHECKING:
    from ranking_pipeline.core.config.topic_base import TopicPart
    from ranking_pipeline.core.schema import TablesPart


class Method(Protocol):
    name: str
    package: str

    topic: "TopicPart"
    """The keys of its topic files, and the sections that it adds to `settings.toml`."""

    tables: "TablesPart"
    """The tables that it stores."""


class _MethodFolder:
    def __init__(self, name: str) -> None:
        self.name, self.package = name, METHOD_FOLDERS[name]

    def __getattr__(self, part: str) -> ModuleType:
        return import_module(f"{self.package}.{part}")


def method_named(name: str) -> Method:
    return cast(Method, _MethodFolder(name))


def all_methods() -> list[Method]:
    return [method_named(name) for name in METHOD_FOLDERS]
