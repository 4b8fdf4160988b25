"""The Dagster entry point: the assets, jobs, schedules and sensors of every module in `defs`."""

import pkgutil
from importlib import import_module
from typing import Any

import dagster as dg

from ranking_pipeline import defs as package
from ranking_pipeline.defs.executor import chosen_executor
from ranking_pipeline.defs.jobs import PANEL_JOB
from ranking_pipeline.defs.resources import RunOptions

_MODULES = [
    import_module(f"{package.__name__}.{module.name}") for module in pkgutil.iter_modules(package.__path__)
]


def _all_of(kind: type) -> list[Any]:
    # Dagster's own loader for these is still in preview.
    found = {
        id(value): value for module in _MODULES for value in vars(module).values() if isinstance(value, kind)
    }
    return list(found.values())


defs = dg.Definitions(
    assets=dg.load_assets_from_modules(_MODULES),
    asset_checks=dg.load_asset_checks_from_modules(_MODULES),
    jobs=_all_of(type(PANEL_JOB)),
    schedules=_all_of(dg.ScheduleDefinition),
    sensors=_all_of(dg.SensorDefinition),
    resources={"options": RunOptions()},
    executor=chosen_executor(),
)


def job_named(name: str) -> dg.JobDefinition:
    """How a worker in another process finds a job that the command line started."""
    return defs.resolve_job_def(name)
