"""The figure of which findings survive the way that sales are removed."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from stickiness.plots.theme import BLUE, GREY, INK, ORANGE, canvas, themed
from stickiness.results import Result

MOST_ACROSS = 4
LEFT_OUT = {
    "without_product": ("x", "the weightiest product"),
    "without_span": ("+", "the weightiest span"),
}


@themed
def survival(table: Result) -> Figure:
    """A panel for each finding of `robustness`, and a row for each method."""
    about, findings, methods = table.about, *map(table.index.unique, ["finding", "method"])
    rows = -(-len(findings) // MOST_ACROSS)
    height = 0.35 + rows * (0.75 + 0.145 * len(methods))
    figure, axes = canvas(rows, -(-len(findings) // rows), height, sharey=True, squeeze=False)
    for ax, finding in zip(axes.flat, findings, strict=False):
        _draw(ax, table.loc[finding].reindex(methods), about.details["nulls"][finding])
        ax.set_xlabel(textwrap.fill(about.label(finding), 84 // axes.shape[1] + 1), fontsize=8)
    for ax in axes.flat[len(findings) :]:
        ax.remove()
    axes[0, 0].set_yticks(range(len(methods)), map(about.label, methods))
    axes[0, 0].set_ylim(len(methods) - 0.4, -0.6)
    entries = axes[0, 0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=3, fontsize=8)
    return figure


def _draw(ax: Axes, rows: pd.DataFrame, null: float | None) -> None:
    """An interval that is far wider than the estimates ends in an arrow."""
    estimate, places = rows["estimate"].replace(np.inf, np.nan), np.arange(len(rows))
    limit = 2.5 * estimate.abs().max()
    colours = [ORANGE, *[BLUE] * (len(rows) - 1)]
    ax.axvline(null or 0, color=GREY, linewidth=0.8, visible=null is not None)
    ax.hlines(places, rows["low"].clip(lower=-limit), rows["high"].clip(upper=limit), colours)
    ax.plot(np.where(rows["high"] > limit, limit, np.nan), places, ">", color=GREY, ms=3)
    ax.plot(np.where(rows["low"] < -limit, -limit, np.nan), places, "<", color=GREY, ms=3)
    ax.scatter(estimate, places, 14, colours, zorder=3, label="Estimate and 95% interval")
    for name, (marker, words) in LEFT_OUT.items():
        label = f"Without {words}"
        ax.plot(rows[name].iloc[:1], [0], marker, color=INK, ms=5, mew=0.8, zorder=4, label=label)
    if null is None:
        ax.set_xlim(left=0)
    ax.tick_params(labelsize=8)
    ax.xaxis.set_major_locator(MaxNLocator(3))
