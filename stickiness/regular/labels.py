"""The data's own labels: the regular prices that they give, and whether they can be trusted."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from stickiness.checks import checked
from stickiness.panel.series import SeriesIndex, require
from stickiness.regular.joint.table import FLAGGED, STATED, UNFLAGGED, UNLABELLED
from stickiness.regular.joint.unseen import HIDDEN
from stickiness.regular.names import LABELS, Joint
from stickiness.regular.prices import index_prices, snapped_prices

LEAST_LOWER = 0.9  # reliable flags mark a price below the last unflagged one this often
LEAST_CAUGHT = 0.5  # and they mark this share of the clear dips
CLEAR_DIP = 0.1  # a price that falls by this share, and comes straight back, is surely a sale
LEAST_OFF = 0.01  # a price that is nearer to its stated one is no sale


class Lead(NamedTuple):
    """A `method` for `regular_prices`, and the `reason` for it, as a sentence."""

    method: Joint
    reason: str

    def __repr__(self) -> str:
        return f"{LABELS[self.method]} (method={self.method!r}). {self.reason}"


@checked
def lead_method(panel: pd.DataFrame) -> Lead:
    """The method that a report on this panel should lead with, and why.

    It is "labelled" if the data state a regular price above the price, or have sale flags that
    agree with the prices. Otherwise it is the joint model alone.
    """
    index, price = index_prices(panel)
    if _states_sales(index, price).any():
        return Lead("labelled", "The data state the seller's own regular price.")
    if not _has(panel, "sale") or not _flags(index).any():
        return Lead("model", "The data neither state a regular price nor flag their sales.")
    lower, caught = _check_flags(index, price)
    evidence = (
        f"{lower:.0%} of flagged prices are below the last unflagged one, "
        f"and {caught:.0%} of clear dips are flagged."
    )
    if lower >= LEAST_LOWER and caught >= LEAST_CAUGHT:
        return Lead("labelled", f"The sale flags are reliable: {evidence}")
    needed = f"We ask for {LEAST_LOWER:.0%} and {LEAST_CAUGHT:.0%}."
    return Lead("model", f"The sale flags are not reliable enough to lead: {evidence} {needed}")


def as_labelled(index: SeriesIndex, price: np.ndarray) -> tuple[SeriesIndex, np.ndarray]:
    """The prices for the joint model to read, in an index whose rows have `sale` and `label`.

    Labels say where the sales are, and nothing about noise. So a series that states its regular
    price is read at that price, and in any other a flag on a clear cut is evidence of a sale.
    """
    flagged, shown, label = np.zeros(len(price), bool), price, np.full(len(price), STATED, np.int8)
    states = _states_sales(index, price)[index.series]
    if _has(index.rows, "sale"):
        flagged, carried = _flags(index) & ~states, through_flags(index, price)
        label[~states] = UNFLAGGED
        label[flagged] = np.where(price < HIDDEN * carried, FLAGGED, UNLABELLED)[flagged]
        shown = price if index.calendar.shows_sales else carried
    if states.any():
        shown = np.where(states, stated(index, price), shown)
    sale = flagged | (price < (1 - LEAST_OFF) * shown)
    given = replace(index, rows=index.rows.assign(price=shown, sale=sale, label=label))
    return given, snapped_prices(given)


def _states_sales(index: SeriesIndex, price: np.ndarray) -> np.ndarray:
    """Whether each series ever has a stated regular price above its price."""
    if not _has(index.rows, "stated_regular"):
        return np.zeros(len(index), bool)
    return np.logical_or.reduceat(stated(index, price) > 1.001 * price, index.offsets[:-1])


def stated(index: SeriesIndex, price: np.ndarray) -> np.ndarray:
    """The seller's own regular price. Where it is blank, there is no offer: it is the price."""
    values = index.values("stated_regular")
    return np.where(values > 0, values, price)


def through_flags(index: SeriesIndex, price: np.ndarray) -> np.ndarray:
    """The last unflagged price, carried through each flagged sale, as in work on CPI data.

    A series that opens on sale takes its first unflagged price. A higher price is no sale.
    """
    flagged, firsts, price = _flags(index), index.offsets[:-1], price.copy()
    unflagged = pd.Series(price).mask(flagged).groupby(index.series).first()
    price[firsts] = np.fmax(price[firsts], unflagged)
    sets_price = ~flagged
    sets_price[firsts] = True
    return pd.Series(price).groupby(sets_price.cumsum()).cummax().to_numpy(copy=True)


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
