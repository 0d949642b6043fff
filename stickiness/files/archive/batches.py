"""Cut the summed data into batches that fit in memory, and analyse one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from stickiness.analysis import Parameters, analyze
from stickiness.errors import InputError
from stickiness.files.archive.facts import Survey, survey
from stickiness.files.prices.catalogue import Catalogue
from stickiness.files.prices.combine import Recipe, combine
from stickiness.files.sql import Database, fresh, parquet, quoted, workspace
from stickiness.panel.accounts import Entry
from stickiness.panel.pooling import pool
from stickiness.panel.sample import covered
from stickiness.panel.slips import without_slips

TABLES = ["series", "periods", "prices"]
PRICES_PER_GIGABYTE = 400_000

Batch = Callable[[], pd.DataFrame]  # loads its panel, on whichever machine calls it


class Parts(NamedTuple):
    """What one batch gave."""

    files: dict[str, Path]  # a Parquet file for each table, unless no series qualified
    ledger: list[Entry]
    survey: Survey


class Learned(NamedTuple):
    """The joint model's rates. The facts use all series, and the other tables a sample."""

    from_sample: Any = None
    from_all: Any = None


def cut(
    db: Database, found: Catalogue, whole_products: bool, scratch: Path, gigabytes: float
) -> list[Batch]:
    """Runs of consecutive series, each with its sums in a folder of its own."""
    series, room = found.series, int(PRICES_PER_GIGABYTE * gigabytes)
    groups = series["prices"].groupby(series["product"])
    if whole_products and (largest := groups.sum().max()) > 2 * room:
        raise InputError(
            f"One product has about {largest:,} prices, and these settings need it in one batch. "
            f"Set memory={-(-largest // (2 * PRICES_PER_GIGABYTE))} or more."
        )
    before = series["prices"].cumsum() - groups.cumsum()
    # The facts want products whole too, but can do without where one would not fit.
    before = before.where(groups.transform("sum") <= 2 * room, before + groups.cumsum() - 1)
    batch = before // room
    db.register("batches", batch.rename_axis("series").reset_index(name="batch"))
    folder = fresh(scratch)
    db.execute("SET preserve_insertion_order = false")
    db.execute(f"""COPY (FROM {found.cells} JOIN batches USING (series)) TO {quoted(folder)}
        (FORMAT parquet, PARTITION_BY (batch), ROW_GROUP_SIZE 30000)""")
    return [
        partial(_load, folder / f"batch={number}", own, found.recipe, gigabytes)
        for number, own in series.groupby(batch)
    ]


def _load(folder: Path, series: pd.DataFrame, recipe: Recipe, gigabytes: float) -> pd.DataFrame:
    ledger = [["read", "", int(series["rows"].sum()), len(series)]]
    recipe = recipe._replace(attrs=recipe.attrs | {"ledger": ledger})
    with workspace(folder.parent, gigabytes) as (db, _):
        return without_slips(combine(db, parquet(folder.iterdir()), series, recipe))


def analyze_batch(batch: Batch, settings: Parameters, rates: Learned, scratch: Path) -> Parts:
    """Write a batch's tables under new names, so that a second try cannot spoil the first."""
    panel = batch()
    sample = covered(panel, settings)
    files = {} if sample.empty else {name: fresh(scratch) for name in TABLES}
    if files:
        result = analyze(sample, rates=rates.from_sample, **settings.taken_by(analyze))
        for name, path in files.items():
            getattr(result, name).to_parquet(path, index=False)
    whole = pool(panel) if settings.pool_stores else panel
    surveyed = survey(whole, settings, rates.from_all, scratch)
    return Parts(files, sample.attrs["ledger"][1:], surveyed)
