"""What happens when prices rise or stores close, and the income that would make up for it.

Every store shares one μ, so Σ_c δ_c E[λ_c] is E[λ], which rises with μ. Restoring it means
restoring μ. Income m, spread over stores by their shares, scales every price by E / (E + m), where
E is the household's spending in that period.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.arithmetic import exp, fast_kernel, log, span
from stickiness.choice.model.design import Rows
from stickiness.choice.model.draws import Model, State
from stickiness.choice.model.prediction import Logit, logit, predict
from stickiness.choice.posterior.summaries import WITH_SETS, Models, first_of, measured, over_draws
from stickiness.errors import InputError, unknown
from stickiness.results import Result

ALL_STORES = "All stores"
MOST_INCOME = 10.0  # times spending. A household that needs more has no solution
BY_STORE = {
    "trips": ("Trips", ".2f"),
    "trips_change": ("Change in trips", ".2f"),
    "share": ("Share of trips", ".1%"),
    "share_change": ("Change in share", ".1%"),
}
COSTS = {
    "cost": ("Mean cost", ".2f"),
    "percent": ("Cost per 100 spent", ".1f"),
    "unsolved": ("No solution", ".1%"),
    "median_cost": ("Median cost", ".2f"),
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
    Other prices stay as they are. `by_group` adds each side of each trait.

    A closure has no `cost` or `percent`. It costs (1 - δ)^(1/b) - 1 of spending, which grows
    without bound as the price coefficient b nears zero, so a mean would be set by a few households.
    """
    changes = {**(rises or {}), **dict.fromkeys(closed, np.inf)}
    words = [
        f"{x} closes" if x in closed else f"{x}'s prices move by {rise:+.0%}"
        for x, rise in changes.items()
    ]
    title = f"Trips per household and {{unit}}, if {' and '.join(words) or 'nothing changes'}."
    labels, notes = {"measure": "Outcome", **BY_STORE, **COSTS}, _notes(first_of(model))
    return measured(model, lambda x: _outcomes(x, changes, by_group), title, labels, notes=notes)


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
    title = f"What a rise in prices at {' and '.join(raisers)} costs the mean household."
    labels = {"mean": COSTS["cost"], **COSTS} | {x: f"{100 * x:g}%" for x in sizes}
    measure = partial(_variations, raisers=raisers, rises=sizes)
    result = measured(model, measure, title, labels, notes=_notes(first_of(model)))
    alt = "The mean and interval of the cost, for each group and size of rise."
    return result.but(draw="estimates.intervals", alt=alt)


def busiest(trips: pd.DataFrame) -> str:
    return str(trips.groupby("store")["trips"].sum().idxmax())


def monthly_spending(model: Model) -> np.ndarray:
    """What each household spent in each period, or 100 if that is unknown."""
    starts = model.design.rows.first_row[:-1]
    if "spending" not in model.trips:
        return np.full(len(starts), 100.0)
    return np.add.reduceat(model.trips["spending"].to_numpy(float), starts)


def _notes(model: Model) -> tuple[str, str]:
    money = f"{{unit}}, beside mean spending of {monthly_spending(model).mean():,.4g}"
    return f"Costs are per {money if 'spending' in model.trips else '100 spent'}.", WITH_SETS


@cached
def _outcomes(model: Model, changes: Mapping[str, float], by_group: bool) -> pd.DataFrame:
    design, rows, log_rises = model.design, model.design.rows, _scenario(model, changes)
    groups, stores, spending = design.groups(by_group), len(design.stores), monthly_spending(model)
    members, cells = groups.to_numpy().T, rows.household * stores + rows.store

    def visits(trips: np.ndarray) -> np.ndarray:
        """Trips a period, and shares; each by group and store."""
        each = members @ np.bincount(cells, trips, len(groups) * stores).reshape(-1, stores)
        each = np.column_stack([each, each.sum(axis=1)])
        periods = members @ np.diff(rows.first_month)
        return np.array([each / periods[:, None], each / each[:, -1:]])

    def outcomes(state: State) -> np.ndarray:
        now, then = predict(design, rows, state), predict(design, rows, state, log_rises)
        old, new = visits(now.trips), visits(then.trips)
        means, each = _costs(rows, _needs(rows, now.utility, log_rises), spending, members)
        medians = [np.median(each[group > 0]) for group in members]
        costs = np.array([*means, medians])[:, :, None].repeat(stores + 1, axis=2)
        return np.stack([new[0], new[0] - old[0], new[1], new[1] - old[1], *costs], axis=1)

    levels = {"group": groups.columns, "measure": [*BY_STORE, *COSTS]}
    table = over_draws(model, outcomes, levels | {"store": [*design.stores, ALL_STORES]})
    measure, store = map(table.index.get_level_values, ["measure", "store"])
    unbounded = measure.isin(["cost", "percent"]) & (max([0, *changes.values()]) > MOST_INCOME)
    table = table[measure.isin(BY_STORE) | (store == ALL_STORES) & ~unbounded]
    table = table[~np.isinf(table["mean"])]  # the median household may have no solution
    return table if by_group else table.droplevel("group")


