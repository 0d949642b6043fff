"""Find the step that most rows keep to, and the time that each date belongs to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stickiness.panel.calendars import DAYS, DAYS_A_YEAR, MONTHS, Calendar

MONDAY = 4  # 5 January 1970
FEW = 0.05  # of neighbouring dates may share a step by accident
NEARLY_ALL = 0.9
ENOUGH_PAIRS = 20  # for a bare majority to outvote the rest


@dataclass(frozen=True)
class Grid:
    """Steps that start at ordinals `first`, `first` + length, …, each named by its `lag`-th day."""

    calendar: Calendar
    first: int = 0
    lag: int = 0
    usual: int | None = None  # the `place` that most dates have

    def number(self, dates: pd.Index) -> np.ndarray:
        return (self.calendar.ordinal(dates) - self.first) // self.calendar.length

    def time(self, dates: pd.Index) -> pd.Index:
        """The time that stands for each date's step."""
        ordinal = self.first + self.number(dates) * self.calendar.length + self.lag
        return pd.Index(
            ordinal.astype("M8[M]" if self.calendar.months else "M8[D]").astype("M8[us]")
        )

    def place(self, dates: pd.Index) -> np.ndarray:
        """Where in its step each date lies. Every month's last day is in one place."""
        within = (self.calendar.ordinal(dates) - self.first) % self.calendar.length
        if not self.calendar.months:
            return within
        return 31 * within + np.where(dates.is_month_end, 31, dates.day) - 1


@dataclass(frozen=True)
class Fit:
    """How a grid suits the pairs of neighbouring dates in a series, as shares of them."""

    grid: Grid
    crowded: float  # in one step
    adjacent: float  # one step apart
    regular: float  # one step apart, and both in the usual place
    punctual: float  # the share of dates in the usual place


class Dates:
    """The distinct dates of some series, in order, as columns `series` and `day`."""

    def __init__(self, seen: pd.DataFrame) -> None:
        if seen["series"].is_unique:  # no series has two dates, so take them all as one
            seen = seen.drop_duplicates("day").sort_values("day").assign(series=0)
        codes, self.days = pd.factorize(seen["day"], sort=True)
        paired = np.diff(seen["series"]) == 0
        self.earlier, self.later = codes[:-1][paired], codes[1:][paired]
        self.rows = np.bincount(codes)

    def gaps(self, calendar: Calendar) -> np.ndarray:
        ordinal = calendar.ordinal(self.days)
        return ordinal[self.later] - ordinal[self.earlier]

    def fit(self, calendar: Calendar) -> Fit:
        """The grid of this step that suits the dates best."""
        grid = self._month_grid(calendar) if calendar.months else self._day_grid(calendar)
        place, number = grid.place(self.days), grid.number(self.days)
        usual = int(np.bincount(place, self.rows).argmax())
        punctual = float(np.average(place == usual, weights=self.rows))
        if punctual > 0.5:
            grid = Grid(calendar, grid.first, 0 if calendar.months else usual, usual)
        apart = number[self.later] - number[self.earlier]
        on_time = (place[self.earlier] == usual) & (place[self.later] == usual)
        crowded, adjacent, regular = (
            x.sum() / max(len(x), 1) for x in (apart == 0, apart == 1, (apart == 1) & on_time)
        )
        return Fit(grid, crowded, adjacent, regular, punctual)

    def _month_grid(self, calendar: Calendar) -> Grid:
        """Calendar quarters and years, unless the dates are the first days of others."""
        starts = self.rows * self.days.is_month_start
        if starts.sum() <= self.rows.sum() / 2:
            return Grid(calendar)
        phases = calendar.ordinal(self.days) % calendar.months
        return Grid(calendar, int(np.bincount(phases, starts).argmax()))

    def _day_grid(self, calendar: Calendar) -> Grid:
        """Cut where fewest dates share a step: far from the usual day, or else on Mondays."""
        length, ordinal = calendar.days, calendar.ordinal(self.days)
        phases = np.bincount(ordinal % length, self.rows, length)
        centred = phases.max() > phases.sum() / 2
        best = int(phases.argmax()) - (length - 1) // 2 if centred else MONDAY
        near = self.gaps(calendar) < length
        early, late = ordinal[self.earlier[near]], ordinal[self.later[near]]

        def cost(first: int) -> tuple[int, int]:
            crowded = int(np.sum((early - first) // length == (late - first) // length))
            return crowded if not centred or crowded > FEW * len(near) else 0, abs(first - best)

        return Grid(calendar, min(range(best - length // 2, best + length // 2 + 1), key=cost))


def own_step(dates: Dates, till: bool) -> Fit:
    """The step that most neighbouring dates keep to. Failing any longer one, it is the day.

    A till's lines come whenever someone buys, so only a clear schedule counts for them.
    """
    pairs = len(dates.earlier)
    if not pairs:
        return dates.fit(Calendar.named("week"))

    def suits(fit: Fit) -> bool:
        unit = fit.grid.calendar.unit
        if fit.regular > 0.5 and (fit.crowded <= FEW or (pairs >= ENOUGH_PAIRS and not till)):
            return True
        if fit.crowded > FEW or unit not in DAYS | MONTHS:
            return False
        if fit.punctual >= NEARLY_ALL or fit.adjacent > (NEARLY_ALL if till else 0.5):
            return True
        return unit in ("week", "month") and not fit.crowded and not till

    def merit(fit: Fit) -> tuple[float, float, bool, float]:
        calendar = fit.grid.calendar
        adjacent = round(fit.adjacent, 2) if fit.adjacent > 0.5 else 0
        return adjacent, round(fit.punctual, 2), bool(calendar.months), -calendar.per_year

    fits = filter(suits, map(dates.fit, _candidates(dates)))
    return max(fits, key=merit, default=None) or dates.fit(Calendar.named("day"))


def _candidates(dates: Dates) -> set[Calendar]:
    """The named steps, and the commonest gap, if they are not much longer than the median gap."""
    days, months = (dates.gaps(Calendar.named(unit)) for unit in ("day", "month"))
    if len(days) < 3:  # too few to show anything less usual
        steps = set(map(Calendar.named, ["week", "month", "year"]))
    else:
        steps = set(map(Calendar.named, DAYS | MONTHS))
        steps.add(Calendar(days=int(np.bincount(days).argmax())))
        steps.add(Calendar(months=int(np.bincount(months).argmax()) or 1))
    longest = min(1.3 * np.median(days), DAYS_A_YEAR)
    return {step for step in steps if 1 < DAYS_A_YEAR / step.per_year <= longest}
