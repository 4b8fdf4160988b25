"""Gathers the assets, jobs, schedules and sensors of every module in this package."""

import pkgutil
from importlib import import_module

import dagster as dg

from ranking_pipeline import defs
from ranking_pipeline.defs.resources import RunOptions


def collect_definitions(executor: dg.ExecutorDefinition) -> dg.Definitions:
    modules = [
        import_module(f"{defs.__name__}.{module.name}") for module in pkgutil.iter_modules(defs.__path__)
    ]
    return dg.load_definitions_from_modules(modules, resources={"options": RunOptions()}, executor=executor)
