"""Pass-through of lasting changes in cost, told apart from suppliers' promotions."""

from itertools import pairwise

import numpy as np
import pandas as pd

from stickiness.checks import checked
from stickiness.costs.lags import LABELS, PARTS, with_ratio
from stickiness.errors import NotEnoughData
from stickiness.panel.series import SeriesIndex, index_series, key_columns, require
from stickiness.regular.facts.pairs import logs, numbers
from stickiness.regular.facts.study import price_note
from stickiness.regular.methods import regular_prices
from stickiness.results import Result, described
from stickiness.sums.cells import PRODUCT
from stickiness.sums.jackknife import most_influential, overall
from stickiness.sums.regression import least_squares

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
    table = lasting_regressions(with_ratio(regular), PARTS)
    note = price_note(regular, "regular_price")
    return table[["estimate", "low", "high"]].but(notes=(note,), across="part")


def lasting_regressions(panel: pd.DataFrame, parts: dict[str, str]) -> Result:
    """Those rows for each `part`, which names a column of prices, and what moves each most."""
    require(panel, "time", "cost", *parts.values())
    keys = [*key_columns(panel), "time", "calendar"]
    kept = panel.filter(dict.fromkeys([*keys, "name", "price", "cost", *parts.values()]))
    index = index_series(kept[kept["cost"] > 0].dropna(subset=list(parts.values())))
    closed = regular_prices(index.rows.filter(keys).assign(price=index.rows["cost"]), "closing")
    lasting, earlier = np.log(closed["regular_price"].to_numpy()), _earlier_rows(index)
    time, horizon = pd.factorize(index.step[earlier[0]])[0], max(earlier)

    def change(values: np.ndarray, young: int = 0, old: int = horizon) -> np.ndarray:
        """The change between two ages, less its mean at each time."""
        values = values[earlier[young]] - values[earlier[old]]
        return values - (np.bincount(time, values) / np.bincount(time))[time]

    x, labels = {}, {**LABELS, "cost": "Change in cost", "temporary": "Temporary, while it lasts"}
    for young, old in pairwise(earlier):
        name = "long_run" if old == horizon else f"within_{old}"
        x[name] = change(lasting, young, old)
        labels[name] = f"Lasting, after {young} to {old} {{unit}}s"
    if (temporary := change(np.log(index.values("cost")) - lasting)).std() > 1e-6:
        x["temporary"] = temporary
    gram = [[a @ b / len(time) for a in x.values()] for b in x.values()]
    if np.linalg.eigvalsh(gram).min() < 1e-12:
        raise NotEnoughData("Lasting costs change too seldom, or too alike, for pass-through.")

    y = {part: change(logs(numbers(index, column))) for part, column in parts.items()}
    tally, solve = least_squares(index, earlier[0], x, y)
    # Changes that overlap tie all spans of time together, so the intervals go by product alone.
    table = overall([tally.groupby(["series", PRODUCT]).sum()], solve)
    table = table.join(most_influential([tally], solve, index)).rename_axis(["part", "cost"])
    title = "Pass-through of a product's own changes in cost, with 95% intervals."
    return described(table, index.rows, title, labels)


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
