"""Rows whose dates keep to no calendar: a mistyped year, or an odd day among weekly prices."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stickiness.files.prices.sums.faults import STRAY, VALID
from stickiness.files.sql import Database
from stickiness.panel.accounts import Entry

RARE = 0.01  # of the rows
MOST_NAMED = 5  # dates in a line of the ledger


def far_off(days: pd.Series, rows: pd.Series) -> pd.Series:
    """Whether each stamp is among a few rows that lie years, and many steps, from the rest."""
    if days.dtype.kind != "M" or days.nunique() < 3:
        return pd.Series(False, days.index)
    counts = rows.groupby(days).sum()
    gaps = counts.index.diff().days[1:]
    is_wide = gaps > max(2 * 366, 10 * np.quantile(gaps, 0.5, method="lower"))
    together = counts.groupby(np.append(0, is_wide.cumsum())).transform("sum")
    is_rare = (together <= max(1, RARE * counts.sum())) & (together < together.max())
    return days.isin(counts.index[is_rare])


def drop_extra_days(db: Database, keys: Sequence[str]) -> list[Entry]:
    """Judge as a stray each row off the usual day whose series has another date in that step.

    Other rows off that day, as after a holiday, stay. The entry names their dates.
    """
    on = ", ".join(keys)
    db.execute(f"""CREATE TABLE astray AS SELECT {on}, stamp, day, rows,
            min(day) OVER step < max(day) OVER step AS crowded
        FROM dated JOIN periods USING (stamp)
        WHERE fault = {VALID} AND time IN (SELECT time FROM periods WHERE is_astray)
        WINDOW step AS (PARTITION BY {on}, time) QUALIFY is_astray""")
    db.execute(f"""CREATE OR REPLACE VIEW judged AS
        SELECT dated.* REPLACE (if(crowded AND fault = {VALID}, {STRAY}, fault) AS fault) FROM dated
        LEFT JOIN (SELECT DISTINCT {on}, stamp, crowded FROM astray) USING ({on}, stamp)""")
    return _entry(db, "astray WHERE NOT crowded", "noted", "dates off the usual day")


def dropped_strays(db: Database) -> list[Entry]:
    return _entry(db, f"judged WHERE fault = {STRAY}", "dropped", "stray dates")


def _entry(db: Database, cells: str, step: str, reason: str) -> list[Entry]:
    [(rows, days)] = db.sql(f"SELECT sum(rows), list(DISTINCT day) FROM {cells}").fetchall()
    if not rows:
        return []
    named = ", ".join(f"{day:%Y-%m-%d}" for day in sorted(days)[:MOST_NAMED])
    more = f" and {len(days) - MOST_NAMED:,} more" if len(days) > MOST_NAMED else ""
    return [[step, f"{reason} ({named}{more})", rows, 0]]
