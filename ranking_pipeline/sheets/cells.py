"""Numbers, dates and yes/no cells as people spell them. A ValueError names the cause."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_COMMA_DECIMAL = re.compile(r"[+-]?(\d+|\d{1,3}([. ]\d{3})+),\d+")
_POINT_DECIMAL = re.compile(r"[+-]?(\d*|\d{1,3}([, ]\d{3})+)(\.\d+)?([eE][+-]?\d+)?")
_YES_NO = dict.fromkeys(["true", "yes", "y", "1", "是"], True) | dict.fromkeys(
    ["false", "no", "n", "0", "否", ""], False
)


def uses_decimal_comma(cells: Iterable[str], separator: str) -> bool | None:
    """What a file's numbers show. None if they could be read either way."""
    telling = [cell for cell in cells if not _GROUPED.fullmatch(cell)]
    comma = any(_COMMA_DECIMAL.fullmatch(cell) for cell in telling)
    point = any("." in cell and _POINT_DECIMAL.fullmatch(cell) for cell in telling)
    if comma != point:
        return comma
    return False if separator == "," and not comma else None


def read_number(text: str, decimal_comma: bool | None) -> float:
    plain = " ".join(text.replace("\u2212", "-").split())
    if _GROUPED.fullmatch(plain):
        if decimal_comma is None:
            raise ValueError(
                f"'{text}' could be a decimal or thousands. Write it with no thousands separator"
            )
        is_decimal = ("," in plain) == decimal_comma
        return float(re.sub("[.,]", "." if is_decimal else "", plain))
    if _COMMA_DECIMAL.fullmatch(plain):
        return float(re.sub("[. ]", "", plain).replace(",", "."))
    if re.search(r"\d", plain) and _POINT_DECIMAL.fullmatch(plain):
        return float(re.sub("[, ]", "", plain))
    raise ValueError(f"'{text}' is not a number")


def read_flag(text: str) -> bool:
    if text.casefold() not in _YES_NO:
        raise ValueError(f"'{text}' is neither true nor false")
    return _YES_NO[text.casefold()]


def read_dates(cells: Iterable[str]) -> dict[str, datetime | ValueError]:
    """Each distinct cell as a UTC time. One that shows the order of day and month settles it for all."""
    readings = {cell: _both_orders(cell) for cell in set(cells)}
    orders = {
        order for found in readings.values() if found and len(found) == 1 for order in found if order != "iso"
    }
    dates: dict[str, datetime | ValueError] = {}
    for cell, found in readings.items():
        fitting = set(found.values())
        if len(fitting) > 1 and len(orders) == 1:
            fitting = {found[order] for order in orders}
        cause = "could be day/month or month/day" if fitting else "is not a full date"
        dates[cell] = (
            fitting.pop() if len(fitting) == 1 else ValueError(f"'{cell}' {cause}. Write YYYY-MM-DD")
        )
    return dates


def _both_orders(cell: str) -> dict[str, datetime]:
    with suppress(ValueError, OverflowError):
        exact = datetime.fromisoformat(cell)
        return {"iso": exact.astimezone(UTC) if exact.tzinfo else exact.replace(tzinfo=UTC)}
    text = re.sub("[年月]", "-", cell).replace("日", " ")
    if not re.match(r"\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}\b", text):
        orders = {"iso": False}
    else:
        orders = {"day first": True} if "." in text[:3] else {"day first": True, "month first": False}
    found = {}
    for order, day_first in orders.items():
        with suppress(ValueError, OverflowError):
            # The parser fills gaps from its default, so two defaults expose a date with a part missing.
            first, second = (
                parser.parse(text, dayfirst=day_first, default=datetime(year, n, n, tzinfo=UTC))
                for year, n in ((2000, 1), (2004, 3))
            )
            leading = first.day if day_first else first.month
            if first == second and (order == "iso" or leading == int(re.split("[-/.]", text)[0])):
                found[order] = first.astimezone(UTC)
    return found
