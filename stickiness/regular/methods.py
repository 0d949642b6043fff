"""One entry point for every way to find regular prices."""

from typing import Any, Unpack, get_args

import numpy as np
import pandas as pd

from stickiness import keywords
from stickiness.errors import InputError, notice, unknown
from stickiness.options import takes
from stickiness.panel.series import SeriesIndex
from stickiness.periods.notices import notice_coarse, notice_unused
from stickiness.periods.pipeline import measure, segment
from stickiness.periods.statistics import ROUNDING
from stickiness.regular import breaks, filters, labels
from stickiness.regular.joint import model
from stickiness.regular.joint.rates import Rates
from stickiness.regular.options import LABEL_COLUMNS, WITH_A_WINDOW, Method, MethodOptions
from stickiness.regular.prices import index_prices, quarter, quarters
from stickiness.threads import in_chunks

FILTER_THRESHOLD = 0.02  # a filter cannot tell noise from a shallow sale
ADDED = ["regular_price", "on_sale", "sale_probability", "change_probability"]


@takes(MethodOptions)
def regular_prices(
    panel: pd.DataFrame,
    method: str | None = None,
    *,
    rates: Rates | None = None,
    **options: Unpack[keywords.MethodOptions],
) -> pd.DataFrame:
    """The panel's rows, in its order, with `regular_price` and `on_sale`.

    `method` is another name for `regular_method`, and is the joint model if neither is given. For
    a filter, a sale is a price over 2% below the regular one. For the model it is a lower price
    that is more likely a sale than noise; the model also adds `sale_probability` and
    `change_probability`, and learns its `rates` from the panel unless they are given. Only "flags"
    and "stated" read the data's own labels.
    """
    named = options.get("regular_method")
    if method not in (None, *get_args(Method)):
        raise unknown("method", str(method), get_args(Method))
    if method and named and method != named:
        raise InputError(f"method is {method!r} but regular_method is {named!r}. Give only one.")
    method = method or named or "model"
    settings = MethodOptions.parse(options | {"regular_method": method})
    rules = f" and rules={settings.rules}" if method == "periods" else ""
    notice_unused(settings, settings.unused(), f"method={method}{rules}")
    notice_unused_rates(rates, method)

    index, price = index_prices(panel)
    if method not in LABEL_COLUMNS:
        notice_coarse(index.calendar)
    found = find_regular(index, price, settings, rates)
    back = slice(None) if index.order is None else np.argsort(index.order)
    added = {n: pd.Series(found[n][back], panel.index, copy=False) for n in ADDED if n in found}
    return panel.drop(columns=ADDED, errors="ignore").assign(**added)


def notice_unused_rates(rates: Rates | None, method: str | None) -> None:
    if rates is not None and method != "model":
        notice("rates have no effect unless regular_method is model.")


def find_regular(
    index: SeriesIndex, price: np.ndarray, settings: MethodOptions, rates: Rates | None
) -> dict[str, np.ndarray]:
    """The columns that `regular_prices` adds, in the index's order."""
    method, usual_threshold = str(settings.regular_method), 0.0
    if method == "model":
        found = model.infer(index, price, rates)
    elif method == "stated":
        found = {"regular_price": labels.stated(index, price)}
    elif method == "flags":
        found = {"regular_price": labels.through_flags(index, price)}
    else:
        found = {"regular_price": _filter(method, index, price, settings)}
        usual_threshold = FILTER_THRESHOLD
    threshold = usual_threshold if settings.sale_threshold is None else settings.sale_threshold
    # The margin keeps a discount of exactly the threshold on one side, in any currency.
    found["on_sale"] = price < found["regular_price"] * (1 - threshold - 2 * ROUNDING)
    if method == "model":
        found["on_sale"] &= found["sale_probability"] > 0.5
    return {name: found[name] for name in ADDED if name in found}


def published_window(method: str, index: SeriesIndex) -> int:
    """A filter's window, in the calendar's steps, when `regular_window` is unset."""
    return index.calendar.steps(11, least=5) if method == "kehoe_midrigan" else quarter(index)


def _filter(
    method: str, index: SeriesIndex, price: np.ndarray, settings: MethodOptions
) -> np.ndarray:
    calendar, regular = index.calendar, price.copy()

    def run(kernel: Any, offsets: np.ndarray, *args: Any) -> np.ndarray:
        in_chunks(kernel, len(offsets) - 1, offsets, price, *args, regular, chunk=1024)
        return regular

    if method == "periods":
        return measure(segment(index, settings), settings).prices["reference_price"].to_numpy()
    if not calendar.shows_sales and not (method in WITH_A_WINDOW and settings.regular_window):
        return regular
    if method == "stevens":
        critical = breaks.critical_value(settings.break_level)
        return run(breaks.regime_modes, index.offsets, index.step, calendar.steps(1), critical)
    if method == "quarterly_mode":
        return run(filters.block_mode, index.offsets, quarters(index, settings.regular_window))

    window = settings.regular_window or published_window(method, index)
    # Nothing carries over a gap that is longer than the window.
    gaps = 1 + np.flatnonzero(np.diff(index.step) > window)
    stretches = pd.unique(np.sort(np.append(index.offsets, gaps)))
    if method == "closing":
        return run(filters.closed, stretches, index.step, window)
    if method == "kehoe_midrigan":
        return run(filters.kehoe_midrigan, stretches, index.step, index.visit, window)
    if method == "chahrour":
        return run(filters.chahrour, stretches, index.step, window)
    horizon = calendar.steps(3, least=3) if method == "v_shaped_a" else 0
    return run(filters.v_shaped, stretches, index.step, window, horizon)
