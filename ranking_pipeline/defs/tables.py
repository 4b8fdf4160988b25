"""Turns a table's declaration into an asset, with its description, column schema, check and preview."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import dagster as dg
import polars as pl

from ranking_pipeline.core.plain_text import for_markdown
from ranking_pipeline.core.schema import SchemaError, Table
from ranking_pipeline.core.stages import Check
from ranking_pipeline.defs.resources import RunOptions, user_errors_fail_the_step

PREVIEW_ROWS = 10
PREVIEW_CELL_CHARS = 80
SHOWN_OFFENDERS = 20


@dataclass(frozen=True)
class Outcome:
    """The rows to show, and per check the rows that offend. A check with none passes."""

    rows: pl.DataFrame
    offenders: Mapping[Check, Sequence[str]] = field(default_factory=dict)
    notice: str = ""


Compute = Callable[[dg.AssetExecutionContext, RunOptions], Outcome]

SCHEMA_CHECK = Check("schema", "The rows fit the table's declared columns, types, ranges and key.")


def table_asset(
    table: Table,
    *,
    group: str,
    deps: Sequence[Table] = (),
    checks: Sequence[Check] = (),
    **asset_options: Any,
) -> Callable[[Compute], dg.AssetsDefinition]:
    """Checks run inside the asset's step, so that they judge exactly what this run processed."""

    def decorate(compute: Compute) -> dg.AssetsDefinition:
        as_asset: Callable[[Callable[..., Any]], dg.AssetsDefinition] = dg.asset(
            name=table.name,
            group_name=group,
            description=table.row,
            deps=[upstream.name for upstream in deps],
            metadata={"dagster/column_schema": column_schema(table)},
            check_specs=[check_spec(check, table.name) for check in (SCHEMA_CHECK, *checks)],
            **asset_options,
        )

        def asset(context: dg.AssetExecutionContext, options: RunOptions) -> Iterator[Any]:
            with user_errors_fail_the_step():
                try:
                    outcome = compute(context, options)
                    # The record validates stages and snapshots itself, before it stores them.
                    if table.role in ("log", "derived"):
                        table.validate(outcome.rows.select(table.schema.names()))
                except SchemaError as error:
                    yield check_result(SCHEMA_CHECK, str(error).splitlines())
                    raise
            yield dg.MaterializeResult(
                metadata=shown_metadata(outcome.rows)
                | ({"notice": outcome.notice} if outcome.notice else {}),
                check_results=[
                    check_result(check, outcome.offenders.get(check, ())) for check in (SCHEMA_CHECK, *checks)
                ],
            )

        return as_asset(asset)

    return decorate


def check_spec(
    check: Check, asset: str, partitions: dg.PartitionsDefinition | None = None
) -> dg.AssetCheckSpec:
    # Dagster marks checks that report per partition as a preview, and would say so once for each check.
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return dg.AssetCheckSpec(
            check.name,
            asset=asset,
            description=check.description,
            blocking=check.blocking,
            partitions_def=partitions,
        )


def check_evaluation(
    check: Check, asset: str, offenders: Sequence[str], partition: str | None = None
) -> dg.AssetCheckEvaluation:
    """The result of a check on an asset that no run materialises."""
    result = check_result(check, offenders)
    return dg.AssetCheckEvaluation(
        dg.AssetKey(asset),
        check.name,
        result.passed,
        result.metadata,
        severity=result.severity,
        partition=partition,
    )


def check_result(check: Check, offenders: Sequence[str]) -> dg.AssetCheckResult:
    # As plain-text metadata, since the UI reads a check's description as Markdown.
    named = {"offenders": dg.MetadataValue.text("\n".join(offenders[:SHOWN_OFFENDERS]))} if offenders else {}
    return dg.AssetCheckResult(
        check_name=check.name,
        passed=not offenders,
        severity=dg.AssetCheckSeverity.ERROR if check.blocking else dg.AssetCheckSeverity.WARN,
        metadata={"offending_rows": len(offenders), **named},
    )


def column_schema(table: Table) -> dg.TableSchema:
    return dg.TableSchema(
        [
            dg.TableColumn(c.name, str(c.dtype.base_type()), c.about, dg.TableColumnConstraints(c.nullable))
            for c in table.columns
        ]
    )


def shown_metadata(rows: pl.DataFrame) -> dict[str, Any]:
    top = rows.head(PREVIEW_ROWS).select(pl.exclude(pl.Binary))
    lines = [
        top.columns,
        ["---"] * top.width,
        *([for_markdown(_shortened(cell)) for cell in row] for row in top.rows()),
    ]
    preview = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return {"dagster/row_count": rows.height, "preview": dg.MetadataValue.md(preview)}


def _shortened(cell: object) -> str:
    text = "" if cell is None else str(cell)
    return text if len(text) <= PREVIEW_CELL_CHARS else f"{text[:PREVIEW_CELL_CHARS]}…"
