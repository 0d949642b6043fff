"""Figures of the ridge regression, and of price indices."""

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import LogLocator

from stickiness.plots.basic import draw_lines, shared_legend
from stickiness.plots.theme import BLUE, GREY, INK, ORANGE, canvas, themed
from stickiness.results import Result


@themed
def ridge_design(times: int, train_share: float, max_lag: int, unit: str) -> Figure:
    """Which times train and test the regression, and which costs predict one price."""
    figure, ax = canvas(height=2)
    train = int(train_share * times)
    now = (train + times) // 2
    for row in (0, 1):
        ax.add_patch(Rectangle((0, row - 0.25), train, 0.5, color=GREY, alpha=0.45, linewidth=0))
        ax.add_patch(Rectangle((train, row - 0.25), times - train, 0.5, color=GREY, alpha=0.15))
    start = max(now - max_lag, 0)
    ax.add_patch(Rectangle((start, 0.75), now + 1 - start, 0.5, color=ORANGE, linewidth=0))
    ax.add_patch(Rectangle((now, -0.25), 1, 0.5, color=BLUE, linewidth=0))
    arrow = {"arrowstyle": "->", "color": INK}
    ax.annotate("", (now + 0.5, 0.25), ((start + now + 1) / 2, 0.75), arrowprops=arrow)
    ax.text(start - 0.01 * times, 0.5, "W", ha="right", va="center", style="italic")
    ax.text(train / 2, 1.35, "Training: z-scores, components and W", ha="center")
    ax.text((train + times) / 2, 1.35, "Test", ha="center")
    ax.set(xlim=(0, times), ylim=(-0.4, 1.6), xlabel=f"Time ({unit}s from the start)")
    ax.set_yticks([0, 1], ["All prices", "All costs"])
    return figure


@themed
def ridge_errors(errors: Result, unit: str = "") -> Figure:
    """Training, test and no-change errors against the number of lags, for each regression."""
    figure, axes = canvas(2, 2, height=4.2, sharex=True, sharey="row")
    regressions = errors.groupby(["target", "basis"], sort=False)
    for ax, ((target, basis), rows) in zip(axes.flat, regressions, strict=True):
        curves = (
            rows.set_index("lags")
            .drop(columns=["target", "basis"])
            .rename(columns=errors.about.label)
        )
        draw_lines(ax, curves, f"Lags ({unit or errors.about.unit}s)", "")
        direction = "Prices from costs" if target == "price" else "Costs from prices"
        ax.set_title(f"{direction}: {basis}")
        ax.label_outer()
    figure.supylabel("Mean squared error (z-scores)", fontsize="medium")
    shared_legend(figure)
    return figure


@themed
def indices(table: Result) -> Figure:
    """Price indices over time. `details` may sort them into "panels", and give "marks" to rule."""
    panels = table.about.details.get("panels", {"Index": list(table)})
    figure, axes = canvas(len(panels), height=0.6 + 1.9 * len(panels), sharex=True, squeeze=False)
    for ax, (ylabel, names) in zip(axes.flat, panels.items(), strict=True):
        draw_lines(ax, table[names], table.about.unit.capitalize(), ylabel)
        if len(names) == 1:
            ax.set_title(names[0])
        if table[names].max(axis=None) > 5 * table[names].min(axis=None):
            ax.set_yscale("log")
            ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=12))
            ax.yaxis.set_major_formatter("{x:g}")
            ax.yaxis.set_minor_formatter("")
        for mark in table.about.details.get("marks", []):
            ax.axvline(mark, color=GREY, linewidth=0.6, zorder=0)
        ax.label_outer()
    return figure
