"""Estimates with their intervals, as the chapters on facts word them."""

from collections.abc import Mapping

import pandas as pd

from stickiness.report.prose import number


def stated(row: pd.Series, spec: str, name: str = "estimate") -> str:
    """'5.4% (4.6% to 6.3%)', from a row that has `name`, `low` and `high`."""
    value = number(row[name], spec)
    if not row["low"] < row["high"]:
        return value
    return f"{value} ({number(row['low'], spec)} to {number(row['high'], spec)})"


def side_by_side(
    tables: Mapping[str, pd.DataFrame], rows: Mapping[str, tuple[str, str]], heading: str
) -> pd.DataFrame:
    """A column of `stated` estimates for each table. `rows` gives each row's label and format."""
    columns = {
        title: {
            label: stated(table.loc[name], spec) if name in table.index else "–"
            for name, (label, spec) in rows.items()
        }
        for title, table in tables.items()
    }
    return pd.DataFrame(columns).rename_axis(heading)


def verdict(row: pd.Series, above: str, below: str, unclear: str, null: float = 0) -> str:
    """The words that an interval supports."""
    return above if row["low"] > null else below if row["high"] < null else unclear
