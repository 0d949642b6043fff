"""Read the data before any chapter starts, so that a wrong file fails at once."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from stickiness.files import read_prices
from stickiness.files.options import FileOptions, ReadOptions
from stickiness.files.trips.options import TripOptions
from stickiness.panel import select_series
from stickiness.panel.options import SampleOptions
from stickiness.report.contents import Source
from stickiness.report.parameters import Parameters
from stickiness.report.shared import call_key, once

SHOPPERS = "Shoppers"  # the part of the book that reads trips and no prices


def check_data(parameters: Parameters, sources: Sequence[Source], scratch: Path) -> None:
    """Say what was read, and leave the prices in `scratch` for the chapters."""
    parts = {source.part for source in sources}
    if parts - {SHOPPERS, None}:
        options = parameters.of(ReadOptions)
        read = partial(read_prices, parameters.data, **options)
        panel = once(call_key(read_prices, parameters.data, **options), read, scratch)
        select_series(panel, **parameters.of(SampleOptions))
        columns = ", ".join(f"{ours}={theirs}" for ours, theirs in panel.attrs["columns"].items())
        print(f"Read {len(panel):,} prices by {panel.attrs['unit']}.")
        print(f"Layout: {panel.attrs['layout']}. Columns: {columns}.", flush=True)
    if SHOPPERS in parts and parameters.trips:
        from stickiness.choice import read_trips  # slow to import

        options = parameters.of(TripOptions) | parameters.of(FileOptions)
        trips = read_trips(parameters.trips, **options)
        print(f"Read the trips of {trips['household'].nunique():,} households.", flush=True)
