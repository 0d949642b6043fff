"""Series and periods to show, picked by rule and never by eye."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from stickiness.clusters import typical_members
from stickiness.errors import NotEnoughData
from stickiness.panel.series import index_series, key_columns, series_name
from stickiness.periods import RULES, Analysis
from stickiness.regular import LABELS, price_facts
from stickiness.report.prose import count
from stickiness.results import Result, described


def at_quantiles(table: pd.DataFrame, column: str, quantiles: Iterable[float]) -> pd.DataFrame:
    """The rows at these quantiles of a column, each once."""
    places = np.unique(np.round(np.array(list(quantiles)) * (len(table) - 1)).astype(int))
    return table.sort_values(column, kind="stable").take(places[: len(table)])


def under_each_method(found: Mapping[str, pd.DataFrame]) -> Result:
    """The moving series with the median frequency of change, from `every_method`."""
    panel = next(iter(found.values()))
    moving = price_facts(panel, by="series").query("frequency > 0").reset_index()
    if moving.empty:
        raise NotEnoughData("No price ever changes.")
    key = at_quantiles(moving, "frequency", [0.5])[key_columns(panel)]
    panels = {LABELS[method]: rows.merge(key) for method, rows in found.items()}
    name = series_name(panel.merge(key).iloc[0])
    title = f"Every method on the series with the median frequency of change: {name}."
    alt = "Panels of one price series, each with a method's regular price and sales."
    return gallery(panels, panel, title, alt, "methods")


def under_the_model(found: Mapping[str, pd.DataFrame]) -> Result:
    """The joint model's probabilities, for the series of `under_each_method`."""
    rows = under_each_method(found).xs(LABELS["model"])
    alt = "A price series above its probabilities of a sale and of a regular change."
    return rows.but(title="The joint model on one series.", draw="series.probabilities", alt=alt)


def across_periods(fit: Analysis) -> Result:
    """Series from across the range of the number of periods."""
    typical = at_quantiles(fit.series, "n_periods", [0.05, 0.5, 0.95])
    panels = {series_name(row): fit.rows_of(row) for _, row in typical.iterrows()}
    title = (
        f"Series from across the range of the number of periods, {under(fit)}. Every other period "
        "is shaded. The first mode is a period's commonest price, and the second the next."
    )
    alt = "Price series over time, each divided into periods with a reference price."
    return gallery(panels, fit.prices, title, alt)


def across_entropies(fit: Analysis) -> Result:
    """Periods from across the range of entropy rates, among the longer half that move."""
    moving = fit.periods[fit.periods["entropy_rate"] > 0]
    long = moving[moving["n_prices"] >= moving["n_prices"].median()]
    picked = at_quantiles(long, "entropy_rate", [0.02, 0.1, 0.4, 0.6, 0.9, 0.98])
    panels = {
        f"({letter}) {row['entropy_rate']:.2f} bits": fit.rows_of(row)
        for letter, (_, row) in zip("abcdef", picked.iterrows(), strict=False)
    }
    title = f"Periods from the lowest entropy rates above zero to the highest, {under(fit)}."
    alt = "Periods of prices, from nearly constant to moving among several values."
    return gallery(panels, fit.prices, title, alt, across=2)


def with_hidden_states(fit: Analysis, seed: int) -> Result:
    """A series of median entropy and a long period that moves, with an HMM's `state`."""
    from stickiness.periods.thesis.states import hidden_states  # loads scikit-learn

    series = fit.series.query("mean_entropy > 0")
    periods = fit.periods.query("entropy_rate > 0 and n_prices >= 15")
    picks = {
        "A whole series": at_quantiles(series, "mean_entropy", [0.5]),
        "One period": at_quantiles(periods, "n_prices", [0.9]),
    }
    panels = {}
    for name, picked in picks.items():
        with suppress(NotEnoughData):
            if len(picked):
                panels[name] = hidden_states(fit.rows_of(picked.iloc[0]), seed=seed)
    title = "The states of an unsupervised hidden Markov model, numbered from the dearest."
    alt = "Prices over time, marked by the hidden state to which each is assigned."
    return gallery(panels, fit.prices, title, alt, across=2)


def largest_divergence(fit: Analysis, thesis: Analysis) -> Result:
    """The series of `fit` that has the period with the largest divergence in `thesis`."""
    best = thesis.periods.nlargest(1, "kl_divergence")[key_columns(thesis.periods)]
    periods = fit.periods.merge(best)
    title = (
        f"The series that has the thesis's largest divergence, {under(fit)}. They cut it into "
        f"{count(len(periods), 'period')}, and find a mode in {sum(periods['n_modes'] > 0)}. "
        "Below: how often each price is charged in its longest periods."
    )
    alt = "A price series in periods, above bar charts of the prices in the longest periods."
    return gallery({"": fit.prices.merge(best)}, fit.prices, title, alt, "method", periods=periods)


def of_each_cluster(fit: Analysis) -> Result:
    """The typical series of the stickier cluster, and of the looser."""
    members = typical_members(fit.series)
    panels = {row["cluster"].capitalize(): fit.rows_of(row) for _, row in members.iterrows()}
    title = f"The series nearest to each cluster's median entropy norm, {under(fit)}."
    alt = "Two price series over time, one from each cluster, with their reference prices."
    return gallery(panels, fit.prices, title, alt)


def under(fit: Analysis) -> str:
    return f"under the {RULES[fit.rules].lower()}"


def hard_cases(default: Analysis, thesis: Analysis) -> Result:
    """The series most like each hard case of Hua (2017, §5.1), under each set of rules.

    Trend: the largest correlation of price with time. Noise: the most distinct prices, times the
    share of variance that is not trend. Swings: the most changes for each distinct price. Too many
    periods: the most that the thesis's rules find beyond the default's.
    """
    index = index_series(thesis.prices)
    frame = pd.DataFrame({"price": index.values("price").round(9), "step": index.step})
    by_series = frame.groupby(index.series)
    scores = (frame - by_series.transform("mean")) / by_series.transform("std", ddof=0)
    trend = (scores["price"] * scores["step"]).groupby(index.series).mean().fillna(0).abs()
    distinct = by_series["price"].nunique()
    changes = (by_series["price"].diff().abs() > 0).groupby(index.series).sum()
    merits = {
        "Noise": distinct * (1 - trend**2),
        "Trend": trend,
        "Swings": changes / distinct,
        "Too many periods": thesis.series["n_periods"] - default.series["n_periods"],
    }
    picked: dict[str, int] = {}
    for case, merit in list(merits.items())[: len(index)]:
        picked[case] = merit.drop(list(picked.values())).idxmax()
    panels = {
        f"{case}: {RULES[fit.rules].lower()}": fit.rows_of(thesis.series.loc[row])
        for case, row in picked.items()
        for fit in (default, thesis)
    }
    title = "The hard cases, under the default rules on the left and the thesis's on the right."
    alt = "Pairs of price series that show the periods found by each set of rules."
    return gallery(panels, thesis.prices, title, alt, across=2)


def gallery(
    panels: dict, source: pd.DataFrame, title: str, alt: str, draw: str = "gallery", **details: Any
) -> Result:
    """Some rows for each panel of a figure, under its heading. `draw` is in `plots.series`."""
    if not panels:
        raise NotEnoughData("No series or period fits this exhibit.")
    rows = described(pd.concat(panels, names=["panel"]), source, title, {}, single_series=True)
    return rows.but(draw=f"series.{draw}", alt=alt, details=details)
