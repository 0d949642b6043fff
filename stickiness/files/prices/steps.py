"""Find the step that most rows keep to, and the day on which a shop's weeks start.

That is the day on which it changes its prices. Weeks cut on another make two changes of one.
"""

from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd

from stickiness.files.prices.layouts import KEYS
from stickiness.files.sql import Database
from stickiness.panel.calendars import DAYS, DAYS_A_YEAR, MONTHS, Calendar
from stickiness.parameters import Parameters, Weekday

MONDAY = 4  # 5 January 1970
FEW = 0.05  # of neighbouring dates may share a step by accident
NEARLY_ALL = 0.9
ENOUGH_PAIRS = 20  # for a bare majority to outvote the rest
WEEKDAYS: tuple[str, ...] = get_args(Weekday)
FULL_CHANGE = 0.1  # in logs. Smaller ones count for less, since many are noise in unit values
CLEAR_LEAD = 1.25
LARGE = 1_000_000  # rows
MOST_ROWS = 32_000_000  # to look at for the day on which prices change
FEWEST_DAYS = 14
ONE_IN = 8  # series is looked at
VECTOR = 2048  # rows, in which DuckDB streams a result


@dataclass
class Grid:
    """Steps that start at ordinals `first`, `first` + length, …, and how they suit some dates."""

    calendar: Calendar
    first: int = 0
    usual: int | None = None  # the `place` that most dates have
    on_day: float = 0  # the share of dates in that place
    crowded: float = 0  # the share of a series' neighbouring dates that are in one step,
    adjacent: float = 0  # that are one step apart,
    adjacent_on_day: float = 0  # and that are so with both in the usual place

    def number(self, dates: pd.Index) -> np.ndarray:
        return (self.calendar.ordinal(dates) - self.first) // self.calendar.length

    def time(self, dates: pd.Index) -> pd.Index:
        """The time that stands for each date's step: its first month, or its usual day."""
        unit, lag = ("M8[M]", 0) if self.calendar.months else ("M8[D]", self.usual or 0)
        ordinal = self.first + self.number(dates) * self.calendar.length + lag
        return pd.Index(ordinal.astype(unit).astype("M8[us]"))

    def place(self, dates: pd.Index) -> np.ndarray:
        """Where in its step each date lies. Every month's last day is in one place."""
        within = (self.calendar.ordinal(dates) - self.first) % self.calendar.length
        if not self.calendar.months:
            return within
        return 31 * within + np.where(dates.is_month_end, 31, dates.day) - 1


