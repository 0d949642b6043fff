"""The facts about price changes, batch by batch, from every series.

A first pass sets each batch's prices aside and learns what only the whole can tell: its span, its
number of products, and the scale of each category's changes. A second pass tallies them. Each
product is in one batch, unless it is too large for any.
"""

from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from stickiness.files.archive.workers import Run
from stickiness.files.sql import fresh
from stickiness.panel.calendars import Calendar
from stickiness.panel.series import index_series
from stickiness.parameters import Parameters
from stickiness.regular.facts.changes import Changes, logs
from stickiness.regular.facts.frequency import facts_table, tally_facts
from stickiness.regular.facts.kurtosis import category_scales, size_moments
from stickiness.regular.methods import find_regular, path_count
from stickiness.regular.prices import snapped_prices
from stickiness.sums.cells import Cells, add, clusters, row_labels, spans, usual_period

Grouping = tuple[tuple[str, ...], str | None]  # `by` and `every`, as in price_facts


class Survey(NamedTuple):
    """What the first pass learned of one batch."""

    prices: Path
    moments: dict[str, pd.DataFrame]  # for each column of prices
    rows: int
    products: int
    ends: pd.Index  # the first time and the last
    has_category: bool


class Whole(NamedTuple):
    """What the second pass needs to know of all the batches."""

    scales: dict[str, pd.DataFrame]  # for each column of prices
    products: int
    spans: pd.Series  # that of each time


def survey(panel: pd.DataFrame, settings: Parameters, rates: Any, scratch: Path) -> Survey:
    index = index_series(panel)
    row_labels(index, settings.by, settings.every, rows=slice(0))  # refuse a bad one early
    prices = {"price": index.values("price")}
    if settings.regular_method:
        found = find_regular(index, snapped_prices(index), settings, rates, path_count(len(panel)))
        paths = {name: x for name, x in found.items() if name.startswith("path_")}
        prices |= paths or {"regular_price": found["regular_price"]}
    moments = {
        column: size_moments(Changes(index, logs(values), settings), settings.kurtosis_trim)
        for column, values in prices.items()
    }
    needed = [*index.keys, "time", "calendar", "category", settings.weights, *settings.by]
    needed += ["quantity", "unit_value"] if settings.weight_by_revenue else []
    kept = index.rows.filter(list(dict.fromkeys(needed))).assign(**prices)
    kept.to_parquet(path := fresh(scratch), index=False)
    products = index.keys["product"].nunique()
    return Survey(path, moments, len(panel), products, index.times[[0, -1]], "category" in kept)


def gather(surveys: Sequence[Survey], settings: Parameters, unit: str, run: Run) -> pd.DataFrame:
    """`price_facts` with intervals, for each `column` of prices and each `grouping` of the rows."""
    # The joint model's paths stand for the regular price: as many as the whole would have drawn.
    columns = list(surveys[0].moments)[: 1 + path_count(sum(each.rows for each in surveys))]
    scales = {
        column: category_scales(add(x.moments[column] for x in surveys), settings.kurtosis_trim)
        for column in columns
    }
    calendar, products = Calendar.named(unit), sum(each.products for each in surveys)
    times = calendar.span(surveys[0].ends.append([each.ends for each in surveys]))
    whole = Whole(scales, products, pd.Series(spans(len(times), calendar), times))
    groupings = _groupings(settings, surveys[0].has_category, usual_period(calendar, len(times)))
    task = partial(_tally, settings=settings, whole=whole, groupings=groupings)
    totals: dict[tuple[str, Grouping], pd.DataFrame] = {}
    for tallies in run("Counting", task, [each.prices for each in surveys]):
        for key, tally in tallies.items():
            totals[key] = add([totals[key], tally]) if key in totals else tally

    tables, levels = [], ["column", "grouping"]
    for column, (by, every) in product(["price", "regular_price"][: len(columns)], groupings):
        drawn = columns[:1] if column == "price" else columns[1:]
        table = facts_table([totals[x, (by, every)] for x in drawn], intervals=True)
        names = table.index.names if by or every else []
        table = table.reset_index(drop=not names)
        table[names] = table[names].convert_dtypes()  # whole numbers stay so beside blanks
        tables.append(table.assign(column=column, grouping=", ".join(names) or "all"))
        levels += [name for name in names if name not in levels]
    facts = pd.concat(tables, ignore_index=True)
    return facts[[*levels, *facts.columns.drop(levels)]]


def _groupings(settings: Parameters, has_category: bool, usual: str) -> list[Grouping]:
    """Everything together, by group and over time, and by both if both were asked for."""
    by = tuple(settings.by or (["category"] if has_category else []))
    every = settings.every or usual
    groupings: list[Grouping] = [((), None), (by, None), ((), every)]
    if settings.by and settings.every:
        groupings.append((by, every))
    return list(dict.fromkeys(groupings))


def _tally(
    prices: Path, settings: Parameters, whole: Whole, groupings: list[Grouping]
) -> dict[tuple[str, Grouping], pd.DataFrame]:
    index = index_series(pd.read_parquet(prices))
    cluster, span = clusters(index, products=whole.products), whole.spans[index.times].to_numpy()
    cells = {
        (by, every): Cells(row_labels(index, by, every, cluster=cluster, span=span))
        for by, every in groupings
    }
    tallies = {}
    for column, scale in whole.scales.items():
        found = Changes(index, logs(index.values(column)), settings)
        for grouping in groupings:
            tallies[column, grouping] = tally_facts(found, cells[grouping], scale)
    return tallies
