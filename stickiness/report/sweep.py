"""Run chapters over a grid of parameters, and gather their headline results."""

import json
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.export import write_csv
from stickiness.files.output.publisher import publishing
from stickiness.files.output.scratch import scratch_folder
from stickiness.parameters import Parameters
from stickiness.plots.sweep import sweep_panels
from stickiness.plots.theme import png
from stickiness.report.contents import Book, Source
from stickiness.report.execute import Runner
from stickiness.report.inputs import Inputs
from stickiness.report.parameters import gather, split_pair
from stickiness.report.tables import latex_table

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
        table, draft = _headlines(book, points, list(axes), sources), publisher.draft
        write_csv(table, draft / TABLE)
        (draft / LATEX).write_bytes(latex_table(table).encode())
        (draft / FIGURE).write_bytes(png(sweep_panels(table, list(axes))))
        others = {name: value for name, value in first.parameters.items() if name not in axes}
        record = {"grid": list(axes), "parameters": others, "versions": first.versions}
        (draft / RECORD).write_text(json.dumps(record | {"files": FILES}, indent=1))
        publisher.publish()
    print(table.set_index(list(axes)).T.to_string(float_format="{:.3g}".format))
    print(f"The table is {out / TABLE} and the figure is {out / FIGURE}")


def _headlines(
    book: Book, points: list[Parameters], axes: list[str], sources: list[Source]
) -> pd.DataFrame:
    """A row for each point: its place on the axes, then the chapters' headline results."""
    rows = []
    with scratch_folder() as scratch:
        for number, parameters in enumerate(points, 1):
            print(f"Point {number} of {len(points)}", flush=True)
            inputs = Inputs(book, parameters)
            runs = Runner(parameters, inputs, scratch).run(sources)
            used = {name for run in runs for name in run.record["stamp"]}
            if unused := [name for name in axes if name not in used]:
                raise InputError(f"{unused[0]} has no effect on these chapters. Choose others.")
            row = {name: _cell(inputs.parameters[name]) for name in axes}
            rows.append(row | {name: x for run in runs for name, x in run.opening["headline"]})
    table = pd.DataFrame(rows)
    return table.astype({name: float for name in table if name not in axes})


def _cell(value: Any) -> Any:
    return (
        " ".join(map(str, value)) if isinstance(value, list) else "none" if value is None else value
    )
