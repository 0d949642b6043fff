"""Settle the calendar, once: from the user's settings and the dates of a sample of series."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.dated import Dated
from stickiness.files.prices.steps import MONDAY, WEEKDAYS, Dates, Grid, change_day, first_day
from stickiness.panel.calendars import DAYS, DAYS_A_YEAR, MONTHS, Calendar

MAX_TIMES = 20_000  # steps from the first time to the last
MOST_STRAYS = 0.25  # of the prices
RUN = 6  # gaps of like length in a row, which make a calendar
FEWEST_PAIRS = 8  # of neighbouring prices, to tell a log of changes
REPEATS = 0.3  # a log may repeat a price now and then, when something else changed
REPEATS_IF_SOLD = 0.02  # unit values seldom repeat either, and have gaps
ON_SCHEDULE = 0.6  # of neighbours are one step apart, even in a survey with gaps
DAILY = Calendar(days=1)


class Schedule(NamedTuple):
    calendar: Calendar
    times: pd.Series  # by stamp
    week_start: str | None  # if days are summed into weeks
    astray: list[str]  # stamps off the day that most rows keep to
    takes_last: bool  # whether a time has its last price. A till's week has its unit value


def schedule(dated: Dated) -> Schedule:
    """The calendar for the stamps that have a price."""
    days = dated.used
    numbered = days.dtype.kind == "i"
    found = (_numbered if numbered else _dated)(dated)
    span = found.calendar.ordinal(pd.Index([found.times.min(), found.times.max()]))
    if (span[1] - span[0]) // (1 if numbered else found.calendar.length) >= MAX_TIMES:
        first, last = (stamp.replace("#", " ").strip() for stamp in (days.idxmin(), days.idxmax()))
        raise InputError(
            f"The data run from {first} to {last}, which is over the limit of {MAX_TIMES:,} "
            f"{found.calendar.noun}s. Correct the date, or choose a longer frequency."
        )
    return found


def _dated(dated: Dated) -> Schedule:
    """The step is the user's, else the one that the file states, else the dates' own."""
    settings, stated = dated.settings, dated.plan.unit
    gathered = {x.week_start: x.plan.label for x in dated.parts if x.week_start is not None}
    if len(gathered) > 1:
        files = " and ".join(list(gathered.values())[:2])
        raise InputError(f"{files} change their prices on different weekdays. Set week_start.")
    dates, index = Dates(dated.seen), pd.Index(dated.used)
    grid = Grid(DAILY) if gathered else _own_grid(dates, dated)
    own, has_week_start = grid.calendar, settings.week_start != "auto"
    unit = stated if settings.frequency == "auto" else settings.frequency
    if own == DAILY and (dated.till or has_week_start):
        unit = unit or "week"
    wanted, week_start = Calendar.named(unit) if unit else own, None

    first = wanted.ordinal(index).min()
    if wanted.months and wanted != own:
        grid = dates.fit(wanted) if stated == unit else Grid(wanted)
    elif wanted.days in (7, 14, 28) and (wanted != own or has_week_start):
        weekday = min(gathered) if gathered else first_day(dated.seen, settings)
        grid = Grid(wanted, first - (first - weekday) % 7)
        week_start = WEEKDAYS[(weekday - MONDAY) % 7]
    elif wanted != own:
        grid = Grid(wanted, first)
    # Asked for a step, we lose no row that has a quantity.
    marks_strays = grid.usual is not None and not (unit and dated.sells)
    astray = dated.used.index[grid.place(index) != grid.usual].tolist() if marks_strays else []
    steps = dated.seen.assign(day=grid.number(pd.Index(dated.seen["day"])))
    is_crowded = bool(unit and steps.duplicated(["series", "day"]).any())
    is_coarser = wanted.per_year < own.per_year or is_crowded
    times = pd.Series(grid.time(index), dated.used.index)
    return Schedule(wanted, times, week_start, astray, is_coarser and _keeps_prices(wanted, dated))


def _keeps_prices(wanted: Calendar, dated: Dated) -> bool:
    return not (wanted.days == 7 and dated.till)


def _own_grid(dates: Dates, dated: Dated) -> Grid:
    """The grid that the dates keep to, unless they are a log or keep to two."""
    own = dates.own_step(dated.till)
    calendar = own.calendar
    if dated.is_log:  # each change must keep its date
        return own if own.on_day == 1 and calendar.unit in DAYS | MONTHS else Grid(DAILY)
    _refuse_log(dated, own)
    if dated.plan.step == "week" and dated.used.index.str.contains("#").all():
        _refuse_calendar_years(dated)
    if dated.settings.frequency != "auto" or dated.plan.unit:
        return own
    if own.crowded > MOST_STRAYS:
        raise InputError(
            f"{dated.label} has two calendars: most prices go by the {calendar.noun}, and "
            f"{own.crowded:.0%} come more often. Set frequency={calendar.unit}, or read them apart."
        )
    if not dated.till:
        _refuse_two_paces(dates.days, calendar, dated.label)
    return own


def _refuse_log(dated: Dated, own: Grid | None) -> None:
    """Refuse rows that nearly all change the price, unless they keep to a schedule."""
    days, paired = dated.seen["day"], np.diff(dated.seen["series"]) == 0
    repeats = np.diff(dated.seen["price"])[paired] == 0
    is_known = dated.till or dated.plan.unit or dated.plan.layout.signature
    if is_known or dated.settings.observed != "auto" or len(repeats) < FEWEST_PAIRS:
        return
    if own is None:  # numbered times
        steady = np.mean(np.diff(days)[paired] == 1)
    elif own.calendar == DAILY:
        dates, weekdays = days.to_numpy("M8[D]"), np.isin(np.arange(7), days.dt.weekday)
        steady = np.mean(np.busday_count(dates[:-1], dates[1:], weekdays)[paired] == 1)
    else:
        steady = 1 if own.adjacent >= 0.95 else min(own.adjacent, own.on_day)
        steady *= own.calendar.unit in DAYS | MONTHS
    if steady < ON_SCHEDULE and repeats.mean() <= (REPEATS_IF_SOLD if dated.sells else REPEATS):
        raise InputError(
            f"{dated.label} looks like a log of changes: {1 - repeats.mean():.0%} of its rows "
            "change the price, and they come at no steady, usual step. Set observed=changes to "
            "carry each price forward, or observed=all if these are all the prices seen."
        )


def _refuse_calendar_years(dated: Dated) -> None:
    """A calendar year beside an ISO week puts the new year's week at the wrong end of its year."""
    rows = dated.seen.groupby("day")["rows"].mean()
    days = rows.index.to_series()
    nearest = np.fmin(days.diff().dt.days, -days.diff(-1).dt.days)
    odd = days[((rows > 1.5) & (rows.median() == 1)) | (nearest > 5 * nearest.median())]
    if len(odd) and odd.dt.isocalendar()["week"].isin([1, 52, 53]).all():
        raise InputError(
            f"{dated.label}: the week of {odd.min():%Y-%m-%d} comes twice or stands alone, as when "
            "a calendar year is beside an ISO week. Give the week's own year, or a column of dates."
        )


