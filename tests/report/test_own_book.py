"""A user's own book, its editions, and references across chapters that come and go."""

import json
import shutil
from pathlib import Path

import pytest

from stickiness import Notice
from stickiness.cli import main
from stickiness.errors import BuildError
from stickiness.parameters import Parameters
from stickiness.report.contents import open_book, our_book
from stickiness.report.edition import edition_of
from stickiness.report.inputs import Inputs
from stickiness.report.markup import mended
from stickiness.report.render.front import Paper


def names(book):
    return [chapter.name for chapter in book.chapters]


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture
def project(tmp_path, monkeypatch):
    assert main(["new", str(tmp_path / "mine")]) == 0
    monkeypatch.chdir(tmp_path / "mine")
    return tmp_path / "mine"


def test_a_new_book_has_our_chapters_and_one_that_runs_with_its_parameter_file(project):
    assert set(names(open_book(project))) == {*names(our_book()), "my_chapter"}
    Path("mine.csv").write_text("product,week,price\ntea,1,3\ntea,2,4\ntea,3,4\n")
    edit(project / "parameters.yml", "data: orange-juice", "data: mine.csv")
    assert main(["sweep", "--chapter", "my_chapter", "--grid", "min_prices=2"]) == 0
    assert Path("_sweep/sweep.csv").read_text().split()[-1] == "2,0.5"


def test_a_copy_takes_the_place_of_ours_and_new_overwrites_nothing(project):
    assert main(["new", ".", "--copy", "costs"]) == 0
    assert open_book(project).find("costs").path == project / "C_costs.py"
    assert main(["new", "."]) == main(["new", ".", "--copy", "costs"]) == 2


@pytest.mark.parametrize(
    ("entry", "said"),
    [("- cots", "Did you mean 'costs'"), ("- data", "data twice"), ("- [", "not valid YAML")],
)
def test_a_mistake_in_the_contents_is_one_line(project, capsys, entry, said):
    edit(project / "_quarto.yml", "- costs", entry)
    assert main(["report"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert said in line


def test_another_quarto_project_is_not_taken_for_a_book_of_ours(tmp_path):
    (tmp_path / "_quarto.yml").write_text("book: {chapters: [thesis.qmd]}")
    with pytest.warns(Notice):
        assert open_book(tmp_path) == our_book()


@pytest.mark.parametrize(
    ("given", "has", "lacks"),
    [
        ({}, "data counts stores primer", ""),
        ({"data": ["x"]}, "data primer", "counts stores welfare"),
        ({"data": ["x"], "edition": "full"}, "data counts stores", ""),
        ({"data": ["x"], "trips": ["y"]}, "data counts stores", ""),
    ],
)
def test_an_edition_has_the_chapters_on_the_users_data(given, has, lacks):
    parameters = Parameters(**given)
    book = edition_of(our_book(), parameters)
    assert set(has.split()) <= set(names(book)) and not set(lacks.split()) & set(names(book))
    assert "stores" in names(edition_of(our_book(), parameters, asked=["stores"]))
    front = "\n".join(Paper(book, [], Inputs(book, Parameters())).pages(web=True).values())
    assert ("where and how often they shop" in front) == ("stores" in names(book))


def test_a_brief_is_its_chapter_and_the_users_own_and_never_runs_a_lesson(book, capsys):
    lesson = (
        '\n# %% tags=["lesson"]\nraise RuntimeError\n\n# %% [markdown] tags=["exercise"]\n# Try.\n'
    )
    lesson += '\n# %%\nimport warnings\nwarnings.warn("Set ignore=a_b.".lower(), st.Notice)\n'
    (book.root / "01_data.py").write_text((book.root / "01_data.py").read_text() + lesson)
    edit(book.root / "_quarto.yml", "draw]", "draw, facts]")
    assert book.run("--edition", "brief") == 0
    assert "Note: set ignore=a_b." in capsys.readouterr().err
    assert not any(b"set ignore" in content for content in book.files().values())
    chapters = json.loads((book.out / "run.json").read_bytes())["chapters"]
    assert list(chapters) == ["brief", "data", "draw"]
    assert not any(b"Try." in content for content in book.files().values())
    assert book.run("--chapter", "data") == 1  # the whole chapter is run again


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"cells": [\n<<<<<<< HEAD\n=======\n>>>>>>> theirs\n]}', "has a merge conflict"),
        ('{"cells": [', "cannot be read as a notebook"),
    ],
)
def test_a_broken_notebook_gets_one_line(book, capsys, content, said):
    (book.root / "mine.ipynb").write_text(content)
    edit(book.root / "_quarto.yml", "draw]", "draw, mine]")
    assert book.run() == 2
    [line] = capsys.readouterr().err.splitlines()
    assert f"mine.ipynb {said}" in line


