"""What a chapter's results depend on: code, data, parameters and library versions."""

import platform
import re
from collections.abc import Iterable
from hashlib import file_digest, sha256
from importlib import metadata
from pathlib import Path
from typing import Any

from stickiness.book import PACKAGE
from stickiness.files import EXAMPLES, input_files
from stickiness.report.contents import Source, chapters
from stickiness.report.parameters import FILE_PARAMETERS, Parameters


def digest(paths: Iterable[Path]) -> str:
    """One SHA-256 of these files' contents. For a single file it is what `sha256sum` prints."""
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(file_digest(file, "sha256").hexdigest())
    return digests[0] if len(digests) == 1 else sha256("".join(digests).encode()).hexdigest()


def versions() -> dict[str, str]:
    """Python, this package and each library that it requires."""
    required = [line for line in metadata.requires("stickiness") or [] if "extra ==" not in line]
    names = ["stickiness", *(re.split(r"[^\w-]", line)[0] for line in required)]
    return {"python": platform.python_version(), **{name: metadata.version(name) for name in names}}


class Inputs:
    """The inputs of one build, in a form that may be published: a file is known by its hash."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters.model_dump(mode="json")
        self.hashes = {
            name: digest(input_files(self.parameters[name]))
            for name in FILE_PARAMETERS
            if self.parameters[name]
        }
        for name in self.hashes:
            self.parameters[name] = _without_folders(self.parameters[name], parameters.anonymise)
        self.versions = versions()
        self._notebooks = {source: digest([source.path]) for source in chapters()}
        self._package = digest(sorted(set(PACKAGE.rglob("*.py")) - {*PACKAGE.glob("sources/**/*")}))

    def stamp(self, source: Source, uses: Iterable[str]) -> dict[str, Any]:
        """All that decides a chapter's results, given the parameters that it reads."""
        return {
            **{name: [self.parameters.get(name), self.hashes.get(name)] for name in uses},
            "its notebook": self._notebooks[source],
            "the package": self._package,
            "library versions": self.versions,
        }

    def changes(self, source: Source, stamp: dict[str, Any]) -> list[str]:
        """What differs between now and the run that left `stamp`."""
        now = self.stamp(source, stamp)
        return [name for name in stamp if stamp[name] != now[name]]


def _without_folders(files: str | list[str], anonymise: bool) -> str | list[str]:
    if isinstance(files, list):
        return [str(_without_folders(file, anonymise)) for file in files]
    return "withheld" if anonymise and files not in EXAMPLES else Path(files).name
