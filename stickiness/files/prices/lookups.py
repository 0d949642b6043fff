"""Names, categories and chains: from the data, or from lookup files."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from stickiness.errors import InputError, notice
from stickiness.files.prices.layouts import LABELS, SPELLINGS
from stickiness.files.prices.roles import key_parts
from stickiness.files.tables.headers import listing, position
from stickiness.files.tables.named import read_tables
from stickiness.files.tables.spellings import BETWEEN
from stickiness.parameters import Parameters

UNKNOWN = "(none)"
MORE_SPELLINGS = {
    "store": ["iri_key", *SPELLINGS["chain"].split()],
    "name": ["l9"],
    "category": ["l2"],
    "chain": ["mskdname", "zone"],
}


def label_series(
    series: pd.DataFrame, used: Mapping[str, list[str]], kept: Sequence[str], settings: Parameters
) -> pd.DataFrame:
    """Fill in each series' labels and its `kept` columns. A lookup file wins over the data.

    `used` gives the data's own columns for ours.
    """
    series = series.copy()
    for key, path in ("product", settings.products), ("store", settings.stores):
        if key in series:  # one label a product or store, even if some rows lack it
            for label in set(LABELS[key]) & set(series):
                series[label] = series[label].fillna(series.groupby(key)[label].transform("first"))
        if not path:
            continue
        file, wanted = Path(path).name, partial(_columns, key, used, kept, settings)
        if key not in series:
            raise InputError(f"{file} describes stores, but the data have no store column.")
        tables = [frame for _, frame in read_tables(path, wanted, settings)]
        for label, found in _matched(series[key], _by_version(tables, file), file).items():
            series[label] = found.fillna(series[label]) if label in series else found
    if missing := [name for name in kept if name not in series]:
        raise InputError(f"keep names {missing[0]!r}, and no file has that column.")
    for label in {"name", "category", "chain"} & set(series):
        if series[label].isna().all():
            del series[label]
        else:
            series[label] = series[label].fillna(series["product"] if label == "name" else UNKNOWN)
    return series


def _columns(
    key: str,
    used: Mapping[str, list[str]],
    kept: Sequence[str],
    settings: Parameters,
    header: list[str],
) -> dict[str, str]:
    """A lookup's labels and `kept` columns, beside the columns `part 0`, … of its key."""
    names = {f"part {i}": [name] for i, name in enumerate(used[key])}
    names |= {"version": ["upc_ver_uc", "year", "panel_year"], "parent": ["parent_code"]}
    for ours in [key, *LABELS[key]]:
        theirs = used.get(ours, [])
        named = key_parts(settings.columns.get(ours, ""), theirs)[:1]
        if named and position(theirs, named) is None and position(header, named) is None:
            raise InputError(f"there is no column {named[0]!r} among {listing(header)}.")
        if named or ours not in settings.columns or ours == key:
            usual = [*SPELLINGS[ours].split(), *MORE_SPELLINGS.get(ours, [])]
            own = theirs[:1] if ours == key else []
            names["part 0" if ours == key else ours] = named + own + usual
    kinds = dict.fromkeys(names, "text") | dict.fromkeys(kept, "any") | {"version": "number"}
    found = {x: position(header, names.get(x, [x])) for x in kinds}
    formulas = {x: f"{{{i}:{kinds[x]}}}" for x, i in found.items() if i is not None}
    for needed in [key], [*LABELS[key], *kept]:
        if not formulas.keys() & {"part 0" if x == key else x for x in needed}:
            raise InputError(
                f"found no column for {' or '.join(needed)} among {listing(header)}. "
                f"Name it with --column {needed[0]}=NAME."
            )
    return formulas


def _by_version(tables: list[pd.DataFrame], file: str) -> pd.DataFrame:
    table = pd.concat(tables, ignore_index=True)
    if "parent" in table and "chain" in table:  # NielsenIQ leaves some retailer codes blank
        table["chain"] = table["chain"].fillna(table["parent"])
    if "version" in table:
        table = table.sort_values("version", kind="stable")
        if "name" in table and "part 1" not in table and table["part 0"].duplicated().any():
            notice(f"Codes in {file} have several versions. Give their file with the prices.")
    return table.drop(columns=["version", "parent"], errors="ignore")


def _matched(codes: pd.Series, table: pd.DataFrame, file: str) -> pd.DataFrame:
    """The table's row for each code, matched on the parts of the key that it has."""
    on = [name for name in table if name.startswith("part ")]
    parts = codes.str.split(BETWEEN, regex=False, expand=True).add_prefix("part ")
    if len(on) == 1 and codes.isin(table["part 0"]).any():
        parts = codes.to_frame("part 0")
    wanted = parts.reindex(columns=on).astype("str")

    def look_up(theirs: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
        last = table.drop(columns=on).groupby([theirs[x] for x in on]).last()
        return ours.join(last, on=on).drop(columns=on)

    def unpadded(frame: pd.DataFrame) -> pd.DataFrame:
        return frame[on].apply(lambda x: x.str.replace(r"\b0+(\d)", r"\1", regex=True))

    # Spreadsheets strip leading zeros, so a code that has no exact match may match without them.
    found = look_up(table, wanted).fillna(look_up(unpadded(table), unpadded(wanted)))
    if found.isna().all(axis=None):
        raise InputError(f"{file} lists no {codes.name} of the data, such as {codes.iloc[0]!r}.")
    return found
