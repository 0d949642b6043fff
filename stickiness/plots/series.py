"""Price series, with their periods, modal prices or regular prices drawn in."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from stickiness.panel.calendars import place
from stickiness.plots import theme
from stickiness.plots.theme import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    label,
)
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


def draw_path(ax: Axes, rows: pd.DataFrame, unit: str, column: str = "price", **line: Any) -> None:
    """One series' `column` against time, broken at its gaps but not where shops were closed."""
    calendar, times, _ = place(rows)
    path = rows.set_index("time")[column].reindex(times[~calendar.is_closed(times)])
    style: dict = {"color": GREY, "linewidth": 0.6, "drawstyle": "steps-mid", **line}
    ax.plot(path.index, path.to_numpy(float), **style)
    ax.set(xlabel=unit.capitalize(), ylabel=PRICE)
    theme.ticks(ax, path.index)


def draw_series(ax: Axes, rows: pd.DataFrame, unit: str) -> None:
    """Rows of `Analysis.prices`, or rows with an HMM's `state`. Every other period is shaded."""
    draw_path(ax, rows, unit)
    if "state" in rows:
        kind, names = rows["state"], [f"State {state}" for state in range(4)]
    else:
        kind, names = rows["modal_order"], ORDERS
        for number, (_, period) in enumerate(rows.groupby("period")):
            span = period["time"].iloc[[0, -1]]
            level = period["reference_price"].iloc[[0, -1]]
            ax.plot(span, level, color=INK, linewidth=1, zorder=1.5, label="Reference price")
            if number % 2:
                ax.axvspan(*span, color=GREY, alpha=0.2, linewidth=0)
    for number, points in rows.groupby(kind.clip(upper=3)):
        ax.plot(points["time"], points["price"], ls="", label=names[number], **LOOKS[number])


def gallery(result: Result) -> Figure:
    """Several series or periods, each in the panel that the index names."""
    titles, across = result.index.unique("panel"), result.about.details.get("across", 1)
    figure, axes = theme.grid(len(titles), across, 1.6)
    for ax, title in zip(axes, titles, strict=True):
        draw_series(ax, result.loc[title], result.about.unit)
        ax.set(title=label(title, 100 // across), ylabel="")
    figure.supylabel(PRICE, fontsize="medium")
    theme.shared_legend(figure, first=ORDERS)
    return figure


def method(rows: Result) -> Figure:
    """One series above, and below, the prices of its four longest periods with their modes."""
    periods, unit = rows.about.details["periods"], rows.about.unit
    shown = periods.nlargest(4, "duration").sort_values("period")
    figure, whole = theme.canvas(height=4.4)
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
    theme.shared_legend(figure, first=ORDERS)
    return figure


def draw_regular(ax: Axes, rows: pd.DataFrame, unit: str) -> None:
    """One series' rows from `regular_prices`."""
    draw_path(ax, rows, unit, label="Posted price")
    draw_path(ax, rows, unit, "regular_price", color=BLUE, linewidth=1.3, label="Regular price")
    if "stated_regular" in rows:
        draw_path(ax, rows, unit, "stated_regular", color=ORANGE, linewidth=1, label="Stated")
    sales = rows[rows["on_sale"]]
    ax.plot(sales["time"], sales["price"], "D", color=PURPLE, ms=2.5, mew=0, label="Sale")


def methods(result: Result) -> Figure:
    """One series under each method, or several series under one."""
    names, is_one = result.index.unique("panel"), result["product"].nunique() == 1
    figure, axes = theme.grid(len(names), 3, 1.3, sharex=True, sharey=is_one)
    for ax, name in zip(axes, names, strict=True):
        draw_regular(ax, result.loc[name], result.about.unit)
        ax.set(title=name, ylabel="")
    figure.supylabel(PRICE, fontsize="medium")
    theme.shared_legend(figure)
    return figure


def probabilities(rows: Result) -> Figure:
    """One series under the joint model, above its probabilities of a sale and of a change."""
    figure, (top, *below) = theme.canvas(3, height=4, sharex=True, height_ratios=[3, 1, 1])
    unit = rows.about.unit
    draw_regular(top, rows, unit)
    for ax, name, colour in zip(below, ["sale", "change"], [PURPLE, INK], strict=True):
        draw_path(ax, rows, unit, f"{name}_probability", color=colour, linewidth=1)
        ax.set(ylim=(-0.05, 1.05), ylabel=f"P({name})")
    for ax in figure.axes:
        ax.label_outer()
    theme.shared_legend(figure)
    return figure
