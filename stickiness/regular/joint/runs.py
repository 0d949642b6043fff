"""A panel as the joint model reads it: runs of one price, and the regular prices that they suggest.

A regular price is always one that the series charges, so it is named by the first run that charges
it: its *level*.

Each kind of series has rates of its own, and its own first guess at them. A shelf price, a noisy
unit value and a price that wanders or climbs need different rates, and expectation-maximisation
finds them only from a nearby start. A series' prices show its kind.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from stickiness.panel.calendars import Calendar
from stickiness.panel.series import SeriesIndex
from stickiness.periods.statistics import ROUNDING, jitter, median
from stickiness.regular.joint.table import FLAGGED, LABEL_ODDS, LONGEST_SALE, TICK
from stickiness.regular.prices import quarter
from stickiness.threads import in_chunks, kernel

NEAR = round(0.02 / TICK)

RUN = np.dtype(
    [
        ("tick", np.int64),  # the log price, from the stretch's first
        ("start", np.int64),  # the first and last steps
        ("end", np.int64),
        ("rows", np.int64),
        ("level", np.int64),
        ("price", np.float64),
        ("digit", np.int8),  # the price's last, or -1 if it is no whole number of coins
        ("weekday", np.int8),  # on which the price was set, or -1 if that is not known
        ("label", np.int8),
        ("resumes", np.bool_),  # whether it goes back to the price before a little noise
        ("was_sale", np.float64),  # the probability of a sale, in the pass before
        ("sale_odds", np.float64),  # a factor for its labels, and for its price elsewhere
    ],
    align=True,
)
CALM, BUSY, WANDERING, NOISY, DRIFTING, WILD = range(6)  # prices seldom recur in the last three
# Each kind's least first guess at the chance of a regular change in a step. It is high for noisy
# prices: learning can bring it down, but cannot find frequent changes that it takes for noise.
KINDS = {CALM: 0.0, BUSY: 0.2, WANDERING: 0.5, NOISY: 0.5, DRIFTING: 0.5, WILD: 0.9}
FEWEST_MOVES = 6  # a series with fewer is calm


@dataclass(frozen=True)
class Stretches:
    """Stretch `i` is `runs[offsets[i]:offsets[i + 1]]`: a series, up to any gap over a quarter."""

    runs: np.ndarray
    offsets: np.ndarray
    run_of_row: np.ndarray
    series: np.ndarray  # each stretch's
    kinds: np.ndarray  # each stretch's
    sellers: np.ndarray  # each stretch's, from `sellers_of`
    calendar: Calendar

    def __len__(self) -> int:
        return len(self.kinds)


def find_stretches(
    index: SeriesIndex, price: np.ndarray, coin: float, without: Collection[str], method: str
) -> Stretches:
    """For "labelled", the index is that of `as_labelled`, and a new label starts a new run."""
    label = np.asarray(index.rows["label"] if method == "labelled" else np.zeros(len(price), "i1"))
    opens = np.diff(index.step, prepend=0) > quarter(index)
    opens[index.offsets[:-1]] = True
    moves = (np.diff(price, prepend=0) != 0) | (np.diff(label, prepend=label[0]) != 0)
    first = np.flatnonzero(opens | moves)
    offsets = np.append(np.flatnonzero(opens[first]), len(first))
    base = np.repeat(price[opens], np.diff(offsets))

    runs = np.zeros(len(first), RUN)
    runs["tick"] = np.rint(np.log(price[first] / base) / TICK)
    runs["rows"] = np.diff(first, append=len(price))
    runs["start"], runs["end"] = index.step[first], index.step[first + runs["rows"] - 1]
    runs["digit"] = -1 if "digits" in without else _last_digits(price[first], coin)
    runs["weekday"] = -1
    if index.calendar.unit == "day" and "weekdays" not in without:
        weekday = index.calendar.ordinal(index.times)[runs["start"]] % 7
        runs["weekday"] = np.where(index.follows[first], weekday, -1)
    runs["price"], runs["label"] = price[first], label[first]
    runs["was_sale"], runs["sale_odds"] = 0.5, LABEL_ODDS[runs["label"]]
    # A flagged sale may last any time, so it counts as unseen once it is too long for the model.
    latest = runs["start"] + index.calendar.steps(LONGEST_SALE) - 1
    np.minimum(runs["end"], latest, out=runs["end"], where=runs["label"] == FLAGGED)

    kinds = np.empty(len(offsets) - 1, np.int64)
    in_chunks(_describe, offsets, runs, kinds)
    if "kinds" in without:
        kinds[:] = CALM
    run_of_row, series = np.repeat(np.arange(len(runs)), runs["rows"]), index.series[opens]
    sellers = sellers_of(index)[series]
    return Stretches(runs, offsets, run_of_row, series, kinds, sellers, index.calendar)


def sellers_of(index: SeriesIndex) -> np.ndarray:
    """Each series' chain, or else its store, or else nothing."""
    sellers = np.full(len(index), "", object)
    for name in ("store", "chain"):
        if name in index.rows:
            names = index.rows[name].take(index.offsets[:-1])
            sellers = np.where(names.notna(), names.astype(str), sellers)
    return sellers


