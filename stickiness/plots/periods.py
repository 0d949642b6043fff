"""Price series, with their periods and modal prices drawn in."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from stickiness.errors import NotEnoughData
from stickiness.panel.calendars import place
from stickiness.panel.series import series_name
from stickiness.plots.basic import shared_legend
from stickiness.plots.theme import BLUE, GREEN, GREY, INK, ORANGE, canvas, label, themed

if TYPE_CHECKING:
    from stickiness.periods import Analysis

PRICE = "Price (currency units)"
LOOKS = [(GREY, "x"), (BLUE, "o"), (ORANGE, "v"), (GREEN, "s")]  # by modal order, or by state
ORDERS = ["Not modal", "First mode", "Second mode", "Later modes"]


def draw_path(
    ax: Axes, rows: pd.DataFrame, unit: str, column: str = "price", **line: object
) -> None:
    """One series' `column` against time, broken at its gaps."""
    path = rows.set_index("time")[column].reindex(_open_times(rows))
    style: dict = {"color": GREY, "linewidth": 0.6, "drawstyle": "steps-mid", **line}
    ax.plot(path.index, path.to_numpy(float), **style)
    ax.set(xlabel=unit.capitalize(), ylabel=PRICE)
    if len(path) > 1 and isinstance(path.index, pd.DatetimeIndex):
        ax.xaxis.get_major_locator().minticks = 3  # type: ignore[attr-defined]
        ax.xaxis.get_major_locator().maxticks.update(dict.fromkeys(range(4), 6))  # type: ignore[attr-defined]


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
            ax.plot(span, level, color=INK, linewidth=1, zorder=3, label="Reference price")
            if place % 2:
                ax.axvspan(*span, color=GREY, alpha=0.2, linewidth=0)
    for number, points in rows.groupby(kind.clip(upper=3)):
        colour, marker = LOOKS[number]
        style = {"color": colour, "ms": 3, "mew": 0.7 * (marker == "x"), "label": names[number]}
        ax.plot(points["time"], points["price"], marker, **style)


@themed
def gallery(panels: Mapping[str, pd.DataFrame], unit: str, columns: int = 2) -> Figure:
    """Several series or periods, one a panel, under their keys as titles."""
    if not panels:
        raise NotEnoughData("No series or period fits this exhibit.")
    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    figure, axes = canvas(rows, columns, height=0.7 + 1.75 * rows, squeeze=False)
    for ax in axes.flat[len(panels) :]:
        ax.remove()
    for ax, (title, prices) in zip(axes.flat, panels.items(), strict=False):
        draw_series(ax, prices, unit)
        ax.set(title=label(title, 100 // columns), ylabel="")
    figure.supylabel(PRICE, fontsize="medium")
    shared_legend(figure, first=ORDERS)
    return figure


def series_figure(analysis: "Analysis", product: object = None, store: object = None) -> Figure:
    rows = analysis.prices_of(product, store)
    return gallery({series_name(rows.iloc[0]): rows}, analysis.calendar.noun)


@themed
def method(rows: pd.DataFrame, periods: pd.DataFrame, unit: str) -> Figure:
    """One series above, and below, the prices of its four longest periods with their modes."""
    shown = periods.nlargest(4, "duration").sort_values("period")
    figure, whole = canvas(height=4.4)
    whole.remove()
    top, *below = figure.subplot_mosaic([[0] * len(shown), list(shown["period"])]).values()
    draw_series(top, rows, unit)
    for ax, period in zip(below, shown.itertuples(), strict=True):
        inside = rows[rows["period"] == period.period]
        counts = inside.groupby(["modal_order", "price"]).size().reset_index(name="count")
        colours = [LOOKS[min(order, 3)][0] for order in counts["modal_order"]]
        ax.hlines(counts["price"], 0, counts["count"], color=colours, linewidth=2)
        ax.set(ylim=top.get_ylim(), xlabel=f"{unit.capitalize()}s")
        ax.set_xlim(left=0)
        ax.set_title(f"Period {period.period}: KL {period.kl_divergence:.2f}")
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    below[0].set_ylabel(PRICE)
    shared_legend(figure, first=ORDERS)
    return figure


@themed
def sensitivity(table: pd.DataFrame, outcomes: Mapping[str, str]) -> Figure:
    """For each parameter, the outcome that it bears on most. The ring marks this run's value."""
    figure, axes = canvas(2, len(outcomes) // 2, height=4.2)
    for ax, (name, outcome) in zip(np.ravel(axes), outcomes.items(), strict=True):
        rows = table[table["Parameter"] == name]
        ax.plot(rows["Value"], rows[outcome], "o-", markersize=3)
        current = rows[rows["This run"]]
        ax.plot(current["Value"], current[outcome], "o", color=INK, markersize=7, fillstyle="none")
        ax.set(xlabel=name, ylabel=outcome)
        ax.set_ylim(bottom=0)
    return figure


def _open_times(rows: pd.DataFrame) -> pd.Index:
    """A line breaks at a gap, and not where the shop was closed."""
    calendar, times, _ = place(rows)
    return times[~calendar.is_closed(times)]
