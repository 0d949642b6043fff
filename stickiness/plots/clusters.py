"""Figures of correlations and clusters."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from stickiness.clusters import Comovement
from stickiness.periods.result import SCALES
from stickiness.plots.basic import grid, shared_legend
from stickiness.plots.theme import BLUE, DIVERGING, GREY, INK, ORANGE, canvas, themed
from stickiness.results import Result

MOST_PIXELS = 400  # a side of a matrix; a larger one shows evenly spaced series


@themed
def groupings(table: Result) -> Figure:
    """Each correlation matrix, sorted by each grouping in turn, with the groups' bounds drawn."""
    results = table.about.details["comovements"]
    across = max(result.groups.shape[1] for result in results.values())
    figure, axes = canvas(len(results), across, height=2.6 * len(results), squeeze=False)
    for row, (what, result) in zip(axes, results.items(), strict=True):
        for ax, name in zip(row, result.groups, strict=False):
            picture = _sorted_matrix(ax, result, name)
            ax.set_title(f"{what.capitalize()}s, by {name}")
        for ax in row[result.groups.shape[1] :]:
            ax.remove()
    figure.colorbar(picture, ax=figure.axes, label="Correlation", shrink=0.8)
    return figure


@themed
def stickiness(table: Result) -> Figure:
    """Series by reference-price variation and entropy norm, one panel for each set of rules."""
    about = table.about
    figure, axes = grid(len(table), 2, 2.5)
    looks = {"stickier": ("o", BLUE), "looser": ("^", ORANGE)}
    for ax, (rules, series) in zip(axes, about.details["series"].items(), strict=True):
        for name, (marker, colour) in looks.items():
            group = series[series["cluster"] == name]
            points = group["reference_variation"], group["entropy_norm"]
            ax.plot(*points, marker, color=colour, ms=3, mew=0, alpha=0.6, label=name.capitalize())
        ax.set(title=about.label(rules), xlabel=f"Reference-price variation ({SCALES[rules]})")
        ax.set_ylabel("Entropy norm (bits)")
    shared_legend(figure)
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
