"""Tables compile with pdfLaTeX and booktabs alone, and fit an A4 page."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader

from stickiness.report.tables import latex_table, markdown_table


@pytest.fixture
def compiled(tmp_path, need):
    """Compiles tables, a page each. Gives the text, and the names of those that overrun."""
    need(shutil.which("pdflatex"), "pdflatex")

    def compile_all(tables):
        pages = [
            f"\\typeout{{TABLE {name}}}\\noindent{tex}\\newpage" for name, tex in tables.items()
        ]
        start = "\\documentclass[a4paper]{article}\\usepackage{booktabs}\\begin{document}"
        (tmp_path / "all.tex").write_text("\n".join([start, *pages, "\\end{document}"]), "utf-8")
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert run.returncode == 0, run.stdout[-1000:]
        logs = re.split(r"TABLE ", run.stdout)[1:]
        text = "\n".join(page.extract_text() for page in PdfReader(tmp_path / "all.pdf").pages)
        return text, [log.split()[0] for log in logs if "Overfull" in log]

    return compile_all


def test_greek_brackets_and_markup_stay_text(compiled):
    names = [
        "[0, 1)",
        "[1, 2]",
        "*",
        "γ ≥ λ × 2 − δ₁ + 10⁻⁵",
        "50% & $5_a {b} #1 \\relax",
        "crème <b> a|b",
    ]
    text, overrun = compiled({"odd": latex_table(pd.DataFrame({"[β]": names, "x": -1.5}))})
    assert overrun == []
    for kept in "[0, 1)", "[1, 2]", "γ", "50% &", "{b}", "relax", "1.50":
        assert kept.replace(" ", "") in text.replace(" ", "")


@pytest.mark.parametrize("columns", [2, 5, 8, 11, 30])
def test_a_wide_table_fits(compiled, columns):
    frame = pd.DataFrame({"Method": ["Kehoe and Midrigan's running mode, with a long window"]})
    frame = frame.assign(**{f"Median size of change {n}": -123.4 for n in range(columns)})
    assert compiled({"wide": latex_table(frame)})[1] == []


def test_an_overrun_is_noticed(compiled):
    assert compiled({"wide": "\\rule{20cm}{1pt}"})[1] == ["wide"]


@pytest.mark.skipif("STICKINESS_REPORT" not in os.environ, reason="needs a built report")
def test_every_table_of_the_report_fits(compiled):
    tables = sorted(Path(os.environ["STICKINESS_REPORT"]).glob("tables/*.tex"))
    assert tables and compiled({path.stem: path.read_text("utf-8") for path in tables})[1] == []


def test_in_markdown_a_column_has_room_for_its_longest_number_beside_long_text():
    row = {"Finding": "A long name " * 9, "Lead": "83.5 (61.2 to 114.0)", "Most": "1,742.8"}
    rules = markdown_table(pd.DataFrame([row | {"Verdict": "Some words " * 9}])).splitlines()[1]
    dashes = [rule.count("-") for rule in rules.split("|")[1:-1]]
    assert dashes[1] > len(row["Lead"]) and dashes[2] > len(row["Most"]) and sum(dashes) <= 95
