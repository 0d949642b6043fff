"""Books that hold a copy of a chapter of release 0.2.0.

`python tests/report/test_upgrade.py` writes notebooks/released.json from the repository's history.
"""

import json
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import pandas as pd
import pytest

from stickiness import Notice
from stickiness.cli import main
from stickiness.report import build
from stickiness.report.contents import Source, our_book
from stickiness.report.markup import mended, targets
from stickiness.report.notebook import cell_parameters, read_notebook
from stickiness.report.upgrade import RELEASED, digest, upgraded

ROOT, RELEASE = Path(__file__).parents[2], "6ee105f"
OWN = """
# %% [markdown]
# ## Mine
#
# @tbl-facts is my own table.

# %%
import math

mine = everything.groupby("product")[["price"]].max().map(math.floor)
show.table("facts", mine, f"Dearest in {count(len(times), unit)}, seed {seed}.")
"""


def released_chapters(folder):
    command = ["git", "archive", "-o", folder / "old.tar", RELEASE, "notebooks"]
    if subprocess.run(command, cwd=ROOT, capture_output=True).returncode:
        return {}
    shutil.unpack_archive(folder / "old.tar", folder, filter="data")
    return {Source(path).name: path for path in sorted(folder.glob("notebooks/*_*.py"))}


def record_of(chapters):
    cells = {x: [*map(digest, read_notebook(Source(chapters[x])).cells)] for x in chapters}
    text = "\n".join(path.read_text("utf-8") for path in chapters.values())
    return {"cells": cells, "labels": targets(text)}


@pytest.fixture
def old(tmp_path, need):
    return need(released_chapters(tmp_path), "the repository's history")


def edit(path, before, after):
    text = path.read_text("utf-8")
    assert before in text
    path.write_text(text.replace(before, after, 1), "utf-8")


def sources(notebook):
    return [cell.source for cell in notebook.cells]


def test_the_record_is_that_of_the_release(old):
    assert record_of(old) == RELEASED and len(old) == 17


@pytest.mark.parametrize("name", RELEASED["cells"])
def test_an_unedited_copy_under_any_name_becomes_todays_chapter(old, name):
    for path in old[name], shutil.copy(old[name], old[name].with_name("mine.py")):
        with warnings.catch_warnings(action="ignore", category=Notice):
            notebook = upgraded(Source(Path(path)))
        assert sources(notebook) == sources(read_notebook(our_book().find(name)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ours", our_book().chapters, ids=lambda source: source.name)
def test_a_copy_of_todays_chapter_is_left_as_it_is(ours, tmp_path):
    (copy := tmp_path / ours.path.name).write_text(ours.path.read_text("utf-8") + OWN, "utf-8")
    assert sources(upgraded(Source(copy))) == sources(read_notebook(Source(copy)))


def test_a_title_prose_and_parameters_that_were_edited_take_the_place_of_ours(old):
    edit(old["costs"], "# Costs and prices", "# What we pay")
    edit(old["costs"], "It may take", "In our shops it may take")
    edit(old["costs"], "max_lag = 6", "max_lag = 3")
    with pytest.warns(Notice, match="C_costs.py is a copy"):
        notebook = upgraded(Source(old["costs"]))
    text = "\n".join(sources(notebook))
    assert text.startswith("# What we pay") and cell_parameters(notebook)["max_lag"] == 3
    assert "In our shops" in text and text.count("{#eq-pass-through}") == 1


def test_a_reference_to_an_exhibit_that_only_the_release_had_becomes_words():
    assert "a figure" in mended("mine", "See @fig-facts-by-method.", [], RELEASED["labels"])


@pytest.fixture
def paper(tmp_path, monkeypatch, old):
    """released/ is what the release's `stickiness new paper` wrote. It gains two copies."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("released"), tmp_path / "paper"))
    monkeypatch.setattr(build, "find_quarto", lambda: None)
    return [Path(shutil.copy(old[name], ".")) for name in ("costs", "facts")]


def test_a_stored_book_builds_with_the_users_cells_and_no_file_is_touched(paper, capsys):
    costs, facts = paper
    edit(facts, "\n# %% [markdown]\n# ## Over time", f"{OWN}\n# %% [markdown]\n# ## Over time")
    before = facts.read_bytes()
    chapters = ["--chapter=costs", "--chapter=facts", "--chapter=my_chapter"]
    assert main(["report", "--quick", "-pseed=7", "-pregular_method=closing", *chapters]) == 0
    assert capsys.readouterr().err.count("from release 0.2.0") == 2 and facts.read_bytes() == before
    assert "A 1% rise in cost" in Path("_report/C_costs.html").read_text("utf-8")
    page = Path("_report/04_facts.html").read_text("utf-8")
    assert "“facts-own” is my own" in page and "Dearest in 121 weeks, seed 7" in page
    assert len(pd.read_csv("_report/tables/facts-own.csv")) == 11
    assert all(Path(f"_report/tables/{x}.csv").exists() for x in ("facts", "directions"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Changes in posted and in", "Changes in our posted and"),  # this cell calls a lost helper
        ("st.read_prices(data, **reading)", "st.read_prices(data, **reading)[:999]"),
    ],
)
def test_an_edit_that_cannot_be_carried_gets_the_remedy(paper, capsys, before, after):
    edit(paper[1], before, after)
    assert main(["report", "--quick", "-pregular_method=closing", "--chapter=facts"]) == 1
    assert "stickiness new . --copy facts" in capsys.readouterr().err.splitlines()[-1]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        record = record_of(released_chapters(Path(folder)))
    text = json.dumps(record, ensure_ascii=False, indent=1)
    (ROOT / "notebooks" / "released.json").write_text(text + "\n", "utf-8")
