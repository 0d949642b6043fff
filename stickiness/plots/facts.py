"""Figures of the facts: estimates with their intervals."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateFormatter, AutoDateLocator
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from stickiness.plots.basic import DASHES, shared_legend
from stickiness.plots.theme import BLUE, canvas, label, themed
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

    Each value of `about.across` has a panel, and each value of any other level a line. In
    `about.details`, "against" may name a column for the horizontal axis, and "curves" may give the
    label of each row of panels with its measures. By default a row is one measure.
    """
    about, table = result.about, pd.DataFrame(result)
    against = about.details.get("against", table.index.names[-1])
    rows = about.details.get("curves") or {x: [x] for x in result.measures if x != against}
    sides = [name for name in table.index.names[:-1] if name == about.across]
    others = [name for name in table.index.names[:-1] if name != about.across]
    table = table.reset_index()
    panels = []
    for ylabel, wanted in rows.items():
        if not (measures := [name for name in wanted if name in table]):
            continue
        for title, side in _parts(result, table, sides).items():
            lines = {}
            for group, part in _parts(result, side, others).items():
                for name in measures:
                    words = [group, about.label(name) if len(measures) > 1 else ""]
                    lines[": ".join(filter(None, words))] = band(part, name, against)
            percent = (str(about.spec(name)).endswith("%") for name in (measures[0], against))
            panels.append(Curves(lines, about.label(against), about.label(ylabel), title, *percent))
    across = len(_parts(result, table, sides))
    return bands(*panels, across=min(across, 3) if across > 1 else 2, sharey=len(panels) == across)


def band(table: pd.DataFrame, fact: str, against: str | None = None) -> pd.DataFrame:
    """A fact's `estimate`, `low` and `high`, against the table's index or one of its columns."""
    names = dict(zip([fact, *ends(fact)], ["estimate", "low", "high"], strict=True))
    rows = table.set_index(against) if against else table
    return rows.reindex(columns=list(names)).rename(columns=names)


@themed
def bands(*panels: Curves, across: int = 2, sharey: bool = False) -> Figure:
    """Lines with shaded intervals, on axes that reach zero."""
    across = min(across, len(panels))
    rows = -(-len(panels) // across)
    figure, axes = canvas(rows, across, height=0.8 + 1.8 * rows, squeeze=False, sharey=sharey)
    limits = [_limit(pd.concat(panel.curves.values())) for panel in panels]
    limits = [max(limits)] * len(limits) if sharey else limits
    for ax, panel, limit in zip(axes.flat, panels, limits, strict=False):
        _draw_bands(ax, panel, limit)
    for ax, limit in zip(axes.flat, limits, strict=False):
        ax.set_ylim(top=min(ax.get_ylim()[1], limit))
    for ax in axes.flat[len(panels) :]:
        ax.remove()
    if len({tuple(panel.curves) for panel in panels}) == 1:
        shared_legend(figure)
    return figure


@themed
def groups(result: Result) -> Figure:
    """The frequency in the largest groups of `price_facts`, with a panel for each price."""
    table = pd.DataFrame(result)
    sides = [name for name in table.index.names if name == result.about.across]
    panels = {title: rows.droplevel(sides) for title, rows in _parts(result, table, sides).items()}
    names = [*panels.values()][-1].nlargest(MOST_GROUPS, "pairs").sort_values("frequency").index
    figure, axes = canvas(1, len(panels), height=1 + 0.17 * len(names), sharey=True, squeeze=False)
    for ax, (title, rows) in zip(axes.flat, panels.items(), strict=True):
        shown, places = band(rows.reindex(names), "frequency"), range(len(names))
        ax.hlines(places, shown["low"], shown["high"], color=BLUE)
        ax.plot(shown["estimate"], places, "o", color=BLUE)
        ax.set(title=label(title), xlabel=result.about.label("frequency"), xlim=(0, None))
        ax.set_yticks(places, map(label, names))
        ax.xaxis.set_major_formatter(_percent)
    return figure


def _parts(result: Result, table: pd.DataFrame, by: list[Any]) -> dict[str, pd.DataFrame]:
    """The table's rows for each value of some columns, under the reader's name for it."""
    groups = table.groupby(by, sort=False, observed=True) if by else [((), table)]
    return {", ".join(str(result.about.label(x)) for x in key): rows for key, rows in groups}


def _draw_bands(ax: Axes, panel: Curves, limit: float) -> None:
    for (name, curve), dashes in zip(panel.curves.items(), cycle(DASHES), strict=False):
        marker = "o" if len(curve) <= 15 else None
        [line] = ax.plot(curve["estimate"], ls=dashes, marker=marker, ms=3, label=label(name))
        shade: dict[str, Any] = {"color": line.get_color(), "alpha": 0.15, "linewidth": 0}
        ax.fill_between(curve.index, curve["low"], curve["high"].clip(upper=limit), **shade)
    if isinstance(curve.index, pd.DatetimeIndex):
        ax.xaxis.set_major_locator(ticks := AutoDateLocator(minticks=2, maxticks=5))
        ax.xaxis.set_major_formatter(AutoDateFormatter(ticks))  # each label has its year
    elif curve.index.dtype.kind == "i":
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ax.update_datalim([(0, 0)], updatex=False)
    ax.autoscale_view()
    ax.set(xlabel=panel.xlabel, ylabel=panel.ylabel, title=label(panel.title))
    if panel.percent:
        ax.yaxis.set_major_formatter(_percent)
    if panel.percent_across:
        ax.xaxis.set_major_formatter(_percent)
    if len(panel.curves) > 1:
        ax.legend(fontsize="small")


def _percent(value: float, _: float) -> str:
    return f"{100 * value:.4g}%"


def _limit(table: pd.DataFrame) -> float:
    """Where an axis stops, so that one wide interval does not flatten all the estimates."""
    largest = table["estimate"].replace(np.inf, np.nan).abs().max()
    return 3 * largest if largest > 0 else np.inf