def usual_coin(price: np.ndarray) -> float:
    """The place, such as the cent, in which most prices have their last digit."""
    prices = price[np.diff(price, prepend=0) != 0, None]
    coins = 10.0 ** (np.floor(np.log10(np.median(prices))) - np.arange(5))
    whole = (_last_digits(prices, coins) >= 0).sum(axis=0)
    return coins[np.argmax(np.diff(whole, prepend=0))]


def _last_digits(price: np.ndarray, coin: np.ndarray | float) -> np.ndarray:
    count = np.rint(price / coin)
    return np.where(np.abs(price - count * coin) <= ROUNDING * price, count % 10, -1)


@kernel
def _describe(spans: np.ndarray, runs: np.ndarray, kinds: np.ndarray) -> None:
    for i, start, stop in spans:
        own, first_at = runs[start:stop], {0: 0}
        for t, run in enumerate(own):
            run.level = first_at.setdefault(run.tick, t)
            if t > 1 and own[t - 1].rows == 1 and abs(own[t - 1].tick - run.tick) <= NEAR:
                run.resumes = own[t - 2].tick == run.tick
        kinds[i] = kind_of(own)


@kernel
def kind_of(runs: np.ndarray) -> int:
    """A stretch's kind, from whether its moves last and how often its prices recur."""
    moves, rows = len(runs) - 1, runs["rows"].sum()
    if moves < FEWEST_MOVES:
        return CALM
    lasting = _variance_ratio(runs) - 0.5  # above zero, most moves last
    wanders = lasting > 3 / np.sqrt(moves)  # and that is not by chance
    repeats = rows - len(runs) + (runs["tick"][2:] == runs["tick"][:-2]).sum()
    if repeats > 0.2 * rows:
        if lasting <= 0 or moves <= 0.2 * rows:
            return CALM
        return WANDERING if wanders else BUSY
    if jitter(np.repeat(runs["tick"], runs["rows"]) * TICK) > 0.05:
        return WILD
    if not wanders:
        return NOISY
    return WANDERING if lasting > 1 else DRIFTING  # noise can pass for a walk, but not for a trend


@kernel
def _variance_ratio(runs: np.ndarray) -> float:
    """The mean square of four moves in a row, over four times that of one.

    It is 1 for a random walk, more in a trend, and under a half if moves are mostly undone. No
    move counts for more than the median one.
    """
    moves = np.diff(runs["tick"] * TICK)
    usual = median(np.abs(moves))
    moves = np.maximum(np.minimum(moves, usual), -usual)
    fours = moves[3:] + moves[2:-1] + moves[1:-2] + moves[:-3]
    return (fours**2).mean() / (4 * (moves**2).mean())
