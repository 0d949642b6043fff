import subprocess
import sys

import pytest

from stickiness.book import BOOK
from stickiness.cli import main
from stickiness.parameters import Parameters
from stickiness.report.parameters import gather, reference


def parse(*pairs, file=None):
    return Parameters.parse(gather(file, pairs))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-p", "min_covrage=0.5"], "Did you mean 'min_coverage'?"),
        (["-p", "min_coverage=2"], "at least 0 and at most 1"),
        (["-p", "min_coverage=nan"], "min_coverage must be"),
        (["-p", "rules=mine"], "one of default, thesis"),
        (["-p", "seed"], "NAME=VALUE"),
        (["--params", "missing.yml"], "missing.yml"),
        (["--chapter", "perods"], "Did you mean 'periods'?"),
        (["--data", "missing.csv"], "missing.csv"),
    ],
)
def test_a_mistake_is_refused_in_one_line_and_nothing_is_written(
    arguments, words, tmp_path, capsys
):
    assert main(["report", *arguments, "--out", str(tmp_path / "out")]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert words in line
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "# mine\r\nseed: 010\r\npool_stores: yes\r\ndata: 00123\r\n",
        '{"seed": 10, "pool_stores": true, "data": ["00123"]}',
    ],
)
def test_a_file_means_what_was_typed(tmp_path, text, encoding):
    (tmp_path / "mine").write_bytes(text.encode(encoding))
    assert parse(file=tmp_path / "mine") == parse("seed=10", "pool_stores=true", "data=00123")
    assert parse("seed=3", file=tmp_path / "mine").seed == 3
    assert parse(file=tmp_path / "mine").data == ["00123"]


def test_a_name_set_twice_in_a_file_is_refused(tmp_path, capsys):
    (tmp_path / "mine").write_text("seed: 1\nseed: 2\n")
    assert main(["report", "--params", str(tmp_path / "mine")]) == 2
    assert "seed" in capsys.readouterr().err


def test_each_parameter_is_declared_once_with_its_meaning():
    assert all(field.description for field in Parameters.model_fields.values())


def test_the_docs_list_the_parameters_as_they_are():
    page = (BOOK / "docs" / "parameters.md").read_text(encoding="utf-8")
    assert page.endswith(reference() + "\n"), "Paste in the output of `stickiness parameters`."


@pytest.mark.parametrize("module", ["stickiness.cli", "stickiness.report.parameters"])
def test_help_and_checking_load_nothing_heavy(module):
    code = f"import sys, {module}; assert not {{'numpy', 'duckdb'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
