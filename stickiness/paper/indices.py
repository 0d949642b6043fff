"""The indices that the paper compares."""

from contextlib import suppress

import pandas as pd

from stickiness.errors import NotEnoughData
from stickiness.indices import Formula, index_table
from stickiness.panel import calendar_of
from stickiness.results import Result


def linked(panel: pd.DataFrame) -> Result:
    """The chained index, and as many of rolling and whole GEKS as the panel allows."""
    weighted = "quantity" in panel
    link: Formula = "fisher" if weighted else "jevons"
    geks: Formula = "geks" if weighted else "geks_jevons"
    window = min(calendar_of(panel).steps(56), panel["time"].nunique() // 3)
    table = index_table(panel, link, chained=True).add_prefix("Chained ")
    with suppress(NotEnoughData):
        if window > 1:
            table["Rolling GEKS"] = index_table(panel, geks, window=window)
        table["GEKS"] = index_table(panel, geks)
    if table.shape[1] < 2 or table.about.single_series:
        raise NotEnoughData("These data have too few series, or too few times in common, to say.")
    return table.but(title="Price indices of all series.", alt="A line over time for each index.")
