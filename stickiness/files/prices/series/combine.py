"""From sums to a panel: one unit value for each series and time."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.prices.calendar.logs import carried_forward
from stickiness.files.prices.sums.terms import merged, unit_values
from stickiness.files.sql import Database, fetch
from stickiness.panel.accounts import Entry
from stickiness.panel.calendars import Calendar
from stickiness.panel.changeovers import Changeover, converted
from stickiness.panel.columns import DESCRIPTIONS, PANEL_COLUMNS

CLASHES = "two prices at one time"
FEW_CLASHES = 0.1  # of the prices. More must have a cause that dropping them would hide


@dataclass(frozen=True)
class Recipe:
    """All that a batch of sums needs to become a part of the panel."""

    attrs: dict[str, Any]
    label: str  # the input, as messages call it
    calendar: Calendar
    clashes: str
    carry_over: pd.Index | None  # the times that a log of changes fills
    kept: dict[str, str]  # the user's further columns, and their names among the sums
    aliases: dict[str, pd.Series]  # for their values, if the panel is anonymised
    changeovers: list[Changeover] = field(default_factory=list)


def combine(db: Database, cells: str, series: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    """The panel of `cells`, whose `series` column refers to the index of `series`."""
    terms = ", ".join(merged(db.sql(f"FROM {cells}").columns))
    totals = fetch(db, f"SELECT series, time, {terms} FROM {cells} GROUP BY ALL ORDER BY 1, 2")
    values, priced = unit_values(totals), totals["price_min"].notna()
    clashes = priced & values["price"].isna()
    if clashes.any() and (recipe.clashes == "refuse" or clashes.equals(priced)):
        raise _clash(totals[clashes], clashes[priced].mean(), series, recipe)

    repeats = int(series["rows"].sum() - priced.sum())
    lines: list[Entry] = [["combined", f"same series and {recipe.calendar.noun}", repeats, 0]]
    emptied = len(series) - values.loc[values["price"].notna(), "series"].nunique()
    lines.append(["dropped", CLASHES, int(clashes.sum()), emptied])
    if recipe.carry_over is None:
        values = values[~clashes] if clashes.any() else values
    else:
        changes, values = values["price"].count(), carried_forward(values, recipe.carry_over)
        lines.append(["added", "carried forward", int(len(values) - changes), 0])

    panel = converted(_described(values, series, recipe), recipe.changeovers)
    panel.attrs = recipe.attrs | {"ledger": recipe.attrs["ledger"] + lines}
    return recipe.calendar.mark(panel)


def _described(values: pd.DataFrame, series: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    values = values.rename(columns={column: name for name, column in recipe.kept.items()})
    for name in recipe.kept:
        if name in recipe.aliases:
            values[name] = values[name].map(recipe.aliases[name])
        if values[name].dtype.kind == "f" and (values[name] % 1 == 0).all():
            values[name] = values[name].astype("int64")
    series = series.drop(columns=["rows", "prices"])
    parts = series.loc[values["series"]], values.drop(columns="series")
    panel = pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    ours = [name for name in PANEL_COLUMNS if name in panel]
    return panel[ours + [name for name in panel if name not in ours]]


def _clash(clashes: pd.DataFrame, share: float, series: pd.DataFrame, recipe: Recipe) -> InputError:
    shown = clashes.head(3).astype({"time": "str"}).join(series.filter(DESCRIPTIONS), on="series")
    keys = "; ".join(
        ", ".join(f"{x} {row[x]!r}" for x in ("product", "store", "time") if x in row)
        + f" ({row['price_min']:g} and {row['price_max']:g})"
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