def _refuse_two_paces(days: pd.Index, calendar: Calendar, label: str) -> None:
    """Refuse prices that were taken often for a while, and seldom for another."""
    gaps = days.to_series().diff().dt.days.rolling(RUN)
    shortest, longest = gaps.min(), gaps.max()
    is_long = shortest * calendar.per_year > 1.9 * DAYS_A_YEAR
    slow = shortest[is_long & (longest <= 1.25 * shortest)]
    if len(slow):
        units = {x: DAYS_A_YEAR / Calendar.named(x).per_year for x in DAYS | MONTHS}
        unit = min(units, key=lambda x: abs(np.log(units[x] / gaps.mean()[slow.idxmax()])))
        raise InputError(
            f"{label} has two calendars: prices go by the {calendar.noun}, but around "
            f"{slow.idxmax():%Y-%m-%d} by the {Calendar.named(unit).noun}. Set frequency={unit}."
        )


def _numbered(dated: Dated) -> Schedule:
    """Numbers count what their column says, or else what the user says, or else weeks."""
    _refuse_log(dated, None)
    numbers, settings = dated.used, dated.settings
    asked = None if settings.frequency == "auto" else settings.frequency
    own = Calendar.named(dated.plan.unit or dated.plan.step or asked or "week")
    wanted = Calendar.named(asked) if asked else own
    rows = dated.seen["rows"]
    is_one_year = numbers.min() == 1 and abs(numbers.max() - own.per_year) < 1
    if is_one_year and rows.min() == rows.max() > 1 and not (asked or dated.ignored):
        raise InputError(
            f"{dated.label} has each {own.noun} of the year {rows.min()} times in every series. "
            f"If those are years, add a year column; to sum them, set frequency={own.unit}."
        )
    within, rest = divmod(wanted.length, own.length)
    if rest or bool(own.months) != bool(wanted.months) or settings.week_start != "auto":
        setting = f"frequency={asked}" if settings.week_start == "auto" else "week_start"
        raise InputError(
            f"The data number their {own.noun}s, and {setting} needs dates. "
            "Name a column of dates with --column date=NAME."
        )
    first = change_day(dated.seen, usual=1) if own.days == 1 < within else 1
    week_start = f"day {first or 7}" if own.days == 1 < within else None
    takes_last = within > 1 and _keeps_prices(wanted, dated)
    return Schedule(wanted, (numbers - first) // within + 1, week_start, [], takes_last)
