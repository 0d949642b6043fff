"""Price series, with their periods and modal prices drawn in."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stickiness.panel.calendars import place
from stickiness.plots.basic import date_axis, grid, shared_legend
from stickiness.plots.theme import BLUE, GREY, INK, ORANGE, canvas, label, themed
from stickiness.results import Result

PRICE = "Price (currency units)"
# By modal order, or by state. The marks differ in shape, size and fill, and not in colour alone.
LOOKS: list[dict[str, Any]] = [
    {"color": GREY, "marker": "x", "ms": 2.5, "mew": 0.6},
    {"color": BLUE, "marker": "o", "ms": 3.5, "mew": 0},
    {"color": ORANGE, "marker": "v", "ms": 5.5, "mew": 0.4, "mec": INK},
    {"color": INK, "marker": "s", "ms": 3.5, "mew": 0.7, "mfc": "white"},
]
ORDERS = ["Not modal", "First mode", "Second mode", "Later modes"]


def draw_path(
    ax: Axes, rows: pd.DataFrame, unit: str, column: str = "price", **line: object
) -> None:
    """One series' `column` against time, broken at its gaps."""
    path = rows.set_index("time")[column].reindex(_open_times(rows))
    style: dict = {"color": GREY, "linewidth": 0.6, "drawstyle": "steps-mid", **line}
    ax.plot(path.index, path.to_numpy(float), **style)
    ax.set(xlabel=unit.capitalize(), ylabel=PRICE)
    if isinstance(path.index, pd.DatetimeIndex):
        date_axis(ax)


def draw_series(ax: Axes, rows: pd.DataFrame, unit: str) -> None:
    """Rows of `Analysis.prices`, or rows with an HMM's `state`. Every other period is shaded."""
    draw_path(ax, rows, unit)
    if "state" in rows:
        kind, names = rows["state"], [f"State {state}" for state in range(4)]
    else:
        kind, names = rows["modal_order"], ORDERS
        for place, (_, period) in enumerate(rows.groupby("period")):
            span = period["time"].iloc[[0, -1]]
            level = period["reference_price"].iloc[[0, -1]]
            ax.plot(span, level, color=INK, linewidth=1, zorder=1.5, label="Reference price")
            if place % 2:
                ax.axvspan(*span, color=GREY, alpha=0.2, linewidth=0)
    for number, points in rows.groupby(kind.clip(upper=3)):
        ax.plot(points["time"], points["price"], ls="", label=names[number], **LOOKS[number])


@themed
def gallery(result: Result) -> Figure:
    """Several series or periods, each in the panel that the index names."""
    titles, across = result.index.unique("panel"), result.about.details.get("across", 1)
    figure, axes = grid(len(titles), across, 1.6)
    for ax, title in zip(axes, titles, strict=True):
        draw_series(ax, result.loc[title], result.about.unit)
        ax.set(title=label(title, 100 // across), ylabel="")
    figure.supylabel(PRICE, fontsize="medium")
    shared_legend(figure, first=ORDERS)
    return figure


@themed
def method(rows: Result) -> Figure:
    """One series above, and below, the prices of its four longest periods with their modes."""
    periods, unit = rows.about.details["periods"], rows.about.unit
    shown = periods.nlargest(4, "duration").sort_values("period")
    figure, whole = canvas(height=4.4)
    whole.remove()
    top, *below = figure.subplot_mosaic([[0] * len(shown), list(shown["period"])]).values()
    draw_series(top, rows, unit)
    for ax, period in zip(below, shown.itertuples(), strict=True):
        inside = rows[rows["period"] == period.period]
        counts = inside.groupby(["modal_order", "price"]).size().reset_index(name="count")
        colours = [LOOKS[min(order, 3)]["color"] for order in counts["modal_order"]]
        ax.hlines(counts["price"], 0, counts["count"], color=colours, linewidth=2)
        ax.set(ylim=top.get_ylim(), xlabel=f"{unit.capitalize()}s")
        ax.set_xlim(left=0)
        ax.set_title(f"Period {period.period}: KL {period.kl_divergence:.2f}")
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    below[0].set_ylabel(PRICE)
    shared_legend(figure, first=ORDERS)
    return figure


@themed
def sensitivity(table: Result) -> Figure:
    """For each parameter, the outcome that it bears on most. The ring marks this run's value."""
    about = table.about
    figure, axes = grid(len(about.details["outcomes"]), 2, 1.75)
    for ax, (name, outcome) in zip(axes, about.details["outcomes"].items(), strict=True):
        curve, current = table.loc[name][outcome], getattr(about.details["settings"], name)
        ax.plot(curve, "o-", markersize=3)
        ax.plot(current, curve[current], "o", color=INK, markersize=7, fillstyle="none")
        ax.set(xlabel=about.label(name), ylabel=about.label(outcome), ylim=(0, None))
        if (about.spec(outcome) or "").endswith("%"):
            ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def _open_times(rows: pd.DataFrame) -> pd.Index:
    """A line breaks at a gap, and not where the shop was closed."""
    calendar, times, _ = place(rows)
    return times[~calendar.is_closed(times)]
