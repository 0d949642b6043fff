"""The chapters on prices, run in this process on panels that are odd but valid."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

import stickiness as st
from stickiness.facts import money
from stickiness.paper import scoreboard
from stickiness.regular import simulate_prices
from stickiness.report import shared, show
from stickiness.report.contents import our_book
from stickiness.report.notebook import cell_parameters, read_notebook, tagged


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


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a cell in a namespace, and gives the text that it shows. Fits are shared."""
    shown = []
    monkeypatch.setattr(show, "display", lambda output, **how: shown.append(output))
    monkeypatch.setattr(show, "png", lambda figure: b"")
    for name in ("read_prices", "analyze", "regular_prices"):
        monkeypatch.setattr(st, name, shared.once(name, tmp_path))
    monkeypatch.setattr(st.regular, "draw_paths", shared.once("regular.draw_paths", tmp_path))
    for (module, function), cached in CACHED.items():
        monkeypatch.setattr(module, function, cached)

    def run_cell(cell, namespace):
        shown.clear()
        exec(cell.source, namespace)
        if tagged(cell, "parameters"):
            namespace |= {"data": tmp_path / "prices.csv", "quick": True}
        return [output.get("text/markdown", "") for output in shown]

    return run_cell


def price_chapters():
    """The code cells of each chapter that reads prices."""
    notebooks = [
        each for each in map(read_notebook, our_book().chapters) if "data" in cell_parameters(each)
    ]
    return [[cell for cell in each.cells if cell.cell_type == "code"] for each in notebooks]


@pytest.mark.parametrize("name", PANELS)
def test_every_chapter_makes_sense_of_it(name, tmp_path, run):
    PANELS[name]().to_csv(tmp_path / "prices.csv", index=False)
    for cells in price_chapters():
        namespace = {}
        said = "\n".join(text for cell in cells for text in run(cell, namespace))
        assert "**Answer.**" in said
        assert re.findall(r".*(?:\bnan\b|\binf\b|–%|[a-z] –[ .,;]|juice).*", said) == []


def test_any_cell_can_be_run_again(tmp_path, run):
    panel().to_csv(tmp_path / "prices.csv", index=False)
    for cells in price_chapters():
        namespace = {}
        first = [run(cell, namespace) for cell in cells]
        for cell, shown in reversed(list(zip(cells, first, strict=True))):
            assert run(cell, namespace) == shown, cell.source
