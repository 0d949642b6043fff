"""Refuse series that are really several, where an unused column or a file could part them."""

from pathlib import Path

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices import sums
from stickiness.files.prices.dated import Dated
from stickiness.files.prices.plan import TWO_CURRENCIES, Plan
from stickiness.files.prices.roles import FILE, undated
from stickiness.files.prices.suggest import command, longer_keys, telling_apart
from stickiness.files.prices.sums import VALID
from stickiness.files.sql import SAMPLE, fetch, quoted
from stickiness.files.tables.headers import position
from stickiness.files.tables.table import Table

OTHER_THING = 3  # a price this many times the last may be that of something else
LOOKED_AT = 20  # products whose rows are read again


def refuse_mixtures(dated: Dated) -> None:
    """Only if a series has two prices in a day, or leaps, do we look at its rows for the cause."""
    seen, sells, settings = dated.seen, dated.sells, dated.settings
    could_part = len(dated.parts) > 1 or dated.plan.spare.keys() - settings.ignore
    if not could_part or settings.columns.get("store") == "" or "trip" in dated.plan.formulas:
        return
    mixed = seen["low"] < seen["price"] * (1 - 1e-9)
    doubtful = (mixed & (not sells or mixed.mean() > 0.01)) | _leaps(seen)
    products = doubtful.groupby(seen["product"]).sum().nlargest(LOOKED_AT)
    if not products.any():
        return
    rows, others = _look(dated, list(products.index[products > 0]))
    lasting = others.loc[:, [not sells or _recurs(rows, x) for _, x in others.items()]]
    if names := telling_apart(rows, lasting):
        cause = "tells apart rows that have different prices at one time"
        summed = f" To sum such rows instead, set ignore={','.join(names)}." if sells else ""
        keys = longer_keys(dated.columns, others[names])
        raise _several(names, cause, keys, dated, summed)
    leaps, follows = _leaps(rows), rows["series"].diff() == 0
    shares = leaps[follows].groupby(rows["day"]).agg(["mean", "sum"])
    together = shares.query("mean > 0.5 & sum > 1")
    leaps &= ~rows["day"].isin(together.index)  # those are for `check_panel`
    for name, values in others.drop(columns=FILE, errors="ignore").fillna("").items():
        changes = follows & (values != values.shift())
        if (changes & leaps).sum() > max(leaps.sum(), changes.sum()) / 2 and _recurs(rows, values):
            raise remeasured([str(name)], dated)


def _look(dated: Dated, products: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Go back for some products' rows, as `series`, `day` and `price`; and their spare columns."""
    settings = dated.settings
    found: list[pd.DataFrame] = []
    wanted = f"WHERE fault = {VALID} AND product IN ({', '.join(map(quoted, products))})"
    picks = "time::TEXT AS stamp, COLUMNS('^(product|store|price|spare.*)$')"

    def read(table: Table, plan: Plan) -> None:
        def select(rows: str) -> pd.DataFrame:
            lines = sums.valued(rows, plan)
            return fetch(table.db, f"SELECT {picks} FROM {lines} {wanted} LIMIT {SAMPLE}")

        if any(table.label == part.plan.label for part in dated.parts):
            formulas = plan.formulas | {f"spare{i}": f"{{{i}:text}}" for i in plan.spare.values()}
            rows = table.scan(formulas, select, settings.decimal, settings.unreadable)
            rows = rows.rename(columns={f"spare{i}": f"spare {x}" for x, i in plan.spare.items()})
            is_file = isinstance(dated.inputs.items[item], Path)
            origin = undated(table.label) if is_file else str(item)
            rows[f"spare {FILE}"] = rows.get(f"spare {FILE}", origin)
            found.append(rows)

    for item in dict.fromkeys(part.item for part in dated.parts):
        dated.inputs.each_table(item, read)
    rows = pd.concat(found, ignore_index=True)
    others = rows.filter(regex="^spare ").rename(columns=lambda x: x.removeprefix("spare "))
    summed = [name for name in others if position([name], settings.ignore) is not None]
    series = rows.groupby([*dated.keys, *(others[x] for x in summed)], dropna=False).ngroup()
    days = rows["stamp"].map(dated.days)
    if any(part.week_start is not None for part in dated.parts):  # their sums have only weeks
        days = days.fillna(pd.to_datetime(rows["stamp"], format="ISO8601", errors="coerce"))
    rows = rows[["price"]].assign(series=series, day=days).dropna()
    rows = rows.sort_values(["series", "day"], kind="stable")
    return rows, others.drop(columns=summed).loc[rows.index]


def _leaps(rows: pd.DataFrame) -> pd.Series:
    return np.log(rows["price"]).groupby(rows["series"]).diff().abs() >= np.log(OTHER_THING)


def _recurs(rows: pd.DataFrame, values: pd.Series) -> bool:
    """Whether each value stays with a series over time, as a seller does, unlike a customer."""
    visits = rows.assign(value=values.fillna("")).drop_duplicates(["series", "value", "day"])
    counts = visits.groupby("series")[["value", "day"]].nunique()
    is_there = len(visits) / (counts["value"] * counts["day"]).sum()
    return len(visits) >= 2 * counts["value"].sum() and (values.nunique() <= 50 or is_there > 0.25)


def remeasured(names: list[str], dated: Dated) -> InputError:
    if not names:
        return InputError(f"{dated.label} {TWO_CURRENCIES}")
    keys = {"product": ",".join([*dated.columns["product"], *names])}
    otherwise = f" If it does not matter, set ignore={','.join(names)}."
    return _several(names, "changes within a series, and its price with it", keys, dated, otherwise)


def _several(names: list[str], cause: str, keys: dict, dated: Dated, otherwise: str) -> InputError:
    subject = "the file or sheet" if names == [FILE] else " with ".join(map(repr, names))
    return InputError(f"{dated.label}: {subject} {cause}. Add {command(keys)}.{otherwise}")
