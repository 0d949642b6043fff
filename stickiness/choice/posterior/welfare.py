"""What happens when prices rise or stores close, and the income that would make up for it."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.income import MOST_INCOME, log_incomes
from stickiness.choice.model.state import Model, State
from stickiness.choice.posterior.prediction import (
    EVERYONE,
    Logit,
    groups,
    logit_of,
    over_draws,
    predict,
    scenario,
)
from stickiness.choice.posterior.summaries import (
    WITH_SETS,
    Models,
    first_of,
    measured,
    ordered_index,
    summarise,
)
from stickiness.results import Result

ALL_STORES = "All stores"
BY_STORE = ["trips", "trips_change", "share", "share_change"]
LABELS = {
    "measure": "Outcome",
    "rise": "Rise",
    "trips": ("Trips", ".2f"),
    "trips_change": ("Change in trips", ".2f"),
    "share": ("Share of trips", ".1%"),
    "share_change": ("Change in share", ".1%"),
    "cost": ("Mean cost", ".2f"),
    "median_cost": ("Median cost", ".2f"),
    "percent": ("Cost per 100 spent", ".1f"),
    "unsolved": ("No solution", ".1%"),
}

_one_or_more = BeforeValidator(lambda given: np.ravel(given).tolist())
type Stores = Annotated[Sequence[str] | str, _one_or_more]
type Sizes = Annotated[Sequence[Annotated[float, Field(ge=0, le=10)]] | float, _one_or_more]


@checked
def counterfactual(
    model: Models,
    rises: Mapping[str, float] | None = None,
    closed: Stores = (),
    by_group: bool = False,
) -> Result:
    """Trips, shares and cost if prices rise, as in `rises={"A": 0.1}`, and stores are `closed`.

    A row is a `measure` at a `store`: `trips` per household and period, `share` of all trips, and
    the `trips_change` and `share_change` from today. For all stores together there are also `cost`,
    `percent` and `unsolved`, as in `compensating_variation`, and the households' `median_cost`.
    Other prices stay as they are. With nothing to change, it describes today. `by_group` adds each
    side of each trait.

    A closure has no `cost` or `percent`. It costs (1 - δ)^(1/b) - 1 of spending, which grows
    without bound as the price coefficient b nears zero, so a mean would be set by a few households.
    """
    changes = {**(rises or {}), **dict.fromkeys(closed, np.inf)}
    words = [
        f"{x} closes" if x in closed else f"{x}'s prices move by {rise:+.0%}"
        for x, rise in changes.items()
    ]
    title = f"Trips per household and {{unit}}, if {' and '.join(words) or 'nothing changes'}."
    notes = _money(first_of(model)), WITH_SETS
    return measured(model, lambda x: _outcomes(x, changes, by_group), title, LABELS, notes=notes)


@cached
def _outcomes(model: Model, changes: Mapping[str, float], by_group: bool) -> pd.DataFrame:
    design, rows, log_rises = model.design, model.design.rows, scenario(model.design, changes)
    members, stores = groups(design, by_group), len(design.stores)
    welfare, weights = Welfare(model, members), members.to_numpy().T
    cells, periods = rows.household * stores + rows.store, weights @ np.diff(rows.first_month)

    def visits(trips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        each = weights @ np.bincount(cells, trips, weights.shape[1] * stores).reshape(-1, stores)
        each = np.column_stack([each, each.sum(axis=1)])
        return each / periods[:, None], each / each[:, -1:]

    def outcomes(state: State) -> np.ndarray:
        now, then = predict(design, state), predict(design, state, log_rises)
        (old_trips, old_shares), (trips, shares) = visits(now.trips), visits(then.trips)
        needs = welfare.needs(now.utility, log_rises)
        costs = np.vstack([welfare.means(needs), welfare.medians(needs)]).T
        return np.hstack([trips, trips - old_trips, shares, shares - old_shares, costs])

    measures = [*BY_STORE, "cost", "percent", "unsolved", "median_cost"]
    index = ordered_index(
        {"group": members.columns, "measure": measures, "store": [*design.stores, ALL_STORES]}
    )
    measure, store = map(index.get_level_values, ["measure", "store"])
    index = index[measure.isin(BY_STORE) | (store == ALL_STORES)]
    with np.errstate(invalid="ignore"):  # the median household may have no solution
        table = summarise(over_draws(model, outcomes), index)
    measure = index.get_level_values("measure")
    unbounded = measure.isin(["cost", "percent"]) & (max([0, *changes.values()]) > MOST_INCOME)
    table = table[~unbounded & ~np.isinf(table["mean"])]
    return table if by_group else table.loc[EVERYONE]


@checked
def compensating_variation(
    model: Models, store: Stores = (), rises: Sizes = (0.1, 0.2, 0.3)
) -> Result:
    """The mean cost of each rise at `store` (by default the busiest), for each group.

    It is for one period of the panel, in the units of `spending`; or per 100 spent if the trips
    have no such column. A household has no solution if its price coefficient is not negative at
    every store, or it needs over ten times its spending. `unsolved` is their share, and the cost is
    the mean over the rest. `percent` is the cost per 100 spent.
    """
    raisers = [name for name in store if name] or [busiest(first_of(model).trips)]
    sizes = list(dict.fromkeys(np.ravel(rises).tolist()))
    return measured(
        model,
        lambda each: _costs(each, raisers, sizes),
        f"What a rise in prices at {' and '.join(raisers)} costs the mean household.",
        LABELS | {"mean": LABELS["cost"]} | {size: f"{100 * size:g}%" for size in sizes},
        notes=(_money(first_of(model)), WITH_SETS),
        draw="choice.intervals",
        alt="The mean and interval of the cost, for each group and size of rise.",
    )


@cached
def _costs(model: Model, raisers: list[str], rises: list[float]) -> pd.DataFrame:
    design, members = model.design, groups(model.design)
    scenarios = [scenario(design, dict.fromkeys(raisers, rise)) for rise in rises]
    welfare = Welfare(model, members)

    def costs(state: State) -> np.ndarray:
        now = logit_of(design, state.w, design.counts)
        return np.stack([welfare.means(welfare.needs(now, each)) for each in scenarios], axis=1)

    cost, percent, unsolved = np.moveaxis(over_draws(model, costs), 2, 0)
    table = summarise(cost, ordered_index({"rise": rises, "group": members.columns}))
    table["percent"], table["unsolved"] = (x.mean(axis=1).ravel() for x in (percent, unsolved))
    return table


def _money(model: Model) -> str:
    if "spending" not in model.trips:
        return "Costs are per 100 spent."
    return f"Costs are per {{unit}}, beside mean spending of {monthly_spending(model).mean():,.4g}."


class Welfare:
    """What each group of households needs, to be as well off after a change."""

    def __init__(self, model: Model, members: pd.DataFrame) -> None:
        self.rows, self.members = model.design.rows, members.to_numpy().T
        self.spending = monthly_spending(model)

    def needs(self, now: Logit, log_rises: np.ndarray) -> np.ndarray:
        """The extra income in each month, as a share of spending. NaN if there is no solution."""
        rises, edges = log_rises[self.rows.store], self.rows.first_row
        return np.expm1(log_incomes(now.log_shares, now.slopes, rises, edges))

    def medians(self, needs: np.ndarray) -> list[float]:
        """Of the households' mean costs. Those with no solution count as the highest."""
        edges = self.rows.first_month
        costs = np.add.reduceat(needs * self.spending, edges[:-1]) / np.diff(edges)
        costs[np.isnan(costs)] = np.inf
        return [np.median(costs[group > 0]) for group in self.members]

    def means(self, needs: np.ndarray) -> np.ndarray:
        """The mean cost, the cost per 100 spent, and the share with no solution."""
        solved = np.isfinite(needs)
        cost = self._totals(np.where(solved, needs * self.spending, 0))
        lost = self.members @ np.logical_or.reduceat(~solved, self.rows.first_month[:-1])
        with np.errstate(invalid="ignore"):  # a group may have no solution at all
            mean = cost / self._totals(solved.astype(float))
            percent = 100 * cost / self._totals(solved * self.spending)
        return np.array([mean, percent, lost / self.members.sum(axis=1)])

    def _totals(self, months: np.ndarray) -> np.ndarray:
        return self.members @ np.add.reduceat(months, self.rows.first_month[:-1])


def monthly_spending(model: Model) -> np.ndarray:
    """What each household spent in each period, or 100 if that is unknown."""
    starts = model.design.rows.first_row[:-1]
    if "spending" not in model.trips:
        return np.full(len(starts), 100.0)
    return np.add.reduceat(model.trips["spending"].to_numpy(float), starts)


def busiest(trips: pd.DataFrame) -> str:
    return str(trips.groupby("store")["trips"].sum().idxmax())
