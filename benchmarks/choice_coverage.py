"""Over repeated simulations, how often the store-choice model's 90% sets hold the truth.

Each fit has two short chains, so that two hundred panels take about twenty minutes.
"""

import sys

import numpy as np
import pandas as pd
from _table import Table
from joblib import Parallel, delayed
from numba import get_num_threads, set_num_threads

from stickiness import choice
from stickiness.choice.posterior.summaries import covers, peaks

REPEATS = 100
SETTINGS = {"chains": 2, "progress": False}
SETS = {
    "gamma": "γ",
    "beta_mean": "the mean of β",
    "theta_mean": "b_θ",
    "theta_covariance": "Σ_θ",
    "beta": "households' β",
}


def coverage(fit, truth):
    shares = {
        f"90% sets cover {label}": covers(fit.summary(name), truth.truth[name]).mean()
        for name, label in SETS.items()
    }
    cost, true_cost = (choice.compensating_variation(model, rises=0.2) for model in (fit, truth))
    return shares | {
        "90% sets cover the cost of a 20% rise": covers(cost, true_cost["mean"]).mean()
    }


def full_size(seed):
    set_num_threads(1)
    truth = choice.simulate(seed=seed)
    return coverage(choice.fit(truth.trips, seed, max_draws=200, **SETTINGS), truth)


def small(seed):
    set_num_threads(1)
    truth = choice.simulate(200, 24, 4, traits=4, later_months=8, seed=seed)
    fit = choice.fit(truth.trips, seed, warmup=80, max_draws=150, **SETTINGS)
    normal = choice.fit(truth.trips, seed, tastes="normal", warmup=30, max_draws=150, **SETTINGS)
    found = peaks(fit.density("price"))
    gaps = choice.held_out_scores({"flexible": fit, "normal": normal}, truth.later)["gap"]
    return coverage(fit, truth) | {
        "Finds just the planted modes": len(found) == 3 and np.allclose(found, truth.modes, atol=1),
        "Flexible predicts better than normal": gaps["normal"] < 0,
        "Hausman test rejects equal means": choice.hausman(fit, normal)["p_value"].iloc[0] < 0.05,
    }


def main():
    targets = {
        "90%": (0.85, 0.95),
        "Finds": (0.5, None),
        "Flexible": (0.5, None),
        "Hausman": (None, 0.1),
    }
    table = Table(f"In {REPEATS} simulations", "Standard error", "Share")
    for panel, repeat in ("650 households", full_size), ("200 households", small):
        results = Parallel(get_num_threads())(map(delayed(repeat), range(1, REPEATS + 1)))
        for name, values in pd.DataFrame(results, dtype=float).items():
            least, most = targets[name.split()[0]]
            table.add(f"{panel}: {name}", values.sem(), values.mean(), least=least, most=most)
    return table.show()


if __name__ == "__main__":
    sys.exit(main())
