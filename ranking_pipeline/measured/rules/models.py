"""Listings, the distinct models that they are, and why one cannot be scored."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

Best = Literal["lowest", "highest"]


@dataclass(frozen=True)
class Listing:
    """Listings with one `model_id` are equal on every reported field."""

    line: int
    record_id: str
    brand: str
    model_number: str
    model_id: str

    @property
    def name(self) -> str:
        return f"{self.brand} {self.model_number}".strip()


@dataclass(frozen=True)
class Model:
    listings: tuple[Listing, ...]

    @property
    def first(self) -> Listing:
        return self.listings[0]

    @property
    def name(self) -> str:
        return self.first.name

    @property
    def record_ids(self) -> list[str]:
        return [listing.record_id for listing in self.listings]

    @property
    def listing_names(self) -> list[str]:
        return [listing.name for listing in self.listings]


def alphabetical(listing: Listing) -> tuple[str, ...]:
    return listing.name.lower(), listing.name, listing.record_id, listing.model_id


def distinct_models(listings: Iterable[Listing]) -> list[Model]:
    """Models and their listings both come in alphabetical order."""
    groups = defaultdict(list)
    for listing in sorted(listings, key=alphabetical):
        groups[listing.model_id].append(listing)
    return [Model(tuple(group)) for group in groups.values()]


def column_fault(
    values: Mapping[str, float | None], plausible: Mapping[str, tuple[float, float] | None]
) -> str | None:
    """What is wrong with the first of the needed columns, which are the keys of `plausible`."""
    for column, limits in plausible.items():
        if (value := values[column]) is None:
            return f"no value for {column}"
        if limits and not limits[0] <= value <= limits[1]:
            return f"{column} is {value:g}, outside the plausible range of {limits[0]:g} to {limits[1]:g}"
    return None


def value_fault(expression: str, value: float | None, best: Best) -> str | None:
    if value is None:
        return f"no value for {expression}"
    if value < 0 or (value == 0 and best == "lowest"):
        return f"{expression} is {value:g}, which cannot be scored against the best"
    return None
