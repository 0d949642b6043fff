"""From a panel to its three result tables."""

from dataclasses import replace
from typing import Any

import pandas as pd

from stickiness.options import takes
from stickiness.panel.options import SampleOptions
from stickiness.panel.sample import select_series
from stickiness.periods import Analysis, estimate
from stickiness.periods.options import PeriodOptions
from stickiness.regular.options import MethodOptions


class AnalysisOptions(MethodOptions, SampleOptions):
    """The parameters of `analyze`."""


@takes(AnalysisOptions)
def analyze(panel: pd.DataFrame, *, rates: Any = None, **options: Any) -> Analysis:
    """Price-setting periods, modal prices and stickiness of each series with enough coverage.

    `rules="thesis"` applies Hua (2017) as written. With `regular_method`, `prices` gains
    `regular_price` and `on_sale`; `rates` are the joint model's, if they are already learned.
    """
    settings = AnalysisOptions.parse(options)
    sample = select_series(panel, **settings.of(SampleOptions))
    result = estimate(sample, **settings.of(PeriodOptions))
    if settings.regular_method is None:
        return result
    from stickiness.regular.methods import ADDED, regular_prices

    regular = regular_prices(sample, rates=rates, **settings.of(MethodOptions))
    added = {name: regular[name].to_numpy() for name in ADDED if name in regular}
    return replace(result, prices=result.prices.assign(**added))
