"""The three tables that describe a panel's stickiness."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from stickiness.errors import InputError, unknown
from stickiness.panel.calendars import Calendar

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class Analysis:
    """One table with a row a series, one with a row a period, and one with a row a price."""

    series: pd.DataFrame
    periods: pd.DataFrame
    prices: pd.DataFrame
    calendar: Calendar
    rules: str = "default"

    @property
    def unit(self) -> str:
        """The step in which durations are counted."""
        return self.calendar.unit

    def summary(self) -> pd.Series:
        """The main figures."""
        series, periods = self.series, self.periods
        figures = {
            "Median periods a series": series["n_periods"].median(),
            f"Median duration ({self.calendar.noun}s)": periods["duration"].median(),
            "Series at the cap on periods (%)": 100 * series["at_cap"].mean(),
            "Periods with a modal price (%)": 100 * (periods["n_modes"] > 0).mean(),
            "Median entropy rate (bits)": periods["entropy_rate"].median(),
        }
        return pd.Series(figures, name="value")

    def prices_of(self, product: object = None, store: object = None) -> pd.DataFrame:
        """The rows of `prices` for the first series with this product and store."""
        if store is not None and "store" not in self.series:
            raise InputError("These data have no stores. Give only the product.")
        matches = self.series
        for column, wanted in {"product": product, "store": store}.items():
            if wanted is not None:
                names = matches[column].astype(str)
                if not (names == str(wanted)).any():
                    raise unknown(column, str(wanted), names.unique()[:30])
                matches = matches[names == str(wanted)]
        return self.rows_of(matches.iloc[0])

    def rows_of(self, row: pd.Series) -> pd.DataFrame:
        """The rows of `prices` for one row of `series` or of `periods`."""
        rows = self.prices
        for name in row.index.intersection(["product", "store", "period"]):
            rows = rows[rows[name] == row[name]]
        return rows

    def plot(self, product: object = None, store: object = None) -> "Figure":
        """One series with its periods, reference prices and modes. By default, the first."""
        from stickiness.plots.periods import series_figure

        return series_figure(self, product, store)

    def __repr__(self) -> str:
        return f"{self._title()}\n{self.summary().to_string(float_format='{:.2f}'.format)}"

    def _repr_html_(self) -> str:
        table = self.summary().to_frame().to_html(header=False, float_format="{:.2f}".format)
        return f"<p>{self._title()}</p>{table}"

    def _title(self) -> str:
        return (
            f"Analysis under the {self.rules} rules. Rows: {len(self.series):,} in .series, "
            f"{len(self.periods):,} in .periods, {len(self.prices):,} in .prices"
        )
