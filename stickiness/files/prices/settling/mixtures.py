"""Refuse a series that is really several: of sellers, years or sizes that we did not know of."""

from collections.abc import Mapping, Sequence

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.columns.choose import FILE
from stickiness.files.prices.columns.further import SIZE
from stickiness.files.tables.headers import counted_by, plain

FEW_VALUES = 50
OTHER_SIZE = 1.2  # all of one size's prices are this far above all of another's
OTHER_THING = 3.0  # likewise, for a column whose name says nothing


def refuse_mixtures(
    cells: pd.DataFrame, watched: Mapping[str, str], keys: Mapping[str, list[str]], label: str
) -> None:
    """`cells` has `series`, `day`, `low` and `high` prices, `rows` and each `watched` column."""
    counts = cells.groupby("series")[list(watched.values())].nunique(dropna=False).max()
    varying = {name: column for name, column in watched.items() if counts[column] > 1}
    times = cells.groupby(["series", "day"])
    mixed = times["low"].transform("min") < times["high"].transform("max") * (1 - 1e-9)
    together = [list(varying)] if len(varying) > 1 else []
    for names in [*([name] for name in varying), *together] if mixed.any() else []:
        value = cells.groupby([varying[name] for name in names], dropna=False).ngroup()
        if _tells_apart(cells.assign(value=value), mixed):
            fault = "tells apart rows that would be combined, and that have different prices"
            raise _refusal(label, names, fault, keys)
    for name, column in varying.items():
        if name != FILE and not counted_by(name) and _switches(cells, column, name):
            raise _refusal(label, [name], "changes within a series, and its price with it", keys)


def _tells_apart(cells: pd.DataFrame, mixed: pd.Series) -> bool:
    """Whether `value` recurs through time, and explains the prices that differ at one time.

    If it were unrelated to the price, two rows that differ would still share it with probability
    Σ share², and so leave that time unexplained. A seller leaves far fewer.
    """
    visits = cells.drop_duplicates(["series", "value", "day"]).groupby("series")
    values, days = visits["value"].nunique(), visits["day"].nunique()
    is_there = visits.size().sum() / (values * days).sum()
    returns = visits.size().sum() / values.sum() >= 2
    if not returns or (cells["value"].nunique() > FEW_VALUES and is_there < 0.25):
        return False
    parts = cells[mixed].groupby(["series", "day", "value"])
    unexplained = parts["low"].min() < parts["high"].max() * (1 - 1e-9)
    shares = cells.groupby("value")["rows"].sum() / cells["rows"].sum()
    rows = cells[mixed].groupby(["series", "day"])["rows"].sum()
    by_chance = ((rows - 1) * (shares**2).sum()).clip(upper=1).sum()
    return bool(unexplained.groupby(["series", "day"]).any().sum() < by_chance / 2)


def _switches(cells: pd.DataFrame, column: str, name: str) -> bool:
    """Whether prices under one value of the column lie far from those under another."""
    ranges = cells.groupby(["series", column]).agg(
        low=("low", "min"), high=("high", "max"), days=("day", "nunique")
    )
    series = ranges[ranges["days"] > 1].groupby("series")
    apart = (series["low"].max() / series["high"].min())[series.size() > 1]
    if SIZE.search(plain(name)):
        return bool((apart >= OTHER_SIZE).any())
    return bool((apart >= OTHER_THING).mean() >= 0.5)


def _refusal(
    label: str, names: Sequence[str], fault: str, keys: Mapping[str, list[str]]
) -> InputError:
    subject = "the file or sheet" if names == [FILE] else " with ".join(map(repr, names))
    store, product = (",".join([*keys.get(key, []), *names]) for key in ("store", "product"))
    return InputError(
        f"{label}: {subject} {fault}. If it names sellers, add --column store={store}; "
        f"products or sizes, --column product={product}; years, --column year={names[0]}. "
        f"If it does not matter, set ignore={','.join(names)}."
    )
