"""From a panel to its three result tables."""

from dataclasses import replace
from typing import Any, Unpack

import pandas as pd

from stickiness import keywords
from stickiness.options import takes
from stickiness.panel.options import SampleOptions
from stickiness.panel.sample import select_series
from stickiness.panel.series import index_series
from stickiness.periods.notices import notice_coarse, notice_unused
from stickiness.periods.options import PeriodOptions
from stickiness.periods.pipeline import measure, segment
from stickiness.periods.result import Analysis
from stickiness.regular.methods import find_regular, notice_unused_rates
from stickiness.regular.options import MethodOptions
from stickiness.regular.prices import snapped_prices


class AnalysisOptions(MethodOptions, SampleOptions):
    """The parameters of `analyze`."""


@takes(AnalysisOptions)
def analyze(
    panel: pd.DataFrame, *, rates: Any = None, **options: Unpack[keywords.AnalysisOptions]
) -> Analysis:
    """Price-setting periods, modal prices and stickiness of each series with enough coverage.

    `rules="thesis"` applies Hua (2017) as written. With `regular_method`, `prices` gains
    `regular_price` and `on_sale`; `rates` are the joint model's, if they are already learned.
    """
    settings = AnalysisOptions.parse(options)
    method = settings.regular_method
    unused = PeriodOptions.unused(settings) | (settings.unused() - set(PeriodOptions.model_fields))
    notice_unused(settings, unused, f"rules={settings.rules} and regular_method={method or 'null'}")
    notice_unused_rates(rates, method)

    sample = select_series(panel, **settings.of(SampleOptions))
    index = index_series(sample)
    notice_coarse(index.calendar)
    result = measure(segment(index, settings), settings)
    if method is None:
        return result
    added = find_regular(index, snapped_prices(index), settings, rates)
    return replace(result, prices=result.prices.assign(**added))
