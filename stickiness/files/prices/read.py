"""Read price data into a panel."""

from typing import Any

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.options import ReadOptions
from stickiness.files.prices.catalogue import catalogue
from stickiness.files.prices.cells import summarise
from stickiness.files.prices.combine import combine, pool
from stickiness.files.sources import EXAMPLES, Item, Source, example_name, input_files, items
from stickiness.files.sql import GIGABYTES, workspace
from stickiness.panel.accounts import entries, shrunk
from stickiness.panel.options import SampleOptions

MAX_PRICES = 50_000_000  # in a panel held in memory


def read_prices(source: Source, *, pool_stores: bool = False, **options: Any) -> pd.DataFrame:
    """A panel with one row for each series and time, from paths, a glob or a DataFrame.

    "orange-juice" and "complete-journey" name the examples. `options` are those of `ReadOptions`.
    `panel.attrs` gives the unit of time, the layout and the columns used, and `ledger(panel)`
    accounts for every row.
    """
    settings = ReadOptions.parse(options)
    pooled = SampleOptions.parse({"pool_stores": pool_stores}).pool_stores
    example = example_name(source)
    if example == "complete-journey":
        panel = _complete_journey(settings)
    elif isinstance(source, pd.DataFrame) and "ledger" in source.attrs and "time" in source:
        panel = _read_again(source, settings)
    else:
        panel = _read(items(source), settings)
    if example:
        panel.attrs["source"] = EXAMPLES[example]
    return pool(panel) if pooled else panel


def _read(inputs: list[Item], settings: ReadOptions) -> pd.DataFrame:
    with workspace() as (db, scratch):
        summed = [summarise(i, inputs, settings, scratch, GIGABYTES) for i in range(len(inputs))]
        found = catalogue(db, sum(summed, []), inputs, settings, GIGABYTES)
        if (count := found.series["prices"].sum()) > MAX_PRICES:
            raise InputError(
                f"{found.label} holds about {count:,} prices, and a panel at most {MAX_PRICES:,}. "
                "Use `stickiness analyze`, which works in batches, or choose fewer files."
            )
        return combine(db, found.cells, found.series, found.attrs, found.label)


def _read_again(panel: pd.DataFrame, settings: ReadOptions) -> pd.DataFrame:
    """A panel that we returned keeps its unit, its credit and its ledger."""
    unit = panel.attrs.get("unit", "auto") if settings.frequency == "auto" else settings.frequency
    again = _read([panel], settings.model_copy(update={"frequency": unit}))
    new = again.attrs
    again.attrs = new | panel.attrs | {"unit": new["unit"]}
    again.attrs["ledger"] = entries(panel) + new["ledger"][1:]
    again.attrs["anonymised"] |= new["anonymised"]
    return again


def _complete_journey(settings: ReadOptions) -> pd.DataFrame:
    """Pooled over stores, in its whole weeks, for the products that sell in every one."""
    transactions, products = input_files("complete-journey")
    everything = _read([transactions], ReadOptions(columns={"store": ""}, products=str(products)))
    weeks = everything[everything["time"].between(2, 52)]
    weeks = shrunk(everything, weeks, "dropped", "first and last weeks")
    always = weeks[weeks.groupby("product")["time"].transform("size") == weeks["time"].nunique()]
    panel = shrunk(weeks, always.reset_index(drop=True), "dropped", "not sold in every week")
    panel["time"] = pd.Timestamp("2017-01-02") + pd.to_timedelta(7 * (panel["time"] - 2), "D")
    return panel if settings == ReadOptions() else _read_again(panel, settings)
