"""The facts and indices: beside plain pandas, and as the data grow."""

import sys
import tracemalloc

import numpy as np
import pandas as pd
from _table import Table, seconds

import stickiness as st


def shop(series, times, calendar="week"):
    """Prices that change in a fifth of steps, with costs, quantities and twenty categories."""
    rng, shape = np.random.default_rng(0), (series, times)
    walk = (rng.normal(0, 0.02, shape) * (rng.random(shape) < 0.2)).cumsum(axis=1).ravel()
    number = np.repeat(np.arange(series), times)
    panel = pd.DataFrame(
        {
            "product": pd.RangeIndex(series).astype(str).take(number),
            "category": pd.RangeIndex(20).astype(str).take(number % 20),
            "time": np.tile(np.arange(1, times + 1), series),
            "price": 3 * np.exp(walk),
            "cost": 2 * np.exp(walk + rng.normal(0, 0.02, len(walk))),
            "quantity": rng.integers(1, 50, len(walk)).astype(float),
        }
    )
    return st.panel.Calendar.named(calendar).mark(panel)


def megabytes(work):
    """The most that `work()` holds at once, beyond its input."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def long_series():
    table, shorter, longer = Table("Case", "Measured"), shop(5, 5000, "day"), shop(5, 8000, "day")
    cases = {
        "`lagged_ridge`, 5 series of 5,000 days": lambda: st.costs.lagged_ridge(shorter),
        "GEKS, 5 series of 8,000 days": lambda: st.price_index(longer, "geks"),
    }
    for name, work in cases.items():
        table.add(f"{name}: seconds", seconds(work), most=2)
        table.add(f"{name}: MB", megabytes(work), most=500)
    return table.show()


if __name__ == "__main__":
    sys.exit(any([long_series()]))
