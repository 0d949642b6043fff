"""Find Quarto, and run it."""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, STDOUT, CompletedProcess, run

from stickiness.errors import BuildError

KEPT = ".render"  # in a report, what a render leaves for the next
FIRST_WITH_PDF = (1, 9)  # which brought books to Typst
HELPERS = {x.upper(): x for x in ("deno", "pandoc", "esbuild", "typst")} | {"DART_SASS": "sass"}
# Quarto and Pandoc exit with 0 after these.
_BROKEN = r"Unable to resolve (?:crossref|link).*|Unknown var.*|[Cc]itation \S+ not found"


@dataclass(frozen=True)
class Quarto:
    program: Path
    version: str

    @property
    def makes_pdf(self) -> bool:
        return tuple(map(int, re.findall(r"\d+", self.version))) >= FIRST_WITH_PDF

    def render(self, project: Path, to: str, *pages: str) -> Path:
        """Render a staged project, or only these pages of it. Give the folder of the results."""
        private = dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(project.parent)) | {"NO_COLOR": "1"}
        private["GHCRTS"] = "-O256m"  # or Pandoc spends a quarter of each page collecting garbage
        if not os.access(os.path.expanduser("~"), os.W_OK):  # where it keeps its caches
            private["HOME"] = str(project.parent)
        done = _run([self.program, "render", *pages, "--to", to], project, private)
        if done.returncode:
            cause = done.stdout.partition("Stack trace:")[0].strip()[-1500:]
            raise BuildError(f"Quarto could not render the {to} edition:\n{cause}")
        if broken := re.findall(_BROKEN, done.stdout):
            raise BuildError("The book has broken references: " + "; ".join(sorted(set(broken))))
        return project / "_book"


def find_quarto() -> Quarto | None:
    """Quarto in this Python's environment, or else on the PATH."""
    own = [os.path.join(sys.prefix, x) for x in ("bin", "Library/bin", "Scripts")]  # or Windows's
    if not (found := shutil.which("quarto", path=os.pathsep.join([*own, *os.get_exec_path()]))):
        return None
    return Quarto(Path(found), _run([found, "--version"], None, {}).stdout.strip())


def _run(command: list[Path | str], cwd: Path | None, env: dict[str, str]) -> CompletedProcess[str]:
    env = {**_conda_variables(Path(command[0])), **os.environ, **env}
    return run(command, cwd=cwd, env=env, stdout=PIPE, stderr=STDOUT, encoding="utf-8")


def _conda_variables(quarto: Path) -> dict[str, str]:
    """What activating its environment would tell conda's Quarto, which fails without it."""
    tree = quarto.parents[1]  # the environment or, on Windows, its Library folder
    prefix = tree.parent if tree.name == "Library" else tree
    if not (prefix / "conda-meta").is_dir():
        return {}
    folders = os.pathsep.join([str(tree / "bin"), str(prefix / "bin")])
    places: dict[str, str | Path | None] = {
        **{name: shutil.which(program, path=folders) for name, program in HELPERS.items()},
        "DENO_DOM": next(tree.glob("lib/deno_dom.*"), None),
        "SHARE_PATH": tree / "share" / "quarto",
        "CONDA_PREFIX": prefix,
    }
    return {f"QUARTO_{name}": str(place) for name, place in places.items() if place}
