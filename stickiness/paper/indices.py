"""The indices that the paper compares, and what it says of them."""

from contextlib import suppress

import numpy as np
import pandas as pd

from stickiness.errors import NotEnoughData
from stickiness.facts.describe import new_years
from stickiness.indices import LABELS, NAMES, Formula, index_table
from stickiness.panel.series import index_series
from stickiness.report.prose import compare, count, listing
from stickiness.results import Result, described


def side_by_side(panel: pd.DataFrame) -> Result:
    """Those of the direct, chained and GEKS indices that the panel allows."""
    index, weighted = index_series(panel), "quantity" in panel
    link: Formula = "fisher" if weighted else "jevons"
    geks: Formula = "geks" if weighted else "geks_jevons"
    halves: list[Formula] = ["laspeyres", "paasche"] if weighted else []
    window = min(index.calendar.steps(56), panel["time"].nunique() // 3)
    table = index_table(panel, link, chained=True).add_prefix("Chained ")
    with suppress(NotEnoughData):
        if window > 1:
            table["Rolling GEKS"] = index_table(panel, geks, window=window)[NAMES[geks]]
        table["GEKS"] = index_table(panel, geks)[NAMES[geks]]
    panels = {"Linked index": list(table)}
    with suppress(NotEnoughData):
        direct = index_table(panel, *halves, link)
        table, panels = direct.join(table), {"Direct index": list(direct)} | panels
    years = new_years(index.times)
    return described(
        table,
        panel,
        f"Price indices of all series.{' Rules mark new years.' if years else ''}",
        LABELS,
        single_series=len(index) == 1,
        draw="costs.indices",
        alt=f"Lines over time of indices: {listing(table)}.",
        details={"panels": panels, "marks": years},
    )


def ends(indices: Result) -> pd.Series:
    """The last values of the chained index, and of GEKS or else its rolling form."""
    linked = indices.about.details["panels"]["Linked index"]
    if len(linked) < 2 or indices.about.single_series:
        raise NotEnoughData("These data have too few series, or too few times in common, to say.")
    return indices[[linked[0], linked[-1]]].iloc[-1]


def january(indices: Result) -> str:
    """Whether the last of the direct indices dips in January."""
    direct = indices.about.details["panels"].get("Direct index")
    if not direct:
        raise NotEnoughData("The data have no direct index in which to look for January's dip.")
    dips = monthly_dips(indices[direct[-1]])
    own, deeper = dips[1].dropna(), (dips.mean() < dips[1].mean()).sum()
    side = compare(own.mean(), 0, "above", "below", "from")
    return (
        f"Here the direct index in January is {abs(own.mean()):.1%} {side} the mean of December "
        f"and February, and is below it in {(own < 0).sum()} of {count(len(own), 'year')}. "
        f"It dips more in {count(deeper, 'other month')}."
    )


def monthly_dips(index: pd.Series) -> pd.DataFrame:
    """Years × months: an index's mean log in each month, less the mean of its two neighbours'."""
    if not isinstance(index.index, pd.DatetimeIndex):
        raise NotEnoughData("The data have no dates, so they have no January.")
    level = np.log(index).resample("MS").mean()
    dips = (level - (level.shift(1) + level.shift(-1)) / 2).dropna()
    if 1 not in dips.index.month:
        raise NotEnoughData("The data have no January with a month on each side.")
    return dips.groupby([dips.index.year, dips.index.month]).mean().unstack()
