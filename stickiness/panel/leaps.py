"""Leaps that no seller made: all prices in a new currency or unit, or one with a slipped point.

One of them can move a kurtosis or an index a long way.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stickiness.panel.accounts import record
from stickiness.panel.calendars import Calendar
from stickiness.panel.sample import tidy
from stickiness.panel.series import MONEY, SeriesIndex, index_series

LARGE = np.log(1.4)  # beyond any change of VAT
HUGE = np.log(5.5)  # beyond any promotion
DISCOUNTED = np.array([*np.arange(0.2, 0.71, 0.05), 1 / 3, 2 / 3])  # what promotions leave to pay
ROUNDING = 0.02  # of a converted price, in logs
TENFOLD = 9  # with room for a small change on either side


class Changeover(NamedTuple):
    time: Any  # the first in the new money
    factor: float
    store: str | None = None  # if only one seller's prices jump


def neighbours(index: SeriesIndex) -> pd.DataFrame:
    """The rows that follow another, with the `move` in log price.

    Where rows state their `measure`, such as a currency sign, `remeasured` says if that changed.
    """
    pairs = index.rows.assign(move=np.diff(np.log(index.values("price")), prepend=0))
    measure = pairs.get("measure", pd.Series(np.nan, pairs.index))
    pairs["remeasured"] = measure.notna() & measure.shift().notna() & (measure != measure.shift())
    return pairs[index.follows]


def find_changeovers(pairs: pd.DataFrame, calendar: Calendar) -> list[Changeover]:
    """The jumps of all prices, and at other times those of one seller's."""
    found = _jumps(pairs, calendar, fewest=3)
    if "store" in pairs and pairs["store"].nunique() > 1:
        pairs = pairs[~pairs["time"].isin([each.time for each in found])]
        striking = (pairs["move"].abs() > LARGE) | pairs["remeasured"]
        shares = striking.groupby([pairs["store"], pairs["time"]]).agg(["mean", "size"])
        suspects = shares.query("mean > 0.5 and size > 1").index.unique("store")
        for store, own in pairs[pairs["store"].isin(suspects)].groupby("store"):
            found += [x._replace(store=str(store)) for x in _jumps(own, calendar, fewest=8)]
    return found


def converted(panel: pd.DataFrame, changeovers: Sequence[Changeover]) -> pd.DataFrame:
    """The panel, which is in order of series and time, with earlier prices in the later money.

    A series that jumps by the factor but for rounding gets its own, so that it shows no change.
    """
    keys = [panel[key] for key in ("product", "store") if key in panel]
    for time, factor, store in changeovers:
        ratio = (panel["price"] / panel["price"].groupby(keys).shift()).where(panel["time"] == time)
        own = ratio.where(abs(np.log(ratio / factor)) < ROUNDING).groupby(keys).transform("first")
        affected = True if store is None else panel["store"] == store
        scale = own.fillna(factor).where((panel["time"] < time) & affected, 1)
        money = {name: tidy((panel[name] * scale).to_numpy()) for name in MONEY if name in panel}
        panel = panel.assign(**money)
        if "unit_value" in panel:  # that period may hold sales in both kinds of money
            panel.loc[(panel["time"] == time) & affected, "unit_value"] = panel["price"]
    return panel


def _jumps(pairs: pd.DataFrame, calendar: Calendar, fewest: int) -> list[Changeover]:
    """Inflation is spread over products and times, VAT is small, and a promotion ends."""
    times = pairs.groupby("time")
    usual, remeasured = times["move"].median(), times["remeasured"].mean() > 0.5
    sudden = usual - usual.rolling(5, center=True, min_periods=1).median() * (len(usual) > 2)
    striking = (np.minimum(sudden.abs(), usual.abs()) > LARGE) | (remeasured & (usual != 0))
    is_common = times.size() >= times.size().median() / 2
    found = []
    for time in usual.index[striking & is_common]:
        rows, size = times.get_group(time), usual[time]
        is_alike = (rows["move"] - size).abs() < ROUNDING + 0.05 * size**2
        products = rows.loc[is_alike, "product"].nunique()
        if abs(size) > HUGE or remeasured[time]:
            is_jump = products > 1
        else:
            is_jump = products >= fewest and _lasts(times["move"].mean(), time, size, calendar)
        if is_jump and is_alike.mean() > 0.5:
            found.append(Changeover(time, float(np.exp(sudden[time]))))
    return found


def _lasts(moves: pd.Series, time: Any, size: float, calendar: Calendar) -> bool:
    """Whether the price level never crosses back.

    A round discount may be a promotion that the data cut off, unless it is seen for over a month.
    """
    at, reach = moves.index.searchsorted(time), calendar.steps(26, least=2)
    level = np.append(0, moves.cumsum()) * np.sign(moves[time])
    before, after = level[: at + 1][-reach:], level[at + 1 :][:reach]
    is_round = np.abs(np.exp(-abs(size)) - DISCOUNTED).min() < 0.005
    is_seen = not is_round or min(len(before), len(after)) > calendar.steps(4)
    return bool(is_seen and after.min() - before.max() > abs(moves[time]) / 3)


def without_slips(panel: pd.DataFrame) -> pd.DataFrame:
    """Drop prices that jump tenfold and come back: two in a row at most, or 14 if daily."""
    index = index_series(panel)
    price, series = index.values("price"), index.series
    ratio = np.where(series[1:] == series[:-1], price[1:] / price[:-1], 1)
    jumps = 1 + np.flatnonzero((ratio >= TENFOLD) | (ratio <= 1 / TENFOLD))
    start, stop = jumps[:-1], jumps[1:]
    returns = (series[start] == series[stop]) & ((ratio[start - 1] > 1) != (ratio[stop - 1] > 1))
    is_brief = returns & (stop - start <= index.calendar.steps(2, least=2))

    kept = np.ones(len(price), bool)
    for first, last in zip(start[is_brief], stop[is_brief], strict=True):
        # Between two slips lies a right price, which also jumps and returns.
        usual = np.median(price[slice(*index.offsets[series[first] :][:2])])
        kept[first:last] = abs(np.log(price[first] / usual)) < np.log(TENFOLD) / 2
    if kept.all():
        return panel
    lost = [["dropped", "jumps tenfold and straight back", int((~kept).sum()), 0]]
    return record(panel, index.rows[kept].reset_index(drop=True), lost, (len(panel), len(index)))