@cached
def _variations(model: Model, raisers: list[str], rises: list[float]) -> pd.DataFrame:
    rows, groups, spending = model.design.rows, model.design.groups(), monthly_spending(model)
    members = groups.to_numpy().T
    scenarios = [_scenario(model, dict.fromkeys(raisers, rise)) for rise in rises]

    def costs(state: State) -> np.ndarray:
        now = logit(model.design, rows, state.w)
        needs = [_needs(rows, now, log_rises) for log_rises in scenarios]
        return np.stack([_costs(rows, each, spending, members)[0] for each in needs], axis=1)

    levels = {"measure": list(COSTS)[:3], "rise": rises, "group": groups.columns}
    table = over_draws(model, costs, levels)
    return table.loc["cost"].assign(**{x: table.loc[x, "mean"] for x in ("percent", "unsolved")})


def _scenario(model: Model, rises: Mapping[str, float]) -> np.ndarray:
    """Each store's rise in log price, which is ∞ if it closes."""
    for name, rise in rises.items():
        if name not in model.design.stores:
            raise unknown("store", name, model.design.stores)
        if rise <= -1:
            raise InputError(f"A rise must be above -1, as 0.1 is for 10%; got {rise!r}.")
    logs = np.log1p([rises.get(name, 0.0) for name in model.design.stores])
    if np.isinf(logs).all():
        raise InputError("Leave at least one store open.")
    return logs


def _costs(rows: Rows, needs: np.ndarray, spending: np.ndarray, members: np.ndarray) -> tuple:
    """The first three COSTS, by group; and each household's cost, which is ∞ with no solution."""
    solved, months = np.isfinite(needs), np.diff(rows.first_month)
    by_month = [np.where(solved, needs * spending, 0), solved, solved * spending]
    own = np.add.reduceat(by_month, rows.first_month[:-1], axis=1)
    (cost, periods, spent), unsolved = own @ members.T, own[1] < months
    means = cost / periods, 100 * cost / spent, members @ unsolved / members.sum(axis=1)
    return means, np.where(unsolved, np.inf, own[0] / months)


@fast_kernel
def _needs(rows: Rows, now: Logit, log_rises: np.ndarray) -> np.ndarray:
    """m / E for each month, or NaN. With t = log(1 + m/E), it solves log Σ δ exp(b (r - t)) = 0.

    The sum is over open stores. If every slope b is negative it rises with t and is convex, so that
    Newton's method finds its one root from any start.
    """
    needs, most, edges = np.zeros(len(now.locations)), np.log1p(MOST_INCOME) + 1e-9, rows.first_row
    for m in range(len(needs)):
        month, flattest, t, step = span(edges[m], edges[m + 1]), -np.inf, 0.0, 0.0
        for r in month:
            flattest, rise = max(flattest, now.slopes[r]), log_rises[rows.store[r]]
            if rise:  # start from the first-order cost
                t, step = t + exp(now.log_shares[r]) * min(rise, 0.5), 1.0
        while flattest < 0 and abs(step) > 1e-4:  # after which the error is about its square
            total = pull = 0.0
            for r in month:
                term = exp(now.log_shares[r] + now.slopes[r] * (log_rises[rows.store[r]] - t))
                total, pull = total + term, pull + term * now.slopes[r]
            step = log(total) * total / pull if total > 1e-250 else 1.0
            if t == most and step > 0:
                break
            t = min(t + step, most)
        needs[m] = exp(t) - 1 if abs(step) <= 1e-4 else np.nan
    return needs
