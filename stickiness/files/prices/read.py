"""Read price data into a panel."""

import re

import pandas as pd

from stickiness import parameters as p
from stickiness.cache import cached_with
from stickiness.checks import checked
from stickiness.errors import InputError
from stickiness.files.prices.checks import announce
from stickiness.files.prices.examples import always_sold, in_whole_weeks, store_prices
from stickiness.files.prices.series.catalogue import catalogue
from stickiness.files.prices.series.combine import combine
from stickiness.files.prices.sums.cells import summarise
from stickiness.files.prices.sums.inputs import Inputs
from stickiness.files.sources import EXAMPLES, Item, Source, example_name, input_files, items
from stickiness.files.sql import workspace
from stickiness.panel.accounts import entries
from stickiness.panel.calendars import calendar_of
from stickiness.panel.pooling import pool
from stickiness.panel.slips import without_slips
from stickiness.parameters import Parameters

MAX_PRICES = 50_000_000  # in a panel held in memory
PROVENANCE = ["source", "layout", "columns", "ignored", "suggested"]


@checked
@cached_with(source=items, products=items, stores=items)
def read_prices(
    source: Source,
    *,
    date_order: p.DateOrder = "auto",
    decimal: p.Decimal = "auto",
    encoding: p.Encoding = "auto",
    columns: p.Columns = {},  # noqa: B006
    keep: p.Keep = (),
    ignore: p.Ignore = (),
    data_name: p.DataName = "",
    products: p.Products = None,
    stores: p.Stores = None,
    frequency: p.Frequency = "auto",
    week_start: p.WeekStart = "auto",
    observed: p.Observed = "auto",
    clashes: p.Clashes = "refuse",
    unreadable: p.Unreadable = "refuse",
    jumps: p.Jumps = "refuse",
    max_loss: p.MaxLoss = 0.25,
    anonymise: p.Anonymise = False,
    pool_stores: p.PoolStores = False,
) -> pd.DataFrame:
    """A panel with one row for each series and time, from paths, a glob or a DataFrame.

    "orange-juice", "complete-journey" and "complete-journey-stores" name the examples.
    `ledger(panel)` accounts for every row, and `reading(panel)` says how the files were read.
    """
    settings = Parameters.among(locals())
    example = example_name(source)
    is_panel = isinstance(source, pd.DataFrame) and "ledger" in source.attrs and "time" in source
    if example == "complete-journey":
        panel = _complete_journey(settings)
    elif example == "complete-journey-stores":
        panel = _read_again(store_prices(), settings)
    elif is_panel:
        panel = _read_again(source, settings)
    else:
        panel = _read(items(source), settings)
    panel = without_slips(panel)
    panel.attrs["source"] = _credit(source, panel, data_name)
    if not example and not is_panel:
        announce(panel.attrs)
    return pool(panel) if settings.pool_stores else panel


def _credit(source: Source, panel: pd.DataFrame, data_name: str) -> str:
    """What a caption's source calls the data. An anonymised panel has none of the user's words."""
    if example := example_name(source):
        return EXAMPLES[example]
    if panel.attrs["source"] in (*EXAMPLES.values(), "simulated data"):
        return panel.attrs["source"]
    if panel.attrs["anonymised"]:
        return "your data"
    files = [re.sub(r"\.\w+(\.(gz|bz2|xz|zst|zip))?$", "", x.name) for x in input_files(source)]
    return data_name or (files[0] if files else panel.attrs["source"])


def _read(sources: list[Item], settings: Parameters) -> pd.DataFrame:
    with workspace() as (db, scratch):
        inputs = Inputs(sources, settings, scratch)
        summed = [cells for i in range(len(sources)) for cells in summarise(inputs, i)]
        found = catalogue(db, summed, inputs)
        if (count := found.series["prices"].sum()) > MAX_PRICES:
            raise InputError(
                f"{found.recipe.label} holds about {count:,} prices, and a panel at most "
                f"{MAX_PRICES:,}. Use `stickiness analyze`, which works in batches, or fewer files."
            )
        return combine(db, found.cells, found.series, found.recipe)


def _read_again(panel: pd.DataFrame, settings: Parameters) -> pd.DataFrame:
    """A panel that we returned keeps its calendar, further columns, credit and ledger."""
    calendar = calendar_of(panel) if settings.frequency == "auto" else None
    kept = [name for name in panel.attrs.get("kept", []) if name in panel]
    keep = list(dict.fromkeys(kept + settings.keep))
    jumps = "convert" if settings.jumps == "convert" else "keep"  # any that it has were let pass
    wanted = settings.model_copy(update={"keep": keep, "jumps": jumps})
    again = _read([calendar.mark(panel) if calendar else panel], wanted)
    new = again.attrs
    again.attrs = new | {x: panel.attrs[x] for x in PROVENANCE if x in panel.attrs}
    again.attrs["ledger"] = entries(panel) + new["ledger"][1:]
    again.attrs["anonymised"] = new["anonymised"] or panel.attrs.get("anonymised", False)
    return calendar.mark(again) if calendar and calendar.unit == new["unit"] else again


def _complete_journey(settings: Parameters) -> pd.DataFrame:
    """Pooled over stores, in its whole weeks, for the products that sell in every one."""
    transactions, products = input_files("complete-journey")
    own = Parameters(columns={"store": ""}, products=str(products), keep=settings.keep)
    panel = always_sold(in_whole_weeks(_read([transactions], own)))
    is_plain = not settings.model_dump(exclude_defaults=True, exclude={"pool_stores"})
    return panel if is_plain else _read_again(panel, settings)
