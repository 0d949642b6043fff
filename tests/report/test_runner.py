"""What passes between a build and a chapter: parameters one way, and notices the other."""

import os

import pandas as pd
import pytest

import stickiness as st
from stickiness.errors import notice
from stickiness.report import shared
from stickiness.report.contents import open_book
from stickiness.report.notebook import Executed

OPENING = """# %% [markdown]
# # Mine {#sec-draw}
#
# **What arrives?**

# %%
import stickiness as st
from stickiness.errors import notice
from stickiness.report import show

# %% tags=["parameters"]
"""


def rewrite(book, code):
    """Replace the second chapter, from its parameters on."""
    next(book.root.rglob("02_draw.py")).write_text(OPENING + code, encoding="utf-8")


def test_dicts_carry_the_runs_parameters_and_notices_reach_the_reader(book, capsys):
    rewrite(
        book,
        """dividing = {}
max_modes = 2

# %%
show.answer(f"We got {dividing['shortest_period']}, {max_modes} and {'max_modes' in dividing}.")
notice("Some *prices* are odd.")

# %%
notice("Some *prices* are odd.")
st.analyze(st.regular.simulate_prices(products=2), rules="thesis", **dividing)

# %% tags=["lesson"]
notice("A toy is small.")
""",
    )
    assert book.run("-p", "shortest_period=5", "-p", "max_modes=3") == 0
    page = (book.out / "02_draw.html").read_text(encoding="utf-8")
    assert "We got 5, 3 and False." in page and page.count("Some *prices* are odd.") == 1
    assert "A toy" not in page and "no effect" not in page
    assert "Chapter draw sets max_modes" in capsys.readouterr().out


def test_a_published_notebook_reads_as_words_and_is_kept_with_its_markup(book):
    assert "# Data<span" in (book.out / "notebooks" / "01_data.ipynb").read_text(encoding="utf-8")
    source = open_book(book.root).find("data")
    assert Executed.load(source, book.out).heading == "# Data {#sec-data}"


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("sed = 0", "Unknown parameter 'sed'. Did you mean 'seed'?"),
        ('data = "orange-juice"', "anonymise would not reach chapter draw. Add reading"),
    ],
)
def test_a_wrong_parameters_cell_is_refused_before_anything_runs(book, capsys, cell, words):
    rewrite(book, cell)
    assert book.run("--anonymise") == 2
    out, err = capsys.readouterr()
    assert words in err and "Ran" not in out


def test_a_result_is_computed_once_and_every_caller_gets_its_notices(tmp_path, monkeypatch):
    calls = []

    def read_prices(source, **options):
        calls.append(options)
        notice("Beer is dear.")
        return pd.read_csv(source)

    monkeypatch.setattr(st, "read_prices", read_prices)
    (file := tmp_path / "mine.csv").write_text("price\n1\n")
    for options in {"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 2}:
        with pytest.warns(st.Notice, match="Beer"):
            shared.once("read_prices", tmp_path)(file, **options)
    assert calls == [{"a": 1, "b": 2}, {"a": 2}]

    file.write_text("price\n2\n")
    os.utime(file, (0, 0))
    with pytest.warns(st.Notice, match="withheld") as notices:
        again = shared.once("read_prices", tmp_path, anonymised=True)(file, a=2)
    assert list(again["price"]) == [2] and "Beer" not in str(notices[0].message)
