"""Figures of a fitted store-choice model. Each says so if its chains have not converged."""

from itertools import combinations, cycle

import numpy as np
import pandas as pd
import scipy
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stickiness.choice.posterior.summaries import WARNING
from stickiness.plots.basic import DASHES, draw_lines, shared_legend
from stickiness.plots.theme import BLUE, GREY, INK, PALETTE, RED, canvas, label, themed
from stickiness.results import Result

MARKERS = "os^Dv"
SHOWN = 3  # coefficients: price, distance and their product, where there is a distance
MOST_ROWS = 40
TRUTH = "Truth"  # a model of this name is drawn as the truth


@themed
def tastes(densities: Result) -> Figure:
    """A panel for each coefficient, and a line for each model."""
    panels = list(_split(densities, "covariate").items())[:SHOWN]
    widths = [1.6, 1, 1][: len(panels)]
    figure, axes = canvas(1, len(panels), height=2.6, squeeze=False, width_ratios=widths)
    for ax, (name, panel) in zip(axes.flat, panels, strict=True):
        for (model, curve), dashes in zip(_split(panel, "model").items(), cycle(DASHES)):
            if model == TRUTH:
                style = {"color": GREY, "alpha": 0.4, "linewidth": 0}
                ax.fill_between(curve.index, curve["density"], label=TRUTH, **style)
            else:
                ax.plot(curve["density"], linestyle=dashes, label=label(model))
        ax.set(xlabel=f"β: {label(name, 18)}", ylim=(0, None))
    axes[0, 0].set_ylabel("Density")
    return _finish(figure, densities)


@themed
def taste_pairs(result: Result) -> Figure:
    """Contours of the `draws` of β, two coefficients at a time, over any true values."""
    draws, truth = result.about.details["draws"], result.about.details["truth"]
    pairs = list(combinations(draws.columns[:SHOWN], 2))
    figure, axes = canvas(1, len(pairs), height=2.6, squeeze=False)
    for ax, pair in zip(axes.flat, pairs, strict=True):
        x, y = draws[list(pair)].to_numpy().T
        spans = [np.quantile(v, [0.002, 0.998]) + np.array([-0.4, 0.4]) * v.std() for v in (x, y)]
        counts, *edges = np.histogram2d(x, y, 80, spans)
        density = scipy.ndimage.gaussian_filter(counts.T, 1.5)
        if truth is not None:
            style = {"color": GREY, "markersize": 2.5, "markeredgewidth": 0, "zorder": 0}
            ax.plot(*truth[list(pair)].to_numpy().T, "o", label="True households", **style)
        levels = density.max() * np.array([0.05, 0.25, 0.5, 0.8])
        ax.contour(*((e[1:] + e[:-1]) / 2 for e in edges), density, levels, colors=BLUE)
        ax.plot([], color=BLUE, label="Posterior density")
        ax.set(xlabel=label(pair[0], 24), ylabel=label(pair[1], 24))
    return _finish(figure, result)


@themed
def classes(sizes: Result) -> Figure:
    """The draws of `alpha` and of the number of `classes`, and the classes' mean sizes."""
    figure, (left, middle, right) = canvas(1, 3, height=2.4)
    left.hist(sizes.about.details["alpha"], 30, density=True)
    left.set(xlabel="Concentration α", ylabel="Density")
    counts = pd.Series(sizes.about.details["classes"]).value_counts(normalize=True)
    middle.bar(counts.index, counts)
    middle.set(xlabel="Number of classes", ylabel="Probability")
    middle.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    draw_sizes(right, sizes["mean"].to_numpy(), "Households")
    return _finish(figure, sizes)


@themed
def intervals(result: Result) -> Figure:
    """Means and 90% sets: a panel for each rise, a row for each term, a marker for each model."""
    panels = _split(result, "rise")
    terms = next(iter(_split(next(iter(panels.values())), "model").values())).index[:MOST_ROWS]
    height, rows = 1 + 0.15 * len(terms), np.arange(len(terms))
    figure, axes = canvas(1, len(panels), height, squeeze=False, sharey=True)
    for ax, (rise, panel) in zip(axes.flat, panels.items(), strict=True):
        models = _split(panel, "model")
        if (truth := models.pop(TRUTH, None)) is not None:
            ax.plot(truth["mean"].reindex(terms), rows, "x", color=INK, mew=1, ms=4, label=TRUTH)
        for k, (model, summary) in enumerate(models.items()):
            places, shown = rows + 0.36 * (k - (len(models) - 1) / 2), summary.reindex(terms)
            ax.hlines(places, shown["low"], shown["high"], color=PALETTE[k])
            ax.plot(shown["mean"], places, MARKERS[k], ms=3, color=PALETTE[k], label=label(model))
        ax.set(title=result.about.label(rise), xlabel=result.about.label("mean"))
        ax.grid(axis="x", linewidth=0.4)
    axes[0, 0].set(yticks=rows, yticklabels=list(map(label, terms)), ylim=(len(terms) - 0.4, -0.6))
    return _finish(figure, result)


@themed
def predicted_counts(check: Result) -> Figure:
    """The shares of each count: bars for those seen, and a marker for each model's."""
    figure, ax = canvas()
    ax.bar(check.index, check["Observed"], color=GREY, alpha=0.4, label="Observed")
    models = check.drop(columns=["Observed", "warning"], errors="ignore")
    for k, ((name, shares), marker) in enumerate(zip(models.items(), cycle(MARKERS), strict=False)):
        places = check.index + 0.7 * ((k + 0.5) / models.shape[1] - 0.5)
        ax.plot(places, shares, marker, color=PALETTE[k], markersize=4, label=label(name))
    ax.set_xticks(check.index, [*map(str, check.index[:-1]), f"{check.index[-1]} or more"])
    ax.set(xlabel=check.about.label("trips"), ylabel="Share of held-out rows")
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    return _finish(figure, check)


@themed
def curves(result: Result) -> Figure:
    """A panel for each case, with a line for each column. The details set the y axis."""
    panels = _split(result, "Case")
    figure, axes = canvas(1, len(panels), squeeze=False, sharey=True)
    for ax, (title, frame) in zip(axes.flat, panels.items(), strict=True):
        draw_lines(ax, frame, str(frame.index.name), "")
        ax.set(title=title, **result.about.details)
        ax.label_outer()
    return _finish(figure, result)


def draw_sizes(ax: Axes, sizes: np.ndarray, members: str) -> None:
    shown = sizes[sizes > 0.05]
    ax.bar(np.arange(1, len(shown) + 1), shown)
    ax.set(xlabel="Class, largest first", ylabel=f"{members}, on average")
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))


def _split(table: pd.DataFrame, level: str) -> dict[str, pd.DataFrame]:
    """The table for each value of an index level, or the whole of it if there is no such level."""
    if level not in table.index.names:
        return {"": table}
    return {name: pd.DataFrame(table.xs(name, level=level)) for name in table.index.unique(level)}


def _finish(figure: Figure, result: Result) -> Figure:
    """One legend for the figure, and any warning."""
    shared_legend(figure, columns=3)
    if WARNING in result.about.notes:
        figure.supxlabel(WARNING, color=RED, weight="bold", size="medium")
    return figure
