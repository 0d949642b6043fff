"""The marks that each theory of price setting leaves, measured as they are in the data."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

import stickiness as st
from stickiness.errors import NotEnoughData
from stickiness.panel import Calendar
from stickiness.plots.facts import band
from stickiness.regular.economies import NAMES

# Each mark's label and format. The last is about chains, and so tests none of the theories.
MARKS = {
    "young": ("Hazard of the younger half of prices, over the mean", ".2f"),
    "cheap": ("Hazard in the lowest fifth of gaps, over the mean", ".2f"),
    "dear": ("Hazard in the highest fifth of gaps, over the mean", ".2f"),
    "kurtosis": ("Kurtosis", ".1f"),
    "together": ("Synchronisation across stores", ".2f"),
}


def economies(
    facts: pd.Series, calendar: Calendar, seed: int, quick: bool
) -> dict[str, pd.DataFrame]:
    """Weekly posted prices with sales under each theory, as near to these facts as is practical.

    Each store prices alone, and a product's stores share most of their shocks.
    """
    weeks = facts["duration"] * Calendar.named("week").per_year / calendar.per_year
    design = {
        "frequency": 1 / np.clip(weeks, 10, 30),
        "size": np.clip(np.nan_to_num(facts["size"]), 0.05, 0.15),
        "products": 6 if quick else 20,
        "stores": 12,
        "together": 0,
        "common": 0.8,
    }
    designs: dict[str, Any] = {
        name: design | {"pricing": pricing} for pricing, name in NAMES.items()
    }
    return {name: st.regular.simulate_prices(seed=seed, **x) for name, x in designs.items()}


def marks(
    regular: pd.DataFrame, paths: pd.DataFrame | None = None, **counting: Any
) -> pd.DataFrame:
    """Those of `MARKS` that the panel allows, with intervals."""
    column, shape = "regular_price", {"relative": True, "intervals": True}
    keywords: dict[str, Any] = {"paths": paths, **counting}
    found = {"kurtosis": st.regular.fact_intervals(regular, column, **keywords).loc["kurtosis"]}
    keywords |= shape
    with suppress(NotEnoughData):
        ages = band(st.regular.hazard(regular, column, bins=2, **keywords), "relative")
        if len(ages) == 2:
            found["young"] = ages.iloc[0]
    with suppress(NotEnoughData):
        gaps = band(st.regular.gap_hazard(regular, column, bins=5, **keywords), "relative")
        if len(gaps) > 2:
            found |= {"cheap": gaps.iloc[0], "dear": gaps.iloc[-1]}
    with suppress(NotEnoughData, KeyError):
        together = st.regular.synchronisation(regular, column, paths=paths)
        found["together"] = together.loc["across_stores"]
    return pd.DataFrame(found).T.dropna(subset="estimate")


def distances(data: pd.DataFrame, theories: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Marks × theories: how far a theory is from the data, where 1 is the end of their interval."""
    tested = data.drop("together", errors="ignore").query("low < high")
    values = pd.DataFrame({name: each["estimate"] for name, each in theories.items()})
    gaps = values.reindex(tested.index).sub(tested["estimate"], axis=0)
    above, below = (gaps.div(tested[end] - tested["estimate"], axis=0) for end in ("high", "low"))
    return above.where(gaps > 0, below)
