"""Small panels, and their changes in a few plain lines of pandas."""

import numpy as np
import pandas as pd

from stickiness.panel import Calendar


def series(prices, product="a", **columns):
    rows = pd.DataFrame({"product": product, "time": range(len(prices)), "price": prices})
    return Calendar.named("week").mark(rows.assign(**columns).dropna(subset="price"))


def plain_pairs(panel, column="price"):
    """Each row that follows another in its series, with the `change` in its log price."""
    before = panel.groupby([key for key in ("product", "store") if key in panel]).shift()
    change = np.log(panel[column] / before[column])
    pairs = panel.assign(change=change, changed=change.abs() > 1e-6)
    return pairs[panel["time"] - before["time"] == 1]


def chain(rng, products=11, weeks=120):
    """Products differ in how often they change, and in their number of stores, which move as one.

    The frequency is 0.1 on average, and a change is normal with mean 0.01 and s.d. 0.08.
    """
    shape = products, weeks
    changes = (rng.random(shape) < rng.beta(3, 27, (products, 1))) * rng.normal(0.01, 0.08, shape)
    product = np.repeat(np.arange(products), rng.integers(1, 5, products))
    columns = {
        "product": product.repeat(weeks),
        "store": np.arange(len(product)).repeat(weeks),
        "time": np.tile(np.arange(1, weeks + 1), len(product)),
        "price": np.exp(changes.cumsum(axis=1))[product].ravel(),
    }
    return Calendar.named("week").mark(pd.DataFrame(columns))
