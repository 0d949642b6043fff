"""Figures of the facts: estimates with their intervals."""

from collections.abc import Mapping
from itertools import cycle, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stickiness.plots.basic import DASHES, date_axis, grid, shared_legend
from stickiness.plots.theme import BLUE, label, themed
from stickiness.results import Result, ends

MOST_GROUPS = 15


class Curves(NamedTuple):
    """One panel. Each curve is a frame from `band`."""

    curves: Mapping[str, pd.DataFrame]
    xlabel: str
    ylabel: str
    title: str = ""
    percent: bool = True
    percent_across: bool = False


def curves(result: Result) -> Figure:
    """A result's measures as lines with bands, against the last level of its index.

    Each value of `about.across` has a column of panels, and each value of any other level a line.
    `Result.with_curves` chooses the measures in each row of panels, and another horizontal axis.
    """
    about, panels = result.about, []
    against = about.details.get("against", result.index.names[-1])
    others = [name for name in result.index.names[:-1] if name != about.across]
    sides = _parts(result.reset_index(), [x for x in result.index.names[:-1] if x not in others])
    for ylabel, wanted in about.details.get("curves", {x: [x] for x in result.measures}).items():
        measures = [name for name in wanted if name in result]
        for title, side in sides.items():
            lines = {}
            for (group, part), name in product(_parts(side, others).items(), measures):
                words = [group, about.label(name) if len(measures) > 1 else ""]
                lines[": ".join(filter(None, words))] = band(part, name, against)
            percent = (str(about.spec(name)).endswith("%") for name in (measures[0], against))
            panels.append(Curves(lines, about.label(against), about.label(ylabel), title, *percent))
    return bands(*panels, across=3 if len(sides) > 2 else 2)


def band(table: pd.DataFrame, fact: str, against: str | None = None) -> pd.DataFrame:
    """A fact's `estimate`, `low` and `high`, against the table's index or one of its columns."""
    names = dict(zip([fact, *ends(fact)], ["estimate", "low", "high"], strict=True))
    rows = table.set_index(against) if against else table
    return rows.reindex(columns=list(names)).rename(columns=names)


@themed
def bands(*panels: Curves, across: int = 2) -> Figure:
    """Lines with shaded intervals, on axes that reach zero."""
    figure, axes = grid(len(panels), across, 1.8)
    for ax, panel in zip(axes, panels, strict=True):
        _draw_bands(ax, panel)
    if len({tuple(panel.curves) for panel in panels}) == 1:
        shared_legend(figure)
    return figure


@themed
def groups(result: Result) -> Figure:
    """The frequency in the largest groups of `price_facts`, with a panel for each price."""
    sides = [name for name in result.index.names if name == result.about.across]
    panels = {title: rows.droplevel(sides) for title, rows in _parts(result, sides).items()}
    names = [*panels.values()][-1].nlargest(MOST_GROUPS, "pairs").sort_values("frequency").index
    figure, axes = grid(len(panels), len(panels), 0.3 + 0.17 * len(names), sharey=True)
    figure.set_layout_engine("constrained", wspace=0.08)  # or the panels' ticks would touch
    for ax, (title, rows) in zip(axes, panels.items(), strict=True):
        shown, places = band(rows.reindex(names), "frequency"), range(len(names))
        ax.hlines(places, shown["low"], shown["high"], color=BLUE)
        ax.plot(shown["estimate"], places, "o", color=BLUE)
        ax.set(title=label(title), xlabel=result.about.label("frequency"), xlim=(0, None))
        ax.locator_params(axis="x", nbins=4, prune="upper")
        ax.set_yticks(places, map(label, names))
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _parts(table: Any, by: list[Any]) -> dict[str, Result]:
    """A result's rows for each value of some columns, under the reader's name for it."""
    groups = table.groupby(by, sort=False) if by else [((), table)]
    return {", ".join(str(table.about.label(x)) for x in key): rows for key, rows in groups}


def _draw_bands(ax: Axes, panel: Curves) -> None:
    """The axis stops at three times the largest estimate, so that no interval flattens them."""
    estimates = pd.concat(panel.curves.values())["estimate"].abs()
    limit = 3 * np.max(estimates[np.isfinite(estimates)].to_numpy(), initial=0) or np.inf
    for (name, curve), dashes in zip(panel.curves.items(), cycle(DASHES), strict=False):
        marker = "o" if len(curve) <= 15 else None
        [line] = ax.plot(curve["estimate"], ls=dashes, marker=marker, ms=3, label=label(name))
        low, high = curve["low"], curve["high"].clip(upper=limit)
        ax.fill_between(curve.index, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    ax.update_datalim([(0, 0)], updatex=False)
    ax.autoscale_view()
    ax.set_ylim(top=min(ax.get_ylim()[1], limit))
    ax.set(xlabel=panel.xlabel, ylabel=panel.ylabel, title=label(panel.title))
    if isinstance(curve.index, pd.DatetimeIndex):
        date_axis(ax)
    elif curve.index.dtype.kind == "i":
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    elif curve.index.dtype.kind == "f":
        ax.locator_params(axis="x", nbins=5)
    for axis, percent in (ax.yaxis, panel.percent), (ax.xaxis, panel.percent_across):
        if percent:
            axis.set_major_formatter(PercentFormatter(1))
    if len(panel.curves) > 1:
        ax.legend(fontsize="small")
