"""The state of a price just before each row: its age, and how far it is out of line."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from stickiness.panel.series import SeriesIndex
from stickiness.regular.facts.pairs import Changes, logs
from stickiness.threads import in_chunks, kernel

GUIDES = {"rivals": "other stores", "cost": "cost"}


def ages(found: Changes) -> np.ndarray:
    """The steps since the change that set the price before each row, or 0 if that was not seen."""
    index, age = found.index, np.zeros(len(found.paired), np.int64)
    arrays = index.offsets, index.step, found.paired, found.changed
    in_chunks(_age, len(index), *arrays, age, chunk=1024)
    return age


def guide_prices(index: SeriesIndex, against: str) -> Callable[[Changes], np.ndarray]:
    """A function that gives the log price against which each row's gap is measured."""
    if against == "cost":
        cost = logs(index.values("cost"))
        return lambda _: cost
    market = pd.factorize(index.product[index.series] * len(index.times) + index.step)[0]

    def other_stores(found: Changes) -> np.ndarray:
        known = np.isfinite(found.log_price)
        own = np.where(known, found.log_price, 0)
        others = np.bincount(market, known)[market] - known
        return (np.bincount(market, own)[market] - own) / np.where(others > 0, others, np.nan)

    return other_stores


def gaps(found: Changes, guide: np.ndarray) -> np.ndarray:
    """The distance from the guide one row before, less its mean so far. NaN without a pair."""
    distance = found.log_price - guide
    gap = np.roll((distance - mean_so_far(found, distance)).round(9), 1)
    gap[~found.paired] = np.nan
    return gap


def mean_so_far(found: Changes, values: np.ndarray) -> np.ndarray:
    """Each row's mean of its series' values up to it and including it, where they are known."""
    means = np.empty(len(values))
    in_chunks(_running_mean, len(found.index), found.index.offsets, values, means, chunk=1024)
    return means


@kernel
def _age(
    start: int,
    stop: int,
    offsets: np.ndarray,
    step: np.ndarray,
    paired: np.ndarray,
    changed: np.ndarray,
    age: np.ndarray,
) -> None:
    began = -1
    for row in range(offsets[start], offsets[stop]):
        if not paired[row]:
            began = -1
        if began >= 0:
            age[row] = step[row] - began
        if changed[row]:
            began = step[row]


@kernel
def _running_mean(
    start: int, stop: int, offsets: np.ndarray, values: np.ndarray, means: np.ndarray
) -> None:
    for series in range(start, stop):
        total, count = 0.0, 0
        for row in range(offsets[series], offsets[series + 1]):
            if np.isfinite(values[row]):
                total += values[row]
                count += 1
            means[row] = total / count if count else np.nan
