"""Figures of correlations and clusters."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stickiness.facts.clusters import Comovement
from stickiness.plots.basic import draw_heatmap, draw_histogram, shared_legend
from stickiness.plots.theme import BLUE, GREY, INK, ORANGE, canvas, themed

MOST_PIXELS = 400  # a side of a matrix; a larger one shows evenly spaced series


@themed
def correlations(result: Comovement, what: str) -> Figure:
    """All pairs' correlations, and their matrix in the order of the first grouping."""
    figure, (left, right) = canvas(1, 2, height=2.9)
    draw_histogram(left, result.pairs, f"Correlation of {what}", "Pairs of series")
    left.set_xlim(-1, 1)
    figure.colorbar(_sorted_matrix(right, result, result.groups.columns[0]), label="Correlation")
    return figure


@themed
def groupings(result: Comovement) -> Figure:
    """The correlation matrix, sorted by each grouping in turn."""
    figure, axes = canvas(1, result.groups.shape[1], height=3, squeeze=False)
    for ax, name in zip(axes.flat, result.groups, strict=True):
        picture = _sorted_matrix(ax, result, name)
    figure.colorbar(picture, ax=axes, label="Correlation", shrink=0.8)
    return figure


@themed
def stickiness(clustered: Mapping[str, pd.DataFrame], units: Mapping[str, str]) -> Figure:
    """Series by reference-price variation and entropy norm, one panel for each set of rules."""
    figure, axes = canvas(1, len(clustered), height=3.2, squeeze=False)
    looks = {"stickier": ("o", BLUE), "looser": ("^", ORANGE)}
    for ax, (rules, series) in zip(axes.flat, clustered.items(), strict=True):
        for name, (marker, colour) in looks.items():
            group = series[series["cluster"] == name]
            points = group["reference_variation"], group["entropy_norm"]
            ax.plot(*points, marker, color=colour, ms=3, mew=0, alpha=0.6, label=name.capitalize())
        ax.set(title=rules, xlabel=f"Reference-price variation ({units[rules]})")
        ax.set_ylabel("Entropy norm (bits)")
    shared_legend(figure)
    return figure


def _sorted_matrix(ax: Axes, result: Comovement, grouping: str) -> object:
    codes = pd.factorize(result.groups[grouping], sort=grouping == "component")[0]
    stride = -(-len(codes) // MOST_PIXELS)
    order = np.argsort(codes, kind="stable")[::stride]
    name = f"Series, by {grouping}"
    extent = (0, len(codes), len(codes), 0)
    shown = result.correlation[np.ix_(order, order)]
    ax.set_facecolor(GREY)
    ax.tick_params(color=INK)
    return draw_heatmap(ax, shown, name, "Series", extent=extent, interpolation="nearest")
