"""Ten times the days must cost at most 15 times the time, in `analyze` and in every method."""

import sys
from functools import partial

import numpy as np
import pandas as pd
from _table import Table, seconds

import stickiness as st
from stickiness.regular import LABELS, METHODS

DAYS, MODEL_DAYS = 20_000, 2_000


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
    calls = {"`analyze`": st.analyze}
    calls |= {LABELS[method]: partial(st.regular_prices, method=method) for method in METHODS}
    table = Table("Time at ten times the days", *map(str.capitalize, kinds), "Worst")
    for name, call in calls.items():
        days = MODEL_DAYS if name == LABELS["model"] else DAYS
        ratios = []
        for kind in kinds:
            short, long = (partial(call, one_series(kind, x)) for x in (days, 10 * days))
            ratios.append(seconds(long, 2) / seconds(short))
        table.add(f"{name}, from {days:,}", *ratios, max(ratios), most=15)
    return table.show()


if __name__ == "__main__":
    sys.exit(main())
