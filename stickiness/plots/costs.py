"""Figures of the ridge regression."""

from matplotlib.figure import Figure

from stickiness.plots.basic import draw_lines, shared_legend
from stickiness.plots.theme import BLUE, GREY, INK, ORANGE, canvas, themed
from stickiness.results import Result


@themed
def ridge_design(times: int, train_share: float, max_lag: int, unit: str) -> Figure:
    """Which times train and test the regression, and which costs predict one price."""
    figure, ax = canvas(height=2)
    train = int(train_share * times)
    now = (train + times) // 2
    start = max(now - max_lag, 0)
    ax.barh([0, 1], train, 0.5, color=GREY, alpha=0.45)
    ax.barh([0, 1], times - train, 0.5, train, color=GREY, alpha=0.15)
    ax.barh([0, 1], [1, now + 1 - start], 0.5, [now, start], color=[BLUE, ORANGE], linewidth=0)
    arrow = {"arrowstyle": "->", "color": INK}
    ax.annotate("", (now + 0.5, 0.25), ((start + now + 1) / 2, 0.75), arrowprops=arrow)
    ax.text(start - 0.01 * times, 0.5, "W", ha="right", va="center", style="italic")
    ax.text(train / 2, 1.35, "Training: z-scores, components and W", ha="center")
    ax.text((train + times) / 2, 1.35, "Test", ha="center")
    ax.set(xlim=(0, times), ylim=(-0.4, 1.6), xlabel=f"Time ({unit}s from the start)")
    ax.set_yticks([0, 1], ["All prices", "All costs"])
    return figure


@themed
def ridge_errors(errors: Result) -> Figure:
    """Training, test and no-change errors against the number of lags, for each regression."""
    figure, axes = canvas(2, 2, height=4.2, sharex=True, sharey="row")
    regressions = errors.groupby(["target", "basis"], sort=False)
    for ax, ((target, basis), rows) in zip(axes.flat, regressions, strict=True):
        curves = rows.set_index("lags").select_dtypes(float).rename(columns=errors.about.label)
        draw_lines(ax, curves, f"Lags ({errors.about.unit}s)", "")
        direction = "Prices from costs" if target == "price" else "Costs from prices"
        ax.set_title(f"{direction}: {basis}")
        ax.label_outer()
    figure.supylabel("Mean squared error (z-scores)", fontsize="medium")
    shared_legend(figure)
    return figure
