"""Points are summed as whole billionths, so that ties are exact and no sum depends on row order."""

import polars as pl

UNIT = 1_000_000_000


def in_units(column: str) -> pl.Expr:
    return (pl.col(column) * UNIT).round().cast(pl.Int64)


def from_units(units: pl.Expr) -> pl.Expr:
    # Polars divides by a constant through its reciprocal, which leaves 40.375 as 40.37500000000001.
    return (units.cast(pl.Decimal(38, 9)) / UNIT).cast(pl.Float64)
