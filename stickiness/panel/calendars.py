"""A panel's calendar: the step between its times, and the times at which nobody has a price.

The step is named in every row, in the column `calendar`, because a merge drops `attrs`.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stickiness.errors import InputError, notice, unknown

DAYS_A_YEAR = 365.25
DAYS = {"day": 1, "week": 7, "fortnight": 14, "four_weeks": 28}
MONTHS = {"month": 1, "two_months": 2, "quarter": 3, "half_year": 6, "year": 12}


@dataclass(frozen=True)
class Calendar:
    """A step of so many `days`, or of so many `months`."""

    days: int = 0
    months: int = 0
    closed: str = ""  # the `ordinal` of each closed time: one text, since pandas copies attrs often

    @classmethod
    def named(cls, unit: str, closed: str = "") -> "Calendar":
        """The calendar whose `unit` this is."""
        if other := re.fullmatch(r"([1-9]\d*)_(days|months)", unit):
            return cls(closed=closed, **{other[2]: int(other[1])})
        if unit not in DAYS | MONTHS:
            raise unknown("calendar", unit, DAYS | MONTHS)
        return cls(DAYS.get(unit, 0), MONTHS.get(unit, 0), closed)

    @property
    def length(self) -> int:
        """The step, in whichever of days and months it counts."""
        return self.months or self.days

    @property
    def unit(self) -> str:
        """The step's name, such as `week`, `four_weeks` or `10_days`."""
        names, base = (MONTHS, "months") if self.months else (DAYS, "days")
        return next((x for x in names if names[x] == self.length), f"{self.length}_{base}")

    @property
    def noun(self) -> str:
        """The step in prose. Its plural always adds an s."""
        return re.sub(r"_(\w+)s", r"-\1 period", self.unit).replace("_", "-")

    @property
    def per_year(self) -> float:
        return 12 / self.months if self.months else DAYS_A_YEAR / self.days

    @property
    def shows_sales(self) -> bool:
        """Whether prices are seen often enough to tell a sale from a change: monthly at least."""
        return self.per_year >= 12

    def steps(self, weeks: float, least: int = 1) -> int:
        """A number of weeks, in whole steps."""
        return max(least, round(weeks * self.per_year * 7 / DAYS_A_YEAR))

    def ordinal(self, times: pd.Index) -> np.ndarray:
        """Dates as counts of days, or of months, from 1970. Numbered times count themselves."""
        if not isinstance(times, pd.DatetimeIndex):
            return times.to_numpy(np.int64)
        return times.tz_localize(None).to_numpy("M8[M]" if self.months else "M8[D]").view(np.int64)

    def span(self, seen: pd.Index) -> pd.Index:
        """Every time from the first that is `seen` to the last."""
        if not isinstance(seen, pd.DatetimeIndex):
            return pd.RangeIndex(seen.min(), seen.max() + 1)
        step = f"{self.months}MS" if self.months else f"{self.days}D"
        return pd.date_range(seen.min(), seen.max(), freq=step, unit=seen.unit)

    def closed_outside(self, seen: pd.Index) -> "Calendar":
        """This step, closed at every time between those `seen`."""
        closed = self.ordinal(self.span(seen).difference(seen))
        return Calendar(self.days, self.months, " ".join(map(str, closed)))

    def is_closed(self, times: pd.Index) -> np.ndarray:
        return np.isin(self.ordinal(times), np.array(self.closed.split(), np.int64))

    def mark(self, panel: pd.DataFrame) -> pd.DataFrame:
        """`panel`, on this calendar."""
        names = pd.Categorical.from_codes(np.zeros(len(panel), np.int8), pd.Index([self.unit]))
        marked = panel.assign(calendar=names)
        marked.attrs |= {"unit": self.unit, "closed": self.closed}
        return marked


def calendar_of(panel: pd.DataFrame) -> Calendar:
    """The calendar that the panel was read on, or else the coarsest that fits its times."""
    return place(panel)[0]


def place(panel: pd.DataFrame) -> tuple[Calendar, pd.Index, np.ndarray]:
    """The panel's calendar, every time from its first to its last, and each row's among them."""
    time, unit = panel["time"], stated_unit(panel)
    if time.dtype.kind not in "iuM" or time.hasnans:
        raise InputError("time must hold dates or week numbers. Pass the data through read_prices.")
    knows_closed = "closed" in panel.attrs and panel.attrs.get("unit") == unit
    if unit and knows_closed and time.dtype.kind != "M":  # numbers need no looking up
        numbers = time.to_numpy(np.int64)
        times = pd.RangeIndex(numbers.min(), numbers.max() + 1)
        return Calendar.named(unit, panel.attrs["closed"]), times, numbers - times.start
    codes, seen = pd.factorize(time, sort=True)
    calendar = Calendar.named(unit, panel.attrs.get("closed", "")) if unit else _coarsest(seen)
    times = calendar.span(seen)
    position = times.get_indexer(seen)
    if position.min() < 0:
        raise InputError(
            f"The panel goes by the {calendar.noun}, and {seen[position.argmin()]} starts none. "
            "Pass it through read_prices, with the frequency that you want."
        )
    if not knows_closed:
        calendar = calendar.closed_outside(seen)
    return calendar, times, position.astype(np.int64)[codes]


def stated_unit(panel: pd.DataFrame) -> str | None:
    """The step that a frame says it has. A merge of two panels gives their columns a suffix."""
    units: set[str] = set()
    for name in panel.columns.intersection(["calendar", "calendar_x", "calendar_y"]):
        named = panel[name].astype("category").cat.categories
        units.update(map(str, named if len(named) == 1 else panel[name].dropna().unique()))
    if len(units) > 1:
        raise InputError(
            f"The panel mixes calendars ({', '.join(sorted(units))}). "
            "Read its parts with one frequency."
        )
    return units.pop() if units else panel.attrs.get("unit")


def _coarsest(seen: pd.Index) -> Calendar:
    if not isinstance(seen, pd.DatetimeIndex):
        notice(
            "These numbered times are taken as weeks. If they are not, keep the panel's calendar "
            'column, or add one, as in panel.assign(calendar="day").'
        )
        return Calendar(days=7)
    if len(seen) == 1:
        return Calendar(days=7)
    if seen.is_month_start.all():
        return Calendar(months=int(np.gcd.reduce(np.diff(Calendar(months=1).ordinal(seen)))))
    return Calendar(days=max(1, int(np.gcd.reduce(np.diff(Calendar(days=1).ordinal(seen))))))
