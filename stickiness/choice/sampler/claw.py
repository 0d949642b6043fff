"""A check of the mixture alone, on the claw density of Marron and Wand (1992)."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import stats

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.prior import Base
from stickiness.choice.sampler.mixture import Mixture, scattered_labels
from stickiness.results import Result, described

# ½ N(0, 1) + Σ_l 0.1 N(l/2 - 1, 0.1²)
WEIGHTS, MEANS, SPREADS = np.array([(0.5, 0, 1), *((0.1, k / 2 - 1, 0.1) for k in range(5))]).T
GRID = np.linspace(-3, 3, 301)
BASE = Base(mean_sd=np.ones(1), spread=np.full(1, 0.2))


@checked
@cached
def claw(
    alpha: Annotated[float, Field(ge=0.01, le=100)] = 1.0,
    size: p.ClawSize = 1000,
    steps: p.ClawSteps = 2500,
    seed: p.Seed = 0,
) -> Result:
    """Estimate the claw from a sample, with α fixed. The first fifth of the steps are discarded.

    The details give the mean number of `classes`, and the `distance` in total variation.
    """
    rng = np.random.default_rng(seed)
    parts = rng.choice(len(WEIGHTS), size, p=WEIGHTS)
    points = rng.normal(MEANS[parts], SPREADS[parts])[:, None]
    mixture = Mixture(BASE, scattered_labels(points[:, 0], 30, rng), alpha)
    classes, densities = [], []
    for step in range(steps):
        mixture.update(points, rng)
        if step >= steps // 5 and step % 10 == 0:
            spreads = 1 / mixture.roots.ravel()
            densities.append(_density(mixture.sizes / size, mixture.means.ravel(), spreads))
            classes.append(len(mixture.means))
    estimate, truth = np.mean(densities, axis=0), _density(WEIGHTS, MEANS, SPREADS)
    distance = np.trapezoid(np.abs(estimate - truth), GRID) / 2
    return described(
        pd.DataFrame({"estimate": estimate, "truth": truth}, pd.Index(GRID, name="Value")),
        "simulated data",
        f"The claw, and its estimate from {size:,} draws and {steps:,} steps.",
        {"estimate": "Estimate", "truth": "Truth"},
        draw="basic.lines",
        alt="The true density, with five spikes, and its estimate.",
        details={"classes": np.mean(classes), "distance": distance, "axis": "Density"},
    )


def _density(weights: np.ndarray, means: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    return stats.norm.pdf(GRID[:, None], means, spreads) @ weights
