"""Price indices of matched series."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field
from scipy.sparse import csr_array, issparse

from stickiness.checks import checked
from stickiness.errors import InputError, NotEnoughData, notice
from stickiness.panel.sample import select_series
from stickiness.panel.series import SeriesIndex, index_series, require
from stickiness.regular.facts.changes import numbers
from stickiness.results import Labels, Result, described

BILATERAL = ["laspeyres", "paasche", "fisher", "tornqvist", "jevons"]
MULTILATERAL = {"geks": "fisher", "ccdi": "tornqvist", "geks_jevons": "jevons"}
NAMES = {name: name.capitalize() for name in BILATERAL} | {"tornqvist": "Törnqvist"}
NAMES |= {"geks": "GEKS", "ccdi": "CCDI", "geks_jevons": "GEKS-Jevons"}
Formula = Literal[
    "laspeyres", "paasche", "fisher", "tornqvist", "jevons", "geks", "ccdi", "geks_jevons"
]
# "GEKS-Jevons" and "Törnqvist" are read too.
AnySpelling = BeforeValidator(lambda x: str(x).lower().replace("ö", "o").replace("-", "_"))
Window = Annotated[int, Field(ge=2)] | None
Splice = Literal["mean", "movement", "window", "half"]
LABELS: Labels = {"index": ("Index", ".3f"), "matched": "Series compared"}
BLOCK = 2**17  # pairs of times compared at once: few enough to stay in the processor's cache
MOST_CELLS = 3  # for each price, in a dense matrix. A panel with more is held sparse

# Σᵢ x[s, i] y[t, i] for each pair of times (s, t) that an index compares.
Cross = Callable[[Any, Any], np.ndarray]


@checked
def price_index(
    panel: pd.DataFrame,
    formula: Annotated[Formula, AnySpelling] = "fisher",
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

    `by` gives an index for each value of those columns, and `column` indexes another price. On a
    calendar coarser than the data's own, the price is the `unit_value`.
    """
    if window is None and splice != "mean":
        raise InputError("A splice joins windows. Give a window too, such as window=13.")
    if window and formula not in MULTILATERAL:
        raise InputError(f"A window needs one of these formulas: {', '.join(MULTILATERAL)}.")
    if pool_stores:
        panel = select_series(panel, pool_stores=True, min_coverage=0, min_prices=1)
    index = index_series(panel)
    sold = _sold(index, formula, column)
    if window and window > index.open.sum():
        notice(f"The window is longer than the {index.open.sum()} times, so values may be revised.")

    def compute(sold: pd.DataFrame) -> pd.DataFrame:
        compare = _Comparison(sold, index.times, MULTILATERAL.get(formula, formula))
        origin = 0 if base is None else _position(base, compare.times, index)

        def cross(x: Any, y: Any) -> np.ndarray:
            if window or (chained and formula in BILATERAL):
                return np.append(_products(x[:1], y[:1]), _row_by_row(x[:-1], y[1:]))
            return _products(x[[origin]], y)[0]

        if formula in BILATERAL:
            level = compare.bilateral(cross).cumsum() if chained else compare.bilateral(cross)
        elif window and window < len(compare.times):
            level = compare.rolling_geks(window, splice)
        else:
            level = compare.geks()
        if np.isnan(level).any():
            raise _unmatched(compare, formula)
        table = pd.DataFrame({"time": compare.times, "index": np.exp(level - level[origin])})
        return table.assign(matched=cross(compare.present, compare.present).astype(int))

    names = [by] if isinstance(by, str) else by
    table = _by_group(compute, index, sold, names) if names else compute(sold)
    title = f"The {NAMES[formula]} index of {column}{', chained' if chained else ''}."
    notes = (f"Windows of {window} {{unit}}s, joined by the {splice} splice.",) if window else ()
    return described(table, panel, title, LABELS, notes=notes, single_series=len(index) == 1)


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
    options: Any = {"window": window, "splice": splice, "column": column}
    indices = {}
    for name in formulas or ("jevons",):
        found = price_index(panel, name, chained, base, pool_stores, **options)
        indices[NAMES[name]] = found.set_index("time")["index"]
    title = f"{'Chained indices' if chained else 'Indices'} of {column}."
    alt = f"Lines over time of indices: {', '.join(indices)}."
    result = described(pd.DataFrame(indices), found, title, LABELS, details={"axis": "index"})
    return result.but(draw="basic.lines", alt=alt, single_series=found.about.single_series)


def _sold(index: SeriesIndex, formula: str, column: str) -> pd.DataFrame:
    """The series, step, price and quantity of each row in which something was sold."""
    price = index.paid() if column == "price" else numbers(index, column)
    quantity = np.ones(len(price))
    if not formula.endswith("jevons"):
        try:
            quantity = index.values("quantity")
        except NotEnoughData as lack:
            other = "geks_jevons" if formula in MULTILATERAL else "jevons"
            raise NotEnoughData(f"{lack} {other!r} needs none.") from None
    rows = {"series": index.series, "step": index.step, "price": price, "quantity": quantity}
    sold = pd.DataFrame(rows, copy=False)[(price > 0) & (quantity > 0)]
    if sold.empty:
        raise NotEnoughData("Nothing is sold at a positive price.")
    return sold