def test_a_copy_that_imports_what_has_gone_gets_the_upgrade_step(book, capsys):
    (book.root / "04_facts.py").write_text("from stickiness.report import gone")
    edit(book.root / "_quarto.yml", "draw]", "draw, facts]")
    assert book.run() == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "'gone'" in line and "stickiness new . --copy facts" in line


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("It is cut (@sec-periods), so.", "It is cut, so."),
        ("So. @sec-costs asks.", "So. The chapter “Costs and prices” (not included here) asks."),
        ("See @fig-pass-through.", "See a figure (not included here)."),
        ("By @eq-ridge, @eq-own", "By an equation (not included here), @eq-own"),
        (r"\@fig-x, `@fig-x`, me@fig-x.org", r"\@fig-x, `@fig-x`, me@fig-x.org"),
    ],
)
def test_a_reference_to_a_dropped_chapter_becomes_words(written, read):
    assert mended("mine", written, ["eq-own"], Paper(our_book(), [], None).possible) == read


def test_a_reference_to_nothing_is_refused():
    with pytest.raises(BuildError, match="mine refers to @fig-pass-thru"):
        mended("mine", "See (@fig-pass-thru).", [], Paper(our_book(), [], None).possible)


def test_a_copied_chapter_keeps_its_exhibits_beside_the_originals(book):
    shutil.copy(book.root / "01_data.py", book.root / "again.py")
    edit(book.root / "again.py", ".mean()\nnames", ".count()\nnames")
    edit(book.root / "_quarto.yml", "draw]", "draw, again]")
    assert book.run() == 0
    first, second = ((book.out / f"tables/{x}.csv").read_text() for x in ("means", "means-again"))
    assert first != second


def test_a_figure_and_a_table_with_one_label_each_keep_their_numbers(book):
    edit(book.root / "01_data.py", 'alt="Bars.",', 'alt="Bars.", numbers=means.to_frame("drawn"),')
    assert book.run() == 0
    table, figure = ((book.out / f"tables/{x}.csv").read_text() for x in ("means", "means-figure"))
    assert "price" in table and "drawn" in figure


def test_a_bare_script_is_a_chapter_and_reruns_when_its_helper_changes(book):
    (book.root / "bare.py").write_text("from mine import words\nprint(words)\n")
    edit(book.root / "_quarto.yml", "draw]", "draw, bare.py]")
    for words in "first words", "other, later words":
        (book.root / "mine.py").write_text(f"words = {words!r}")
        assert book.run() == 0
        assert words in (book.out / "bare.html").read_text(encoding="utf-8")


def test_a_chapter_is_found_by_the_number_or_letter_that_the_reader_sees():
    book = our_book()
    body = [source for source in book.chapters if not source.appendix and source.name != "findings"]
    appendices = [source for source in book.chapters if source.appendix]
    assert [book.find(str(place + 1)) for place in range(len(body))] == body
    assert [book.find(chr(ord("A") + place)) for place in range(len(appendices))] == appendices
