"""Price indices of matched series."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from stickiness.errors import InputError, NotEnoughData, unknown
from stickiness.panel.sample import select_series
from stickiness.panel.series import SeriesIndex, index_series

FORMULAS = ["laspeyres", "paasche", "fisher", "tornqvist", "jevons", "geks"]
NAMES = {name: name.capitalize() for name in FORMULAS} | {"tornqvist": "Törnqvist", "geks": "GEKS"}

# Σᵢ x[i, s] y[i, t] for each pair of times (s, t) that an index compares.
Cross = Callable[[np.ndarray, np.ndarray], np.ndarray]


def price_index(
    panel: pd.DataFrame,
    formula: str = "fisher",
    chained: bool = False,
    base: Any = None,
    pool_stores: bool = False,
) -> pd.DataFrame:
    """A price index, 1 at `base` (default: the first time), with the number of series `matched`.

    Each pair of times s and t is compared on the series sold at both:

        laspeyres  Σ pₜ qₛ / Σ pₛ qₛ         paasche  Σ pₜ qₜ / Σ pₛ qₜ
        fisher     √(laspeyres × paasche)   jevons   Π (pₜ / pₛ)^(1/n)
        tornqvist  Π (pₜ / pₛ)^((wₛ + wₜ)/2), for expenditure shares w
        geks       Πₖ (fisher(s, k) × fisher(k, t))^(1/T), over the panel's T times

    `chained` multiplies the links between neighbouring times. GEKS is transitive, so chaining
    leaves it unchanged. The first three are equations 3.1 and 3.2 of Hua (2017).
    """
    formula = str(formula).lower().replace("ö", "o")
    if formula not in FORMULAS:
        raise unknown("formula", formula, FORMULAS)
    if pool_stores:
        panel = select_series(panel, pool_stores=True, min_coverage=0, min_prices=1)
    return _index(index_series(panel), formula, chained, base)


def index_table(panel: pd.DataFrame, *formulas: str, chained: bool = False) -> pd.DataFrame:
    """Several indices side by side, against time, each under its printed name."""
    index = index_series(panel)
    indices = {NAMES[name]: _index(index, name, chained, None) for name in formulas}
    return pd.DataFrame({name: each.set_index("time")["index"] for name, each in indices.items()})


def _index(index: SeriesIndex, formula: str, chained: bool, base: Any) -> pd.DataFrame:
    steps = np.flatnonzero(np.bincount(index.visit))  # times with no rows at all are passed over
    times = index.times[index.open][steps]
    price = index.matrix("price")[:, steps]
    quantity = np.ones_like(price) if formula == "jevons" else index.matrix("quantity")[:, steps]
    sold = (price > 0) & (quantity > 0)
    price[~sold] = quantity[~sold] = 0
    origin, now = _position(base, times, index), np.arange(len(times))

    cross: Cross
    if formula == "geks":
        earlier, cross = now[:, None], lambda x, y: x.T @ y
    elif chained:
        earlier = np.maximum(now - 1, 0)
        cross = lambda x, y: np.einsum("it,it->t", x[:, earlier], y)  # noqa: E731
    else:
        earlier, cross = np.array(origin), lambda x, y: x[:, origin] @ y

    present = sold.astype(float)
    matched = cross(present, present)
    if not matched.all():
        pair = [times[at[matched == 0][0]] for at in np.broadcast_arrays(earlier, now)]
        first, second = (str(time).removesuffix(" 00:00:00") for time in pair)
        remedy = "Try a shorter span." if chained else "Try a chained index or a shorter span."
        raise NotEnoughData(f"No product is sold at both {first} and {second}. {remedy}")
    level = _log_ratio(formula, price, quantity, present, cross)
    if formula == "geks":
        level, matched = level.mean(axis=0), matched[origin]
    elif chained:
        level = level.cumsum()
    values = np.exp(level - level[origin])
    return pd.DataFrame({"time": times, "index": values, "matched": matched.astype(int)})


def _log_ratio(
    formula: str, price: np.ndarray, quantity: np.ndarray, present: np.ndarray, cross: Cross
) -> np.ndarray:
    """The log bilateral index. An absent series holds zeros, which drops it from each sum."""
    if formula in ("jevons", "tornqvist"):
        log = np.log(price, where=price > 0, out=np.zeros_like(price))
        weight = present if formula == "jevons" else price * quantity
        early = (cross(weight, log) - cross(weight * log, present)) / cross(weight, present)
        late = (cross(present, weight * log) - cross(log, weight)) / cross(present, weight)
        return (early + late) / 2
    spent = price * quantity
    laspeyres = np.log(cross(quantity, price) / cross(spent, present))
    paasche = np.log(cross(present, spent) / cross(price, quantity))
    return {"laspeyres": laspeyres, "paasche": paasche}.get(formula, (laspeyres + paasche) / 2)


def _position(base: Any, times: pd.Index, index: SeriesIndex) -> int:
    """Which of `times` is the one that holds `base`."""
    if base is None:
        return 0
    dated = isinstance(times, pd.DatetimeIndex)
    length = pd.DateOffset(days=index.calendar.days, months=index.calendar.months) if dated else 1
    try:
        moment = pd.Timestamp(str(base)) if dated else int(base)
        return int(np.flatnonzero((times <= moment) & (moment < times + length))[0])
    except (ValueError, TypeError, IndexError):
        span = f"{times[0]} to {times[-1]}".replace(" 00:00:00", "")
        raise InputError(f"base must be a time with data, from {span}; got {base!r}.") from None