class _Comparison:
    """Log indices from s to t with the weights of s. Reversed, they have the weights of t.

    Its matrices are times × series. What is not sold is zero, and so drops out of every sum.
    """

    def __init__(self, sold: pd.DataFrame, times: pd.Index, formula: str) -> None:
        series, step, price, quantity = (column.to_numpy() for _, column in sold.items())
        seen = np.bincount(step, minlength=len(times)) > 0
        self.formula, self.times = formula, times[seen]
        owner = np.cumsum(np.diff(series, prepend=series[0]) > 0)
        shape = len(self.times), owner[-1] + 1
        cells = owner * shape[0] + (seen.cumsum() - 1)[step]
        self.price, self.quantity = _matrix(price, cells, shape), _matrix(quantity, cells, shape)
        self.present = (self.price > 0).astype(float)
        self.weight = self.present if formula == "jevons" else self.price * self.quantity
        if formula in ("jevons", "tornqvist"):
            self.log = _matrix(np.log(price), cells, shape)
            self.weighted_log = self.weight * self.log

    @np.errstate(invalid="ignore")  # two times with nothing in common give NaN
    def forward(self, cross: Cross) -> np.ndarray:
        total = cross(self.weight, self.present)
        if self.formula in ("jevons", "tornqvist"):
            return (cross(self.weight, self.log) - cross(self.weighted_log, self.present)) / total
        return np.log(cross(self.quantity, self.price) / total)

    def bilateral(self, cross: Cross) -> np.ndarray:
        early, late = self.forward(cross), -self.forward(lambda x, y: cross(y, x))
        return {"laspeyres": early, "paasche": late}.get(self.formula, (early + late) / 2)

    def block(self, starts: slice, ends: slice) -> np.ndarray:
        return self.forward(lambda x, y: _products(x[starts], y[ends]))

    def geks(self) -> np.ndarray:
        """The mean over s of the log index from s to t, which is half of forward less backward."""
        level, rows = np.zeros(len(self.times)), max(1, BLOCK // len(self.times))
        for start in range(0, len(level), rows):
            forward = self.block(starts := slice(start, start + rows), slice(None))
            level += forward.sum(axis=0)
            level[starts] -= forward.sum(axis=1)
        return level / (2 * len(level))

    def rolling_geks(self, window: int, splice: Splice) -> np.ndarray:
        """Each step is the new window's change since a shared time, less the old window's."""
        levels, together = [], max(window, 32)  # neighbouring windows share their comparisons
        for first in range(0, len(self.times) - window + 1, together):
            span = slice(first, first + together + window - 1)
            forward = self.block(span, span)
            for start in range(len(forward) - window + 1):
                own = forward[start : start + window, start : start + window]
                levels.append((own - own.T).mean(axis=0) / 2)
        new, old = np.array(levels[1:]), np.array(levels[:-1])
        steps = (new[:, -1:] - new[:, :-1]) - (old[:, -1:] - old[:, 1:])
        shared = {"movement": -1, "window": 0, "half": steps.shape[1] // 2}
        step = steps.mean(axis=1) if splice == "mean" else steps[:, shared[splice]]
        return np.append(levels[0], levels[0][-1] + step.cumsum())


def _matrix(values: np.ndarray, cells: np.ndarray, shape: tuple[int, int]) -> Any:
    """Dense where that takes little more room than the values, else sparse. Cells go by column."""
    size = shape[0] * shape[1]
    if size > MOST_CELLS * len(values):
        return csr_array((values, np.unravel_index(cells, shape, order="F")), shape)
    return np.bincount(cells, values, size).reshape(shape, order="F")


def _products(x: Any, y: Any) -> np.ndarray:
    """Each row of `x` times each row of `y`."""
    products = x @ y.T
    return products.toarray() if issparse(products) else products


def _row_by_row(x: Any, y: Any) -> np.ndarray:
    return (x * y).sum(axis=1) if issparse(x) else np.einsum("ti,ti->t", x, y)


def _by_group(compute: Any, index: SeriesIndex, sold: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """An index for each group that has one. A series belongs to the group of its first row."""
    require(index.rows, *by)
    found, faults, groups = {}, [], index.rows[by].take(index.offsets[sold["series"]])
    for values, members in sold.groupby([groups[name].array for name in by], dropna=False):
        try:
            found[values] = compute(members)
        except InputError as error:
            faults.append(f"{', '.join(map(str, values))}: {error}")
    if not found:
        raise NotEnoughData(f"No group has an index. {faults[0]}")
    if faults:
        notice(f"No index for {len(faults)} of {len(faults) + len(found)} groups. {faults[0]}")
    return pd.concat(found, names=by).reset_index(by).reset_index(drop=True)


def _unmatched(compare: _Comparison, formula: str) -> NotEnoughData:
    """The error that names the nearest two times with nothing in common, and what would work."""
    present, times = compare.present, compare.times
    for apart in range(1, len(times)):
        shared = _row_by_row(present[:-apart], present[apart:])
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


def _position(base: Any, times: pd.Index, index: SeriesIndex) -> int:
    """Which of the times is the one that holds `base`."""
    dated, calendar = isinstance(times, pd.DatetimeIndex), index.calendar
    length = pd.DateOffset(days=calendar.days, months=calendar.months) if dated else 1
    try:
        moment = pd.Timestamp(str(base)) if dated else int(base)
        return int(np.flatnonzero((times <= moment) & (moment < times + length))[0])
    except (ValueError, TypeError, IndexError):
        span = f"{_printed(times[0])} to {_printed(times[-1])}"
        raise InputError(f"base must be a time with data, from {span}; got {base!r}.") from None


def _printed(time: Any) -> str:
    return str(time).removesuffix(" 00:00:00")
