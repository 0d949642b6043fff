"""The joint model's draws of the regular price. They ride in columns, so no merge loses them."""

import re

import pandas as pd

MOST_PATHS, FEWEST_PATHS = 10, 3
MOST_DRAWN_PRICES = 20_000_000


def path_count(rows: int) -> int:
    """Ten paths, or as few as three if the panel is so large that memory is short."""
    return max(FEWEST_PATHS, min(MOST_PATHS, MOST_DRAWN_PRICES // rows))


def path_columns(panel: pd.DataFrame) -> list[str]:
    return [name for name in panel if re.fullmatch(r"path_\d+", str(name))]


def paths_of(panel: pd.DataFrame, column: str) -> pd.DataFrame | None:
    """The draws that stand for `column`. There are none if it has been changed since."""
    if (
        column == "regular_price"
        and "best_path" in panel
        and panel["best_path"].equals(panel.get(column))
    ):
        return panel[path_columns(panel)] if path_columns(panel) else None
    return None
