"""The figure of a parameter sweep."""

from textwrap import fill

import pandas as pd
from matplotlib.figure import Figure

from stickiness.errors import NotEnoughData
from stickiness.plots.basic import draw_lines
from stickiness.plots.theme import GREY, canvas, label, themed
from stickiness.results import Result, ends


@themed
def sweep_panels(table: pd.DataFrame, grid: list[str]) -> Figure:
    """Each result against the first parameter, with one line for each setting of the others."""
    first, *others = grid
    results = [name for name in Result(table).measures if name not in grid]
    if not results:
        raise NotEnoughData("These chapters have no headline results on these data.")
    setting = [", ".join(f"{name} = {row[name]}" for name in others) for _, row in table.iterrows()]
    numeric = table[first].dtype.kind in "iuf"
    across = table[first] if numeric else table[first].map(label)
    columns = min(len(results), 2)
    rows = -(-len(results) // columns)
    figure, axes = canvas(rows, columns, height=0.4 + 2.2 * rows, squeeze=False)
    for ax, result in zip(axes.flat, results, strict=False):
        curves = table[result].groupby([across, pd.Series(setting)], sort=numeric).first().unstack()
        draw_lines(ax, curves, first, fill(result, 28))
        low, high = ends(result)
        if low in table:
            ax.vlines(across, table[low], table[high], color=GREY, zorder=1)
        if legend := ax.get_legend():
            legend.remove()
    for ax in axes.flat[len(results) :]:
        ax.remove()
    if others:
        figure.legend(
            *axes.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=3
        )
    return figure
