"""Shows the state of each page by itself, for a job that makes all its pages in one run."""

from collections.abc import Mapping

import dagster as dg

from ranking_pipeline.core.jobs import Job
from ranking_pipeline.core.runs import State


def states_asset(job: Job) -> dg.AssetSpec:
    return dg.AssetSpec(job.states_asset, group_name=job.group, partitions_def=_partitions(job.states_asset))


def report_states(context: dg.AssetExecutionContext, asset: str, states: Mapping[str, State]) -> None:
    context.instance.add_dynamic_partitions(asset, list(states))
    for page, state in states.items():
        metadata = {"state": state.name, "state_detail": state.detail}
        context.log_event(dg.AssetMaterialization(asset, partition=page, metadata=metadata))


def _partitions(name: str) -> dg.DynamicPartitionsDefinition:
    return dg.DynamicPartitionsDefinition(name=name)
