"""Every table, declared once, in a module per part of the pipeline."""

import pkgutil
from functools import cache
from importlib import import_module

from ranking_pipeline.storage.schema import Table


@cache
def all_tables() -> dict[str, Table]:
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    found = [value for module in modules for value in vars(module).values() if isinstance(value, Table)]
    return {table.name: table for table in sorted(found, key=lambda table: table.name)}
