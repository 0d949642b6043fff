"""Regular prices from the data's own labels, and whether the labels can be trusted."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from stickiness.panel.series import SeriesIndex, require
from stickiness.parameters import Method
from stickiness.regular.names import LABELS
from stickiness.regular.prices import index_prices
from stickiness.threads import in_chunks, kernel

LEAST_LOWER = 0.9  # reliable flags mark a price below the last unflagged one this often
LEAST_CAUGHT = 0.5  # and they mark this share of the clear dips
CLEAR_DIP = 0.1  # a price that falls by this share, and comes straight back, is surely a sale


class Lead(NamedTuple):
    """A `method` for `regular_prices`, and the `reason` for it, as a sentence."""

    method: Method
    reason: str

    def __repr__(self) -> str:
        return f"{LABELS[self.method]} (method={self.method!r}). {self.reason}"


def lead_method(panel: pd.DataFrame) -> Lead:
    """The method that a report on this panel should lead with, and why.

    It is the seller's stated regular price, if that ever differs from the price; else the sale
    flags, if they agree with the prices; else the joint model.
    """
    index, price = index_prices(panel)
    if _has(panel, "stated_regular") and (stated(index, price) > 1.001 * price).any():
        return Lead("stated", "The data state the seller's own regular price.")
    if not _has(panel, "sale") or not _flags(index).any():
        return Lead("model", "The data neither state a regular price nor flag their sales.")
    lower, caught = _check_flags(index, price)
    evidence = (
        f"{lower:.0%} of flagged prices are below the last unflagged one, "
        f"and {caught:.0%} of clear dips are flagged."
    )
    if lower >= LEAST_LOWER and caught >= LEAST_CAUGHT:
        return Lead("flags", f"The sale flags are reliable: {evidence}")
    return Lead("model", f"The sale flags are not reliable enough to lead: {evidence}")


def stated(index: SeriesIndex, price: np.ndarray) -> np.ndarray:
    """The seller's own regular price. Where it is blank, there is no offer: it is the price."""
    values = index.values("stated_regular")
    return np.where(values > 0, values, price)


def through_flags(index: SeriesIndex, price: np.ndarray) -> np.ndarray:
    """The last unflagged price, carried through each flagged sale, as in work on CPI data."""
    regular = np.empty(len(price))
    in_chunks(_carry, len(index), index.offsets, price, _flags(index), regular, chunk=1024)
    return regular


@kernel
def _carry(
    start: int,
    stop: int,
    offsets: np.ndarray,
    price: np.ndarray,
    flagged: np.ndarray,
    regular: np.ndarray,
) -> None:
    """A series that opens on sale takes its first unflagged price. A higher price is no sale."""
    for i in range(start, stop):
        first, end = offsets[i], offsets[i + 1]
        carried = price[first + np.argmin(flagged[first:end])]
        for t in range(first, end):
            carried = max(carried, price[t]) if flagged[t] else price[t]
            regular[t] = carried


def _check_flags(index: SeriesIndex, price: np.ndarray) -> tuple[float, float]:
    """The share of flagged prices that are cuts, and the share of clear dips that are flagged."""
    flagged, series = _flags(index), index.series
    lower = (price < through_flags(index, price))[flagged].mean()

    firsts = np.flatnonzero((np.diff(price, prepend=0) != 0) | (np.diff(series, prepend=-1) != 0))
    before, dip, after = firsts[:-2], firsts[1:-1], firsts[2:]
    clear = (series[before] == series[after]) & (price[before] == price[after])
    clear &= price[dip] < (1 - CLEAR_DIP) * price[before]
    clear &= index.step[after] - index.step[dip] <= index.calendar.steps(4)
    caught = np.logical_or.reduceat(flagged, firsts)[1:-1][clear]
    return lower, caught.mean() if clear.any() else 1.0


def _flags(index: SeriesIndex) -> np.ndarray:
    require(index.rows, "sale")
    return index.rows["sale"].to_numpy(bool, na_value=False)


def _has(panel: pd.DataFrame, column: str) -> bool:
    return column in panel and bool(panel[column].notna().any())
