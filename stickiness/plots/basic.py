"""Everyday figures. Where a function takes a frame or a mapping, each entry is one group."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from stickiness.errors import NotEnoughData
from stickiness.plots.theme import DIVERGING, INK, canvas, label, themed

DASHES = ["-", "--", "-.", ":"]  # lines differ in more than colour


def grid(count: int, across: int, height: float, **shared: Any) -> tuple[Figure, list[Axes]]:
    """So many panels, in rows of at most `across` that are each `height` inches high."""
    rows = -(-count // across)
    figure, axes = canvas(rows, -(-count // rows), 0.7 + height * rows, squeeze=False, **shared)
    for ax in axes.flat[count:]:
        ax.remove()
    return figure, list(axes.flat[:count])


def draw_histogram(ax: Axes, data: Any, xlabel: str, ylabel: str, log: bool = False) -> None:
    """A histogram of an array, or of each group on common bins. Whole numbers get a bar each."""
    groups: Any = data if isinstance(data, Mapping | pd.DataFrame) else {"": data}
    arrays = {name: np.asarray(values, float).ravel() for name, values in groups.items()}
    arrays = {name: values[np.isfinite(values)] for name, values in arrays.items()}
    pooled = np.concatenate(list(arrays.values()))
    if log and len(pooled) > 0 and 0 < 20 * pooled.min() < pooled.max():
        ax.set_xscale("log")
        edges = np.geomspace(pooled.min(), pooled.max(), 41)
    elif len(pooled) and (pooled == pooled.round()).all():
        width = np.ceil((np.ptp(pooled) + 1) / 60)
        edges = np.arange(pooled.min(), pooled.max() + width + 1, width) - 0.5
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    else:
        edges = np.histogram_bin_edges(pooled.round(9), 40)
    for name, values in arrays.items():
        counts = np.histogram(values.clip(edges[0], edges[-1]), edges)[0]
        ax.stairs(counts, edges, fill=True, alpha=0.6 if len(arrays) > 1 else 1, label=label(name))
    ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    _finish(ax, xlabel, ylabel, len(arrays))


def draw_lines(ax: Axes, frame: pd.DataFrame, xlabel: str, ylabel: str) -> None:
    """One line a column, against the index."""
    for (name, values), dashes in zip(frame.items(), cycle(DASHES), strict=False):
        marker = "o" if len(frame) <= 15 else None
        ax.plot(frame.index, values, linestyle=dashes, marker=marker, label=label(name))
    if pd.api.types.is_integer_dtype(frame.index):
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    _finish(ax, xlabel, ylabel, frame.shape[1])


def draw_heatmap(ax: Axes, matrix: ArrayLike, xlabel: str, ylabel: str, **image: Any) -> Any:
    """A matrix as colours, by default from −1 to 1. Returns the image, for a colour bar."""
    ax.set(xlabel=xlabel, ylabel=ylabel)
    style = {"cmap": DIVERGING, "vmin": -1, "vmax": 1, **image}
    return ax.imshow(np.asarray(matrix, float), **style)


def shared_legend(figure: Figure, first: Sequence[str] = (), columns: int = 5) -> None:
    """One legend above all the panels, in place of their own. Labels in `first` lead it."""
    handles: dict[str, Any] = {}
    for ax in figure.axes:
        handles |= {name: art for art, name in zip(*ax.get_legend_handles_labels(), strict=True)}
        if legend := ax.get_legend():
            legend.remove()
    names = [name for name in dict.fromkeys([*first, *handles]) if name in handles]
    if len(names) > 1:
        figure.legend(
            handles=[handles[n] for n in names], loc="outside upper center", ncols=columns
        )


@themed
def histogram(
    values: Any, xlabel: str, ylabel: str = "Series", log: bool = False, mark: float | None = None
) -> Figure:
    """A histogram of an array, or of each group. `mark` draws a vertical rule."""
    figure, ax = canvas(height=2.4)
    draw_histogram(ax, values, xlabel, ylabel, log)
    if mark is not None:
        ax.axvline(mark, color=INK, linestyle="--", linewidth=1)
    return figure


@themed
def histograms(panels: Mapping[str, Any], ylabel: str = "Series", log: bool = False) -> Figure:
    """Histograms side by side, of an array or of groups. Each key labels its own x axis."""
    rows = -(-len(panels) // 4)
    figure, axes = canvas(rows, -(-len(panels) // rows), height=1 + 1.4 * rows, squeeze=False)
    for ax, (xlabel, values) in zip(axes.flat, panels.items(), strict=False):
        first = rows == 1 or ax in axes[:, 0]
        draw_histogram(ax, values, xlabel, ylabel if first else "", log)
    for ax in axes.flat[len(panels) :]:
        ax.remove()
    shared_legend(figure)
    return figure


@themed
def lines(frame: pd.DataFrame, xlabel: str, ylabel: str) -> Figure:
    """One line a column, against the index."""
    figure, ax = canvas()
    draw_lines(ax, frame, xlabel, ylabel)
    return figure


@themed
def bars(frame: pd.DataFrame | pd.Series, xlabel: str, percent: bool = False) -> Figure:
    """Horizontal bars: one cluster a row, one colour a column."""
    frame = pd.DataFrame(frame)
    if frame.empty:
        raise NotEnoughData("There is nothing to draw.")
    rows, groups = frame.shape
    figure, ax = canvas(height=min(8, 1 + rows * (0.14 + 0.09 * groups)))
    for group, (name, values) in enumerate(frame.items()):
        centres = np.arange(rows) + 0.8 * ((group + 0.5) / groups - 0.5)
        ax.barh(centres, values, 0.8 / groups, label=label(name))
    ax.set_yticks(range(rows), [label(name) for name in frame.index])
    ax.invert_yaxis()
    if percent:
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    _finish(ax, xlabel, label(frame.index.name or ""), groups)
    return figure


@themed
def heatmap(frame: pd.DataFrame, xlabel: str, ylabel: str, scale: str, **image: Any) -> Figure:
    """A small labelled matrix, with its values written in. `scale` names the colour bar."""
    figure, ax = canvas(height=3.2)
    picture = draw_heatmap(ax, frame, xlabel, ylabel, aspect="auto", **image)
    ax.set_xticks(range(frame.shape[1]), [label(name, 14) for name in frame.columns])
    ax.set_yticks(range(len(frame)), [label(name) for name in frame.index])
    for (row, column), value in np.ndenumerate(frame.to_numpy(float)):
        if np.isfinite(value):
            colour = "white" if sum(picture.to_rgba(value)[:3]) < 1.5 else INK
            ax.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour)
    figure.colorbar(picture, label=scale)
    return figure


@themed
def scatter(groups: Mapping[str, tuple[ArrayLike, ArrayLike]], xlabel: str, ylabel: str) -> Figure:
    """Points (x, y) of each group."""
    figure, ax = canvas(height=3.2)
    for (name, (x, y)), marker in zip(groups.items(), cycle("o^sD"), strict=False):
        ax.plot(x, y, marker, markersize=3, markeredgewidth=0, alpha=0.6, label=label(name))
    _finish(ax, xlabel, ylabel, len(groups))
    return figure


def _finish(ax: Axes, xlabel: str, ylabel: str, groups: int) -> None:
    ax.set(xlabel=xlabel, ylabel=ylabel)
    if groups > 1:
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=min(groups, 4), borderaxespad=0)
