"""Run chapters over a grid of parameters, and gather their headline results."""

import json
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from textwrap import fill
from typing import Any

import pandas as pd

from stickiness.errors import InputError, NotEnoughData
from stickiness.files.export import csv_text
from stickiness.files.output.publisher import publishing
from stickiness.files.output.scratch import scratch_folder
from stickiness.parameters import Parameters
from stickiness.plots.theme import label, png
from stickiness.report.contents import Book, Source
from stickiness.report.execute import execute
from stickiness.report.inputs import Inputs
from stickiness.report.kernels import warm_up
from stickiness.report.parameters import gather, split_pair
from stickiness.report.tables import latex_table
from stickiness.results import Result, ends

MOST_POINTS = 200
FILES = TABLE, LATEX, FIGURE, RECORD = "sweep.csv", "sweep.tex", "sweep.png", "sweep.json"


def run_sweep(
    book: Book, fixed: Mapping[str, Any], grid: Sequence[str], only: Sequence[str], out: Path
) -> None:
    """Run the chapters in `only` at each combination of the grid's NAME=A,B,… values."""
    if not only:
        names = ", ".join(source.name for source in book.chapters)
        raise InputError(f"Name the chapters to run with --chapter. Choose from: {names}.")
    sources = list(dict.fromkeys(map(book.find, only)))
    axes = {name: values.split(",") for name, values in map(split_pair, grid)}
    if (size := pd.Series(axes).map(len).prod()) > MOST_POINTS:
        raise InputError(f"The grid has {size:,} points, and the limit is {MOST_POINTS}.")
    points = [
        Parameters.parse({**fixed, **gather(None, map("{}={}".format, axes, values))})
        for values in product(*axes.values())
    ]
    if len({point.anonymise for point in points}) > 1:
        raise InputError("anonymise changes no result. Leave it out of the grid.")
    first = Inputs(book, points[0])
    with publishing(out, "sweep", first.privacy, FILES, first.files) as publisher:
        numbers, worded = _headlines(book, points, list(axes), sources)
        others = {name: value for name, value in first.publishable.items() if name not in axes}
        record = {"grid": list(axes), "parameters": others, "versions": first.versions}
        files = {TABLE: csv_text(numbers), RECORD: json.dumps(record | {"files": FILES}, indent=1)}
        figure = _figure(numbers, list(axes))
        publisher.publish({**files, LATEX: latex_table(worded), FIGURE: figure})
    print(worded.set_index(list(axes)).T.to_string())
    print(f"The table is {out / TABLE} and the figure is {out / FIGURE}")


def _headlines(
    book: Book, points: list[Parameters], axes: list[str], sources: list[Source]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each point, with its place and its headline results: as numbers, and as words."""
    numbers, worded = [], []
    warm_up()
    with scratch_folder() as scratch:
        for number, parameters in enumerate(points, 1):
            print(f"Point {number} of {len(points)}", flush=True)
            inputs = Inputs(book, parameters)
            runs = execute(sources, inputs, scratch).values()
            used = {name for run in runs for name in run.record["stamp"]}
            if unused := [name for name in axes if name not in used]:
                raise InputError(f"{unused[0]} has no effect on these chapters. Choose others.")
            place = {name: _cell(inputs.publishable[name]) for name in axes}
            headline = [each for run in runs for each in run.opening["headline"]]
            numbers.append(place | _numbers(headline))
            worded.append(place | {each["name"]: each["stated"] for each in headline})
    table = pd.DataFrame(numbers)
    results = dict.fromkeys(table.columns.drop(axes), float)
    return table.astype(results), pd.DataFrame(worded).fillna("–")


def _figure(table: pd.DataFrame, axes: list[str]) -> bytes:
    """Each result against the first parameter, with one line for each setting of the others."""
    first, *others = axes
    if table[first].dtype.kind in "iuf":
        table = table.sort_values(first, kind="stable")
    else:
        table = table.assign(**{first: table[first].map(label)})
    table = table.assign(**{name: f"{name} = " + table[name].astype(str) for name in others})
    result = Result(table.set_index([*others, first]))
    if not result.measures:
        raise NotEnoughData("These chapters have no headline results on these data.")
    return png(result.with_curves({fill(label(x, 99), 22): [x] for x in result.measures}).figure())


def _numbers(headline: list[dict[str, Any]]) -> dict[str, float | None]:
    """A column for each result and each end of its interval. Unlike units never share one."""
    row = {}
    for each in headline:
        name = each["name"]
        name += f" ({each['unit']})" if each["unit"] not in name else ""
        row[name], *interval = each["numbers"]
        if None not in interval:
            row |= dict(zip(ends(name), interval, strict=True))
    return row


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return " ".join(map(str, value))
    return "none" if value is None else value
