"""What passes between a build and a chapter: parameters one way, and notices the other."""

import pandas as pd
import pytest

import stickiness as st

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


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({}, "v1.2 prices"),
        ({"data_name": "Our shops"}, "Our shops"),
        ({"anonymise": True}, "your data"),
        ({"anonymise": True, "data_name": "Our shops"}, "your data"),
    ],
)
def test_sources_call_the_data_by_the_users_name(tmp_path, options, name):
    rows = pd.DataFrame({"product": "tea", "week": [1, 2], "price": [3, 4]})
    rows.to_csv(file := tmp_path / "v1.2 prices.csv.gz", index=False)
    assert st.read_prices(file, **options).attrs["source"] == name
    assert st.read_prices(st.read_prices(file), **options).attrs["source"] == name


def test_a_build_keeps_its_results_unless_it_is_anonymised(book, tmp_path, monkeypatch):
    monkeypatch.setenv("STICKINESS_CACHE", str(tmp_path / "cache"))
    rewrite(book, "seed = 0\n# %%\nst.analyze(st.regular.simulate_prices(products=2))")
    assert book.run("--anonymise", "--no-render") == 0
    assert not (tmp_path / "cache").exists()
    assert book.run("--no-render", "-p", "seed=1") == 0
    assert len(st.cache.sizes(st.cache.folder())) == 2  # the panel, and the analysis
