"""Sum a large till's days into weeks while it is read, which makes far fewer cells."""

from collections.abc import Sequence

from stickiness.files.prices.calendar.weeks import change_day, ordinal_of
from stickiness.files.prices.sums.faults import VALID
from stickiness.files.sql import Database, fetch, some_series
from stickiness.parameters import Parameters

LARGE = 1_000_000  # rows
MOST_ROWS = 32_000_000  # to look at for the day on which prices change
FEWEST_DAYS = 14


def gathering(
    db: Database, lines: str, keys: Sequence[str], till: bool, settings: Parameters
) -> int | None:
    """The ordinal, from 0 to 6, of the day that starts the weeks, if rows are to be summed so."""
    by_week = till and settings.frequency in ("auto", "week")
    is_dated = db.sql(f"SELECT time FROM {lines}").types[0] == "DATE"
    if not is_dated or not by_week or settings.observed == "changes":
        return None

    def look_at(rows: int) -> tuple[int, int]:
        db.execute(f"""CREATE OR REPLACE TEMP TABLE glimpse AS SELECT
            hash({", ".join(keys)}) AS series, time AS day,
            if(fault = {VALID}, price, NULL) AS price FROM {lines} LIMIT {rows}""")
        return db.sql("SELECT count(*), ifnull(max(day) - min(day), 0) FROM glimpse").fetchall()[0]

    rows = LARGE
    count, days = look_at(rows)
    while count == rows < MOST_ROWS and days < FEWEST_DAYS and settings.week_start == "auto":
        count, days = look_at(rows := 4 * rows)
    if count < rows:
        return None
    sample = some_series(db, "(FROM glimpse WHERE price > 0 AND day IS NOT NULL)")
    daily = f"SELECT series, day, max(price) AS price FROM {sample} GROUP BY ALL ORDER BY ALL"
    seen = fetch(db, daily).astype({"day": "datetime64[us]"})
    db.execute("DROP TABLE glimpse")
    if not (seen.groupby("series")["day"].diff().dt.days < 4).any():  # they may be weeks already
        return None
    return change_day(seen) if settings.week_start == "auto" else ordinal_of(settings.week_start)
