"""Small panels, and their changes in a few plain lines of pandas."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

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


def shocked(rng, shock, persistence=0.0, worlds=1, products=40, weeks=104):
    """Each store is a world whose products share a weekly shock to their frequency, of 0.1.

    The shock is log-normal with a mean of 1, and its log has this s.d. and autocorrelation.
    """
    news = rng.normal(0, shock * np.sqrt(1 - persistence**2), (worlds, 1, weeks + 20))
    swing = np.exp(lfilter([1], [1, -persistence], news)[..., 20:] - shock**2 / 2)
    shape = worlds, products, weeks
    changes = (rng.random(shape) < 0.1 * swing) * rng.normal(0, 0.08, shape)
    keys = pd.MultiIndex.from_product(map(range, shape), names=["store", "product", "time"])
    rows = keys.to_frame(index=False).assign(price=np.exp(changes.cumsum(axis=2)).ravel())
    return Calendar.named("week").mark(rows)
