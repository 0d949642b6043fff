"""Check the chapters' parameters and read the data first, so that a mistake fails at once."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import stickiness as st
from stickiness import cache
from stickiness.errors import InputError
from stickiness.parameters import Parameters
from stickiness.report.cell import GROUPS, check_values, filled, parameters_in

# What a chapter must take along with its files, or it would read them wrongly or leak their names.
NEEDS = {"data": ["reading"], "trips": ["trip_reading", "anonymise"]}


def check_chapter(name: str, cell: Mapping[str, Any], run: Mapping[str, Any]) -> None:
    """Refuse a parameters cell that is wrong, and say where the run overrules an edited one."""
    try:
        check_values(cell)
    except InputError as error:
        raise InputError(f"In the parameters cell of chapter {name}: {error}") from None
    defaults, taken = Parameters().model_dump(mode="json"), parameters_in(cell)
    for needed in (each for files in NEEDS if files in cell for each in NEEDS[files]):
        for each in parameters_in([needed]):
            if each not in taken and run[each] != defaults[each]:
                raise InputError(
                    f"{each} would not reach chapter {name}. Add {needed} to its parameters cell, "
                    "and pass it on."
                )
    for each, value in cell.items():
        usual = [{}] if each in GROUPS else [defaults[each], run[each], None]
        if value not in usual and [value] not in usual:
            print(f"Chapter {name} sets {each}, but a build takes it from -p or a parameter file.")


def check_data(names: set[str], run: Mapping[str, Any], scratch: Path) -> None:
    """Say what was read, and leave it in the cache for the chapters, whose cells hold `names`."""
    given = filled(GROUPS, run)
    with cache.using(cache.Session(lambda: scratch, is_anonymised=run["anonymise"])):
        if "data" in names:
            panel = st.read_prices(run["data"], **given["reading"])
            st.panel.select_series(panel, **given["selecting"])
            print(f"Read {len(panel):,} prices.\n{st.panel.reading(panel)}", flush=True)
        if "trips" in names and run["trips"]:
            trips = st.choice.read_trips(run["trips"], **given["trip_reading"])
            print(f"Read the trips of {trips['household'].nunique():,} households.", flush=True)
