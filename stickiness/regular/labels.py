"""The data's own labels: the regular prices that they give, and whether they can be trusted."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from stickiness.checks import checked
from stickiness.panel.series import SeriesIndex, require
from stickiness.regular.names import LABELS, Joint
from stickiness.regular.prices import index_prices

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
    return Lead("model", f"The sale flags are not reliable enough to lead: {evidence}")


@dataclass(frozen=True)
class Evidence:
    """What the joint model is given of a panel. The last three have a value for all its rows."""

    index: SeriesIndex  # the rows that it reads
    price: np.ndarray  # and their prices
    source: np.ndarray  # the row among them whose regular price each row takes
    shown: np.ndarray  # the stated price, or else the price
    marked: np.ndarray  # whether a label says that the row is on sale


def evidence_for(method: str, index: SeriesIndex, price: np.ndarray) -> Evidence:
    """Every price, or for "labelled" what the labels leave.

    Labels say where the sales are, and nothing about noise. So a series that states its regular
    price is read at that price, any other is read without its flagged sales, and the joint model
    then takes out noise, spikes and any sale that has no label.
    """
    if method == "model":
        return Evidence(index, price, np.arange(len(price)), price, np.zeros(len(price), bool))
    shown, hidden = price, np.zeros(len(price), bool)
    states = _states_sales(index, price)[index.series]
    if _has(index.rows, "stated_regular"):
        shown = np.where(states, stated(index, price), price)
    if _has(index.rows, "sale"):
        hidden = ~states & (price < through_flags(index, price))
    left, left_price = index_prices(index.rows.assign(price=shown)[~hidden])
    source = (np.cumsum(~hidden) - 1)[_standing_in(index, shown, hidden)]
    return Evidence(left, left_price, source, shown, hidden | (price < (1 - LEAST_OFF) * shown))


def _standing_in(index: SeriesIndex, price: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """For each row, the nearest that is not `hidden`: the one before, as a rule.

    It is the one after if the series opens on sale, or once the sale price has moved by about as
    much as the regular price does across the sale.
    """
    row, logs = np.arange(len(price)), np.log(price)
    before = np.maximum.accumulate(np.where(hidden, 0, row))
    after = np.minimum.accumulate(np.where(hidden, row[-1], row)[::-1])[::-1]
    first, end = index.offsets[index.series], index.offsets[index.series + 1]
    opens, closes = hidden[before] | (before < first), hidden[after] | (after >= end)

    across = logs[after] - logs[before]
    follows = np.abs(np.diff(logs, prepend=0) - across) < np.abs(across) / 4
    moved = np.maximum.accumulate(np.where(follows, row, 0)) > before + 1
    return np.where(opens | (moved & ~closes), after, before)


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
