"""A Hamiltonian step that is an exact, independent draw when the target is normal."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from stickiness.choice.model.likelihood import Point
from stickiness.choice.sampler.stacks import times

ONE_LEAP, SEVERAL = 0.75, 0.9  # the rates of acceptance that the warm-up aims at
TURN = 1.85  # the largest angle of one leap: past independence, which cancels some inertia
MOST_LEAPS = 8


class Survey(NamedTuple):
    """The log density of some targets and its slope, with a column for each target."""

    value: np.ndarray
    slope: np.ndarray
    point: Point  # the households there


class NewtonStep:
    """Leapfrog steps for many targets at once, each scaled by a guess P at its precision.

    If the guess is right and the target normal, a leap of 2 sin(a/2) with momentum of s.d. cos(a/2)
    turns position and momentum by the angle a, and is always accepted. One leap through a right
    angle is then Newton's step plus noise. Each target learns how far it can turn at a leap, and
    there are more leaps where that is little.
    """

    def __init__(self, count: int = 1, fewest_leaps: int = 1, turn: float = TURN) -> None:
        self.reach, self.turn = np.full(count, 3.0), turn
        self.leaps = self._fewest = fewest_leaps

    def __call__(
        self, survey: Callable, start: Survey, root: np.ndarray, rng: Generator, adapt: bool
    ) -> tuple[np.ndarray, np.ndarray, Point]:
        """Which targets move, how far, and to what point. `survey` takes a move from `start`."""
        widest = self.turn / self.leaps**0.75  # where the guess is poor, a longer path pays
        angle = np.minimum(widest, 1.5 * self.reach * rng.power(2, len(self.reach)))
        length, spread = 2 * np.sin(angle / 2), np.cos(angle / 2)
        noise = rng.standard_normal(start.slope.shape)
        move, end = np.zeros(noise.shape), start
        with np.errstate(all="ignore"):  # a path that diverges is rejected
            momentum = spread * noise + length / 2 * times(root, start.slope, transpose=True)
            for left in range(self.leaps, 0, -1):
                move = move + length * times(root, momentum)
                end = survey(move)
                kick = length if left > 1 else length / 2
                momentum += kick * times(root, end.slope, transpose=True)
            slowing = np.sum(noise**2 - (momentum / spread) ** 2, axis=0) / 2
            taken = -rng.exponential(size=len(angle)) < end.value - start.value + slowing
        if adapt:
            aim = ONE_LEAP if self.leaps == 1 else SEVERAL
            self.reach = np.minimum(10, self.reach * np.exp(0.2 * (taken - aim)))
            wanted = np.round(1.5 * TURN / np.median(self.reach))
            self.leaps = int(np.clip(wanted, self._fewest, MOST_LEAPS))
        return taken, move, end.point
