"""Figures that answer the thesis's: correlations, clusters, its regression and its parameters."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from stickiness.clusters import Comovement
from stickiness.periods.result import SCALES
from stickiness.plots import theme
from stickiness.plots.theme import (
    BLUE,
    DIVERGING,
    GREY,
    INK,
    ORANGE,
)
from stickiness.results import Result

MOST_PIXELS = 400  # a side of a matrix; a larger one shows evenly spaced series


def groupings(table: Result) -> Figure:
    """Each correlation matrix, sorted by each grouping in turn, with the groups' bounds drawn."""
    results = table.about.details["comovements"]
    across = max(result.groups.shape[1] for result in results.values())
    figure, axes = theme.canvas(len(results), across, height=2.6 * len(results), squeeze=False)
    for row, (what, result) in zip(axes, results.items(), strict=True):
        for ax, name in zip(row, result.groups, strict=False):
            picture = _sorted_matrix(ax, result, name)
            ax.set_title(f"{what.capitalize()}s, by {name}")
        for ax in row[result.groups.shape[1] :]:
            ax.remove()
    figure.colorbar(picture, ax=figure.axes, label="Correlation", shrink=0.8)
    return figure


def stickiness(table: Result) -> Figure:
    """Series by reference-price variation and entropy norm, one panel for each set of rules."""
    about = table.about
    figure, axes = theme.grid(len(table), 2, 2.5)
    looks = {"stickier": ("o", BLUE), "looser": ("^", ORANGE)}
    for ax, (rules, series) in zip(axes, about.details["series"].items(), strict=True):
        for name, (marker, colour) in looks.items():
            group = series[series["cluster"] == name]
            points = group["reference_variation"], group["entropy_norm"]
            ax.plot(*points, marker, color=colour, ms=3, mew=0, alpha=0.6, label=name.capitalize())
        ax.set(title=about.label(rules), xlabel=f"Reference-price variation ({SCALES[rules]})")
        ax.set_ylabel("Entropy norm (bits)")
    theme.shared_legend(figure)
    return figure


def _sorted_matrix(ax: Axes, result: Comovement, grouping: str) -> AxesImage:
    codes = pd.factorize(result.groups[grouping], sort=grouping == "component")[0]
    # Shuffled within groups: the data's own order would show blocks that the grouping did not find.
    shuffled = np.random.default_rng(0).permutation(len(codes))
    stride = -(-len(codes) // MOST_PIXELS)
    order = shuffled[np.argsort(codes[shuffled], kind="stable")][::stride]
    sizes = np.bincount(codes)
    for start, size in zip(sizes.cumsum() - sizes, sizes.tolist(), strict=True):
        if size > len(codes) / 50:
            ax.add_patch(Rectangle((start, start), size, size, fill=False, color=INK, lw=0.7))
    extent = (0, len(codes), len(codes), 0)
    shown = result.correlation[np.ix_(order, order)]
    ax.set(facecolor=GREY, xlabel="Series", ylabel="Series")
    return ax.imshow(shown, DIVERGING, vmin=-1, vmax=1, extent=extent, interpolation="nearest")


def sensitivity(table: Result) -> Figure:
    """For each parameter, the outcome that it bears on most. The ring marks this run's value."""
    about = table.about
    figure, axes = theme.grid(len(about.details["outcomes"]), 2, 1.75)
    for ax, (name, outcome) in zip(axes, about.details["outcomes"].items(), strict=True):
        curve, current = table.loc[name][outcome], getattr(about.details["settings"], name)
        ax.plot(curve, "o-", markersize=3)
        ax.plot(current, curve[current], "o", color=INK, markersize=7, fillstyle="none")
        ax.set(xlabel=about.label(name), ylabel=about.label(outcome), ylim=(0, None))
        if (about.spec(outcome) or "").endswith("%"):
            ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


@theme.themed
def ridge_design(times: int, train_share: float, max_lag: int, unit: str) -> Figure:
    """Which times train and test the regression, and which costs predict one price."""
    figure, ax = theme.canvas(height=2)
    train = int(train_share * times)
    now = (train + times) // 2
    start = max(now - max_lag, 0)
    ax.barh([0, 1], train, 0.5, color=GREY, alpha=0.45)
    ax.barh([0, 1], times - train, 0.5, train, color=GREY, alpha=0.15)
    ax.barh([0, 1], [1, now + 1 - start], 0.5, [now, start], color=[BLUE, ORANGE], linewidth=0)
    arrow = {"arrowstyle": "->", "color": INK}
    ax.annotate("", (now + 0.5, 0.25), ((start + now + 1) / 2, 0.75), arrowprops=arrow)
    ax.text(start - 0.01 * times, 0.5, "W", ha="right", va="center", style="italic")
    ax.text(train / 2, 1.35, "Training: z-scores, components and W", ha="center")
    ax.text((train + times) / 2, 1.35, "Test", ha="center")
    ax.set(xlim=(0, times), ylim=(-0.4, 1.6), xlabel=f"Time ({unit}s from the start)")
    ax.set_yticks([0, 1], ["All prices", "All costs"])
    return figure
