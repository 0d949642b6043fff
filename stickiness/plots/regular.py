"""Figures of regular prices."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stickiness.plots.basic import grid, shared_legend
from stickiness.plots.periods import PRICE, draw_path
from stickiness.plots.theme import BLUE, INK, ORANGE, PURPLE, canvas, themed
from stickiness.results import Result


def draw_regular(ax: Axes, rows: pd.DataFrame, unit: str) -> None:
    """One series' rows from `regular_prices`."""
    draw_path(ax, rows, unit, label="Posted price")
    draw_path(ax, rows, unit, "regular_price", color=BLUE, linewidth=1.3, label="Regular price")
    if "stated_regular" in rows:
        draw_path(ax, rows, unit, "stated_regular", color=ORANGE, linewidth=1, label="Stated")
    sales = rows[rows["on_sale"]]
    ax.plot(sales["time"], sales["price"], "D", color=PURPLE, ms=2.5, mew=0, label="Sale")


@themed
def methods(result: Result) -> Figure:
    """One series under each method, or several series under one."""
    names, is_one = result.index.unique("panel"), result["product"].nunique() == 1
    figure, axes = grid(len(names), 3, 1.3, sharex=True, sharey=is_one)
    for ax, name in zip(axes, names, strict=True):
        draw_regular(ax, result.loc[name], result.about.unit)
        ax.set(title=name, ylabel="")
    figure.supylabel(PRICE, fontsize="medium")
    shared_legend(figure)
    return figure


@themed
def probabilities(rows: Result) -> Figure:
    """One series under the joint model, above its probabilities of a sale and of a change."""
    figure, (top, *below) = canvas(3, height=4, sharex=True, height_ratios=[3, 1, 1])
    unit = rows.about.unit
    draw_regular(top, rows, unit)
    for ax, name, colour in zip(below, ["sale", "change"], [PURPLE, INK], strict=True):
        draw_path(ax, rows, unit, f"{name}_probability", color=colour, linewidth=1)
        ax.set(ylim=(-0.05, 1.05), ylabel=f"P({name})")
    for ax in figure.axes:
        ax.label_outer()
    shared_legend(figure)
    return figure
