"""Names, categories and chains: from the data, or from lookup files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from stickiness.errors import InputError, notice
from stickiness.files.prices.roles.choose import key_parts
from stickiness.files.prices.roles.layouts import LABELS, SPELLINGS
from stickiness.files.tables.headers import plain
from stickiness.files.tables.looks import are_numbers
from stickiness.files.tables.named import read_table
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
        if path:
            if key not in series:
                raise InputError(
                    f"{Path(path).name} describes stores, but the data have no store column."
                )
            table = _read_lookup(path, key, used, kept, settings)
            for label, found in _matched(series[key], table, Path(path).name).items():
                series[label] = found.fillna(series[label]) if label in series else found
    for name in series.columns.intersection(list(kept)):
        if are_numbers(series[name]):
            series[name] = pd.to_numeric(series[name].str.replace(",", "."))
    if missing := [name for name in kept if name not in series]:
        raise InputError(f"keep names {missing[0]!r}, and no file has that column.")
    for label in {"name", "category", "chain"} & set(series):
        if series[label].isna().all():
            del series[label]
        else:
            series[label] = series[label].fillna(series["product"] if label == "name" else UNKNOWN)
    return series


def _read_lookup(
    path: str, key: str, used: Mapping[str, list[str]], kept: Sequence[str], settings: Parameters
) -> pd.DataFrame:
    """The file's labels, in order of their version, beside the columns `part 0`, … of its key."""
    columns, required = {}, ["part 0"]
    for ours in [key, *LABELS[key]]:
        named = key_parts(settings.columns.get(ours, ""), used.get(ours, []))
        usual = [*SPELLINGS[ours].split(), *MORE_SPELLINGS.get(ours, [])]
        if named and list(map(plain, named)) != list(map(plain, used.get(ours, []))):
            columns[ours] = named[:1]  # it was not in the data, so it must be here
            required.append(ours)
        elif named or ours not in settings.columns:
            columns[ours] = [*(used[key] if ours == key else named)[:1], *usual]
    columns["part 0"] = columns.pop(key, [key])
    labels = [*(x for x in LABELS[key] if x in columns), *kept]
    columns |= {f"part {i}": [name] for i, name in enumerate(used[key]) if i}
    columns |= {name: [name] for name in kept}
    columns |= {"version": ["upc_ver_uc", "year", "panel_year"], "parent": ["parent_code"]}
    table = read_table(
        path,
        columns,
        numbers=["version"],
        optional=columns.keys() - required,
        one_of=labels,
        **settings.taken_by(read_table),
    )
    if "parent" in table and "chain" in table:  # NielsenIQ leaves some retailer codes blank
        table["chain"] = table["chain"].fillna(table["parent"])
    if "version" in table:
        table = table.sort_values("version", kind="stable")
        if key == "product" and "part 1" not in table and table["part 0"].duplicated().any():
            notice(
                f"Some codes in {Path(path).name} have several versions. "
                "Give the file of versions with the prices, to tell them apart."
            )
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
