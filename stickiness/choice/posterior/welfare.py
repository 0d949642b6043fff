"""What a price rise costs: the income that restores a household's expected intensity of trips.

Every store shares one location μ, so Σ_c δ_c E[λ_c] is E[λ], which rises with μ. Restoring it means
restoring μ. Income m, spread over stores by their shares, scales every price by E / (E + m), where
E is the household's spending that month.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stickiness.choice.model.arithmetic import fast_kernel
from stickiness.choice.model.design import Design, Rows
from stickiness.choice.model.shares import shares
from stickiness.choice.model.simulation import Simulation
from stickiness.choice.options import WelfareOptions
from stickiness.choice.posterior.fitted import Fit
from stickiness.choice.posterior.summaries import flagged, summarise
from stickiness.errors import unknown
from stickiness.threads import in_chunks

EVERYONE = "Everyone"
DRAWS = 200


def compensating_variation(
    model: Fit | Simulation,
    store: str | Sequence[str] = "",
    rises: Sequence[float] | float = (0.1, 0.2, 0.3),
) -> pd.DataFrame:
    """The mean monthly cost of each rise at `store` (by default the busiest), for each group.

    The cost is in the units of `spending`, or per 100 spent if the trips have no such column.
    A household whose price coefficient is not negative at every store has no solution: `unsolved`
    is their share, and the cost is the mean over the rest. `percent` is the cost per 100 spent.
    """
    rises = WelfareOptions.parse({"rises": np.ravel(rises).tolist()}).rises
    design, rows = model.design, model.design.rows
    raised = np.isin(rows.store, _store_numbers(model, store))
    spending = monthly_spending(model)
    groups = _groups(design)
    members, states = groups.to_numpy(float).T, list(model.states(DRAWS))

    def by_group(months: np.ndarray) -> np.ndarray:
        return members @ np.add.reduceat(months, rows.first_month[:-1])

    def one_draw(number: int, _: int) -> list[np.ndarray]:
        w, totals = states[number].w, []
        for ratio in income_ratios(design, w, raised, rises):
            solved = np.isfinite(ratio)
            lost = np.logical_or.reduceat(~solved, rows.first_month[:-1])
            cost = by_group(np.where(solved, ratio * spending, 0))
            with np.errstate(invalid="ignore"):  # a group may have no solution at all
                means = cost / by_group(1.0 * solved), 100 * cost / by_group(solved * spending)
            totals.append(np.array([*means, members @ lost / members.sum(axis=1)]))
        return totals

    cost, percent, unsolved = np.stack(in_chunks(one_draw, len(states), chunk=1)).transpose(
        2, 0, 1, 3
    )
    index = pd.MultiIndex.from_product([rises, groups.columns], names=["rise", "group"])
    table = summarise(cost[None], index)
    table["percent"] = summarise(percent[None], index)["mean"]
    return flagged(table.assign(unsolved=unsolved.mean(axis=0).ravel()), model.converged)


def income_ratios(
    design: Design, w: np.ndarray, raised: np.ndarray, rises: Sequence[float]
) -> list[np.ndarray]:
    """m / E for each month and each rise at the `raised` rows, or NaN if there is no solution."""
    rows: Rows = design.rows
    own = w[:, :3][rows.owner[rows.month]]
    slopes = own[:, 0] + (own[:, 2] * rows.x[:, 1] if "distance" in design.covariates else 0)
    log_shares = shares(rows, w, design.counts)[0]
    return [_solve(log_shares, slopes, raised * np.log1p(x), rows.first_row) for x in rises]


def monthly_spending(model: Fit | Simulation) -> np.ndarray:
    """What each household spent in each month, or 100 if that is unknown."""
    starts = model.design.rows.first_row[:-1]
    if "spending" not in model.trips:
        return np.full(len(starts), 100.0)
    return np.add.reduceat(model.trips["spending"].to_numpy(float), starts)


def busiest(trips: pd.DataFrame) -> str:
    return str(trips.groupby("store")["trips"].sum().idxmax())


def _store_numbers(model: Fit | Simulation, store: str | Sequence[str]) -> np.ndarray:
    names = [str(name) for name in np.ravel(store) if str(name)] or [busiest(model.trips)]
    for name in names:
        if name not in model.design.stores:
            raise unknown("store", name, model.design.stores)
    return model.design.stores.get_indexer(names)


def _groups(design: Design) -> pd.DataFrame:
    """Who is in each group: everyone, and each side of each trait."""
    groups = {EVERYONE: np.ones(len(design.households), bool)}
    for name, values in design.traits.items():
        sides = ("= 1", "= 0") if values.isin([0, 1]).all() else ("above mean", "below mean")
        groups |= {f"{name} {sides[0]}": values > 0, f"{name} {sides[1]}": values <= 0}
    return pd.DataFrame(groups, design.traits.index)


@fast_kernel
def _solve(
    log_shares: np.ndarray, slopes: np.ndarray, log_rises: np.ndarray, first_row: np.ndarray
) -> np.ndarray:
    """Solve log Σ δ exp(b (r - t)) = 0 for t = log(1 + m/E), by Newton's method.

    If every slope b is negative, the left side rises with t and is convex, so that the root is
    unique, lies between the smallest and the largest r, and is found from any start.
    """
    ratios = np.zeros(len(first_row) - 1)
    for m in range(len(ratios)):
        start, stop = first_row[m], first_row[m + 1]
        t, step, flattest, largest = 0.0, 1.0, -np.inf, 0.0
        for r in range(start, stop):
            flattest, largest = max(flattest, slopes[r]), max(largest, log_rises[r])
        while largest > 0 and flattest < 0 and abs(step) > 1e-6:
            total = pull = 0.0
            for r in range(start, stop):
                term = np.exp(log_shares[r] + slopes[r] * (log_rises[r] - t))
                total += term
                pull += term * slopes[r]
            step = min(np.log(total) * total / pull, largest - t)
            t += step
        ratios[m] = np.nan if largest > 0 and flattest >= 0 else np.expm1(t)
    return ratios
