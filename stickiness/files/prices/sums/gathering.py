"""Sum a large till's days into weeks while it is read, which makes far fewer cells."""

from collections.abc import Sequence
from typing import NamedTuple

from stickiness.files.prices.calendar.weeks import change_day, ordinal_of
from stickiness.files.prices.sums.faults import VALID
from stickiness.files.sql import Database, fetch, some_series
from stickiness.parameters import Parameters

LARGE = 1_000_000  # rows
MOST_ROWS = 32_000_000  # to look at for the day on which prices change
FEWEST_WEEKS = 3


class Gathering(NamedTuple):
    """SQL for a row's period, and for whether a cell holds several days."""

    period: str = "time"
    test: str = "false"
    week_start: int | None = None


def gathering(
    db: Database, lines: str, keys: Sequence[str], till: bool, settings: Parameters
) -> Gathering:
    """A cell keeps its first day, so data that turn out to be weekly lose nothing."""
    by_week = till and settings.frequency in ("auto", "week")
    is_dated = db.sql(f"SELECT time FROM {lines}").types[0] == "DATE"
    if not is_dated or not by_week or settings.observed == "changes":
        return Gathering()

    def look_at(rows: int) -> tuple[int, int]:
        db.execute(f"""CREATE OR REPLACE TEMP TABLE glimpse AS SELECT
            hash({", ".join(keys)}) AS series, time AS day,
            if(fault = {VALID}, price, NULL) AS price FROM {lines} LIMIT {rows}""")
        return db.sql("SELECT count(*), count(DISTINCT yearweek(day)) FROM glimpse").fetchall()[0]

    rows = LARGE
    count, weeks = look_at(rows)
    while count == rows < MOST_ROWS and weeks < FEWEST_WEEKS and settings.week_start == "auto":
        count, weeks = look_at(rows := 4 * rows)
    if count < rows:
        return Gathering()
    if settings.week_start == "auto":
        sample = some_series(db, "(FROM glimpse WHERE price > 0 AND day IS NOT NULL)")
        daily = f"SELECT series, day, max(price) AS price FROM {sample} GROUP BY ALL ORDER BY ALL"
        start = change_day(fetch(db, daily).astype({"day": "datetime64[us]"}))
    else:
        start = ordinal_of(settings.week_start)
    db.execute("DROP TABLE glimpse")
    # The origin is a whole number of weeks before 1970, so that division rounds down.
    return Gathering(f"(time - DATE '0001-01-04' - {start}) // 7", "min(time) < max(time)", start)
