"""Names, categories and chains: from the data, or from lookup files."""

from pathlib import Path

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.options import FileOptions, ReadOptions
from stickiness.files.prices.layouts import SPELLINGS
from stickiness.files.tables.named import read_table

UNKNOWN = "(none)"
LOOKUPS = {"product": ["name", "category"], "store": ["chain"]}
MORE_SPELLINGS = {"store": ["iri_key"], "chain": ["mskdname", "zone"], "category": ["l2"]}


def label_series(series: pd.DataFrame, settings: ReadOptions) -> pd.DataFrame:
    """Fill in each series' labels. A lookup file wins over the data's own columns."""
    series = series.copy()
    for key, path in ("product", settings.products), ("store", settings.stores):
        if key in series:  # one label a product or store, even if some rows lack it
            for label in set(LOOKUPS[key]) & set(series):
                series[label] = series[label].fillna(series.groupby(key)[label].transform("first"))
        if path:
            for label, found in _look_up(series, key, path, settings).items():
                series[label] = found.fillna(series[label]) if label in series else found
    for label in {"name", "category", "chain"} & set(series):
        if series[label].isna().all():
            del series[label]
        else:
            series[label] = series[label].fillna(series["product"] if label == "name" else UNKNOWN)
    return series


def _look_up(series: pd.DataFrame, key: str, path: str, settings: ReadOptions) -> pd.DataFrame:
    file, labels = Path(path).name, LOOKUPS[key]
    if key not in series:
        raise InputError(f"{file} describes stores, but the data have no store column.")
    columns = {
        x: [settings.columns.get(x, ""), *SPELLINGS[x].split(), *MORE_SPELLINGS.get(x, [])]
        for x in [key, *labels]
    } | {"version": ["upc_ver_uc", "year", "panel_year"], "parent": ["parent_code"]}
    optional = [*labels, "version", "parent"]
    table = read_table(
        path, columns, numbers=["version"], optional=optional, **settings.of(FileOptions)
    )
    if "parent" in table:  # NielsenIQ leaves some retailer codes blank
        table["chain"] = table.get("chain", table["parent"]).fillna(table["parent"])
    if not (labels := [label for label in labels if label in table]):
        wanted = " or ".join(LOOKUPS[key])
        raise InputError(f"{file} has no {wanted} column. Name it with --column {wanted}=NAME.")
    if "version" in table:
        table = table.sort_values("version", kind="stable")
    # Spreadsheets strip leading zeros, so a code that has no exact match may match without them.
    exact, loose = (
        table.groupby(form(table[key]))[labels].last().reindex(form(series[key]))
        for form in (pd.Series.copy, lambda x: x.str.replace(r"\b0+(\d)", r"\1", regex=True))
    )
    found = exact.set_axis(series.index).fillna(loose.set_axis(series.index))
    if found.isna().all(axis=None):
        raise InputError(f"{file} lists no {key} of the data, such as {series[key].iloc[0]!r}.")
    return found
