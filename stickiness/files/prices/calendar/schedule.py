"""Settle the calendar, once: from the user's settings and the dates of a sample of series."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.calendar.dated import Dated
from stickiness.files.prices.calendar.logs import refuse_log
from stickiness.files.prices.calendar.steps import Dates, Grid, own_step
from stickiness.files.prices.calendar.weeks import change_day, ordinal_of, weekday_of
from stickiness.panel.calendars import DAYS, DAYS_A_YEAR, MONTHS, Calendar
from stickiness.parameters import Parameters

MAX_TIMES = 20_000  # steps from the first time to the last
MOST_STRAYS = 0.25  # of the prices
REPEATS = 1.1  # rows a series and day, above which they are a till's lines
STEADY = 6  # gaps of like length in a row, which make a calendar
DAILY = Calendar(days=1)


@dataclass(frozen=True)
class Evidence:
    """What the files show of their calendar."""

    seen: pd.DataFrame  # `series`, `day`, `price` and `rows`, in order, for a sample of series
    label: str
    clock: str  # what whole numbers count, if their column says
    unit: str | None  # the calendar that the files state
    till: bool
    explained: bool  # whether some unused column might say why rows repeat
    sells: bool  # whether there are quantities
    gathered_from: int | None  # the day on which days were already summed into weeks

    @classmethod
    def of(cls, dated: Dated, seen: pd.DataFrame) -> "Evidence":
        starts = {x.gathered_from: x.label for x in dated.parts if x.gathered_from is not None}
        if len(starts) > 1:
            files = " and ".join(list(starts.values())[:2])
            raise InputError(f"{files} change their prices on different weekdays. Set week_start.")
        sells, repeats = "quantity" in dated.columns, seen["rows"].mean() > REPEATS
        return cls(
            seen=seen,
            label=dated.label,
            clock=dated.parts[0].plan.clock,
            unit=dated.parts[0].plan.unit,
            till=any(part.plan.till for part in dated.parts) or (sells and repeats),
            explained=bool(dated.ignored),
            sells=sells,
            gathered_from=next(iter(starts), None),
        )


@dataclass(frozen=True)
class Schedule:
    calendar: Calendar
    times: pd.Series  # by stamp
    week_start: str | None = None  # if days are summed into weeks
    astray: list[str] = field(default_factory=list)  # stamps off the day that most rows keep to
    takes_last: bool = False  # whether a time has its last price, and not the unit value of all


def schedule(days: pd.Series, evidence: Evidence, settings: Parameters) -> Schedule:
    """The calendar for `days`, which gives each stamp's date or number."""
    numbered = days.dtype.kind == "i"
    found = (_numbered if numbered else _dated)(days, evidence, settings)
    span = found.calendar.ordinal(pd.Index([found.times.min(), found.times.max()]))
    if (span[1] - span[0]) // (1 if numbered else found.calendar.length) >= MAX_TIMES:
        first, last = (stamp.replace("#", " ").strip() for stamp in (days.idxmin(), days.idxmax()))
        raise InputError(
            f"The data run from {first} to {last}, which is over the limit of {MAX_TIMES:,} "
            f"{found.calendar.noun}s. Correct the date, or choose a longer frequency."
        )
    return found


def _dated(days: pd.Series, evidence: Evidence, settings: Parameters) -> Schedule:
    dates, index = Dates(evidence.seen), pd.Index(days)
    grid = _own_grid(dates, evidence, settings)
    own = grid.calendar
    unit = evidence.unit if settings.frequency == "auto" else settings.frequency
    is_cut = settings.week_start != "auto"
    if grid.calendar == DAILY and (evidence.till or is_cut):
        unit = unit or "week"
    wanted, week_start = Calendar.named(unit) if unit else grid.calendar, None

    first = wanted.ordinal(index).min()
    if wanted.months and wanted != grid.calendar:
        grid = dates.fit(wanted).grid if evidence.unit == unit else Grid(wanted)
    elif wanted.days in (7, 14, 28) and (wanted != grid.calendar or is_cut):
        start = _week_start(dates, evidence, settings)
        grid, week_start = Grid(wanted, first - (first - start) % 7), weekday_of(start)
    elif wanted != grid.calendar:
        grid = Grid(wanted, first)
    # Asked for a step, we lose no row that has a quantity.
    drops = grid.usual is not None and not (unit and evidence.sells)
    astray = days.index[grid.place(index) != grid.usual].tolist() if drops else []
    steps = evidence.seen.assign(day=grid.number(pd.Index(evidence.seen["day"])))
    is_coarser = wanted.per_year < own.per_year or bool(
        unit and steps.duplicated(["series", "day"]).any()
    )
    times = pd.Series(grid.time(index), days.index)
    return Schedule(
        wanted, times, week_start, astray, is_coarser and _keeps_prices(wanted, evidence)
    )


