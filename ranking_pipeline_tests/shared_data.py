"""Real data lives beside the checkout and is not part of it."""

from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"

needs_real_data = pytest.mark.skipif(not SHARED_DATA.is_dir(), reason="no real data in ../shared/data")


def newest_lists():
    """By dataset."""
    return {path.stem.rpartition("_")[0]: path for path in sorted(SHARED_DATA.glob("energy-star/*.csv"))}
