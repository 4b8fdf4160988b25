"""The marks of the history chart. Across is in percent, so that the chart narrows and its text does not."""

import math
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from ranking_pipeline.core.pages.reading import Row

LINES = 6
TOP, BOTTOM = 12, 252
LABEL_HEIGHT = 17
LABEL_COLUMNS = 17
GRID_STEP = 20


def history_chart(rows: Sequence[Row], history: Sequence[Row]) -> Row:
    """`rows` is the newest ranking. `history` runs from the oldest, each with its `scores` by item."""
    leaders = rows[:LINES]
    highest = max(past["scores"].get(row["item_id"], 0) for row in leaders for past in history)
    ceiling = GRID_STEP * max(1, math.ceil(highest / GRID_STEP))
    start, end = history[0]["evaluated_at"], history[-1]["evaluated_at"]
    across = [
        100 * ((past["evaluated_at"] - start) / (end - start) if end > start else index / (len(history) - 1))
        for index, past in enumerate(history)
    ]

    def down(score: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * score / ceiling, 1)

    lines = [
        {
            "name": row["name"],
            "item_id": row["item_id"],
            "label": _shortened(row["name"]),
            # An item that no model named has an index of 0.
            "points": [
                (round(x, 2), down(past["scores"].get(row["item_id"], 0)))
                for x, past in zip(across, history, strict=True)
            ],
            "label_y": label_y,
        }
        for row, label_y in zip(leaders, _spread([down(row["score"]) for row in leaders]), strict=True)
    ]
    grid = [(score, down(score)) for score in range(0, ceiling + 1, GRID_STEP)]
    return {"lines": lines, "grid": grid, "bottom": BOTTOM}


def _shortened(name: str) -> str:
    return name if cell_len(name) <= LABEL_COLUMNS else f"{set_cell_size(name, LABEL_COLUMNS - 1).rstrip()}…"


def _spread(heights: Sequence[float]) -> list[float]:
    """Moves labels down until none overlaps, but not out of the chart."""
    spread: list[float] = []
    for index, height in enumerate(heights):
        lowest = BOTTOM - LABEL_HEIGHT * (len(heights) - 1 - index)
        spread.append(min(max(height, spread[-1] + LABEL_HEIGHT if spread else TOP), lowest))
    return spread
