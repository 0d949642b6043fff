"""Figures of estimates with their intervals: along a line, or one a row."""

import textwrap
from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stickiness.errors import InputError
from stickiness.plots import theme
from stickiness.plots.theme import BLUE, DASHES, GREY, INK, ORANGE, PALETTE, RED, label
from stickiness.results import Result, ends

MOST_GROUPS = 15
LEFT_OUT = {
    "without_product": ("x", "the weightiest product"),
    "without_span": ("+", "the weightiest span"),
}
MARKERS = "os^Dv"
SHOWN = 3  # coefficients: price, distance and their product, where there is a distance
MOST_ROWS = 40
TRUTH = "Truth"  # a model of this name is drawn as the truth


def curves(result: Result) -> Figure:
    """Measures as lines with shaded intervals, as `Result.with_curves` lays them out.

    Each value of `about.across` has a column of panels, and each value of any other level a line.
    """
    about, levels = result.about, result.index.names[:-1]
    against, rows = about.details["against"], about.details["curves"]
    rows = {ylabel: names for ylabel, names in rows.items() if set(names) & set(result)}
    if not rows or against not in [*result, *result.index.names]:
        raise InputError("This selection lacks what its figure shows. Draw the whole result.")
    sides = _parts(result, *about.details["sides"] or [about.across])
    across, sharey = 3 if len(sides) > 2 else 2, "row" if about.details["sides"] else False
    figure, axes = theme.grid(len(rows) * len(sides), across, 1.8, sharey=sharey)
    for ax, (ylabel, title) in zip(axes, product(rows, sides), strict=True):
        measures, lines = [name for name in rows[ylabel] if name in result], {}
        for (group, part), name in product(_parts(sides[title], *levels).items(), measures):
            words = [group, about.label(name) if len(measures) > 1 else ""]
            lines[": ".join(filter(None, words))] = _band(part.reset_index(), name, against)
        ax.set(xlabel=about.label(against), ylabel=about.label(ylabel), title=label(title))
        _draw_bands(ax, lines)
        for axis, name in (ax.yaxis, measures[0]), (ax.xaxis, against):
            if str(about.spec(name)).endswith("%"):
                axis.set_major_formatter(PercentFormatter(1))
    if len({tuple(ax.get_legend_handles_labels()[1]) for ax in axes}) == 1:
        theme.shared_legend(figure)
    return figure


def groups(result: Result) -> Figure:
    """The first fact in the largest groups of `price_facts`, with a panel for each price."""
    panels, fact = _parts(result, result.about.across), result.measures[0]
    last = [*panels.values()][-1]
    names = last.nlargest(MOST_GROUPS, "pairs" if "pairs" in last else fact).sort_values(fact).index
    figure, axes = theme.grid(len(panels), len(panels), 0.3 + 0.17 * len(names), sharey=True)
    figure.set_layout_engine("constrained", wspace=0.08)  # or the panels' ticks would touch
    for ax, (title, rows) in zip(axes, panels.items(), strict=True):
        shown, places = _band(rows.reindex(names), fact), range(len(names))
        ax.hlines(places, shown["low"], shown["high"], color=BLUE)
        ax.plot(shown["estimate"], places, "o", color=BLUE)
        ax.set(title=label(title), xlabel=result.about.label(fact))
        ax.set_xlim(left=min(0, shown.min(axis=None)))
        ax.locator_params(axis="x", nbins=4, prune="upper")
        ax.set_yticks(places, map(label, names))
        if str(result.about.spec(fact)).endswith("%"):
            ax.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _parts(table: Any, *names: Any) -> dict[str, Result]:
    """A result's rows for each value of those levels or columns that it has, under their labels."""
    levels = [name for name in names if name in table.index.names and name is not None]
    by = levels + [name for name in names if name in table]
    groups = table.groupby(by, sort=False) if by else [((), table)]
    return {
        ", ".join(str(table.about.label(x)) for x in key): rows.droplevel(levels)
        for key, rows in groups
    }


def _band(table: pd.DataFrame, fact: str, against: str | None = None) -> pd.DataFrame:
    """A fact's `estimate`, `low` and `high`, against the table's index or one of its columns."""
    rows = table.set_index(against) if against else table
    return rows.reindex(columns=[fact, *ends(fact)]).set_axis(["estimate", "low", "high"], axis=1)


