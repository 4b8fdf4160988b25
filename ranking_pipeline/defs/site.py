"""The public site."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
import polars as pl

from ranking_pipeline.core.stages import Check
from ranking_pipeline.defs.resources import RunOptions, user_errors_fail_the_step
from ranking_pipeline.defs.tables import check_result, check_spec, shown_metadata
from ranking_pipeline.publish.site import StructuredDataError, build, files_on_site
from ranking_pipeline.publish.tables import PUBLISHED_RANKINGS

JSON_LD = Check("json_ld_matches_text", "Each page's JSON-LD says just what its visible text says.")


@dg.asset(
    group_name="publishing",
    description="One row per file of the static site. Changed pages are drawn and checked before the swap.",
    deps=[PUBLISHED_RANKINGS.name],
    check_specs=[check_spec(JSON_LD, "site")],
)
def site(options: RunOptions) -> Iterator[Any]:
    with user_errors_fail_the_step():
        try:
            files = pl.DataFrame(
                build(options.home), {"path": pl.String, "bytes": pl.Int64, "redrawn": pl.Boolean}
            )
        except StructuredDataError as error:
            yield check_result(JSON_LD, error.mismatches)
            raise
    yield dg.MaterializeResult(
        metadata=shown_metadata(files)
        | {
            "dagster/row_count": files_on_site(options.home),
            "redrawn": len(files),
            "path": dg.MetadataValue.path(options.home.site),
        },
        check_results=[check_result(JSON_LD, [])],
    )
