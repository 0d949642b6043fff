"""A check of the mixture alone, on the claw density of Marron and Wand (1992)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import stats

from stickiness import parameters as p
from stickiness.cache import cached
from stickiness.checks import checked
from stickiness.choice.model.prior import Base
from stickiness.choice.posterior.summaries import peaks
from stickiness.choice.sampler.mixture import Mixture
from stickiness.choice.sampler.sampling import RANKS
from stickiness.choice.sampler.start import scattered_labels

# ½ N(0, 1) + Σ_l 0.1 N(l/2 - 1, 0.1²)
WEIGHTS, MEANS, SPREADS = np.array([(0.5, 0, 1), *((0.1, k / 2 - 1, 0.1) for k in range(5))]).T
GRID = np.linspace(-3, 3, 301)
BASE = Base(mean_sd=np.ones(1), spread=np.full(1, 0.2))


@dataclass(frozen=True, repr=False, eq=False)
class Claw:
    sample: np.ndarray
    truth: pd.Series
    estimate: pd.Series  # the posterior mean density
    classes: np.ndarray  # their number at each step
    sizes: np.ndarray  # the mean size of the largest, the next, and so on
    snapshot: pd.DataFrame  # each class's mean and size at the last step

    @property
    def peaks(self) -> np.ndarray:
        return peaks(self.estimate)

    @property
    def error(self) -> float:
        """The total variation distance from the truth, on the grid."""
        return float(np.trapezoid((self.estimate - self.truth).abs(), GRID) / 2)

    def __repr__(self) -> str:
        return f"Claw estimate: peaks at {self.peaks.round(2)}, distance {self.error:.3f}"


@checked
@cached
def claw(
    alpha: Annotated[float, Field(ge=0.01, le=100)] = 1.0,
    size: p.ClawSize = 1000,
    steps: p.ClawSteps = 10_000,
    seed: p.Seed = 0,
) -> Claw:
    """Estimate the claw from a sample, with α fixed. The first fifth of the steps are discarded."""
    rng = np.random.default_rng(seed)
    parts = rng.choice(len(WEIGHTS), size, p=WEIGHTS)
    points = rng.normal(MEANS[parts], SPREADS[parts])[:, None]
    mixture = Mixture(BASE, scattered_labels(points[:, 0], 30, rng), alpha)
    classes, densities, sizes = [], [], []
    for step in range(steps):
        mixture.update(points, rng)
        classes.append(len(mixture.means))
        if step >= steps // 5 and step % 10 == 0:
            spreads = 1 / mixture.roots.ravel()
            densities.append(_density(mixture.sizes / size, mixture.means.ravel(), spreads))
            sizes.append(mixture.largest(RANKS))
    return Claw(
        sample=points.ravel(),
        truth=pd.Series(_density(WEIGHTS, MEANS, SPREADS), GRID),
        estimate=pd.Series(np.mean(densities, axis=0), GRID),
        classes=np.array(classes),
        sizes=np.mean(sizes, axis=0),
        snapshot=pd.DataFrame({"mean": mixture.means.ravel(), "size": mixture.sizes}),
    )


def _density(weights: np.ndarray, means: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    return stats.norm.pdf(GRID[:, None], means, spreads) @ weights
