"""One entry point for every way to find regular prices."""

from typing import Any

import numpy as np
import pandas as pd

from stickiness.errors import InputError, unknown
from stickiness.panel.series import SeriesIndex
from stickiness.periods.options import PeriodOptions
from stickiness.regular import breaks, filters
from stickiness.regular.joint import model
from stickiness.regular.joint.rates import Rates
from stickiness.regular.options import METHODS, MethodOptions
from stickiness.regular.prices import ROUNDING, index_prices, quarter, quarters
from stickiness.threads import in_chunks

FILTER_THRESHOLD = 0.02  # a filter cannot tell noise from a shallow sale
ADDED = ["regular_price", "on_sale", "sale_probability", "change_probability"]


def regular_prices(
    panel: pd.DataFrame, method: str = "model", *, rates: Rates | None = None, **options: Any
) -> pd.DataFrame:
    """The panel's rows, in its order, with `regular_price` and `on_sale`.

    For a filter, a sale is a price over 2% below the regular one. For the joint model it is a lower
    price that is more likely a sale than noise; the model also adds `sale_probability` and
    `change_probability`, and learns its `rates` from the panel unless they are given. No method
    reads the `sale` column.
    """
    settings = MethodOptions.parse(options)
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if method != "model" and settings.regular_method not in (None, method):
        raise InputError(f"method is {method!r} but regular_method is not. Give only one of them.")
    method = settings.regular_method or method

    index, price = index_prices(panel)
    if method == "model":
        found = model.infer(index, price, model.learn_rates(panel) if rates is None else rates)
    else:
        found = {"regular_price": _filter(method, index, price, settings)}
    threshold = settings.sale_threshold
    if threshold is None:
        threshold = 0 if method == "model" else FILTER_THRESHOLD
    # The margin keeps a discount of exactly the threshold on one side, in any currency.
    found["on_sale"] = price < found["regular_price"] * (1 - threshold - 2 * ROUNDING)
    if method == "model":
        found["on_sale"] &= found["sale_probability"] > 0.5

    back = slice(None) if index.order is None else np.argsort(index.order)
    added = {n: pd.Series(found[n][back], panel.index, copy=False) for n in ADDED if n in found}
    return panel.drop(columns=ADDED, errors="ignore").assign(**added)


def _filter(
    method: str, index: SeriesIndex, price: np.ndarray, settings: MethodOptions
) -> np.ndarray:
    usual = index.calendar.steps(11, least=5) if method == "kehoe_midrigan" else quarter(index)
    window = settings.regular_window or usual
    regular = np.empty(len(price))

    def run(kernel: Any, offsets: np.ndarray, *args: Any) -> np.ndarray:
        in_chunks(kernel, len(offsets) - 1, offsets, price, *args, regular, chunk=1024)
        return regular

    if method == "periods":
        from stickiness.periods import estimate

        prices = estimate(index.rows, **settings.of(PeriodOptions)).prices
        return prices["reference_price"].to_numpy()
    if method == "stevens":
        return run(breaks.regime_modes, index.offsets, breaks.critical_value(settings.break_level))
    if method == "quarterly_mode":
        return run(filters.block_mode, index.offsets, quarters(index, settings.regular_window))

    # Nothing carries over a gap that is longer than the window.
    gaps = 1 + np.flatnonzero(np.diff(index.step) > window)
    stretches = pd.unique(np.sort(np.append(index.offsets, gaps)))
    if method == "closing":
        return run(filters.closed, stretches, index.step, window)
    if method in ("v_shaped_a", "v_shaped_b"):
        return run(filters.v_shaped, stretches, index.step, window, method == "v_shaped_a")
    return run(getattr(filters, method), stretches, index.step, window)
