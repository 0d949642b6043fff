"""What the chapters on facts and on money compute and say beyond the library's results."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import stickiness as st
from stickiness.errors import NotEnoughData
from stickiness.panel.series import index_series, key_columns
from stickiness.paper.examples import median_series
from stickiness.parameters import Parameters
from stickiness.periods.result import Analysis
from stickiness.plots.regular import lasting
from stickiness.regular.names import LABELS, METHODS, options_for
from stickiness.report import count, number, stated, verdict
from stickiness.results import Result, described


def lives(regular: pd.DataFrame, periods: Analysis, **counting: Any) -> Result:
    """`durations` of posted, regular and the periods' reference prices, and each one's median."""
    keys = [*key_columns(regular), "time"]
    divided = regular.merge(periods.prices[[*keys, "reference_price"]], on=keys)
    both = st.regular.durations(regular, ["price", "regular_price"], **counting)
    table = pd.concat([both, st.regular.durations(divided, ["reference_price"], **counting)])
    table.loc[("posted", "median"), "estimate"] = _median_run(regular, "price")
    table.loc[("regular", "median"), "estimate"] = _median_run(regular, "regular_price")
    table.loc[("reference_price", "median"), "estimate"] = periods.periods["duration"].median()
    labels = {"reference_price": "Periods", "median": "Median length as seen, whole or not"}
    title = "How many {unit}s a price lasts. The last row is unweighted, counts every change, and "
    title += "averages over no paths."
    return described(table, both, title, {**both.about.labels, **labels}, across="price")


def on_lives(lives: Result) -> str:
    names = [(x, y) for y in ("mean_frequency", "median") for x in ("reference_price", "regular")]
    period, regular, median_period, median_regular = (number(lives.pick(*x)) for x in names)
    return (
        f"The median period of @sec-periods, {median_period} {lives.about.unit}s, is in the last "
        f"row, and the implied duration of a regular price, {regular}, is in the first. Measured "
        f"alike, periods and regular prices last {period} and {regular} {lives.about.unit}s by the "
        f"first row, or {median_period} and {median_regular} by the last."
    )


def on_the_market(facts: Result) -> str:
    rate = facts.pick("regular", "inflation")
    market = verdict(rate, "a rising market", "a falling market", "a market with no clear drift")
    return (
        f"Regular prices moved by {stated(rate)} a {facts.about.unit} on average, so these are the "
        f"facts of {market}. They need not hold where inflation is different."
    )


def on_trend(trend: Result) -> str:
    change = trend.pick("frequency", "difference")
    outcome = verdict(change, "a clear rise", "a clear fall", "which chance could explain")
    if np.isnan(change.low):
        outcome = "with too few products to test the difference"
    first, last = (number(trend.pick("frequency", side)) for side in ("first", "second"))
    return (
        f"From the first {count(trend.about.details['steps'], trend.about.unit)} to the last, the "
        f"frequency of regular changes went from {first} to {last}, {outcome}."
    )


def on_margins(shares: Result) -> str:
    largest = shares.loc["regular", "estimate"].iloc[:3].fillna(-np.inf).idxmax()
    few = " With so few products, much of this variance would average out in a whole economy."
    return (
        f"For regular prices the largest of the three margins is "
        f"{shares.about.label(largest).lower()}, at {stated(shares.pick('regular', largest))}."
    ) + few * (shares.about.details["products"] < 100)


def by_method(panel: pd.DataFrame, fact: str, lead: str | None, **options: Any) -> Result:
    """One of the `key_facts` under each method from the `lead`, and then with sales left in."""
    settings = Parameters.parse(options)
    counting = settings.taken_by(st.regular.key_facts)
    finding = {name: x for name, x in options.items() if name not in counting}
    leading = st.regular_prices(panel, lead, **finding)
    found = {leading.attrs["regular_method"]: leading}
    others = [name for name in METHODS if name not in found]
    found |= {x: st.regular_prices(panel, x, **options_for(x, **finding)) for x in others}
    facts = {
        x: st.regular.key_facts(rows, "regular_price", **counting) for x, rows in found.items()
    }
    facts["posted"] = posted = st.regular.key_facts(panel, **counting)
    table = pd.DataFrame([x.pick(fact)[:3] for x in facts.values()], list(facts), posted.columns)
    if not np.isfinite(table["estimate"]).all() or table["estimate"].min() == 0:
        raise NotEnoughData("Under some method, prices change never or always.")

    def beside_a_series(result: Result) -> Figure:
        series = st.regular.price_facts(leading, "regular_price", "series")
        rows = None if result.about.anonymised else median_series(leading, series)
        return lasting(result.rename(LABELS), rows, result.about.unit)

    return described(
        table.rename_axis("method"),
        posted,
        f"{posted.about.label(fact)} under each way of removing sales. We lead with the first.",
        {**LABELS, "method": "Method", "estimate": posted.about.labels[fact]},
        notes=posted.about.notes[1:],
        draw=beside_a_series if fact == "duration" else "facts.groups",
        alt="Estimates and intervals, one row a method.",
    )


def _median_run(panel: pd.DataFrame, column: str) -> float:
    """The median length of a run of one price, from first to last, as periods are measured."""
    index = index_series(panel)
    begins = np.diff(index.values(column), prepend=0) != 0
    begins[index.offsets[:-1]] = True
    steps = pd.Series(index.step).groupby(begins.cumsum())
    return (steps.max() - steps.min() + 1).median()
