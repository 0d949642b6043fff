"""One entry point for every way to find regular prices."""

import numpy as np
import pandas as pd

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.errors import InputError, notice
from stickiness.panel.series import SeriesIndex
from stickiness.parameters import Parameters
from stickiness.periods.pipeline import measure, segment
from stickiness.periods.rules import notice_coarse, notice_unused
from stickiness.periods.statistics import ROUNDING
from stickiness.regular import filters
from stickiness.regular.joint import model
from stickiness.regular.joint.rates import Rates
from stickiness.regular.labels import lead_method, stated, through_flags
from stickiness.regular.names import JOINT, LABEL_COLUMNS, WITH_A_WINDOW, ignored_by, path_columns
from stickiness.regular.prices import index_prices, quarter, quarters
from stickiness.threads import in_chunks

FILTER_THRESHOLD = 0.02  # a filter cannot tell noise from a shallow sale
MOST_DRAWN_PRICES = 20_000_000
ADDED = ["regular_price", "on_sale", "sale_probability", "change_probability"]


@checked
@cached
def regular_prices(
    panel: pd.DataFrame,
    method: p.RegularMethod = None,
    *,
    rates: Rates | None = None,
    seed: p.Seed = 0,
    rules: p.Rules = "default",
    shortest_period: p.ShortestPeriod = 8,
    break_penalty: p.BreakPenalty = 4.0,
    price_tolerance: p.PriceTolerance = 0.01,
    max_periods: p.MaxPeriods = 10,
    period_penalty: p.PeriodPenalty = 0.15,
    kl_threshold: p.KlThreshold = 1.2,
    mode_radius: p.ModeRadius = 0.5,
    mode_weight: p.ModeWeight = 0.1,
    max_modes: p.MaxModes = 6,
    regular_method: p.RegularMethod = None,
    regular_window: p.RegularWindow = None,
    sale_threshold: p.SaleThreshold = None,
    break_level: p.BreakLevel = 0.05,
) -> pd.DataFrame:
    """The panel's rows, in its order, with `regular_price` and `on_sale`.

    `method` is another name for `regular_method`. With neither, it is the `lead_method`, as in the
    report. For a filter, a sale is a price over 2% below the regular one. For the model it is a
    lower price that is more likely a sale than noise. The model learns its `rates` from the panel
    unless they are given. It adds `sale_probability` and `change_probability`, and in `path_1`,
    `path_2`, … draws of the regular price, over which the facts average. To measure its one
    likeliest path instead, use `best_path`. "labelled" is the model, with the data's labels as
    evidence; "flags" and "stated" are those labels as they are.
    """
    if method and regular_method and method != regular_method:
        raise InputError(
            f"method is {method!r} but regular_method is {regular_method!r}. Give only one."
        )
    method = method or regular_method or (rates.method if rates else lead_method(panel).method)
    settings = Parameters.among(locals() | {"regular_method": method})
    choice = f"method={method} and rules={rules}" if method == "periods" else f"method={method}"
    notice_unused(settings, ignored_by(method, rules), choice)
    notice_unused_rates(rates, method)

    index, price = index_prices(panel)
    if method not in LABEL_COLUMNS:
        notice_coarse(index.calendar)
    found = find_regular(index, price, settings, rates, path_count(len(panel)))
    added = {name: pd.Series(x[index.back], panel.index, copy=False) for name, x in found.items()}
    stale = [*ADDED, "best_path", *path_columns(panel)]
    regular = panel.drop(columns=stale, errors="ignore").assign(**added)
    given = settings.model_dump(exclude_defaults=True, exclude={"regular_method"})
    regular.attrs |= {"regular_method": method, "regular_options": given}
    return regular


def path_count(rows: int) -> int:
    """Ten paths, or as few as three if the panel is so large that memory is short."""
    return max(3, min(10, MOST_DRAWN_PRICES // rows))


def notice_unused_rates(rates: Rates | None, method: str | None) -> None:
    if rates is not None and method not in JOINT:
        notice("rates have no effect unless regular_method is model or labelled.")


def find_regular(
    index: SeriesIndex, price: np.ndarray, settings: Parameters, rates: Rates | None, paths: int = 0
) -> dict[str, np.ndarray]:
    """The columns that `regular_prices` adds, in the index's order."""
    method, usual_threshold = settings.regular_method or "model", 0.0
    if method in JOINT:
        found = model.infer(index, price, method, rates, paths, settings.seed)
    elif method == "stated":
        found = {"regular_price": stated(index, price)}
    elif method == "flags":
        found = {"regular_price": through_flags(index, price)}
    else:
        found = {"regular_price": _filter(method, index, price, settings)}
        usual_threshold = FILTER_THRESHOLD
    threshold = usual_threshold if settings.sale_threshold is None else settings.sale_threshold
    # The margin keeps a discount of exactly the threshold on one side, in any currency.
    found["on_sale"] = price < found["regular_price"] * (1 - threshold - 2 * ROUNDING)
    if method in JOINT:
        found["on_sale"] &= found["sale_probability"] > 0.5
    drawn = {name: x for name, x in found.items() if name not in ADDED}
    return drawn | {name: found[name] for name in ADDED if name in found}


def published_window(method: str, index: SeriesIndex) -> int:
    """A filter's window, in the calendar's steps, when `regular_window` is unset."""
    return index.calendar.steps(11, least=5) if method == "kehoe_midrigan" else quarter(index)


def _filter(method: str, index: SeriesIndex, price: np.ndarray, settings: Parameters) -> np.ndarray:
    calendar, regular = index.calendar, price.copy()
    if method == "periods":
        return measure(segment(index, settings), settings).prices["reference_price"].to_numpy()
    if not calendar.shows_sales and not (method in WITH_A_WINDOW and settings.regular_window):
        return regular
    if method == "stevens":
        test = calendar.steps(1), filters.critical_value(settings.break_level)
        in_chunks(filters.regime_modes, index.offsets, regular, index.step, *test)
        return regular

    # Nothing carries over the end of a quarter's block, or else over a gap longer than the window.
    window = settings.regular_window or published_window(method, index)
    if method == "quarterly_mode":
        ends = np.diff(quarters(index, settings.regular_window)) != 0
    else:
        ends = np.diff(index.step) > window
    stretches = pd.unique(np.sort(np.append(index.offsets, 1 + np.flatnonzero(ends))))
    horizon = calendar.steps(3, least=3) if method == "v_shaped_a" else 0
    visit = index.visit if method == "kehoe_midrigan" else index.step  # only it needs to know
    work = regular, index.step, visit, (method, window, horizon)
    in_chunks(filters.apply, stretches, *work, chunk=2048)
    return regular
