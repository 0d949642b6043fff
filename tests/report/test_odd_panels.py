"""The chapters on prices, run in this process on panels that are odd but valid."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from nbformat import from_dict

import stickiness as st
from stickiness.facts import money
from stickiness.paper import scoreboard
from stickiness.parameters import Parameters
from stickiness.regular import simulate_prices
from stickiness.report import show
from stickiness.report.contents import our_book
from stickiness.report.edition import edition_of
from stickiness.report.inputs import Inputs
from stickiness.report.notebook import Executed, cell_parameters, read_notebook, tagged
from stickiness.report.render.front import Paper
from stickiness.report.render.pages import page


def panel(products=6, weeks=60, stores=2, **design):
    rows = simulate_prices(products=products, weeks=weeks, stores=stores, frequency=0.08, **design)
    noise = np.random.default_rng(0).uniform(1, 1.1, len(rows))
    rows = rows.assign(quantity=(50 * noise).round(), cost=(0.6 * noise * rows["true_regular"]))
    return rows.drop(columns="true_regular").assign(category=rows["product"].astype(int) % 2)


def monthly(rows):
    months = pd.date_range("2020-01-01", periods=99, freq="MS")
    return rows.assign(time=months[rows["time"]], calendar="month")


PANELS = {
    "one series, prices alone": lambda: panel(1, stores=1)[["product", "time", "price"]],
    "constant prices": lambda: panel().assign(price=2.5, cost=1.0, sale=False),
    "two weeks": lambda: panel(weeks=2, gaps=0),
    "monthly": lambda: monthly(panel(weeks=18)),
    "never together": lambda: panel().eval("time = time + 70 * product.astype('int')"),
}
BROKEN = r".*(?:\bnan\b|\binf\b|–%|[a-z] –[ .,;]|juice).*"
SLOW_SIMULATIONS = {(scoreboard, "simulated_scores"), (money, "responses")}
CACHED = {(module, name): cache(getattr(module, name)) for module, name in SLOW_SIMULATIONS}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a cell in a namespace, and gives the text that it shows. Fits are shared."""
    shown = []

    def display(data, metadata, raw):
        shown.append(from_dict({"data": data, "metadata": metadata}))

    monkeypatch.setattr(show, "display", display)
    monkeypatch.setattr("stickiness.plots.theme.png", lambda figure: b"")
    monkeypatch.setattr(st.cache, "session", st.cache.Session(tmp_path))
    for (module, function), cached in CACHED.items():
        monkeypatch.setattr(module, function, cached)

    def run_cell(cell, namespace):
        shown.clear()
        exec(cell.source, namespace)
        if tagged(cell, "parameters"):
            namespace |= {"data": tmp_path / "prices.csv", "quick": True}
        cell.outputs = list(shown)
        return [output.data.get("text/markdown", "") for output in shown]

    return run_cell


def price_chapters(book):
    """Each chapter that reads prices, ready to run."""
    chapters = [Executed(source, read_notebook(source)) for source in book.chapters]
    for chapter in chapters:
        chapter.notebook.metadata["stickiness"] = {"stamp": {}}
    return [each for each in chapters if "data" in cell_parameters(each.notebook)]


def code(chapter):
    return [cell for cell in chapter.notebook.cells if cell.cell_type == "code"]


def front_matter(book, chapters, parameters):
    """The front page and the conclusion of the book with only these chapters, on one line each."""
    sources = [chapter.source for chapter in chapters]
    book = replace(book, pages=[x for x in book.pages if x in sources or not x.is_chapter])
    pages = Paper(book, chapters, Inputs(book, parameters)).pages(web=False)
    return [" ".join(pages[name].split()) for name in ("index.qmd", "conclusion.qmd")]


def run_book(rows, tmp_path, run, **settings):
    rows.to_csv(tmp_path / "prices.csv", index=False)
    parameters = Parameters.parse({"data": [str(tmp_path / "prices.csv")], **settings})
    book = edition_of(our_book(), parameters)
    chapters = price_chapters(book)
    for chapter in chapters:
        namespace = {}
        said = []
        for cell in code(chapter):
            said += run(cell, namespace)
            namespace["reading"] = {"anonymise": parameters.anonymise}
        assert "**Answer.**" in "".join(said)
        assert re.findall(BROKEN, "\n".join(said)) == []
    return book, chapters, parameters


@pytest.mark.parametrize("name", PANELS)
def test_every_chapter_and_the_front_matter_make_sense_of_it(name, tmp_path, run):
    book, chapters, parameters = run_book(PANELS[name](), tmp_path, run)
    for text in front_matter(book, chapters, parameters):
        assert re.findall(BROKEN + "|None|∞|not included here", text) == []


def test_the_front_matter_follows_the_data_and_survives_any_dropped_chapter(tmp_path, run):
    rows = panel().drop(columns=["cost", "quantity", "sale"])
    book, chapters, parameters = run_book(rows, tmp_path, run, anonymise=True)
    front, conclusion = front_matter(book, chapters, parameters)
    assert f"{len(rows):,} prices of 6 products in 2 stores, over 60 weeks" in front
    low, high = map(float, re.findall(r"samples give (\S+) to (\S+)\.", front)[0])
    truth = simulate_prices(products=6, weeks=60, stores=2, frequency=0.08)
    assert low < st.regular.price_facts(truth, "true_regular")["duration"].item() < high
    assert f"give {low} to {high}." in conclusion
    assert "do not say how quantities" in conclusion and "cost" not in front
    for dropped in chapters:
        for text in front_matter(book, [x for x in chapters if x is not dropped], parameters):
            assert re.findall(BROKEN + "|None|not included here", text) == []


@pytest.mark.parametrize("name", PANELS)
def test_the_brief_has_no_empty_section_and_no_advice(name, tmp_path, run):
    _, [brief], _ = run_book(PANELS[name](), tmp_path, run, edition="brief")
    text = page(brief, "", web=False)
    assert not re.search(r"(?m)^#.*\n+(#|\Z)", text.partition("\n")[2])
    assert not re.search(r"leave this part out|your data|\w=[\w\"]+[.,] ", text)


def test_any_cell_can_be_run_again(tmp_path, run):
    panel().to_csv(tmp_path / "prices.csv", index=False)
    for cells in map(code, price_chapters(our_book())):
        namespace = {}
        first = [run(cell, namespace) for cell in cells]
        for cell, shown in reversed(list(zip(cells, first, strict=True))):
            assert run(cell, namespace) == shown, cell.source
