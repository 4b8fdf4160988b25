"""The three jobs, one per asset group."""

import dagster as dg

PANEL_JOB = dg.define_asset_job(
    "panel_topics",
    dg.AssetSelection.groups("panel"),
    description="Collects and scores one topic in one language. It pays only for what is due and not stored.",
)
MEASURED_JOB = dg.define_asset_job(
    "measured_pages",
    dg.AssetSelection.groups("measured"),
    description="Refreshes and audits the measured pages.",
)
PUBLISHING_JOB = dg.define_asset_job(
    "publishing",
    dg.AssetSelection.groups("publishing"),
    description="Brings the warehouse and the site up to the record. What failed its gate stays out.",
)
