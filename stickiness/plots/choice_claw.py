"""Figures of the claw density and its estimates."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from stickiness.plots.choice import draw_sizes
from stickiness.plots.theme import GREY, INK, canvas, themed
from stickiness.results import Result


@themed
def claw_estimates(result: Result) -> Figure:
    """A row each: the sample, the truth and the estimate; and the classes at the last step."""
    claws = result.about.details
    height = 0.4 + 2 * len(claws)
    figure, axes = canvas(len(claws), 2, height, squeeze=False, sharex=True, width_ratios=[2, 1])
    for (left, right), (title, claw) in zip(axes, claws.items(), strict=True):
        left.hist(claw.sample, 70, density=True, color=GREY, alpha=0.4, label="Sample")
        left.plot(claw.truth, "--", color=INK, linewidth=0.9, label="Truth")
        left.plot(claw.estimate, label="Estimate")
        left.set(title=title, xlabel="Value", ylabel="Density", xlim=(-3, 3))
        right.stem(claw.snapshot["mean"], claw.snapshot["size"], basefmt=" ")
        right.set(xlabel="Class mean", ylabel="Members", ylim=(0, None))
    axes[0, 0].legend(loc="upper left")
    return figure


@themed
def claw_classes(result: Result) -> Figure:
    """A row each: the number of classes along the chain, and their mean sizes."""
    claws = result.about.details
    figure, axes = canvas(len(claws), 2, height=0.4 + 1.8 * len(claws), squeeze=False)
    for (left, right), (title, claw) in zip(axes, claws.items(), strict=True):
        left.plot(claw.classes, linewidth=0.4)
        left.set(title=title, xlabel="Step", ylabel="Classes", ylim=(0, None))
        left.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        draw_sizes(right, claw.sizes, "Members")
    return figure
