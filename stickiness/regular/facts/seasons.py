"""Patterns that come back each year."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.panel.calendars import Calendar
from stickiness.regular.facts.pairs import Changes
from stickiness.regular.facts.study import Column, Study
from stickiness.results import Result
from stickiness.sums.cells import period_starts

FEWEST_REPEATS = 8  # changes that can be set beside those of a year before
FALSE_DISCOVERIES = 0.05


@checked
def seasonal_products(panel: pd.DataFrame, column: Column = "price") -> Result:
    """For each product, whether its price moves each month as it did a year before.

    `correlation` is between the monthly changes in its mean log price and the same changes a year
    earlier, over that many `repeats`. A product is `seasonal` if the correlation is positive
    beyond chance, at a false discovery rate of 5% (Benjamini and Hochberg).

    `column` may be any price, such as the periods' `reference_price`, or `quantity`. Numbered times
    go by four weeks, and a step longer than a month by itself.
    """
    title = "Whether each product's monthly changes repeat those of the year before."
    labels = {"repeats": "Repeated months", "correlation": "Correlation", "seasonal": "Seasonal"}
    return Study(panel, column, averaged=False).result(lambda x: _seasonal(next(x)), title, labels)


def _seasonal(found: Changes) -> pd.DataFrame:
    from scipy.stats import false_discovery_control  # slow to import

    index = found.index
    month = Calendar.named("month" if isinstance(index.times, pd.DatetimeIndex) else "four_weeks")
    period = min(month, index.calendar, key=lambda each: each.per_year)
    number, starts = pd.factorize(period_starts(index.times, index.calendar, period.unit))
    year = round(period.per_year)

    values = pd.Series(found.log_price)
    levels = values.groupby([index.series, number[index.step]]).mean().unstack(0)
    changes = levels.reindex(range(len(starts))).diff().T.groupby(index.keys["product"]).mean().T
    before = changes.shift(year)
    repeats = (changes + before).count()
    tested = (repeats >= FEWEST_REPEATS) & (year > 1)
    if not tested.any():
        raise NotEnoughData("No product is followed far enough into a second year to see seasons.")

    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = changes.loc[:, tested].corrwith(before.loc[:, tested])
        # Fisher's z. Changes of a price that keeps coming back have 1.5 times its usual variance.
        z = np.arctanh(correlation) * np.sqrt((repeats[tested] - 3) / 1.5)
    chance = false_discovery_control(ndtr(-z.fillna(-np.inf)))
    table = pd.DataFrame({"repeats": repeats[tested], "correlation": correlation})
    return table.assign(seasonal=chance < FALSE_DISCOVERIES)
