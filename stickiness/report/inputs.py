"""What a chapter's results depend on: code, data, parameters and library versions."""

import hashlib
import platform
import re
from collections.abc import Iterable
from importlib import metadata
from itertools import chain
from pathlib import Path
from typing import Any

from stickiness.book import PACKAGE
from stickiness.files import input_files
from stickiness.files.anonymous import anonymise_parameters, fingerprint
from stickiness.files.output.publisher import Privacy
from stickiness.files.output.receipts import sha256
from stickiness.parameters import Parameters
from stickiness.report.contents import Book, Source
from stickiness.report.parameters import FILE_PARAMETERS


def digest(paths: Iterable[Path]) -> str:
    """One SHA-256 of these files' contents. For a single file it is what `sha256sum` prints."""
    digests = [sha256(path) for path in paths]
    return (
        digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
    )


def versions() -> dict[str, str]:
    """Python, this package and each library that it requires."""
    required = [line for line in metadata.requires("stickiness") or [] if "extra ==" not in line]
    names = ["stickiness", *(re.split(r"[^\w-]", line)[0] for line in required)]
    return {"python": platform.python_version(), **{name: metadata.version(name) for name in names}}


class Inputs:
    """The inputs of one build, in a form that may be published: a file is known by its hash."""

    def __init__(self, book: Book, parameters: Parameters) -> None:
        given = parameters.model_dump(mode="json")
        files = {name: input_files(given[name]) for name in FILE_PARAMETERS if given[name]}
        self.files = list(chain(*files.values()))
        self.privacy: Privacy = "anonymised" if parameters.anonymise else "named"
        self.hashes = {name: digest(paths) for name, paths in files.items()}
        self.parameters = anonymise_parameters(parameters) if parameters.anonymise else dict(given)
        self._unseen = self.hashes | {  # what tells apart two values that are shown alike
            name: fingerprint(value, self.files)
            for name, value in given.items()
            if value != self.parameters[name] and name not in files
        }
        for name in files:
            self.parameters[name] = _without_folders(self.parameters[name])
        self.versions = versions()
        self.package = digest(sorted(set(PACKAGE.rglob("*.py")) - {*PACKAGE.glob("sources/**/*")}))
        self._pages = {
            source: digest([source.path, *book.helpers(source)]) for source in book.pages
        }
        pages = [(page.stem, page.part, page.appendix, each) for page, each in self._pages.items()]
        self.layout = hashlib.sha256(repr([book.settings, book.assets, pages]).encode()).hexdigest()

    def stamp(self, source: Source, uses: Iterable[str]) -> dict[str, Any]:
        """All that decides a chapter's results, given the parameters that it reads."""
        return {
            **{name: [self.parameters.get(name), self._unseen.get(name)] for name in uses},
            "its notebook": self._pages[source],
            "the edition": " ".join(source.without),
            "the package": self.package,
            "library versions": self.versions,
        }

    def changes(self, source: Source, stamp: dict[str, Any]) -> list[str]:
        """What differs between now and the run that left `stamp`."""
        now = self.stamp(source, stamp)
        return [name for name in stamp if stamp[name] != now[name]]


def _without_folders(files: str | list[str]) -> str | list[str]:
    return [Path(file).name for file in files] if isinstance(files, list) else Path(files).name
