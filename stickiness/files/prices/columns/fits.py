"""Whether a column's first values suit what its name suggests. `weekend` is seldom a date."""

import pandas as pd

from stickiness.files.prices.layouts import NUMBERS
from stickiness.files.tables.cycles import MONTHS
from stickiness.files.tables.headers import plain
from stickiness.files.tables.spellings import NO, YES

MOST = 0.7  # of the values must fit. The rest may be totals and notes
MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*"
NUMBER = r"\W*[^\d\s]{0,3}\W*[\d\W]+(?:e[-+]?\d+)?\W*[^\d\s]{0,3}\W*"
COUNT = r"(?:w|wk|week|[qmp]|fy)?\W*\d{1,4}(?:[.,]0+)?"
DATE = rf".*(?:\d{{5}}|\d{{4}}\W*[wqhm年]\W*\d|\d[-/. ]+\d|{MONTH}\W*\d|\d\W*{MONTH}|[qh]\d\W+\d).*"
CLOCK = r"\d\d?:\d\d[\d:.]* ?(?:[ap]m)?"
MAY_COUNT = ["date", "time", "period", "weekstart", "weekending"]  # may hold 1, 2, 3, …


def fits(ours: str, name: str, values: pd.Series) -> bool:
    """Whether `values`, headed `name`, can be our column."""
    seen = values.dropna().str.lower()
    if seen.empty:  # these are mostly blank, and the others are of no use if they are
        return ours in ("sale", "stated_regular", "cost", "name", "category", "chain")
    if ours in NUMBERS:
        return mostly(seen, NUMBER) and mostly(seen, r".*\d.*")
    if ours == "sale":
        return _is_flag(seen, blanks=values.hasnans)
    if ours == "time":
        return holds_dates(seen) or (plain(name) in MAY_COUNT and mostly(seen, COUNT))
    if ours in ("day", "week", "month", "quarter", "year"):
        return holds_dates(seen) or mostly(seen, f"{COUNT}|{MONTH}")
    return True


def holds_dates(values: pd.Series) -> bool:
    """Whether values are whole dates, and not counts or times of day."""
    return mostly(values, DATE) and not mostly(values, f"{CLOCK}|{COUNT}")


def mostly(values: pd.Series, pattern: str) -> bool:
    return bool(values.dropna().str.fullmatch(f"(?i)(?:{pattern})").mean() >= MOST)


def _is_flag(seen: pd.Series, blanks: bool) -> bool:
    """Yes and no, shares, or a few whole codes with one for no. Takings are none of these."""
    numbers = pd.to_numeric(seen[~seen.isin(YES + NO)].str.replace(",", "."), errors="coerce")
    codes = numbers.nunique() <= 10 and (numbers % 1 == 0).all()
    return bool(numbers.between(0, 1).all() or (codes and (blanks or (numbers == 0).any())))