def _draw_bands(ax: Axes, lines: dict[str, pd.DataFrame]) -> None:
    """The axis reaches zero. It stops at three times the largest estimate, whatever the bands."""
    points = pd.concat(lines.values())
    estimates = points["estimate"].abs()
    limit = 3 * np.max(estimates[np.isfinite(estimates)].to_numpy(), initial=0) or np.inf
    for (name, curve), dashes in zip(lines.items(), cycle(DASHES), strict=False):
        marker = "o" if len(curve) <= 15 else None
        [line] = ax.plot(curve["estimate"], ls=dashes, marker=marker, ms=3, label=label(name))
        low, high = curve["low"], curve["high"].clip(upper=limit)
        ax.fill_between(curve.index, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    ax.update_datalim([(0, 0)], updatex=False)
    ax.autoscale_view()
    if points["high"].max() > limit:
        ax.set_ylim(top=limit)
    if curve.index.dtype.kind == "f":
        ax.locator_params(axis="x", nbins=5)
    theme.ticks(ax, curve.index)
    if len(lines) > 1:
        ax.legend(fontsize="small")


def survival(table: Result) -> Figure:
    """A panel for each finding of `robustness`, and a row for each method."""
    about, findings, methods = table.about, *map(table.index.unique, ["finding", "method"])
    figure, axes = theme.grid(len(findings), 4, 0.58 + 0.145 * len(methods), sharey=True)
    width = 1 + 84 // axes[0].get_gridspec().ncols  # type: ignore[union-attr]
    for ax, finding in zip(axes, findings, strict=True):
        _draw_finding(ax, table.loc[finding].reindex(methods), about.details["nulls"][finding])
        ax.set_xlabel(textwrap.fill(about.label(finding), width), fontsize=8)
    axes[0].set_yticks(range(len(methods)), map(about.label, methods))
    axes[0].set_ylim(len(methods) - 0.4, -0.6)
    entries = axes[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=3, fontsize=8)
    return figure


def _draw_finding(ax: Axes, rows: pd.DataFrame, null: float | None) -> None:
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


def tastes(densities: Result) -> Figure:
    """A panel for each coefficient, and a line for each model."""
    panels = list(_parts(densities, "covariate").items())[:SHOWN]
    figure, axes = theme.canvas(1, len(panels), height=2.1, squeeze=False)
    for ax, (name, panel) in zip(axes.flat, panels, strict=True):
        for (model, curve), dashes in zip(_parts(panel, "model").items(), cycle(DASHES)):
            if model == TRUTH:
                ax.fill_between(curve.index, curve["density"], label=TRUTH, fc=GREY, alpha=0.4)
            else:
                ax.plot(curve["density"], linestyle=dashes, label=label(model))
        ax.set(xlabel=f"β: {label(name, 18)}", ylim=(0, None))
    axes[0, 0].set_ylabel("Density")
    return _with_warning(figure, densities)


def intervals(result: Result) -> Figure:
    """Means and 90% sets: a panel for each rise, a row for each term, a marker for each model."""
    panels = _parts(result, "rise")
    terms = next(iter(_parts(next(iter(panels.values())), "model").values())).index[:MOST_ROWS]
    height, rows = 1 + 0.15 * len(terms), np.arange(len(terms))
    figure, axes = theme.canvas(1, len(panels), height, squeeze=False, sharey=True)
    for ax, (rise, panel) in zip(axes.flat, panels.items(), strict=True):
        models = _parts(panel, "model")
        if (truth := models.pop(TRUTH, None)) is not None:
            ax.plot(truth["mean"].reindex(terms), rows, "x", color=INK, mew=1, ms=4, label=TRUTH)
        for k, (model, summary) in enumerate(models.items()):
            places, shown = rows + 0.36 * (k - (len(models) - 1) / 2), summary.reindex(terms)
            ax.hlines(places, shown["low"], shown["high"], color=PALETTE[k])
            ax.plot(shown["mean"], places, MARKERS[k], ms=3, color=PALETTE[k], label=label(model))
        ax.set(title=rise, xlabel=result.about.label("mean"))
        ax.grid(axis="x", linewidth=0.4)
    axes[0, 0].set(yticks=rows, yticklabels=list(map(label, terms)), ylim=(len(terms) - 0.4, -0.6))
    return _with_warning(figure, result)


def _with_warning(figure: Figure, result: Result) -> Figure:
    """One legend for the figure, and any warning."""
    theme.shared_legend(figure, columns=3)
    if warning := result.about.details.get("warning"):
        figure.supxlabel(warning, color=RED, weight="bold", size="medium")
    return figure
