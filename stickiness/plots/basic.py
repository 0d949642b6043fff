"""Everyday figures. Each draws any result of its shape, and `bars` and `lines` any frame."""

import textwrap
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stickiness.errors import NotEnoughData
from stickiness.plots import theme
from stickiness.plots.theme import DASHES, INK, label
from stickiness.results import Result


def histograms(result: Result) -> Figure:
    """A panel for each measure of `sums.bins.histograms`, with a rule at any of its `marks`."""
    about, measures = result.about, result.index.unique("measure")
    figure, axes = theme.grid(len(measures), 4, 1.6)
    for ax, measure in zip(axes, measures, strict=True):
        counts = result.loc[measure]
        edges = np.array([*counts.index.get_level_values("from"), counts.index[-1][-1]])
        if not np.allclose(np.diff(edges), edges[1] - edges[0]):
            ax.set_xscale("log")
        elif (edges % 1 == 0.5).all():
            ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
        for name, values in counts.items():
            alpha = 0.6 if counts.shape[1] > 1 else 1
            ax.stairs(values, edges, fill=True, alpha=alpha, label=about.label(name))
        if measure in about.details.get("marks", {}):
            ax.axvline(about.details["marks"][measure], color=INK, linestyle="--", linewidth=1)
        ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
        ax.set_xlabel(textwrap.fill(about.label(measure), 80 // min(len(measures), 4)))
    figure.supylabel(about.details.get("axis", "Count"), fontsize="medium")
    theme.shared_legend(figure)
    return figure


@theme.themed
def lines(frame: pd.DataFrame, xlabel: str = "", ylabel: str = "") -> Figure:
    """One line a column, against the index."""
    frame, axis, percent = _worded(frame)
    figure, ax = theme.canvas()
    for (name, values), dashes in zip(frame.items(), cycle(DASHES), strict=False):
        ax.plot(values, ls=dashes, marker="o" if len(frame) <= 15 else None, label=label(name))
    _finish(ax, xlabel or label(frame.index.name or ""), ylabel or axis, frame.shape[1])
    theme.ticks(ax, frame.index)
    if percent:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


@theme.themed
def bars(frame: pd.DataFrame | pd.Series, xlabel: str = "", percent: bool = False) -> Figure:
    """Horizontal bars: one cluster a row, one colour a column."""
    frame, axis, shares = _worded(frame)
    rows, groups = frame.shape
    figure, ax = theme.canvas(height=min(8, 1 + rows * (0.14 + 0.09 * groups)))
    for group, (name, values) in enumerate(frame.items()):
        centres = np.arange(rows) + 0.8 * ((group + 0.5) / groups - 0.5)
        ax.barh(centres, values, 0.8 / groups, label=label(name))
    ax.set_yticks(range(rows), [label(name) for name in frame.index])
    ax.invert_yaxis()
    if percent or shares:
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    _finish(ax, xlabel or axis, label(frame.index.name or ""), groups)
    return figure


def _worded(frame: pd.DataFrame | pd.Series) -> tuple[pd.DataFrame, str, bool]:
    """A frame under its reader's labels, the name of its values, and whether they are shares."""
    if frame.empty:
        raise NotEnoughData("There is nothing to draw.")
    if not isinstance(frame, Result):
        return pd.DataFrame(frame), "", False
    about, first = frame.about, frame.measures[0]
    worded = frame[frame.measures].rename(index=about.label, columns=about.label)
    axis = about.label(about.details.get("axis", first))
    percent = (about.spec(first) or "").endswith("%")
    return worded.rename_axis(list(map(about.label, frame.index.names))), label(axis, 60), percent


def _finish(ax: Axes, xlabel: str, ylabel: str, groups: int) -> None:
    ax.set(xlabel=xlabel, ylabel=ylabel)
    if groups > 1:
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=min(groups, 4), borderaxespad=0)
