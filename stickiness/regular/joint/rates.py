"""The joint model's learned rates, and the parts of it that can be switched off."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.panel.calendars import Calendar
from stickiness.regular.joint import table as row
from stickiness.regular.joint.runs import DRIFTING, Stretches
from stickiness.regular.joint.table import REGULAR, SALE, SPIKE
from stickiness.regular.names import Joint

PARTS = {
    "lengths": "Learned lengths of sales, in place of a constant chance of ending",
    "ends": "A series may open in the middle of a sale",
    "memory": "Shops come back to old prices",
    "digits": "Regular prices and offers have favourite last digits",
    "weekdays": "Sales and regular changes have favourite weekdays",
    "noise": "A price may stray a little, as unit values do",
    "spikes": "A price may be far too high for one step",
    "kinds": "Calm, noisy and wandering series have their own rates",
    "sellers": "Each chain, or else each store, has its own rates",
}


@dataclass(frozen=True, eq=False, repr=False)
class Rates:
    """What `learn_rates` found in a panel. Pass it to `regular_prices` as `rates=`."""

    pooled: np.ndarray  # the table of the whole panel, for its summary
    tables: np.ndarray  # one for each kind of series, and then those of `sellers`
    sellers: dict[tuple[int, str], int]  # by kind and seller, the place in `tables`
    calendar: Calendar
    coin: float  # the place of a price's last digit
    series: int  # how many it was learned from
    without: frozenset[str]  # the `PARTS` that are switched off
    method: Joint  # "model", or "labelled" if they were learned with the labels
    drifting_as: int  # the kind as which drifting series are read

    def check(self, method: str, calendar: Calendar) -> None:
        """Raise `InputError` unless these rates suit the method and the data."""
        if self.method != method:
            raise InputError(f"These rates are for {self.method}. Learn them with {method=}.")
        if self.calendar.unit != calendar.unit:
            theirs, ours = self.calendar.noun, calendar.noun
            raise InputError(f"These rates are for {theirs}s, and the data are in {ours}s.")

    def places(self, found: Stretches) -> np.ndarray:
        """Each stretch's table: its seller's for its kind, or else that of its kind."""
        kinds = np.where(found.kinds == DRIFTING, self.drifting_as, found.kinds)
        pairs = zip(kinds.tolist(), found.sellers, strict=True)
        return np.array([self.sellers.get(pair, pair[0]) for pair in pairs])

    def summary(self) -> pd.Series:
        """The main rates, in per cent."""
        table = self.pooled
        mean_length = sale_survival(table[None], self.calendar)[0, 0, 1:].sum()
        rates = {
            "Regular price changes, outside sales": table[row.OUTSIDE, 1],
            "A sale starts": table[REGULAR, SALE],
            "A sale ends": (1 - table[SALE, SALE]) / mean_length,
            "A spike occurs": table[REGULAR, SPIKE],
            "The regular price is charged exactly, outside sales": table[row.NOISE, row.EQUAL],
            "Mean discount": table[row.DEPTH] @ -np.expm1(row.CENTRES),
        }
        return 100 * pd.Series(rates, name="Per cent")

    def __repr__(self) -> str:
        title = f"Rates a {self.calendar.noun}, in per cent, learned from {self.series:,} series"
        return f"{title}\n{self.summary().to_string(float_format='{:.1f}'.format)}"


def sale_survival(tables: np.ndarray, calendar: Calendar, stationary: bool = True) -> np.ndarray:
    """Tables × 2 × age. First S(a), the chance that a sale lasts a steps or more.

    Then Σ S(b) over b ≥ a. Times the rate at which sales start, that is the chance that a series
    opens in a sale with a steps or more to run: the stationary law of a renewal process.
    """
    columns = row.length_columns(calendar)[1:]
    exactly = tables[:, row.LENGTH, columns] / np.bincount(columns)[columns]
    at_least = np.pad(exactly, [(0, 0), (1, 1)])[:, ::-1].cumsum(axis=1)
    opening = at_least.cumsum(axis=1) if stationary else at_least
    return np.stack([at_least, opening], axis=1)[..., ::-1].copy()
