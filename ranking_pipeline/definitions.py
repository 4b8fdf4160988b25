"""The Dagster entry point."""

import dagster as dg

from ranking_pipeline.defs.collected import collect_definitions

defs = collect_definitions(dg.in_process_executor)