class Dates:
    """The distinct dates of some series, in order, as columns `series` and `day`."""

    def __init__(self, seen: pd.DataFrame) -> None:
        if seen["series"].is_unique:  # no series has two dates, so take them all as one
            seen = seen.drop_duplicates("day").sort_values("day").assign(series=0)
        codes, self.days = pd.factorize(seen["day"], sort=True)
        paired = np.diff(seen["series"]) == 0
        self.pairs = np.stack([codes[:-1][paired], codes[1:][paired]])  # earlier, and later
        self.rows = np.bincount(codes)

    def own_step(self, till: bool = False) -> Grid:
        """The step that most neighbouring dates keep to. Failing any longer one, it is the day.

        A till's lines come whenever someone buys, so only a clear schedule counts for them.
        """
        days, months = self._gaps(Calendar(days=1)), self._gaps(Calendar(months=1))
        if not len(days):
            return self.fit(Calendar.named("week"))
        steps = set(map(Calendar.named, ["week", "month", "year"]))
        if len(days) > 2:  # enough to show a less usual step, such as the commonest gap
            steps.update(map(Calendar.named, DAYS | MONTHS))
            steps.add(Calendar(days=int(np.bincount(days).argmax())))
            steps.add(Calendar(months=int(np.bincount(months).argmax()) or 1))

        def suits(x: Grid) -> bool:
            can_outvote = len(days) >= ENOUGH_PAIRS and not till
            if x.adjacent_on_day > 0.5 and (x.crowded <= FEW or can_outvote):
                return True
            if x.crowded > FEW or x.calendar.unit not in DAYS | MONTHS:
                return False
            if x.on_day >= NEARLY_ALL or x.adjacent > (NEARLY_ALL if till else 0.5):
                return True
            return x.calendar.unit in ("week", "month") and not x.crowded and not till

        def merit(x: Grid) -> tuple[float, float, bool, float]:
            adjacent = round(x.adjacent, 2) if x.adjacent > 0.5 else 0
            return adjacent, round(x.on_day, 2), bool(x.calendar.months), -x.calendar.per_year

        longest = min(1.3 * np.median(days), DAYS_A_YEAR)
        grids = (self.fit(step) for step in steps if 1 < DAYS_A_YEAR / step.per_year <= longest)
        return max(filter(suits, grids), key=merit, default=None) or self.fit(Calendar(days=1))

    def fit(self, calendar: Calendar) -> Grid:
        """The grid of this step that suits the dates best."""
        grid = Grid(calendar, self._first(calendar))
        place, (early, late) = grid.place(self.days), grid.number(self.days)[self.pairs]
        usual = int(np.bincount(place, self.rows).argmax())
        grid.on_day = float(np.average(place == usual, weights=self.rows))
        grid.usual = usual if grid.on_day > 0.5 else None
        is_next, on_time = late == early + 1, (place[self.pairs] == usual).all(axis=0)
        shares = (x.sum() / max(len(x), 1) for x in (late == early, is_next, is_next & on_time))
        grid.crowded, grid.adjacent, grid.adjacent_on_day = shares
        return grid

    def _gaps(self, calendar: Calendar) -> np.ndarray:
        early, late = calendar.ordinal(self.days)[self.pairs]
        return late - early

    def _first(self, calendar: Calendar) -> int:
        """Where steps start. Months make calendar quarters, unless the dates start others.

        Days are cut where fewest dates share a step: far from the usual day, or else on Mondays.
        """
        length, ordinal = calendar.length, calendar.ordinal(self.days)
        if calendar.months:
            starts = np.bincount(ordinal % length, self.rows * self.days.is_month_start)
            return int(starts.argmax()) if starts.sum() > self.rows.sum() / 2 else 0
        phases = np.bincount(ordinal % length, self.rows, length)
        centred = phases.max() > phases.sum() / 2
        best = int(phases.argmax()) - (length - 1) // 2 if centred else MONDAY
        early, late = ordinal[self.pairs]
        near = late - early < length

        def cost(first: int) -> tuple[int, int]:
            crowded = int(np.sum((early[near] - first) // length == (late[near] - first) // length))
            return crowded if not centred or crowded > FEW * len(near) else 0, abs(first - best)

        return min(range(best - length // 2, best + length // 2 + 1), key=cost)


def change_day(seen: pd.DataFrame, usual: int = MONDAY) -> int:
    """The ordinal, from 0 to 6, at which a cut parts most changes in `price` between two days.

    `seen` has a row for each series and day, in order. The `usual` day stands unless another
    clearly parts more.
    """
    day = Calendar.named("day").ordinal(pd.Index(seen["day"]))
    near = (np.diff(seen["series"]) == 0) & (np.diff(day) < 7)
    weight = np.minimum(np.abs(np.diff(np.log(seen["price"]))) / FULL_CHANGE, 1)[near] ** 2
    cuts = np.arange(7)[:, None]
    parted = (day[:-1][near] - cuts) // 7 != (day[1:][near] - cuts) // 7
    score = parted @ weight
    is_open = np.isin(np.arange(7), day % 7)  # a closed Sunday ties with the Monday after it
    best = max(range(7), key=lambda cut: (score[cut], is_open[cut]))
    disputed = weight[parted[best] != parted[usual]]
    beyond_chance = score[best] - score[usual] > 1.5 * np.linalg.norm(disputed)
    return best if beyond_chance and score[best] > CLEAR_LEAD * score[usual] else usual


def first_day(seen: pd.DataFrame, settings: Parameters) -> int:
    """The ordinal that starts the weeks: the user's day, the only one, or that of changes."""
    if settings.week_start != "auto":
        return (MONDAY + WEEKDAYS.index(settings.week_start)) % 7
    weekdays = seen["day"].dt.weekday.unique()
    return (MONDAY + int(weekdays[0])) % 7 if len(weekdays) == 1 else change_day(seen)


def early_week_start(db: Database, rows: str, settings: Parameters) -> int | None:
    """The `first_day` of valid `rows`, if they are so many that it pays to sum weeks at once."""
    types = dict(db.sql(f"SELECT #1, #2 FROM (DESCRIBE FROM {rows})").fetchall())
    by_week = settings.frequency in ("auto", "week") and settings.observed != "changes"
    if not by_week or types.get("time") != "DATE":
        return None
    stream = db.execute(f"""SELECT hash({", ".join(key for key in KEYS if key in types)}) AS series,
        time AS day, price FROM {rows} WHERE day IS NOT NULL""")
    count, parts, span = 0, [], pd.Series([], dtype="M8[us]")
    while len(part := stream.fetch_df_chunk(1 + LARGE // 4 // VECTOR)):
        if not count:
            bucket = (part["series"] % ONE_IN).min()
        parts.append(part[part["series"] % ONE_IN == bucket])
        count, span = count + len(part), pd.concat([span, part["day"]]).agg(["min", "max"])
        is_enough = (span["max"] - span["min"]).days >= FEWEST_DAYS or settings.week_start != "auto"
        if count >= (LARGE if is_enough else MOST_ROWS):
            seen = pd.concat(parts).groupby(["series", "day"], as_index=False).max()
            are_days = (seen.groupby("series")["day"].diff().dt.days < 4).any()  # and not weeks
            return first_day(seen, settings) if are_days else None
    return None
