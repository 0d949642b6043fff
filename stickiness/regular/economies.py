"""Three theories of when a firm changes its regular price.

The price that a firm would like follows a random walk. Its *gap* is that price less the one that
it charges, in logs, and a change closes the gap. A Calvo firm changes at random, a Taylor firm at
fixed intervals, and a menu-cost firm when its gap leaves a fixed band.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stickiness.errors import InputError, unknown

# The kurtosis of price changes in continuous time (Alvarez, Le Bihan and Lippi 2016).
KURTOSIS = {"calvo": 6.0, "taylor": 3.0, "menu_cost": 1.0}
NAMES = {"calvo": "Calvo", "taylor": "Taylor", "menu_cost": "Menu cost"}
# Root mean square over mean absolute value: Laplace, normal and two-point changes.
_SPREAD = {"calvo": np.sqrt(2), "taylor": np.sqrt(np.pi / 2), "menu_cost": 1.0}
RAREST = 0.001  # the least frequency: rarer changes take too long to simulate
_OVERSHOOT = 0.583  # how far a Gaussian walk passes a barrier, in steps: -ζ(1/2)/√(2π)


@dataclass(frozen=True)
class Economy:
    """Firms that change prices in a share `frequency` of steps, by `size` on average."""

    pricing: str = "calvo"
    frequency: float = 0.03
    size: float = 0.08
    drift: float = 0.0  # inflation a step
    common: float = 0.0  # the share of shocks' variance that the firms of one market share

    def __post_init__(self) -> None:
        if self.pricing not in KURTOSIS:
            raise unknown("pricing", self.pricing, KURTOSIS)
        if not (RAREST <= self.frequency <= 1 and 0 < self.size <= 1):
            raise InputError("frequency must be from 0.001 to 1, and size above 0 and at most 1.")

    @property
    def volatility(self) -> float:
        """σ of the walk. Changes make up all its variance, so σ² = frequency × E[change²]."""
        return self.size * _SPREAD[self.pricing] * np.sqrt(self.frequency)

    def log_prices(
        self, firms: int, steps: int, seed: int, markets: np.ndarray | None = None
    ) -> np.ndarray:
        """Firms × steps, from the steady state. `markets` numbers each firm's market."""
        return np.array([prices[0] for prices in self.run(firms, steps, seed, [0], markets)]).T

    def run(
        self,
        firms: int,
        steps: int,
        seed: int,
        shocks: list[float],
        markets: np.ndarray | None = None,
    ) -> Iterator[np.ndarray]:
        """Each step's log prices, shocks × firms. A shock raises every desired price at step 0."""
        rng = np.random.default_rng(seed)
        band = self.volatility * (np.sqrt(1 / self.frequency - 0.25) - _OVERSHOOT)
        phase = rng.random(firms)
        moves = self._desired_changes(firms, markets, rng)
        price, gap = np.zeros((2, 1, firms))
        for step in range(-round(5 / self.frequency), steps):
            if step == 0:
                gap = gap + np.array(shocks)[:, None]
            gap += next(moves)
            if self.pricing == "calvo":
                changes = rng.random(firms) < self.frequency
            elif self.pricing == "taylor":
                changes = (phase + step * self.frequency % 1) % 1 < self.frequency
            else:
                changes = np.abs(gap) > band
            price = price + gap * changes
            gap *= ~changes
            if step >= 0:
                yield price

    def _desired_changes(
        self, firms: int, markets: np.ndarray | None, rng: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """With common shocks, a firm's own fade in a quarter of a spell, so rivals stay near."""
        while markets is None or self.common == 0:
            yield rng.normal(self.drift, self.volatility, firms)
        apart, fade = np.zeros(firms), min(1, 4 * self.frequency)
        while True:
            shared = rng.normal(self.drift, self.volatility * self.common**0.5, markets.max() + 1)
            own = rng.normal(-fade * apart, self.volatility * (1 - self.common) ** 0.5)
            apart += own
            yield shared[markets] + own
