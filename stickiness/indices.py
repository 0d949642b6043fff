"""Price indices of matched series."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from stickiness.checks import checked
from stickiness.errors import InputError, NotEnoughData, notice
from stickiness.panel.sample import select_series
from stickiness.panel.series import SeriesIndex, index_series, require
from stickiness.results import Labels, Result, described

BILATERAL = ["laspeyres", "paasche", "fisher", "tornqvist", "jevons"]
MULTILATERAL = {"geks": "fisher", "ccdi": "tornqvist", "geks_jevons": "jevons"}
NAMES = {name: name.capitalize() for name in BILATERAL} | {"tornqvist": "Törnqvist"}
NAMES |= {"geks": "GEKS", "ccdi": "CCDI", "geks_jevons": "GEKS-Jevons"}
Formula = Literal[
    "laspeyres", "paasche", "fisher", "tornqvist", "jevons", "geks", "ccdi", "geks_jevons"
]
Window = Annotated[int, Field(ge=2)] | None
Splice = Literal["mean", "movement", "window", "half"]
LABELS: Labels = {"time": "Time", "index": ("Index", ".3f"), "matched": "Series compared"}
BLOCK = 2**17  # pairs of times compared at once: few enough to stay in the processor's cache

# Σᵢ x[s, i] y[t, i] for each pair of times (s, t) that an index compares.
Cross = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _plain_name(formula: Any) -> str:
    return str(formula).lower().replace("ö", "o").replace("-", "_")


@checked
def price_index(
    panel: pd.DataFrame,
    formula: Annotated[Formula, BeforeValidator(_plain_name)] = "fisher",
    chained: bool = False,
    base: Any = None,
    pool_stores: bool = False,
    *,
    window: Window = None,
    splice: Splice = "mean",
    by: str | list[str] | None = None,
    column: str = "price",
) -> Result:
    """A price index, 1 at `base` (default: the first time), with the number of series `matched`.

    Each pair of times s and t is compared on the series sold at both:

        laspeyres  Σ pₜ qₛ / Σ pₛ qₛ         paasche  Σ pₜ qₜ / Σ pₛ qₜ
        fisher     √(laspeyres × paasche)   jevons   Π (pₜ / pₛ)^(1/n)
        tornqvist  Π (pₜ / pₛ)^((wₛ + wₜ)/2), for expenditure shares w
        geks       Πₖ (fisher(s, k) × fisher(k, t))^(1/T), over T times k

    `ccdi` and `geks_jevons` are GEKS over Törnqvist and over Jevons. The first three are equations
    3.1 and 3.2 of Hua (2017). `chained` multiplies the links between neighbouring times, which
    leaves GEKS unchanged.

    With a `window`, GEKS uses only that many times, and no value is revised once the first window
    is full. Each new window is joined to the last at a time that they share: the latest
    (`splice="movement"`), the earliest ("window"), the middle one ("half") or all ("mean").

    `by` gives an index for each value of those columns, and `column` indexes another price.
    """
    if window is None and splice != "mean":
        raise InputError("A splice joins windows. Give a window too, such as window=13.")
    if window and formula not in MULTILATERAL:
        raise InputError(f"A window needs one of these formulas: {', '.join(MULTILATERAL)}.")
    if pool_stores:
        panel = select_series(panel, pool_stores=True, min_coverage=0, min_prices=1)
    index = index_series(panel)
    compute = partial(_index, formula, chained, base, window, splice)
    sold = Basket.of(index, formula, column)
    if window and window > len(sold.times):
        notice(f"The window is longer than the {len(sold.times)} times, so values may be revised.")
    table = _by_group(compute, sold, [by] if isinstance(by, str) else by) if by else compute(sold)
    title = f"The {NAMES[formula]} index of {column}{', chained' if chained else ''}."
    notes = (f"Windows of {window} {{unit}}s, joined by the {splice} splice.",) if window else ()
    return described(table, panel, title, LABELS, notes=notes)


@checked
def index_table(
    panel: pd.DataFrame,
    *formulas: Formula,
    chained: bool = False,
    base: Any = None,
    pool_stores: bool = False,
    window: Window = None,
    splice: Splice = "mean",
    column: str = "price",
) -> Result:
    """Several of `price_index` side by side, against time, each under its printed name."""
    indices = {
        NAMES[name]: price_index(
            panel, name, chained, base, pool_stores, window=window, splice=splice, column=column
        )
        for name in formulas or ["jevons"]
    }
    table = pd.DataFrame({name: each.set_index("time")["index"] for name, each in indices.items()})
    return described(
        table,
        next(iter(indices.values())),
        f"{'Chained indices' if chained else 'Indices'} of {column}.",
        LABELS,
        draw="costs.indices",
        alt=f"Lines over time of indices: {', '.join(table)}.",
    )


@dataclass(frozen=True)
class Basket:
    """Times × series. A series that is not sold holds zeros, which drop it from every sum."""

    index: SeriesIndex
    times: pd.Index
    price: np.ndarray
    quantity: np.ndarray

    @classmethod
    def of(cls, index: SeriesIndex, formula: str, column: str) -> "Basket":
        price, quantity = index.values(column), np.array(1.0)
        if not formula.endswith("jevons"):
            try:
                quantity = index.values("quantity")
            except NotEnoughData as lack:
                other = "geks_jevons" if formula in MULTILATERAL else "jevons"
                raise NotEnoughData(f"{lack} {other!r} needs none.") from None
        times, sold = index.times[index.open], (price > 0) & (quantity > 0)
        cell, size = index.series * len(times) + index.column, len(index) * len(times)
        wide = [np.bincount(cell, np.where(sold, x, 0), size) for x in (price, quantity)]
        return cls(index, times, *(x.reshape(len(index), -1).T for x in wide)).part(slice(None))

    def part(self, series: Any) -> "Basket":
        """These series, at the times when any of them is sold."""
        price, quantity = self.price[:, series], self.quantity[:, series]
        seen = price.any(axis=1)
        if not seen.any():
            raise NotEnoughData("Nothing is sold at a positive price.")
        kept = slice(None) if seen.all() else seen
        return Basket(self.index, self.times[kept], price[kept], quantity[kept])


class Comparison:
    """Log indices from s to t with the weights of s. Reversed, they have the weights of t."""

    def __init__(self, sold: Basket, formula: str) -> None:
        self.sold, self.formula = sold, formula
        self.present = np.sign(sold.price)
        self.weight = self.present if formula == "jevons" else sold.price * sold.quantity
        if formula in ("jevons", "tornqvist"):
            self.log = np.log(sold.price + (1 - self.present))
            self.weighted_log = self.weight * self.log

    @np.errstate(invalid="ignore")  # two times with nothing in common give NaN
    def forward(self, cross: Cross) -> np.ndarray:
        total = cross(self.weight, self.present)
        if self.formula in ("jevons", "tornqvist"):
            return (cross(self.weight, self.log) - cross(self.weighted_log, self.present)) / total
        return np.log(cross(self.sold.quantity, self.sold.price) / total)

    def bilateral(self, cross: Cross) -> np.ndarray:
        early, late = self.forward(cross), -self.forward(lambda x, y: cross(y, x))
        return {"laspeyres": early, "paasche": late}.get(self.formula, (early + late) / 2)

    def block(self, starts: slice, ends: slice) -> np.ndarray:
        return self.forward(lambda x, y: x[starts] @ y[ends].T)


def _index(
    formula: str, chained: bool, base: Any, window: int | None, splice: Splice, sold: Basket
) -> pd.DataFrame:
    compare = Comparison(sold, MULTILATERAL.get(formula, formula))
    origin, count = _position(base, sold), len(sold.times)
    linked = bool(window) or (chained and formula in BILATERAL)

    def cross(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        if not linked:
            return y @ x[origin]
        return np.append(x[0] @ y[0], np.einsum("ti,ti->t", x[:-1], y[1:]))

    if formula in BILATERAL:
        level = compare.bilateral(cross).cumsum() if chained else compare.bilateral(cross)
    elif window and window < count:
        level = _spliced(_rolling_geks(compare, count, window), splice)
    else:
        level = _geks(compare, count)
    if np.isnan(level).any():
        raise _unmatched(compare, formula)
    matched = cross(compare.present, compare.present).astype(int)
    values = np.exp(level - level[origin])
    return pd.DataFrame({"time": sold.times, "index": values, "matched": matched})


def _geks(compare: Comparison, count: int) -> np.ndarray:
    """The mean over s of the log index from s to t, which is half of forward less backward."""
    level, rows = np.zeros(count), max(1, BLOCK // count)
    for start in range(0, count, rows):
        forward = compare.block(starts := slice(start, start + rows), slice(None))
        level += forward.sum(axis=0)
        level[starts] -= forward.sum(axis=1)
    return level / (2 * count)


def _rolling_geks(compare: Comparison, count: int, window: int) -> np.ndarray:
    """Windows × times within them: each window's log GEKS. Neighbours share their comparisons."""
    levels, together = [], max(window, 32)
    for first in range(0, count - window + 1, together):
        span = slice(first, first + together + window - 1)
        forward = compare.block(span, span)
        links = (forward - forward.T) / 2
        for start in range(len(links) - window + 1):
            own = slice(start, start + window)
            levels.append(links[own, own].mean(axis=0))
    return np.array(levels)


