"""From cells to a panel: one price for each series and time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.sums import SCALE
from stickiness.files.sql import Database, fetch
from stickiness.panel.accounts import Entry
from stickiness.panel.calendars import Calendar
from stickiness.panel.leaps import Changeover, converted
from stickiness.panel.sample import tidy
from stickiness.panel.series import DESCRIPTIONS, MONEY, PANEL_COLUMNS

CLASHES = "two prices at one time"
LAST = "FILTER (is_last)"
FEW_CLASHES = 0.1  # of the prices. More must have a cause that dropping them would hide


class Recipe(NamedTuple):
    """All that a batch of cells needs to become a part of the panel."""

    attrs: dict[str, Any]
    label: str  # the input, as messages call it
    calendar: Calendar
    clashes: str
    terms: dict[str, str]  # from `merging`
    carry_over: pd.Index | None  # the times that a log of changes fills
    kept: dict[str, str]  # the user's further columns, and their names among the cells
    aliases: dict[str, pd.Series]  # for their values, if the panel is anonymised
    changeovers: Sequence[Changeover] = ()


def merging(columns: Sequence[str], sells: bool, takes_last: bool) -> dict[str, str]:
    """SQL for a time's values: Σ price × quantity / Σ quantity, or the one price if all are alike.

    Different prices with no quantity give none. With `takes_last`, the cells that are `is_last` set
    the price, cost and labels, and all of them the quantity and the unit value.
    """

    def average(x: str, among: str) -> str:
        is_one = f"max({x}_max) {among} < min({x}_min) {among} * (1 + 1e-12)"
        mean = f"sum({x}_total) {among} / nullif(sum({x}_weight) {among}, 0)"
        return f"if({is_one}, min({x}_min) {among}, {mean})"

    last = LAST * takes_last
    terms = {x: average(x, last) for x in MONEY if f"{x}_min" in columns and x != "unit_value"}
    terms |= {"low": f"min(price_min) {last}", "high": f"max(price_max) {last}"}
    terms |= {x: f"max({x})" for x in columns if x.startswith("kept")}
    if sells:
        terms["quantity"] = f"sum(price_weight) / {SCALE}"
        if takes_last or "unit_value_min" in columns:
            paid = "unit_value" if "unit_value_min" in columns else "price"
            terms["unit_value"] = f"coalesce({average(paid, '')}, {terms['price']})"
    if "sale" in columns:
        terms["sale"] = f"coalesce(max(sale) {last}, false)"
    return terms


def combine(db: Database, cells: str, series: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    """The panel of `cells`, whose `series` column refers to the index of `series`."""
    terms = ", ".join(f"{sql} AS {name}" for name, sql in recipe.terms.items())
    values = fetch(db, f"SELECT series, time, {terms} FROM {cells} GROUP BY 1, 2 ORDER BY 1, 2")
    values = values.assign(**{x: tidy(values[x].to_numpy(float)) for x in MONEY if x in values})
    priced, clashes = values["low"].notna(), values["low"].notna() & values["price"].isna()
    if clashes.any() and (recipe.clashes == "refuse" or clashes.equals(priced)):
        raise _clash(values[clashes], clashes[priced].mean(), series, recipe)

    repeats = int(series["rows"].sum() - priced.sum())
    lines: list[Entry] = [["combined", f"same series and {recipe.calendar.noun}", repeats, 0]]
    emptied = len(series) - values["series"][values["price"].notna()].nunique()
    lines.append(["dropped", CLASHES, int(clashes.sum()), emptied])
    if recipe.carry_over is not None:
        changes, values = values["price"].count(), _carried_forward(values, recipe.carry_over)
        lines.append(["added", "carried forward", int(len(values) - changes), 0])
    elif clashes.any():
        values = values[~clashes].reset_index(drop=True)

    about = series.drop(columns=["rows", "prices"]).loc[values["series"]].reset_index(drop=True)
    panel = pd.concat([about, values.drop(columns=["series", "low", "high"])], axis=1)
    panel = panel.rename(columns={column: name for name, column in recipe.kept.items()})
    for name in recipe.kept:
        if name in recipe.aliases:
            panel[name] = panel[name].map(recipe.aliases[name])
        if panel[name].dtype.kind == "f" and (panel[name] % 1 == 0).all():
            panel[name] = panel[name].astype("int64")
    panel = panel.filter(dict.fromkeys([*PANEL_COLUMNS, *panel]))
    panel = converted(panel, recipe.changeovers)
    panel.attrs = recipe.attrs | {"ledger": recipe.attrs["ledger"] + lines}
    return recipe.calendar.mark(panel)


def _carried_forward(changes: pd.DataFrame, times: pd.Index) -> pd.DataFrame:
    """Each row at every one of `times` up to its series' next. A row with no price ends a run."""
    start = times.get_indexer(changes["time"])
    continues = np.append(np.diff(changes["series"]) == 0, False)
    lasts = np.where(continues, np.roll(start, -1), len(times)) - start
    lasts[changes["price"].isna()] = 0
    row = np.repeat(np.arange(len(changes)), lasts)
    age = np.arange(len(row)) - (lasts.cumsum() - lasts)[row]
    return changes.take(row).assign(time=times[start[row] + age]).reset_index(drop=True)


def _clash(clashes: pd.DataFrame, share: float, series: pd.DataFrame, recipe: Recipe) -> InputError:
    shown = clashes.head(3).astype({"time": "str"}).join(series.filter(DESCRIPTIONS), on="series")
    keys = "; ".join(
        ", ".join(f"{x} {row[x]!r}" for x in ("product", "store", "time") if x in row)
        + f" ({row['low']:g} and {row['high']:g})"
        for _, row in shown.iterrows()
    )
    advice = "Set clashes=drop to leave them out and count them"
    if share > FEW_CLASHES:
        advice = "Remove the repeats, or name what tells them apart with --column store=NAME"
        advice += " (or quantity=NAME). If each replaces the last, set observed=changes"
    return InputError(
        f"{recipe.label} has different prices for one key, and no quantity to combine them by "
        f"({len(clashes):,} in all): {keys}. {advice}."
    )
