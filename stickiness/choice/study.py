"""What the report's chapters study: the user's trips, or else a simulated panel."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from stickiness.choice.model.simulation import Simulation, simulate
from stickiness.choice.posterior.comparison import split_months
from stickiness.errors import unknown
from stickiness.files.anonymous import anonymise_trips
from stickiness.files.trips.reading import read_trips

MONTHS = 24


@dataclass(frozen=True, eq=False)
class Study:
    trips: pd.DataFrame
    source: str  # for captions
    held_out: float
    truth: Simulation | None = None
    aliases: Mapping[str, str] | None = None  # of the stores, if anonymised

    def split(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Months to fit and months to score. A simulation just runs on, and needs no second fit."""
        if self.truth:
            return self.trips, self.truth.later
        return split_months(self.trips, self.held_out)

    def store(self, name: str) -> str:
        """What the report calls the store that the user calls `name`."""
        if not name or self.aliases is None:
            return name
        if name not in self.aliases:
            raise unknown("store", name, self.aliases)
        return self.aliases[name]


def prepare(
    files: list[str], held_out: float, seed: int, anonymise: bool = False, **options: Any
) -> Study:
    """Read `files` or, if there are none, simulate the Houston-shaped panel, with `options`."""
    if not files:
        later = max(1, round(MONTHS * held_out / (1 - held_out)))
        truth = simulate(months=MONTHS, later_months=later, seed=seed, **options)
        return Study(truth.trips, "simulated data", held_out, truth)
    trips = read_trips(files, **options)
    if not anonymise:
        return Study(trips, "your trips", held_out)
    hidden, stores = anonymise_trips(trips)
    return Study(read_trips(hidden), "your trips", held_out, aliases=stores)