def _keeps_prices(wanted: Calendar, evidence: Evidence) -> bool:
    """Whether a longer step takes the last price. A till's lines make a week's unit value."""
    return not (wanted.days == 7 and evidence.till)


def _own_grid(dates: Dates, evidence: Evidence, settings: Parameters) -> Grid:
    """The grid that the dates keep to, unless they are a log or keep to two."""
    if evidence.gathered_from is not None:
        return Grid(DAILY)
    own = own_step(dates, evidence.till)
    calendar = own.grid.calendar
    if settings.observed == "changes":  # each change must keep its date
        return own.grid if own.punctual == 1 and calendar.unit in DAYS | MONTHS else Grid(DAILY)
    if _may_be_log(evidence, settings):
        refuse_log(evidence.seen, own, evidence.sells, evidence.label)
    if settings.frequency != "auto" or evidence.unit:
        return own.grid
    if own.crowded > MOST_STRAYS:
        raise InputError(
            f"{evidence.label} has two calendars: most prices go by the {calendar.noun}, and "
            f"{own.crowded:.0%} come more often. Set frequency={calendar.unit}, or read them apart."
        )
    if not evidence.till:
        _refuse_two_paces(dates.days, calendar, evidence.label)
    return own.grid


def _refuse_two_paces(days: pd.Index, calendar: Calendar, label: str) -> None:
    """Refuse prices that were taken often for a while, and seldom for another."""
    gaps = days.to_series().diff().dt.days.rolling(STEADY)
    shortest, longest = gaps.min(), gaps.max()
    slow = shortest[
        (longest <= 1.25 * shortest) & (shortest * calendar.per_year > 1.9 * DAYS_A_YEAR)
    ]
    if len(slow):
        units = {x: DAYS_A_YEAR / Calendar.named(x).per_year for x in DAYS | MONTHS}
        unit = min(units, key=lambda x: abs(np.log(units[x] / gaps.mean()[slow.idxmax()])))
        raise InputError(
            f"{label} has two calendars: prices go by the {calendar.noun}, but around "
            f"{slow.idxmax():%Y-%m-%d} by the {Calendar.named(unit).noun}. Set frequency={unit}."
        )


def _week_start(dates: Dates, evidence: Evidence, settings: Parameters) -> int:
    if settings.week_start != "auto":
        return ordinal_of(settings.week_start)
    if evidence.gathered_from is not None:
        return evidence.gathered_from
    if dates.days.weekday.nunique() == 1:
        return ordinal_of(dates.days[0].day_name().lower())
    return change_day(evidence.seen)


def _numbered(numbers: pd.Series, evidence: Evidence, settings: Parameters) -> Schedule:
    """Numbers count what their column says, or else what the user says, or else weeks."""
    if _may_be_log(evidence, settings):
        refuse_log(evidence.seen, None, evidence.sells, evidence.label)
    asked = None if settings.frequency == "auto" else settings.frequency
    own = Calendar.named(evidence.unit or evidence.clock or asked or "week")
    wanted = Calendar.named(asked) if asked else own
    rows = evidence.seen["rows"]
    is_one_year = numbers.min() == 1 and abs(numbers.max() - own.per_year) < 1
    if is_one_year and rows.min() == rows.max() > 1 and not (asked or evidence.explained):
        raise InputError(
            f"{evidence.label} has each {own.noun} of the year {rows.min()} times in every series. "
            f"If those are years, add a year column; to sum them, set frequency={own.unit}."
        )
    within, rest = divmod(wanted.length, own.length)
    if rest or bool(own.months) != bool(wanted.months) or settings.week_start != "auto":
        setting = f"frequency={asked}" if settings.week_start == "auto" else "week_start"
        raise InputError(
            f"The data number their {own.noun}s, and {setting} needs dates. "
            "Name a column of dates with --column date=NAME."
        )
    first = change_day(evidence.seen, usual=1) if own.days == 1 < within else 1
    week_start = f"day {first or 7}" if own.days == 1 < within else None
    takes_last = within > 1 and _keeps_prices(wanted, evidence)
    return Schedule(wanted, (numbers - first) // within + 1, week_start, takes_last=takes_last)


def _may_be_log(evidence: Evidence, settings: Parameters) -> bool:
    return settings.observed == "auto" and not evidence.till and not evidence.unit
