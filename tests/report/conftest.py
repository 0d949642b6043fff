import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from stickiness.cli import main
from stickiness.fingerprints import of_files
from stickiness.report import build, inputs

NAMES = ["$5 *deal* <b>", "@fig-x", "{{< var x >}}", "=1+1", 'It\'s "crème" $2', "橙汁", "a|b\\c"]
NAMES += ["--x...y"]


class SmallBook:
    """A book of two quick chapters, with its own data, in a folder with spaces and accents."""

    names = NAMES

    def __init__(self, root):
        self.root, self.out, self.data = root, root / "out", root / "secret folder" / "prices.csv"
        self.package = root / "our package"  # stands for our code

    def write(self):
        shutil.copytree(Path(__file__).with_name("book"), self.root, dirs_exist_ok=True)
        self.package.mkdir()
        rows = [(name, week, 2 + i) for i, name in enumerate(NAMES) for week in range(1, 9)]
        self.data.parent.mkdir()
        pd.DataFrame(rows, columns=["product", "week", "price"]).to_csv(self.data, index=False)

    def run(self, *arguments, command="report", quarto=False):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.root)
            patch.setattr(
                inputs, "of_package", lambda: of_files(self.package.iterdir(), self.package)
            )
            patch.setenv("BUILD", str(os.getpid()))
            if not quarto:
                patch.setattr(build, "find_quarto", lambda: None)
            return main([command, "--data", str(self.data), "--out", str(self.out), *arguments])

    def files(self):
        return {path: path.read_bytes() for path in self.out.rglob("*") if path.is_file()}


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    book = SmallBook(tmp_path_factory.mktemp("a café"))
    book.write()
    assert book.run() == 0
    return book


@pytest.fixture
def book(built_once, tmp_path):
    """A copy of the small book, already built without Quarto."""
    return SmallBook(shutil.copytree(built_once.root, tmp_path / "a café"))
