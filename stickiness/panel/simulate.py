"""Price series whose periods and modes are known."""

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.panel.calendars import Calendar


def simulate_prices(
    n_series: int = 100,
    length: int = 180,
    *,
    n_periods: int = 4,
    shortest: int = 8,
    step_size: tuple[float, float] = (0.05, 0.15),
    sale_start: float = 0.12,
    sale_continue: float = 0.45,
    sale_depth: tuple[float, float] = (0.2, 0.3),
    one_sale_price: bool = False,
    noise: float = 0.0,
    missing: float = 0.0,
    level: float = 3.0,
    decimals: int | None = 2,
    seed: int = 0,
) -> pd.DataFrame:
    """A weekly panel, with the truth in `true_period`, `true_reference` and `true_sale`.

    Each series starts at `level` and has `n_periods` periods of at least `shortest` weeks. Between
    them, the log price steps up or down by an amount drawn from `step_size`. A sale starts with
    probability `sale_start`, goes on with `sale_continue`, and takes off a share drawn from
    `sale_depth`: afresh each time, or once a series with `one_sale_price`. Log prices then get
    normal `noise`, prices are rounded to `decimals`, and a share `missing` of rows is dropped.
    """
    slack = length - n_periods * shortest
    if slack < 0 or min(n_series, n_periods, shortest) < 1:
        raise InputError(
            "A simulation needs a series, a period, and length ≥ n_periods × shortest."
        )
    rng, shape = np.random.default_rng(seed), (n_series, length)

    cuts = np.sort(rng.integers(0, slack + 1, (n_series, n_periods - 1)), axis=1)
    opens = np.zeros(shape, bool)
    np.put_along_axis(opens, cuts + shortest * np.arange(1, n_periods), True, axis=1)
    steps = opens * rng.uniform(*step_size, shape) * rng.choice([-1, 1], shape)
    reference = level * np.exp(steps.cumsum(axis=1))

    luck, depth = rng.random(shape), rng.uniform(*sale_depth, shape)
    sale = luck < sale_start
    for week in range(1, length):
        was = sale[:, week - 1]
        sale[was, week] = luck[was, week] < sale_continue
        same = was | one_sale_price
        depth[same, week] = depth[same, week - 1]
    price = reference * (1 - sale * depth) * np.exp(noise * rng.standard_normal(shape))
    if decimals is not None:
        price, reference = (
            np.maximum(p.round(decimals), 0.1**decimals) for p in (price, reference)
        )

    names = pd.array(
        [f"{number:0{len(str(n_series))}}" for number in range(1, n_series + 1)], "str"
    )
    columns = {
        "product": names.repeat(length),
        "time": np.tile(np.arange(1, length + 1), n_series),
        "price": price.ravel(),
        "true_period": 1 + opens.cumsum(axis=1).ravel(),
        "true_reference": reference.ravel(),
        "true_sale": sale.ravel(),
    }
    panel = pd.DataFrame(columns, copy=False)
    if missing:
        panel = panel[rng.random(len(panel)) >= missing].reset_index(drop=True)
    panel.attrs = {"source": "simulated data"}
    return Calendar.named("week").mark(panel)
