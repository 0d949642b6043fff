"""Figures of a fitted store-choice model. Each says so if its chains have not converged."""

from collections.abc import Mapping
from itertools import combinations, cycle
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy import ndimage

from stickiness.choice.posterior.summaries import NOT_CONVERGED, smooth_density
from stickiness.errors import NotEnoughData
from stickiness.plots.basic import DASHES, draw_lines
from stickiness.plots.theme import BLUE, GREY, INK, PALETTE, RED, canvas, label, themed

if TYPE_CHECKING:
    from stickiness.choice.posterior.fitted import Fit

MARKERS = "os^Dv"
SHOWN = 3  # coefficients: price, distance and their product, where there is a distance


@themed
def tastes(fits: Mapping[str, "Fit"], truth: pd.DataFrame | None = None) -> Figure:
    """The density of the households' β under each fit. `truth` has a row a household."""
    names = next(iter(fits.values())).design.covariates[:SHOWN]
    widths = [1.6, 1, 1][: len(names)]
    figure, axes = canvas(1, len(names), height=2.6, squeeze=False, width_ratios=widths)
    for ax, name in zip(axes.flat, names, strict=True):
        if truth is not None:
            true = smooth_density(truth[name].to_numpy(), len(truth))
            ax.fill_between(true.index, true, color=GREY, alpha=0.4, linewidth=0, label="Truth")
        for (model, fit), dashes, colour in zip(fits.items(), DASHES, PALETTE, strict=False):
            ax.plot(fit.density(name), linestyle=dashes, color=colour, label=label(model))
        ax.set(xlabel=f"β: {label(name, 18)}", ylim=(0, None))
    axes[0, 0].set_ylabel("Density")
    return _finish(figure, axes[0, 0], all(fit.converged for fit in fits.values()))


@themed
def taste_pairs(fit: "Fit", truth: pd.DataFrame | None = None) -> Figure:
    """Contours of the households' β, two coefficients at a time, over the true values."""
    pairs = list(combinations(fit.design.covariates[:SHOWN], 2))
    if not pairs:
        raise NotEnoughData("Joint densities need a second covariate, such as distance.")
    figure, axes = canvas(1, len(pairs), height=2.6, squeeze=False)
    for ax, pair in zip(axes.flat, pairs, strict=True):
        x, y = (fit.variable("beta").sel(covariate=name).to_numpy().ravel() for name in pair)
        spans = [np.quantile(v, [0.002, 0.998]) + np.array([-0.4, 0.4]) * v.std() for v in (x, y)]
        counts, *edges = np.histogram2d(x, y, 80, spans)
        density = ndimage.gaussian_filter(counts.T, 1.5)
        if truth is not None:
            style = {"color": GREY, "markersize": 2.5, "markeredgewidth": 0, "zorder": 0}
            ax.plot(*truth[list(pair)].to_numpy().T, "o", label="True households", **style)
        levels = density.max() * np.array([0.05, 0.25, 0.5, 0.8])
        ax.contour(*((e[1:] + e[:-1]) / 2 for e in edges), density, levels, colors=BLUE)
        ax.plot([], color=BLUE, label="Posterior density")
        ax.set(xlabel=label(pair[0], 24), ylabel=label(pair[1], 24))
    return _finish(figure, axes[0, 0], fit.converged)


@themed
def classes(fit: "Fit") -> Figure:
    """The posterior of α, of the number of classes, and their mean sizes."""
    figure, (left, middle, right) = canvas(1, 3, height=2.4)
    left.hist(fit.variable("alpha").to_numpy().ravel(), 30, density=True)
    left.set(xlabel="Concentration α", ylabel="Density")
    counts = pd.Series(fit.variable("classes").to_numpy().ravel()).value_counts(normalize=True)
    middle.bar(counts.index, counts)
    middle.set(xlabel="Number of classes", ylabel="Probability")
    middle.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    draw_sizes(right, fit.variable("class_sizes").mean(["chain", "draw"]).to_numpy(), "Households")
    return _finish(figure, left, fit.converged)


@themed
def intervals(
    summaries: Mapping[str, pd.DataFrame], xlabel: str, truth: pd.Series | None = None
) -> Figure:
    """Means and 90% sets: one row a term, one marker a model, and a cross at the truth."""
    terms = next(iter(summaries.values())).index[:40]
    figure, ax = canvas(height=1.1 + 0.2 * len(terms))
    for k, (model, summary) in enumerate(summaries.items()):
        rows = np.arange(len(terms)) + 0.36 * (k - (len(summaries) - 1) / 2)
        shown, style = summary.loc[terms], {"markersize": 3.5, "color": PALETTE[k]}
        ax.hlines(rows, shown["low"], shown["high"], color=PALETTE[k])
        ax.plot(shown["mean"], rows, MARKERS[k], label=label(model), **style)
    if truth is not None:
        ax.plot(truth[terms], range(len(terms)), "x", color=INK, markeredgewidth=1, label="Truth")
    ax.set_yticks(range(len(terms)), [label(term) for term in terms])
    ax.set(xlabel=xlabel, ylim=(len(terms) - 0.4, -0.6))
    ax.grid(axis="x", linewidth=0.4)
    return _finish(figure, ax, not any("warning" in each for each in summaries.values()))


@themed
def predicted_counts(check: pd.DataFrame, period: str = "month") -> Figure:
    """The shares of each count: bars for those seen, and a marker for each model's."""
    figure, ax = canvas()
    ax.bar(check.index, check["Observed"], color=GREY, alpha=0.4, label="Observed")
    models = check.drop(columns=["Observed", "warning"], errors="ignore")
    for k, ((name, shares), marker) in enumerate(zip(models.items(), cycle(MARKERS), strict=False)):
        places = check.index + 0.7 * ((k + 0.5) / models.shape[1] - 0.5)
        ax.plot(places, shares, marker, color=PALETTE[k], markersize=4, label=label(name))
    ax.set_xticks(check.index, [*map(str, check.index[:-1]), f"{check.index[-1]} or more"])
    ax.set(xlabel=f"Trips to a store in a {period}", ylabel="Share of held-out rows")
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    return _finish(figure, ax, "warning" not in check)


@themed
def curves(panels: Mapping[str, pd.DataFrame], xlabel: str, ylabel: str, **axis: object) -> Figure:
    """Titled panels on one y axis, with a line a column. `axis` sets, say, the scale."""
    figure, axes = canvas(1, len(panels), squeeze=False, sharey=True)
    for ax, (title, frame) in zip(axes.flat, panels.items(), strict=True):
        draw_lines(ax, frame, xlabel, ylabel)
        ax.set(title=title, **axis)
        ax.label_outer()
        ax.legend().remove()
    return _finish(figure, axes[0, 0], True)


def draw_sizes(ax: Axes, sizes: np.ndarray, members: str) -> None:
    shown = sizes[sizes > 0.05]
    ax.bar(np.arange(1, len(shown) + 1), shown)
    ax.set(xlabel="Class, largest first", ylabel=f"{members}, on average")
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))


def _finish(figure: Figure, ax: Axes, converged: bool) -> Figure:
    """One legend for the figure, from `ax`, and the warning."""
    handles, names = ax.get_legend_handles_labels()
    if len(names) > 1:
        figure.legend(handles, names, loc="outside upper center", ncols=min(len(names), 3))
    if not converged:
        figure.supxlabel(f"Chains {NOT_CONVERGED}", color=RED, weight="bold", size="medium")
    return figure