def _spliced(windows: np.ndarray, splice: Splice) -> np.ndarray:
    """Each step is the new window's change since a shared time, less the old window's."""
    new, old = windows[1:], windows[:-1]
    steps = (new[:, -1:] - new[:, :-1]) - (old[:, -1:] - old[:, 1:])
    shared = {"movement": -1, "window": 0, "half": steps.shape[1] // 2}
    step = steps.mean(axis=1) if splice == "mean" else steps[:, shared[splice]]
    return np.append(windows[0], windows[0, -1] + step.cumsum())


def _by_group(
    compute: Callable[[Basket], pd.DataFrame], sold: Basket, by: list[str]
) -> pd.DataFrame:
    """An index for each group that has one. A series belongs to the group of its first row."""
    index, found, faults = sold.index, [], []
    require(index.rows, *by)
    first_rows = index.rows[by].take(index.offsets[:-1]).reset_index(drop=True)
    for values, members in first_rows.groupby(by, dropna=False):
        try:
            table = compute(sold.part(members.index))
        except InputError as error:
            faults.append(f"{', '.join(map(str, values))}: {error}")
        else:
            found.append(table.assign(**dict(zip(by, values, strict=True)))[[*by, *table]])
    if not found:
        raise NotEnoughData(f"No group has an index. {faults[0]}")
    if faults:
        notice(f"No index for {len(faults)} of {len(faults) + len(found)} groups. {faults[0]}")
    return pd.concat(found, ignore_index=True)


def _unmatched(compare: Comparison, formula: str) -> NotEnoughData:
    """The error that names the nearest two times with nothing in common, and what would work."""
    present, times = compare.present, compare.sold.times
    for apart in range(1, len(times)):
        shared = np.einsum("ti,ti->t", present[:-apart], present[apart:])
        if not shared.all():
            break
    first, second = _printed(times[shared.argmin()]), _printed(times[shared.argmin() + apart])
    if apart == 1:
        remedy = "No index can cross that break. Take the times before it or after it."
    elif formula in MULTILATERAL:
        remedy = f"A rolling index can be computed, with window={apart} or less."
    else:
        remedy = "A chained index can be computed, with chained=True."
    return NotEnoughData(f"No product is sold at both {first} and {second}. {remedy}")


def _position(base: Any, sold: Basket) -> int:
    """Which of the times is the one that holds `base`."""
    if base is None:
        return 0
    times, calendar = sold.times, sold.index.calendar
    dated = isinstance(times, pd.DatetimeIndex)
    length = pd.DateOffset(days=calendar.days, months=calendar.months) if dated else 1
    try:
        moment = pd.Timestamp(str(base)) if dated else int(base)
        return int(np.flatnonzero((times <= moment) & (moment < times + length))[0])
    except (ValueError, TypeError, IndexError):
        span = f"{_printed(times[0])} to {_printed(times[-1])}"
        raise InputError(f"base must be a time with data, from {span}; got {base!r}.") from None


def _printed(time: Any) -> str:
    return str(time).removesuffix(" 00:00:00")
