"""What every fact shares: which prices it measures, and a result that says so."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from stickiness.errors import InputError, NotEnoughData
from stickiness.panel.series import index_series
from stickiness.parameters import Parameters
from stickiness.regular.facts.pairs import Changes, logs, numbers
from stickiness.regular.names import method_note, paths_of
from stickiness.results import Labels, Result, described

Column = str | Sequence[str]  # a list gives the result an index level, `price`
Drawn = Iterator[Changes]  # those of one column, or of each path that stands for it
KINDS = {"price": "posted", "regular_price": "regular"}
SHARED_LABELS: Labels = {
    **{name: name.capitalize() for name in ("price", *KINDS.values(), "estimate", "fact", "all")},
    "stated_regular": "Stated",
    "time": "Start of the period",
    "duration": ("Implied duration ({unit}s)", ".1f"),
}


class Study:
    """The arguments that all facts take. The panel is indexed once, however many prices it has."""

    def __init__(
        self, panel: pd.DataFrame, column: Column, paths: pd.DataFrame | None, settings: Parameters
    ) -> None:
        self.panel, self.column, self.paths, self.settings = panel, column, paths, settings
        self.index = index_series(panel)

    def result(self, measure: Callable[[Drawn], Any], title: str, labels: Labels) -> Result:
        """The table that `measure` makes of each column's changes."""
        columns = [self.column] if isinstance(self.column, str) else list(self.column)
        if not columns or (len(columns) > 1 and self.paths is not None):
            raise InputError("Name a column of prices or several, but only one with paths.")
        tables = {KINDS.get(name, name): measure(self._drawn(name)) for name in columns}
        across = None if isinstance(self.column, str) else "price"
        table = pd.concat(tables, names=["price"]) if across else next(iter(tables.values()))
        if table.isna().all(axis=None):
            raise NotEnoughData("These prices change too seldom to say.")
        notes = tuple(self._notes(columns))
        if table.filter(regex="(^|_)low$").notna().any(axis=None):
            notes += ("Intervals are 95%.",)
        labels = {**SHARED_LABELS, **labels}
        return described(table, self.index.rows, title, labels, notes=notes, across=across)

    def in_order(self, values: Any, name: str) -> pd.DataFrame:
        """A frame or series on the panel's index, or one that it was cut from, in series order."""
        frame, rows = pd.DataFrame(values), self.panel.index
        if not frame.index.equals(rows) or frame.empty:
            if frame.empty or not (frame.index.is_unique and rows.isin(frame.index).all()):
                raise InputError(f"{name} must be a frame or series on the panel's index.")
            frame = frame.loc[rows]
        return frame.iloc[self.index.order]

    def _drawn(self, column: str) -> Drawn:
        paths = paths_of(self.panel, column) if self.paths is None else self.paths
        if paths is None:
            prices = iter([logs(numbers(self.index, column))])
        else:
            prices = (logs(x.to_numpy(float)) for _, x in self.in_order(paths, "paths").items())
        for price in prices:
            found = Changes(self.index, price, self.settings)
            if not found.weight.any():
                raise NotEnoughData("No series has prices at two neighbouring times.")
            yield found

    def _notes(self, columns: list[str]) -> Iterator[str]:
        settings = self.settings
        if self.paths is not None:
            yield "Prices: the paths that were given."
        else:
            named = [name for name in columns if name != "price"] or columns
            yield from (price_note(self.panel, name, averaged=True) for name in named)
        weights = ["revenue"] * settings.weight_by_revenue + list(filter(None, [settings.weights]))
        weighting = f"weighted by {' and '.join(weights)}" if weights else "unweighted"
        yield f"By the {{unit}}, {weighting}."
        if settings.least_change:
            yield f"Changes under {100 * settings.least_change:g}% do not count."
        if settings.across_gaps:
            yield "Prices are compared across gaps."


def price_note(panel: pd.DataFrame, column: str, averaged: bool = False) -> str:
    """A caption's sentence on which price was measured, perhaps `averaged` over its paths."""
    if column in ("regular_price", "best_path"):
        return method_note(panel, averaged and column == "regular_price")
    if column == "price":
        return "Posted prices, with sales left in."
    if column == "stated_regular":
        return "Regular prices as the seller states them."
    return f"“{column}” is a further column of prices."
