"""Figures of regular prices and of the facts about their changes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stickiness.plots.basic import shared_legend
from stickiness.plots.periods import PRICE, draw_path
from stickiness.plots.theme import BLUE, INK, PURPLE, canvas, label, themed


def draw_regular(ax: Axes, rows: pd.DataFrame, unit: str) -> None:
    """One series' rows from `regular_prices`."""
    draw_path(ax, rows, unit, label="Posted price")
    draw_path(ax, rows, unit, "regular_price", color=BLUE, linewidth=1.3, label="Regular price")
    sales = rows[rows["on_sale"]]
    ax.plot(sales["time"], sales["price"], "D", color=PURPLE, ms=2.5, mew=0, label="Sale")


@themed
def methods(panels: Mapping[str, pd.DataFrame], unit: str) -> Figure:
    """One series under nine methods."""
    figure, axes = canvas(3, 3, height=5.2, sharex=True, sharey=True)
    for ax, (title, rows) in zip(axes.flat, panels.items(), strict=True):
        draw_regular(ax, rows, unit)
        ax.set(title=title, ylabel="")
        ax.label_outer()
    figure.supylabel(PRICE, fontsize="medium")
    shared_legend(figure)
    return figure


@themed
def probabilities(rows: pd.DataFrame, unit: str) -> Figure:
    """One series under the joint model, above its probabilities of a sale and of a change."""
    figure, (top, *below) = canvas(3, height=4, sharex=True, height_ratios=[3, 1, 1])
    draw_regular(top, rows, unit)
    for ax, name, colour in zip(below, ["sale", "change"], [PURPLE, INK], strict=True):
        draw_path(ax, rows, unit, f"{name}_probability", color=colour, linewidth=1)
        ax.set(ylim=(-0.05, 1.05), ylabel=f"P({name})")
    for ax in figure.axes:
        ax.label_outer()
    shared_legend(figure)
    return figure


@themed
def intervals(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Estimates with intervals. A key labels an axis; its frame has estimate, low and high."""
    figure, axes = canvas(1, len(panels), height=3, sharey=True)
    for ax, (xlabel, table) in zip(axes, panels.items(), strict=True):
        table = table.replace(np.inf, np.nan)
        ax.hlines(range(len(table)), table["low"], table["high"], color=BLUE)
        ax.plot(table["estimate"], range(len(table)), "o", color=BLUE)
        ax.set_xlabel(xlabel)
        ax.set_xlim(left=0)
    axes[0].set_yticks(range(len(table)), map(label, table.index))
    axes[0].invert_yaxis()
    return figure
