"""Over repeated simulations, how often the store-choice model's 90% sets hold the truth.

Each fit has two short chains. The arguments are the numbers of small and of full-size panels. The
default, 60 and 20, takes about six minutes of one core.
"""

import sys

import numpy as np
import pandas as pd
from _table import Table
from joblib import Parallel, delayed
from numba import get_num_threads, set_num_threads

from stickiness import choice
from stickiness.paper.shoppers import peaks

SETTINGS = {"chains": 2, "warmup": 70, "max_draws": 100, "progress": False}
SETS = {
    "gamma": "γ",
    "beta_mean": "the mean of β",
    "theta_mean": "b_θ",
    "theta_covariance": "Σ_θ",
    "beta": "households' β",
}


def covers(summary, truth):
    """Whether each 90% set holds the true value."""
    return truth["mean"].reindex(summary.index).between(summary["low"], summary["high"])


def closure(model):
    return choice.counterfactual(model, closed="Chain 1").only("median_cost")


def coverage(fit, truth):
    shares = {
        f"90% sets cover {label}": covers(fit.summary(name), choice.summary(truth, name)).mean()
        for name, label in SETS.items()
    }
    derived = {
        "the cost of a 20% rise": lambda model: choice.compensating_variation(model, rises=0.2),
        "the median cost of a closure": closure,
        "elasticities": choice.elasticities,
        "diversion": choice.diversion,
    }
    for label, find in derived.items():
        shares[f"90% sets cover {label}"] = covers(find(fit), find(truth)).mean()
    return shares


def full_size(seed):
    set_num_threads(1)
    truth = choice.simulate(seed=seed)
    return coverage(choice.fit(truth.trips, seed, **SETTINGS), truth)


def small(seed):
    set_num_threads(1)
    truth = choice.simulate(200, 24, 4, traits=4, later_months=8, seed=seed)
    fit = choice.fit(truth.trips, seed, **SETTINGS)
    normal = choice.fit(truth.trips, seed, tastes="normal", **SETTINGS | {"warmup": 30})
    found = peaks(fit.density("price"))
    gaps = choice.held_out_scores({"flexible": fit, "normal": normal}, truth.later)["gap"]
    return coverage(fit, truth) | {
        "Finds just the planted modes": len(found) == 3 and np.allclose(found, truth.modes, atol=1),
        "Flexible predicts better than normal": gaps["normal"] < 0,
        "Hausman test rejects equal means": choice.hausman(fit, normal)["p_value"].iloc[0] < 0.05,
    }


def margarine():
    """On real purchases, the held-out gain of flexible over normal tastes, after its error."""
    early, late = choice.split_months(choice.margarine(5, 5), by_household=True)
    model = {"likelihood": "choice", "demographics": [], "progress": False}
    fits = {kind: choice.fit(early, tastes=kind, **model) for kind in ("normal", "flexible")}
    return choice.held_out_scores(fits, late).loc["flexible", ["gap_error", "gap"]]


def main(small_panels=60, full_panels=20):
    targets = {
        "90%": (0.85, 0.95),
        "Finds": (0.5, None),
        "Flexible": (0.5, None),
        "Hausman": (None, 0.1),
    }
    table = Table("Over simulations", "Standard error", "Share")
    for size, repeat, count in (200, small, small_panels), (650, full_size, full_panels):
        panel = f"{count} panels of {size} households"
        results = Parallel(get_num_threads())(map(delayed(repeat), range(1, count + 1)))
        for name, values in pd.DataFrame(results, dtype=float).items():
            least, most = targets[name.split()[0]]
            table.add(f"{panel}: {name}", values.sem(), values.mean(), least=least, most=most)
    table.add("Margarine: gain of flexible over normal tastes", *margarine())
    return table.show()


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
