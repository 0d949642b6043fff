"""Series and periods to show, picked by rule and never by eye."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from stickiness.errors import NotEnoughData
from stickiness.panel.series import index_series, key_columns, series_name
from stickiness.periods.result import Analysis
from stickiness.regular import LABELS, price_facts
from stickiness.results import Result, described


def at_quantiles(table: pd.DataFrame, column: str, quantiles: Iterable[float]) -> pd.DataFrame:
    """The rows at these quantiles of a column, each once."""
    places = np.unique(np.round(np.array(list(quantiles)) * (len(table) - 1)).astype(int))
    return table.sort_values(column, kind="stable").take(places[: len(table)])


def median_series(panel: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame | None:
    """The rows of the series with the median frequency, among the longer half of those that move.

    `facts` is from `price_facts(by="series")`.
    """
    moving = facts[facts["frequency"] > 0].reset_index()
    if moving.empty:
        return None
    long = moving[moving["pairs"] >= moving["pairs"].median()]
    return panel.merge(at_quantiles(long, "frequency", [0.5])[key_columns(panel)])


def under_each_method(found: Mapping[str, pd.DataFrame]) -> Result:
    """The moving series with the median frequency of change, from `every_method`."""
    panel = found["model"]
    moving = price_facts(panel, by="series").query("frequency > 0").reset_index()
    if moving.empty:
        raise NotEnoughData("No price ever changes.")
    key = at_quantiles(moving, "frequency", [0.5])[key_columns(panel)]
    panels = {LABELS[method]: rows.merge(key) for method, rows in found.items()}
    name = series_name(panels[LABELS["model"]].iloc[0])
    title = f"Every method on the series with the median frequency of change: {name}."
    alt = "Panels of one price series, each with a method's regular price and sales."
    return _gallery(panels, panel, title, alt).but(draw="regular.methods")


def under_the_model(found: Mapping[str, pd.DataFrame]) -> Result:
    """The joint model's probabilities, for the series of `under_each_method`."""
    rows = under_each_method(found).xs(LABELS["model"])
    alt = "A price series above its probabilities of a sale and of a regular change."
    return rows.but(title="The joint model on one series.", draw="regular.probabilities", alt=alt)


def series_panels(fit: Analysis, series: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The prices of some rows of `fit.series`, by name."""
    return {series_name(row): fit.rows_of(row) for _, row in series.iterrows()}


def entropy_panels(fit: Analysis, quantiles: Iterable[float]) -> dict[str, pd.DataFrame]:
    """The prices of the periods at these quantiles of entropy, among the longer half that move."""
    periods = fit.periods
    moving = periods[periods["entropy_rate"] > 0]
    long = moving[moving["n_prices"] >= moving["n_prices"].median()]
    return {
        f"({chr(97 + place)}) {row['entropy_rate']:.2f} bits": fit.rows_of(row)
        for place, (_, row) in enumerate(at_quantiles(long, "entropy_rate", quantiles).iterrows())
    }


def hard_cases(thesis: Analysis, default: Analysis) -> pd.DataFrame:
    """The series most like each hard case of Hua (2017, §5.1), as rows of `thesis.series`.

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
    return thesis.series.loc[list(picked.values())].set_axis(list(picked))


def _gallery(
    panels: Mapping[str, pd.DataFrame], source: pd.DataFrame, title: str, alt: str
) -> Result:
    """Some rows for each panel of a figure, under its heading."""
    if not panels:
        raise NotEnoughData("No series or period fits this exhibit.")
    rows = pd.concat(panels, names=["panel"])
    return described(rows, source, title, {}, draw="periods.gallery", alt=alt, single_series=True)
