"""Figures of a fitted store-choice model. Each says so if its chains have not converged."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from stickiness.choice.posterior.summaries import WARNING
from stickiness.plots.basic import DASHES, shared_legend
from stickiness.plots.theme import GREY, INK, PALETTE, RED, canvas, label, themed
from stickiness.results import Result

MARKERS = "os^Dv"
SHOWN = 3  # coefficients: price, distance and their product, where there is a distance
MOST_ROWS = 40
TRUTH = "Truth"  # a model of this name is drawn as the truth


@themed
def tastes(densities: Result) -> Figure:
    """A panel for each coefficient, and a line for each model."""
    panels = list(_split(densities, "covariate").items())[:SHOWN]
    figure, axes = canvas(1, len(panels), height=2.1, squeeze=False)
    for ax, (name, panel) in zip(axes.flat, panels, strict=True):
        for (model, curve), dashes in zip(_split(panel, "model").items(), cycle(DASHES)):
            if model == TRUTH:
                ax.fill_between(curve.index, curve["density"], label=TRUTH, fc=GREY, alpha=0.4)
            else:
                ax.plot(curve["density"], linestyle=dashes, label=label(model))
        ax.set(xlabel=f"β: {label(name, 18)}", ylim=(0, None))
    axes[0, 0].set_ylabel("Density")
    return _finish(figure, densities)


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
