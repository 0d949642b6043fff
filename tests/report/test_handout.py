"""The handout and its key, run in a real kernel as a student and a teacher would."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from stickiness.cli import main
from stickiness.report.exercises import starter


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    out = tmp_path_factory.mktemp("class") / "handout"
    assert main(["student", "--chapter", "lab", "--out", str(out)]) == 0
    return out


def marks(notebook, folder):
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    outputs = (out for cell in notebook.cells for out in cell.get("outputs", []))
    return [x for out in outputs if out.get("name") == "stdout" for x in out.text.splitlines()]


def answered(handout, spoil=""):
    """The handout with the key's lines typed in, each followed by `spoil`."""
    notebook = nbformat.read(handout / "lab.ipynb", 4)
    key = nbformat.read(handout.with_name("handout-key") / "lab.ipynb", 4)
    for cell, solved in zip(notebook.cells, key.cells, strict=True):
        for name, code in re.findall(r"^(\w+) = (.*)  # answer$", solved.source, re.M):
            cell.source = cell.source.replace(f"{name} = ...", f"{name} = np.array({code}){spoil}")
    return notebook


def test_the_handout_runs_as_it_is_and_shows_no_solution(handout):
    files = [path for path in handout.rglob("*") if path.is_file()]
    assert {"README.md", "lab.ipynb"} <= {path.name for path in files}
    assert not any(b"np.diff(prices)" in path.read_bytes() for path in files)
    said = marks(nbformat.read(handout / "lab.ipynb", 4), handout)
    assert len(said) == 7 and all(line.startswith("Not answered yet") for line in said)


@pytest.mark.parametrize(("spoil", "mark"), [("", "right."), (" * 1.02", "not yet.")])
def test_the_checks_pass_right_answers_and_no_others(handout, spoil, mark):
    said = marks(answered(handout, spoil), handout)
    passed = [line.split(":")[0] for line in said if mark in line]
    assert passed == [line.split(":")[0] for line in said] and len(passed) == 8


def test_starter_code_keeps_the_set_up_and_hides_the_rest():
    solution = "shop = load()\nmean = (  # answer\n    shop.mean()\n)\n"
    solution += "gap = mean - 1\nshow.text(\n    mean\n)"
    assert starter(solution, "x-1") == 'shop = load()\nmean = ...  # your code\ncheck("x-1", mean)'
    assert starter("show.text('no mark')", "x-2") == "# Your answer"
