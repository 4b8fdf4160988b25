"""Runs the independent audit in `sql/`, and compares what it derives with what the scorer claims."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from string import Template

import duckdb

from ranking_pipeline.measured.catalogue import ProductCatalogue
from ranking_pipeline.measured.datasets import KWH
from ranking_pipeline.measured.expressions import as_sql, sandbox
from ranking_pipeline.measured.recipe import Recipe

SHOWN_FINDINGS = 3
_TOLERANCE = 1e-7
_FIGURES = ("rank", "name", "record ids", "score", "five-year cost")

Row = tuple[int, str, list[str], float, float | None]


@dataclass(frozen=True)
class PageFigures:
    """Each row holds the figures named in _FIGURES. Rank 0 is a model that outscores one on the page."""

    listings: int
    models: int
    rows: Sequence[Row]

    @property
    def counts(self) -> dict[str, int]:
        on_page = sum(row[0] > 0 for row in self.rows)
        return {
            "listings": self.listings,
            "distinct models": self.models,
            "models on the page": on_page,
            "models below the cut that outscore one on the page": len(self.rows) - on_page,
        }


def audit(
    catalogue: ProductCatalogue, recipe: Recipe, cents_per_kwh: float | None, claimed: PageFigures
) -> list[str]:
    """The catalogue must have evaluated the expressions already, since that is what checks them."""
    query = _page_query(catalogue, recipe, cents_per_kwh)
    try:
        rows = _typed_listings(catalogue).cursor().execute(query).fetchall()
    except duckdb.Error as error:
        return [f"the audit could not be run: {str(error).splitlines()[0]}"]
    if not rows:
        return ["the audit disagrees: it finds no model for the page"]
    findings = list(_differences(claimed, PageFigures(rows[0][0], rows[0][1], [row[2:] for row in rows])))
    return [f"the audit disagrees: {finding}" for finding in findings[:SHOWN_FINDINGS]]


def _differences(claimed: PageFigures, derived: PageFigures) -> Iterator[str]:
    for what, ours in claimed.counts.items():
        if ours != derived.counts[what]:
            yield f"it counts {derived.counts[what]} {what}, not {ours}"
    pages = [sorted(each.rows, key=lambda row: (row[:3], row[4] or 0)) for each in (claimed, derived)]
    for our_row, their_row in zip(*pages, strict=False):
        for what, our, their in zip(_FIGURES, our_row, their_row, strict=True):
            close = (
                isinstance(our, float)
                and isinstance(their, float)
                and math.isclose(our, their, abs_tol=_TOLERANCE)
            )
            if our != their and not close:
                place = f"#{our_row[0]}" if our_row[0] else "the unranked"
                yield f"for {place} {our_row[1]} it finds the {what} {their}, not {our}"
                break


def _sql(name: str, **parts: object) -> str:
    return Template((files("ranking_pipeline") / "sql" / name).read_text(encoding="utf-8")).substitute(parts)


@lru_cache(maxsize=16)
def _typed_listings(catalogue: ProductCatalogue) -> duckdb.DuckDBPyConnection:
    product_list, database = catalogue.product_list, sandbox()

    def cell(name: str, part: str = "cell") -> str:
        # A header's key holds only letters, digits and underscores, so it is safe inside quotes.
        return f"any_value({part}) FILTER (header = '{product_list.headers.get(name, '')}')"

    values = [
        cell(name, "number") if name in catalogue.dataset.numbers else f"coalesce({cell(name)}, '')"
        for name in catalogue.dataset.columns
    ]
    database.register("raw_listings", catalogue.raw_listings().select("line", "cells").__arrow_c_stream__())
    database.execute("CREATE TABLE reported AS SELECT unnest(?::TEXT[]) AS header", [product_list.reported])
    database.execute(
        "CREATE TABLE spelling AS SELECT ?::BOOLEAN AS decimal_comma", [product_list.decimal_comma]
    )
    database.execute(
        _sql(
            "audit_listings.sql",
            column_definitions=catalogue.column_definitions,
            record_id=cell(":record_id"),
            brand=cell(":brand"),
            model_number=cell(":model_number"),
            column_values=", ".join(values),
            markets=cell(":markets") if ":markets" in product_list.headers else "'US'",
        )
    )
    return database


def _page_query(catalogue: ProductCatalogue, recipe: Recipe, cents: float | None) -> str:
    dataset, measures, where, criteria = recipe.dataset, recipe.measures, recipe.where, recipe.criteria

    def plausible(name: str) -> str:
        column = dataset.columns[name]
        low, high = column.plausible or ("-inf", "inf")
        least, most = (as_sql(limit or "NULL") for limit in (column.at_least, column.at_most))
        return f"is_plausible(\"{name}\", '{low}'::DOUBLE, '{high}'::DOUBLE, {least}::DOUBLE, {most}::DOUBLE)"

    scored_by = [name for name in catalogue.columns_in(m.value for m in measures) if name in dataset.numbers]
    filtered_by = [name for name in catalogue.columns_in([where]) if name in dataset.numbers]
    checks = [*map(plausible, scored_by), *(f"({plausible(name)}) IS NOT FALSE" for name in filtered_by)]
    weights, has_kwh = [0.0, *(criterion.weight for criterion in criteria)], KWH in dataset.columns
    return _sql(
        "audit_page.sql",
        filter=as_sql(where),
        measures=f"[{', '.join(f'{as_sql(measure.value)}::DOUBLE' for measure in measures)}]",
        rules=", ".join(
            f"({i}, {m.best == 'lowest'}, '{weights[i]}'::DOUBLE)" for i, m in enumerate(measures)
        ),
        electric=as_sql(dataset.electric) if has_kwh else "false",
        kwh=KWH if has_kwh else "NULL::DOUBLE",
        plausible=" AND ".join(["true", *checks]),
        plausible_kwh=plausible(KWH) if has_kwh else "true",
        top=recipe.select.top,
        by_score=recipe.selects_by_score,
        cents_per_kwh="NULL" if cents is None else f"'{cents}'::DOUBLE",
    )
