"""Tables that sum up an analysis."""

import numpy as np
import pandas as pd

from stickiness.panel.series import index_series, key_columns
from stickiness.periods.entropy import count_transitions
from stickiness.periods.result import Analysis


def durations(fit: Analysis) -> pd.Series:
    """How many periods there are, and how long they last."""
    duration, year = fit.periods["duration"], int(fit.calendar.per_year)
    figures = {
        "Periods": len(duration),
        "Periods a series": fit.series["n_periods"].median(),
        f"Median {fit.calendar.noun}s": duration.median(),
        "A year or more (%)": 100 * (duration >= year).mean(),
        "Series at the cap (%)": 100 * fit.series["at_cap"].mean(),
    }
    return pd.Series(figures)


def modes(fit: Analysis) -> pd.Series:
    """How many periods have modes, and how many prices are at one."""
    n_modes, order = fit.periods["n_modes"], fit.prices["modal_order"]
    shares = {
        "Periods with a mode (%)": (n_modes > 0).mean(),
        "Of those, one or two (%)": (n_modes[n_modes > 0] <= 2).mean(),
        "Prices at a mode (%)": (order > 0).mean(),
        "Prices at the first (%)": (order == 1).mean(),
    }
    return 100 * pd.Series(shares)


def modal_fractions(fit: Analysis, orders: int = 4) -> pd.DataFrame:
    """Each series' share of periods with a mode of order 1, 2, …, if it has any mode (§5.2.3)."""
    periods = fit.periods
    has = pd.DataFrame({order: periods["n_modes"] >= order for order in range(1, orders + 1)})
    fractions = has.groupby([periods[name] for name in key_columns(periods)]).mean()
    return fractions[fractions[1] > 0]


def transition_matrix(fit: Analysis, orders: int = 3) -> pd.DataFrame:
    """Equation 4.12, pooled over periods: from the label of a row to the label of a column.

    Orders from `orders` up are counted together. No move crosses a gap or the end of a period.
    """
    index = index_series(fit.prices)
    apart = 2 * (index.rows["period"].to_numpy() + index.series * len(index.times))
    labels = np.minimum(index.rows["modal_order"].to_numpy(), orders)
    counts = count_transitions(labels, index.visit + apart, orders + 1)
    names = ["Not modal", *(f"Mode {order}" for order in range(1, orders)), f"Mode {orders}+"]
    table = pd.DataFrame(counts, names, names)
    return table.div(table.sum(axis=1), axis=0)


def variations(fit: Analysis, orders: int = 4) -> pd.DataFrame:
    """‖Δ‖₁ of the mean price and of each order of mode, for series with more than one period."""
    names = {"mean_variation": "Mean price", "reference_variation": "Reference price"}
    names |= {f"variation_{order}": f"Mode {order}" for order in range(2, orders + 1)}
    return fit.series[fit.series["n_periods"] > 1].filter(names).rename(columns=names)


def reference_is_steadier(fit: Analysis) -> pd.Series:
    """Shares of series whose reference price varies less than, as much as or more than the mean."""
    table = variations(fit)
    gap = (table["Reference price"] - table["Mean price"]).round(9)
    return pd.Series({"less": gap.lt(0).mean(), "same": gap.eq(0).mean(), "more": gap.gt(0).mean()})
