"""What happens when prices rise or stores close, and the income that would make up for it.

Every store shares one location μ, so Σ_c δ_c E[λ_c] is E[λ], which rises with μ. Restoring it means
restoring μ. Income m, spread over stores by their shares, scales every price by E / (E + m), where
E is the household's spending in that period.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from stickiness.choice.model.arithmetic import exp, fast_kernel, log, span
from stickiness.choice.posterior.fitted import State
from stickiness.choice.posterior.prediction import (
    EVERYONE,
    Logit,
    Model,
    groups,
    over_draws,
    predict,
    scenario,
)
from stickiness.choice.posterior.summaries import flagged, ordered_index, summarise
from stickiness.errors import InputError
from stickiness.parameters import Parameters

ALL_STORES = "All stores"
BY_STORE = ["trips", "trips_change", "share", "share_change"]
MOST_INCOME = 10.0  # times spending. A household that needs more has no solution
ENOUGH = 1e-4  # after a Newton step this short, the error is about its square


def counterfactual(
    model: Model,
    rises: Mapping[str, float] | None = None,
    closed: Sequence[str] | str = (),
    by_group: bool = False,
) -> pd.DataFrame:
    """Trips, shares and cost if prices rise, as in `rises={"A": 0.1}`, and stores are `closed`.

    A row is a `measure` at a `store`: `trips` per household and period, `share` of all trips, and
    the `trips_change` and `share_change` from today. For all stores together there are also `cost`,
    `percent` and `unsolved`, as in `compensating_variation`. Other prices stay as they are. With
    nothing to change, it describes today. `by_group` adds each side of each trait.
    """
    if not isinstance(rises or {}, Mapping):
        raise InputError(f'Give each rise with its store, as rises={{"A": 0.1}}; got {rises!r}.')
    design, rows = model.design, model.design.rows
    log_rises = scenario(design, rises or {}, np.ravel(closed).tolist())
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
        costs = welfare(now.utility, log_rises).T
        return np.hstack([trips, trips - old_trips, shares, shares - old_shares, costs])

    measures = [*BY_STORE, "cost", "percent", "unsolved"]
    index = ordered_index(
        {"group": members.columns, "measure": measures, "store": [*design.stores, ALL_STORES]}
    )
    measure, store = map(index.get_level_values, ["measure", "store"])
    index = index[measure.isin(BY_STORE) | (store == ALL_STORES)]
    table = flagged(summarise(over_draws(model, outcomes), index), model.converged)
    table.columns.name = f"Per household and {design.period}"
    return table if by_group else table.loc[EVERYONE]


def compensating_variation(
    model: Model,
    store: str | Sequence[str] = "",
    rises: Sequence[float] | float = (0.1, 0.2, 0.3),
) -> pd.DataFrame:
    """The mean cost of each rise at `store` (by default the busiest), for each group.

    It is for one period of the panel, in the units of `spending`; or per 100 spent if the trips
    have no such column. A household has no solution if its price coefficient is not negative at
    every store, or it needs over ten times its spending. `unsolved` is their share, and the cost is
    the mean over the rest. `percent` is the cost per 100 spent.
    """
    rises = list(dict.fromkeys(Parameters.parse({"rises": np.ravel(rises).tolist()}).rises))
    design, members = model.design, groups(model.design)
    raisers = [name for name in np.ravel(store).tolist() if name != ""] or [busiest(model.trips)]
    scenarios = [scenario(design, dict.fromkeys(raisers, rise)) for rise in rises]
    welfare = Welfare(model, members)

    def costs(state: State) -> np.ndarray:
        now = predict(design, state).utility
        return np.stack([welfare(now, log_rises) for log_rises in scenarios], axis=1)

    cost, percent, unsolved = np.moveaxis(over_draws(model, costs), 2, 0)
    table = summarise(cost, ordered_index({"rise": rises, "group": members.columns}))
    table["percent"], table["unsolved"] = (x.mean(axis=1).ravel() for x in (percent, unsolved))
    table.columns.name = f"Cost a {design.period}" if "spending" in model.trips else "Per 100 spent"
    return flagged(table, model.converged)


class Welfare:
    """Each group's mean cost, its cost per 100 spent, and its share with no solution."""

    def __init__(self, model: Model, members: pd.DataFrame) -> None:
        self.rows, self.members = model.design.rows, members.to_numpy().T
        self.spending = monthly_spending(model)

    def __call__(self, now: Logit, log_rises: np.ndarray) -> np.ndarray:
        rows = self.rows
        logs = _log_incomes(now.log_shares, now.slopes, log_rises[rows.store], rows.first_row)
        ratios = np.expm1(logs)
        solved = np.isfinite(ratios)
        cost = self._totals(np.where(solved, ratios * self.spending, 0))
        lost = self.members @ np.logical_or.reduceat(~solved, rows.first_month[:-1])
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


@fast_kernel
def _log_incomes(
    log_shares: np.ndarray, slopes: np.ndarray, log_rises: np.ndarray, first_row: np.ndarray
) -> np.ndarray:
    """t = log(1 + m/E) for each month, or NaN: the root of log Σ δ exp(b (r - t)).

    The sum is over open stores. If every slope b is negative it rises with t and is convex, so that
    Newton's method finds its one root from any start. All months take each step together, so that
    exp runs on several numbers at once.
    """
    months, most = len(first_row) - 1, np.log1p(MOST_INCOME) + 1e-9
    roots, t, seeking = np.zeros(months), np.zeros(months), np.zeros(months, np.bool_)
    for m in range(months):
        flattest, changed, any_open = -np.inf, False, False
        for r in span(first_row[m], first_row[m + 1]):
            flattest = max(flattest, slopes[r])
            changed |= log_rises[r] != 0
            any_open |= log_rises[r] < np.inf
        if changed:
            roots[m], seeking[m] = np.nan, any_open and flattest < 0

    row_t, terms = np.zeros(len(slopes)), np.empty(len(slopes))
    while seeking.any():
        for r in range(len(terms)):
            terms[r] = exp(log_shares[r] + slopes[r] * (log_rises[r] - row_t[r]))
        for m in range(months):
            if not seeking[m]:
                continue
            total = pull = 0.0
            for r in span(first_row[m], first_row[m + 1]):
                total += terms[r]
                pull += terms[r] * slopes[r]
            step = log(total) * total / pull if total > 1e-250 else 1.0
            if abs(step) < ENOUGH:
                roots[m] = t[m] + step
            seeking[m] = abs(step) >= ENOUGH and not (t[m] == most and step > 0)
            t[m] = min(t[m] + step, most)
            for r in span(first_row[m], first_row[m + 1]):
                row_t[r] = t[m]
    return roots
