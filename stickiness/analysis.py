"""From a panel to its three result tables."""

from dataclasses import replace
from typing import Any

import pandas as pd

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.panel.sample import select_series
from stickiness.panel.series import index_series
from stickiness.parameters import Parameters, within
from stickiness.periods.pipeline import measure, segment
from stickiness.periods.result import Analysis
from stickiness.periods.rules import IGNORED_BY, notice_coarse, notice_unused
from stickiness.regular.methods import find_regular, notice_unused_rates
from stickiness.regular.names import ignored_by
from stickiness.regular.prices import snapped_prices


@checked
@cached
def analyze(
    panel: pd.DataFrame,
    *,
    rates: Any = None,
    pool_stores: p.PoolStores = False,
    min_coverage: p.MinCoverage = 0.8,
    min_prices: p.MinPrices = 2,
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
) -> Analysis:
    """Price-setting periods, modal prices and stickiness of each series with enough coverage.

    `rules="thesis"` applies Hua (2017) as written. With `regular_method`, `prices` gains
    `regular_price` and `on_sale`; `rates` are the joint model's, if they are already learned.
    """
    settings = Parameters.among(locals())
    method = settings.regular_method
    unused = IGNORED_BY[rules] | (ignored_by(method, rules) - {"rules", *within("dividing")})
    notice_unused(settings, unused, f"rules={settings.rules} and regular_method={method or 'null'}")
    notice_unused_rates(rates, method)

    sample = select_series(panel, **settings.taken_by(select_series))
    index = index_series(sample)
    notice_coarse(index.calendar)
    result = measure(segment(index, settings), settings)
    if method is None:
        return result
    added = find_regular(index, snapped_prices(index), settings, rates)
    return replace(result, prices=result.prices.assign(**added))
