import ast
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import nbformat
import papermill
import pytest

from stickiness.cli import main
from stickiness.parameters import Parameters
from stickiness.report.contents import our_book
from stickiness.report.notebook import cell_parameters, read_notebook, tagged
from stickiness.report.parameters import GROUPS, HEADING, check_chapter, parameters_in

OF_ANALYZE = ["by", "format", "memory", "scheduler"]  # that command runs no chapter
DOCS = Path(__file__).parents[2] / "docs"
each_chapter = pytest.mark.parametrize(
    "source", our_book().chapters, ids=lambda source: source.name
)


def code_of(cells):
    return "\n".join(cell.source for cell in cells if cell.cell_type == "code")


@each_chapter
def test_the_parameters_cell_holds_the_defaults_and_each_is_used(source, capsys):
    notebook = read_notebook(source)
    shown = cell_parameters(notebook)
    check_chapter(source.name, shown, Parameters().model_dump(mode="json"))
    assert capsys.readouterr().out == ""
    assert code_of(c for c in notebook.cells if tagged(c, "parameters")).startswith(HEADING)
    code = ast.walk(ast.parse(code_of(notebook.cells)))
    read = {node.id for node in code if isinstance(node, ast.Name) and type(node.ctx) is ast.Load}
    assert shown and set(shown) <= read and "globals" not in read


@each_chapter
def test_the_docs_describe_each_call_behind_a_result(source):
    cells = [cell for cell in read_notebook(source).cells if not tagged(cell, "solution")]
    called = set(re.findall(r"\bst\.(?:\w+\.)*(\w+)\(", code_of(cells)))
    docs = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    assert called - set(re.findall(r"\w+", docs)) == set()


def test_every_parameter_reaches_a_chapter():
    cells = [cell_parameters(read_notebook(source)) for source in our_book().chapters]
    reached = {name for cell in cells for name in parameters_in(cell)}
    assert reached == set(Parameters.model_fields) - {"edition", "fact_draws", *OF_ANALYZE}


@each_chapter
def test_a_chapter_stands_without_its_lessons_and_exercises(source):
    cells = read_notebook(source).cells
    kept = [c for c in cells if not any(tagged(c, t) for t in ("lesson", "exercise", "solution"))]
    ruff = [sys.executable, "-m", "ruff", "check", "--select=F821", "-"]
    subprocess.run(ruff, input=code_of(kept), encoding="utf-8", check=True)
    whole, rest = ("\n".join(cell.source for cell in each) for each in (cells, kept))
    lost = set(re.findall(r"{#(eq-[\w-]+)}", whole)) - set(re.findall(r"{#(eq-[\w-]+)}", rest))
    assert not lost and "Exercises" not in rest


@each_chapter
def test_each_exhibit_needs_only_the_set_up(source, tmp_path):
    cells = [cell for cell in read_notebook(source).cells if cell.cell_type == "code"]
    exhibits = [c for c in cells[3:] if not tagged(c, "lesson") and not tagged(c, "solution")]
    for number, cell in enumerate(exhibits):
        (tmp_path / f"{number}.py").write_text(code_of([*cells[:3], cell]), "utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "check", "--select=F821", tmp_path], check=True)


@each_chapter
def test_no_other_cell_assigns_a_parameter(source):
    cells = [cell for cell in read_notebook(source).cells if cell.cell_type == "code"]
    code = ast.parse("\n".join(cell.source for cell in cells if not tagged(cell, "parameters")))
    names = [node for node in ast.walk(code) if isinstance(node, ast.Name)]
    assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    assert not assigned & {*Parameters.model_fields, *GROUPS}


@each_chapter
def test_a_chapter_opens_with_a_question_and_each_solution_follows_its_exercise(source):
    cells = read_notebook(source).cells
    heading, question = cells[0].source.split("\n\n")[:2]
    assert re.search(rf"{{#sec-{source.name}[ }}]", heading) and question.endswith("?**")
    for before, cell in pairwise(cells):
        assert not tagged(cell, "solution") or tagged(before, "exercise")


def test_the_student_edition_runs_and_holds_no_solution(tmp_path, capsys):
    assert main(["student", "--out", str(tmp_path)]) == 0
    for source in our_book().chapters:
        given = nbformat.read(tmp_path / f"{source.stem}.ipynb", 4).cells
        solutions = [c.source for c in read_notebook(source).cells if tagged(c, "solution")]
        assert not any(solution in cell.source for solution in solutions for cell in given)
    # Nothing that remains may use a name that only a solution defines.
    subprocess.run([sys.executable, "-m", "ruff", "check", "--select=F821", tmp_path], check=True)

    primer = tmp_path / "G_primer.ipynb"
    papermill.execute_notebook(primer, primer, progress_bar=False, cwd=tmp_path)
    worked = primer.read_bytes()
    assert main(["student", "--out", str(tmp_path)]) == 2
    assert "has been edited" in capsys.readouterr().err and primer.read_bytes() == worked
