"""Ten times the days must cost at most 15 times the time, in `analyze` and in every method."""

import sys
from functools import partial

import numpy as np
import pandas as pd
from _table import Table, seconds

import stickiness as st
from stickiness.regular import LABELS, METHODS

DAYS = 20_000


def one_series(kind, days):
    rng = np.random.default_rng(0)
    if kind == "rising":
        price = 1 + np.arange(days) / 1000
    elif kind == "noisy":
        price = 3 * np.exp(rng.normal(0, 0.02, days))
    else:
        weekly = st.regular.simulate_prices(products=1, weeks=days // 7, size=0.03, gaps=0)
        price = weekly["price"].to_numpy().repeat(7)
    columns = {"product": "a", "time": range(len(price)), "price": price, "calendar": "day"}
    return pd.DataFrame(columns)


def main():
    kinds = ["rising", "noisy", "ordinary"]
    panels = [(one_series(kind, DAYS), one_series(kind, 10 * DAYS)) for kind in kinds]
    calls = {"`analyze`": st.analyze}
    calls |= {LABELS[method]: partial(st.regular_prices, method=method) for method in METHODS}
    title = f"Time at {10 * DAYS:,} days over that at {DAYS:,}"
    table = Table(title, *map(str.capitalize, kinds), "Worst")
    for name, call in calls.items():
        repeats = 1 if name == LABELS["model"] else 3
        ratios = [
            seconds(partial(call, long), repeats) / seconds(partial(call, short))
            for short, long in panels
        ]
        table.add(name, *ratios, max(ratios), most=15)
    return table.show()


if __name__ == "__main__":
    sys.exit(main())
