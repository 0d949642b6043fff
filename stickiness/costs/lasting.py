"""Pass-through of lasting changes in cost, told apart from suppliers' promotions."""

from itertools import pairwise

import numpy as np
import pandas as pd

from stickiness.checks import checked
from stickiness.costs.lags import LABELS, PARTS, price_note, with_ratio
from stickiness.errors import NotEnoughData
from stickiness.panel.series import SeriesIndex, index_series, key_columns, require
from stickiness.regular.facts.pairs import logs, numbers
from stickiness.regular.methods import regular_prices
from stickiness.results import Result, described
from stickiness.sums.cells import split_influence
from stickiness.sums.regression import LeastSquares

AGES = 4, 13, 26, 52  # weeks: where each group of changes in cost ends
LEAST_SHARE = 0.25  # of the prices must have one to compare with, or the horizon is shortened


@checked
def lasting_pass_through(regular: pd.DataFrame) -> Result:
    """Pass-through of lasting and of temporary changes in cost, to the posted price and its parts.

        log pₜ − log pₜ₋ₕ = bₜ + Σₐ θₐ (the change in log l that is now of age a)
                            + τ (the change in log(c / l) since t − h) + eₜ

    The lasting cost l is the cost c with its dips of under 13 weeks filled. θₐ is the total
    pass-through of changes aged up to 4, 13, 26 and 52 weeks, and the last is the row `long_run`.
    τ is the row `temporary`. The horizon h is a year, or the longest of those ages that a quarter
    of the prices reach. The time effects bₜ take out whatever moves all costs or all prices at
    once, since a few years hold too few such moves to learn from.

    The parts `regular` and `sales` add up to `posted`. `regular` comes from `regular_prices`.
    """
    rows = with_ratio(regular)
    costs = _CostChanges(rows, list(PARTS.values()))
    fits = {part: costs.fit(column, list(costs.labels)) for part, column in PARTS.items()}
    table, influence = split_influence(pd.concat(fits, names=["part", "cost"]), costs.index)
    return described(
        table,
        regular,
        "Pass-through of a product's own changes in cost, with 95% intervals.",
        {**LABELS, **costs.labels, "cost": "Change in cost"},
        notes=(price_note(regular, "regular_price"),),
        across="part",
        details={"age": costs.oldest, "influence": influence},
    )


@checked
def long_run_pass_through(panel: pd.DataFrame, column: str | list[str] = "price") -> Result:
    """The row `long_run` of `lasting_pass_through`, for the price in `column`, or for several.

    `details["influence"]` has the product and the span of time whose removal moves each most.
    """
    names = [column] if isinstance(column, str) else column or ["price"]
    costs = _CostChanges(panel, names)
    fits = pd.concat(costs.fit(name, ["long_run"]) for name in names)
    table, influence = split_influence(fits.set_axis(pd.Index(names, name="column")), costs.index)
    return described(
        table,
        panel,
        f"Pass-through of a lasting change in cost after {costs.oldest}, with 95% intervals.",
        LABELS,
        notes=tuple(price_note(panel, name) for name in names),
        details={"age": costs.oldest, "influence": influence},
    )


class _CostChanges:
    """The regressors, which any number of prices share."""

    def __init__(self, panel: pd.DataFrame, prices: list[str]) -> None:
        require(panel, "time", "cost", *prices)
        keys = [*key_columns(panel), "time", "calendar"]
        kept = panel.filter(dict.fromkeys([*keys, "name", "price", "cost", *prices]))
        self.index = index = index_series(
            kept[(kept["cost"] > 0) & kept[prices].notna().all(axis=1)]
        )
        closed = regular_prices(index.rows.filter(keys).assign(price=index.rows["cost"]), "closing")
        lasting = np.log(closed["regular_price"].to_numpy())
        temporary = np.log(index.values("cost")) - lasting

        earlier = _earlier_rows(index)
        self.rows, self.start = earlier[0], earlier[max(earlier)]
        self.time = pd.factorize(index.step[self.rows])[0]
        self.labels, terms = {}, []
        for young, old in pairwise(earlier):
            self.oldest = f"{young} to {old} {index.calendar.noun}s"
            name = "long_run" if old == max(earlier) else f"within_{old}"
            self.labels[name] = f"Lasting, after {self.oldest}"
            terms.append(self._less_time_means(lasting[earlier[young]] - lasting[earlier[old]]))
        passing = self._less_time_means(temporary[self.rows] - temporary[self.start])
        if passing.std() > 1e-6:
            self.labels["temporary"] = "Temporary, while it lasts"
            terms.append(passing)
        x = np.array(terms).T
        if np.linalg.eigvalsh(x.T @ x / len(x)).min() < 1e-12:
            raise NotEnoughData("Lasting costs change too seldom, or too alike, for pass-through.")
        self.regression = LeastSquares(index, self.rows, x)

    def fit(self, column: str, terms: list[str]) -> pd.DataFrame:
        price = logs(numbers(self.index, column))
        change = self._less_time_means(price[self.rows] - price[self.start])
        each = pd.DataFrame(np.eye(len(self.labels)), list(self.labels))
        return self.regression.fit(change, each.loc[terms], overlapping=True)

    def _less_time_means(self, values: np.ndarray) -> np.ndarray:
        return values - (np.bincount(self.time, values) / np.bincount(self.time))[self.time]


def _earlier_rows(index: SeriesIndex) -> dict[int, np.ndarray]:
    """For each age in steps, from 0 to the horizon, the row that was then the series' latest.

    It holds only the rows whose series had a price exactly one horizon before.
    """
    ages = sorted({0, *map(index.calendar.steps, AGES)})
    place = index.series * (len(index.times) + ages[-1]) + index.step
    while len(ages) > 1:
        start = np.searchsorted(place, place - ages[-1])
        rows = np.flatnonzero(place[start] == place - ages[-1])
        if len(rows) >= LEAST_SHARE * len(place):
            return {age: np.searchsorted(place, place[rows] - age, "right") - 1 for age in ages}
        ages.pop()
    raise NotEnoughData("Too few series last a month, which pass-through needs.")
