"""The CSV files of the report that the variable STICKINESS_REPORT names."""

import os
import re
from io import StringIO
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd

from stickiness.report.notebook import facts

NUMBER = r"[−+]?\d[\d,]*\.?(\d*)%?"


def is_among(shown, values):
    """Whether a number on the page is one of these, as it would be rounded."""
    scale = 100 if shown[0].endswith("%") else 1
    number = float(re.sub("[,%]", "", shown[0]).replace("−", "-"))
    return (np.abs(scale * values - number) <= 0.5001 / 10 ** len(shown[1])).any()


def test_every_number_in_a_table_is_in_its_csv_under_the_pages_labels(need):
    report = Path(need(os.environ.get("STICKINESS_REPORT"), "a report in STICKINESS_REPORT"))
    cells = [x for path in report.glob("notebooks/*") for x in nbformat.read(path, 4).cells]
    outputs = [x for cell in cells for x in cell.get("outputs", [])]
    tables = [x for x in outputs if facts(x).get("kind") == "table"]
    assert len(tables) > 30
    for table in tables:
        saved = pd.read_csv(StringIO(facts(table)["csv"])).rename(columns=str.strip)
        lines = re.sub(r"\\(?!\|)", "", table.data["text/markdown"]).splitlines()
        names, _, *rows = ([x.strip() for x in re.split(r"(?<!\\)\|", y)[1:-1]] for y in lines)
        for row, (_, numbers) in zip(rows, saved.iterrows(), strict=True):
            for name, cell in zip(names, row, strict=True):
                ends = numbers.filter([name, f"{name} (low)", f"{name} (high)"])
                assert name in ends, (facts(table)["reference"], name)
                if saved[name].dtype.kind in "if":
                    found = all(is_among(x, ends.astype(float)) for x in re.finditer(NUMBER, cell))
                    assert found, (facts(table)["reference"], name, cell)
