"""Windows and macOS, as far as mocks can stand in for them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import stickiness as st
from stickiness import errors
from stickiness.files.output import scratch
from stickiness.report import kernels
from stickiness.report.render import quarto

LEAKY = """
import json, os
json.runs = getattr(json, "runs", 0) + 1
print("run", json.runs, "with", os.environ["VECLIB_MAXIMUM_THREADS"])
"""


@pytest.mark.parametrize("start", sorted({kernels.START, "spawn"}))
def test_each_chapter_has_a_clean_interpreter(book, monkeypatch, start):
    monkeypatch.setattr(kernels, "START", start)
    monkeypatch.setattr("stickiness.report.execute.MOST_KERNELS", 1)
    (book.root / "_quarto.yml").write_text("stickiness: {}\nbook: {chapters: [a, b]}")
    for name in "ab":
        (book.root / f"{name}.py").write_text(LEAKY)
    assert book.run() == 0
    assert all("run 1 with 1" in (book.out / f"{x}.html").read_text("utf-8") for x in "ab")


def test_a_file_that_is_open_in_excel_leaves_the_last_report_whole(book, monkeypatch, capsys):
    replace, before = Path.replace, book.files()

    def as_on_windows(source, target):
        if book.out / "tables" / "means.csv" in (source, target):
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert book.run("--edition", "full") == 2
    assert "means.csv is open in another program" in capsys.readouterr().err
    assert book.files() == before


def test_the_parameters_can_be_written_to_a_file_under_a_code_page():
    command = [sys.executable, "-m", "stickiness", "parameters"]
    written = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "γ" in written.decode()


@pytest.mark.parametrize(("tree", "library"), [("Library", "dll"), ("", "dylib")])
def test_condas_quarto_is_found_and_told_of_its_tools(tmp_path, monkeypatch, tree, library):
    for name in "bin/quarto", "bin/deno", f"lib/deno_dom.{library}":
        (tmp_path / tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / tree / name).touch(0o700)
    (tmp_path / "conda-meta").mkdir()
    given = {}

    def run(command, env, **_):
        given.update(env)
        return subprocess.CompletedProcess(command, 0, "1.9.0")

    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(quarto, "run", run)
    quarto.find_quarto().render(tmp_path / "scratch" / "project", "html")
    assert given["QUARTO_DENO"] == str(tmp_path / tree / "bin" / "deno")
    assert given["QUARTO_DENO_DOM"].endswith(library)
    assert given["TEMP"] == given["TMP"] == str(tmp_path / "scratch")


def test_on_windows_a_detached_process_has_a_group_of_its_own(monkeypatch):
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)
    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", 0x8000000, raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    assert scratch.detached() == {"creationflags": 0x8000200}


def test_every_kind_of_kernel_compiles_with_no_folder_to_keep_it_in():
    from stickiness import threads

    nowhere = {}
    exec("def twice(x): return 2 * x", nowhere)  # numba can keep no function that has no file
    for compiler in threads.kernel, threads.finite_kernel, threads.inner_kernel:
        assert compiler(nowhere["twice"])(2) == 4


def test_a_missing_extra_is_named_in_one_line(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    with pytest.raises(st.InputError, match=r'pip install "stickiness\[netcdf\]"'):
        st.choice.load("fit.nc")


def test_showing_text_and_tables_loads_nothing_that_draws_or_compiles():
    heavy = {"matplotlib", "numba", "scipy", "duckdb"}
    code = f"import sys, stickiness.report.show; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
