"""Run chapters over a grid of parameters, and gather their headline results."""

import tempfile
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from stickiness.errors import InputError
from stickiness.files.export import write_csv
from stickiness.plots.sweep import sweep_panels
from stickiness.plots.theme import png
from stickiness.report.contents import chapters, find
from stickiness.report.execute import Runner
from stickiness.report.inputs import Inputs
from stickiness.report.parameters import Parameters, gather, split_pair
from stickiness.report.publish import check_free, publish
from stickiness.report.tables import latex_table

MOST_POINTS = 200
FILES = TABLE, LATEX, FIGURE, RECORD = "sweep.csv", "sweep.tex", "sweep.png", "sweep.json"


def run_sweep(
    fixed: Mapping[str, Any], grid: Sequence[str], only: Sequence[str], out: Path
) -> None:
    """Run the chapters in `only` at each combination of the grid's NAME=A,B,… values."""
    if not only:
        names = ", ".join(source.name for source in chapters())
        raise InputError(f"Name the chapters to run with --chapter. Choose from: {names}.")
    sources = list(dict.fromkeys(map(find, only)))
    axes = {name: values.split(",") for name, values in map(split_pair, grid)}
    if (size := pd.Series(axes).map(len).prod()) > MOST_POINTS:
        raise InputError(f"The grid has {size:,} points, and the limit is {MOST_POINTS}.")
    points = [
        Parameters.parse({**fixed, **gather(None, map("{}={}".format, axes, values))})
        for values in product(*axes.values())
    ]
    check_free(out, FILES, RECORD)

    with tempfile.TemporaryDirectory(prefix="stickiness-") as folder:
        scratch, rows = Path(folder), []
        for number, parameters in enumerate(points, 1):
            print(f"Point {number} of {len(points)}", flush=True)
            inputs = Inputs(parameters)
            runs = Runner(parameters, inputs, scratch).run(sources)
            if unused := [
                name for name in axes if all(name not in r.record["stamp"] for r in runs)
            ]:
                raise InputError(f"{unused[0]} has no effect on these chapters. Choose others.")
            row = {name: _cell(inputs.parameters[name]) for name in axes}
            rows.append(row | {name: x for run in runs for name, x in run.opening["headline"]})
        table = pd.DataFrame(rows)
        results = [name for name in table if name not in axes]
        table[results] = table[results].astype(float)
        site = scratch / "sweep"
        site.mkdir()
        write_csv(table, site / TABLE)
        (site / LATEX).write_bytes(latex_table(table).encode())
        (site / FIGURE).write_bytes(png(sweep_panels(table, list(axes))))
        others = {name: value for name, value in inputs.parameters.items() if name not in axes}
        record = {"grid": list(axes), "parameters": others, "versions": inputs.versions}
        publish(site, out, record, RECORD)
    print(table.set_index(list(axes)).T.to_string(float_format="{:.3g}".format))
    print(f"The table is {out / TABLE} and the figure is {out / FIGURE}")


def _cell(value: Any) -> Any:
    return (
        " ".join(map(str, value)) if isinstance(value, list) else "none" if value is None else value
    )
