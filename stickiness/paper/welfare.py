"""The exhibits and sentences on what a price rise costs."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import scipy

from stickiness import choice
from stickiness.cache import cached
from stickiness.choice.posterior.summaries import Models
from stickiness.choice.posterior.welfare import ALL_STORES
from stickiness.paper.shoppers import caveat, setting
from stickiness.report.prose import literal, number, so_many, stated
from stickiness.results import Estimate, Result, described

RISE = 0.3  # the authors' largest
MOST_STORES = 12  # in a table
QUOTED = {  # from the slides, in dollars a month, for rises of 10, 20 and 30%
    "Flexible": [5.96, 8.57, 10.6],
    "Normal": [17.76, 22.12, 26.36],
    "Flexible, the unemployed": [8.22, 7.76, 3.86],
}
SPENT = 84  # dollars a month at Walmart


def by_hand(rises: Sequence[float], slope: float = -4) -> float:
    """The cost to a household that spends 200, at stores with utilities of 5, 4.5 and 4."""
    shares = scipy.special.softmax([5, 4.5, 4])
    return 200 * (shares @ (1 + np.array(rises)) ** slope) ** (1 / slope) - 200


@cached
def substitution(models: Models, store: str) -> Result:
    """Elasticities and diversion ratios, for the price of one store."""
    both = {"Elasticity": choice.elasticities(models), "Diversion": choice.diversion(models)}
    table = _stacked(both, "Measure", f"Responses to the price of {store}.")
    return table.xs(store, level="price_of").groupby(["Measure", "model"]).head(MOST_STORES)


@cached
def large_changes(models: Models, store: str) -> Result:
    """A large rise at one store, and its closure."""
    outcomes = {
        f"{RISE:.0%} rise": choice.counterfactual(models, {store: RISE}),
        "Closure": choice.counterfactual(models, closed=store),
    }
    title = f"A rise at {store}, and its closure. Trips are to all stores, per household."
    table = _stacked(outcomes, "Change", title).xs(ALL_STORES, level="store")
    return table[table.index.isin(["trips_change", "cost", "median_cost", "unsolved"], "measure")]


def quoted() -> Result:
    table = pd.DataFrame(QUOTED, pd.Index(["10%", "20%", "30%"], name="Rise"))
    table["Cost of the old purchases"] = SPENT * np.array([0.1, 0.2, 0.3])
    title = (
        "The authors' compensating variation in dollars a month. The last column is ours: the rise "
        f"times {SPENT} dollars."
    )
    source = "quoted from the slides of Burda, Harding and Hausman (2010)"
    return described(table, source, title, {name: (name, ".2f") for name in table})


def overlap(table: Result) -> str:
    """In how many rows the two fits' sets overlap."""
    one, other = (table.xs(name, level="model") for name in ("Flexible", "Normal"))
    apart = (one["low"] > other["high"]) | (other["low"] > one["high"])
    return f"The two models' sets overlap in {so_many((~apart).sum(), len(one), 'row')}."


def gap(table: Result, *row: str | float) -> str:
    """How much normal tastes change one number."""
    normal, flexible = (table.pick(name, *row).estimate for name in ("Normal", "Flexible"))
    return number(normal / (flexible or np.nan) - 1, "+.1%")


def equal_costs(costs: Result) -> str:
    """Hausman's test for each group and rise, in the conservative form of `choice.hausman`."""
    one, other = (costs.xs(name, level="model") for name in ("Flexible", "Normal"))
    errors = np.hypot(one["sd"], other["sd"])
    rejected = (one["mean"] - other["mean"]).abs() > 1.96 * errors
    return (
        "For each group and rise we test whether the two models give the same mean cost "
        "[@hausman1978], with the two variances added, which is conservative. It rejects at 5% in "
        f"{so_many(rejected.sum(), errors.count(), 'case')}. The authors report a strong rejection."
    )


def headlines(costs: Result) -> dict[str, Estimate]:
    row = "Flexible", costs.index.unique("rise").max(), "Everyone"
    return {
        "Cost of the largest price rise": costs.pick(*row),
        "Cost of the largest price rise, % of spending": costs.pick("percent", *row),
    }


def answer(costs: Result, store: str) -> str:
    row = costs.index.unique("rise").max(), "Everyone"
    own = costs.only("Flexible")
    cost, percent, unsolved = (own.pick(name, *row) for name in ("mean", "percent", "unsolved"))
    left_out = f" For {number(unsolved, '.0%')} of households there is no solution."
    return (
        f"In {setting(costs)}, a {costs.about.label(row[0])} rise at {literal(store)} costs the "
        f"mean household {stated(cost)} a {costs.about.unit}: {number(percent)}% of its spending. "
        f"Assuming normal tastes changes that by {gap(costs, *row)}."
        f"{left_out if unsolved.estimate >= 0.005 else ''}{caveat(costs)}"
    )


def _stacked(results: Mapping[str, Result], level: str, title: str) -> Result:
    """The means and sets of several results, one below another."""
    first = next(iter(results.values()))
    table = pd.concat(results, names=[level])
    return described(table, first, title, first.about.labels, across="model").only("mean")
