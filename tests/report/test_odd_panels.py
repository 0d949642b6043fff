"""The chapters on prices, run in this process on panels that are odd but valid."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from stickiness.facts import money
from stickiness.paper import scoreboard
from stickiness.regular import simulate_prices
from stickiness.report import chapter
from stickiness.report.contents import chapters
from stickiness.report.notebook import read_notebook, tagged


def panel(products=6, weeks=60, stores=2, **design):
    rows = simulate_prices(products=products, weeks=weeks, stores=stores, frequency=0.08, **design)
    noise = np.random.default_rng(0).uniform(1, 1.1, len(rows))
    rows = rows.assign(quantity=(50 * noise).round(), cost=(0.6 * noise * rows["true_regular"]))
    return rows.drop(columns="true_regular").assign(category=rows["product"].astype(int) % 2)


def monthly(rows):
    return rows.assign(time=pd.date_range("2020-01-01", periods=99, freq="MS")[rows["time"]])


PANELS = {
    "one series, prices alone": lambda: panel(1, stores=1)[["product", "time", "price"]],
    "constant prices": lambda: panel().assign(price=2.5, cost=1.0, sale=False),
    "two weeks": lambda: panel(weeks=2, gaps=0),
    "monthly": lambda: monthly(panel(weeks=18)),
    "never together": lambda: panel().eval("time = time + 70 * product.astype('int')"),
}
SLOW_SIMULATIONS = {(scoreboard, "simulated_scores"), (money, "responses")}
CACHED = {(module, name): cache(getattr(module, name)) for module, name in SLOW_SIMULATIONS}


def run(source, **parameters):
    namespace = {}
    for cell in read_notebook(source).cells:
        if cell.cell_type == "code":
            exec(compile(cell.source, Path(source.path).name, "exec"), namespace)
        if tagged(cell, "parameters"):
            namespace |= parameters


@pytest.mark.parametrize("name", PANELS)
def test_every_chapter_makes_sense_of_it(name, tmp_path, monkeypatch):
    said = []
    monkeypatch.setattr(chapter, "_show", lambda text, **facts: said.append(text))
    monkeypatch.setattr(chapter, "display", lambda *output, **how: None)
    monkeypatch.setattr(chapter, "png", lambda figure: b"")
    monkeypatch.setattr(chapter.Chapter, "answer", lambda _, text, *figures: said.append(text))
    monkeypatch.setenv("STICKINESS_SHARED", str(tmp_path))
    for (module, function), cached in CACHED.items():
        monkeypatch.setattr(module, function, cached)
    PANELS[name]().to_csv(file := tmp_path / "prices.csv", index=False)
    for source in chapters()[:10]:
        run(source, data=[str(file)], quick=True)
    assert re.findall(r".*(?:\bnan\b|\binf\b|–%|[a-z] –[ .,;]|juice).*", "\n".join(said)) == []
