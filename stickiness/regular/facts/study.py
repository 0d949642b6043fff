"""What every fact shares: which prices it measures, and a result that says so."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from stickiness.errors import InputError, NotEnoughData
from stickiness.panel.series import SeriesIndex, index_series
from stickiness.parameters import Parameters
from stickiness.regular.facts.pairs import Changes, in_order, logs, numbers
from stickiness.regular.names import method_note
from stickiness.regular.paths import paths_of
from stickiness.results import Labels, Result, described
from stickiness.sums.cells import PRODUCT, split_influence

Column = str | Sequence[str]  # a list gives the result an index level, `price`
Drawn = Iterator[Changes]  # those of one column, or of each path that stands for it
KINDS = {"price": "posted", "regular_price": "regular"}
LABELS: Labels = {
    "price": "Price",
    "posted": "Posted",
    "regular": "Regular",
    "estimate": "Estimate",
    "fact": "Fact",
}


@dataclass(frozen=True)
class Study:
    """The arguments that all facts take. The panel is indexed once, however many prices it has."""

    panel: pd.DataFrame
    column: Column
    paths: pd.DataFrame | None = None
    settings: Parameters = field(default_factory=Parameters)
    averaged: bool = True  # over the paths that stand for a column, or else that column itself

    @cached_property
    def index(self) -> SeriesIndex:
        return index_series(self.panel)

    @property
    def columns(self) -> list[str]:
        names = [self.column] if isinstance(self.column, str) else list(self.column)
        if not names or (len(names) > 1 and self.paths is not None):
            raise InputError("Name a column of prices or several, but only one with paths.")
        return names

    def drawn(self, column: str) -> Drawn:
        """The changes in `column`, or else in each of its paths in turn."""
        paths = self.paths
        if paths is None and self.averaged:
            paths = paths_of(self.panel, column)
        if paths is None:
            prices = iter([numbers(self.index, column)])
        else:
            paths = in_order(paths, self.panel, self.index, "paths")
            prices = (path.to_numpy(float) for _, path in paths.items())
        return (Changes(self.index, logs(price), self.settings) for price in prices)

    def result(
        self, measure: Callable[[Drawn], pd.DataFrame], title: str, labels: Labels, **more: Any
    ) -> Result:
        """The table that `measure` makes of each column's changes. `more` are fields of `About`."""
        tables = {KINDS.get(name, name): measure(self.drawn(name)) for name in self.columns}
        table = pd.concat(tables, names=["price"])
        if isinstance(self.column, str):
            [table] = tables.values()
        else:
            more["across"] = "price"
        if PRODUCT in table:
            table, influence = split_influence(table, self.index)
            more["details"] = more.get("details", {}) | {"influence": influence}
        if table.isna().all(axis=None):
            raise NotEnoughData("These prices change too seldom to say.")
        notes = [*self._on_prices(), *self._on_counting()]
        if table.filter(regex="(^|_)low$").notna().any(axis=None):
            notes.append("Intervals are 95%.")
        marked = self.index.calendar.mark(self.panel.head(1))
        return described(table, marked, title, {**LABELS, **labels}, notes=tuple(notes), **more)

    def _on_prices(self) -> Iterator[str]:
        for name in self.columns:
            if self.paths is not None:
                yield "Prices: the paths that were given."
            elif name in ("regular_price", "best_path"):
                yield method_note(self.panel, self.averaged and name == "regular_price")
            elif name != "price":
                yield f"Prices: the column {name}."
            elif len(self.columns) == 1:
                yield "Posted prices, with sales left in."

    def _on_counting(self) -> Iterator[str]:
        settings = self.settings
        weights = ["revenue"] * settings.weight_by_revenue + list(filter(None, [settings.weights]))
        weighting = f"weighted by {' and '.join(weights)}" if weights else "unweighted"
        yield f"By the {{unit}}, {weighting}."
        if settings.least_change:
            yield f"Changes under {100 * settings.least_change:g}% do not count."
        if settings.across_gaps:
            yield "Prices are compared across gaps."
