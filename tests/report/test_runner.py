"""What passes between a build and a chapter: parameters one way, and notices the other."""

import pytest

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
