"""What a chapter's results depend on: code, data, parameters and library versions."""

import hashlib
import os
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from stickiness.files import input_files
from stickiness.files.anonymous import anonymise_parameters, fingerprint
from stickiness.files.output.publisher import Privacy
from stickiness.fingerprints import of_package, sha256, versions
from stickiness.parameters import Parameters
from stickiness.report.contents import Book, Source
from stickiness.report.notebook import Executed
from stickiness.report.parameters import FILE_PARAMETERS


class Inputs:
    """The inputs of one build, in a form that may be published: a file is known by its hash."""

    def __init__(self, book: Book, parameters: Parameters) -> None:
        given = self.real = parameters.model_dump(mode="json")
        files = {name: input_files(given[name]) for name in FILE_PARAMETERS if given[name]}
        self.files = list(chain(*files.values()))
        self.privacy: Privacy = "anonymised" if parameters.anonymise else "named"
        self.hashes = {name: _digest(paths) for name, paths in files.items()}
        self.publishable = anonymise_parameters(parameters) if parameters.anonymise else {**given}
        # What tells apart two values that are shown alike. A file's name may hold its date.
        self._unseen = {
            name: fingerprint(value, self.files)
            for name, value in given.items()
            if value != self.publishable[name]
        }
        for name, paths in files.items():
            local = [str(x).removeprefix(os.getcwd()) for x in paths]  # the folder may move whole
            self._unseen[name] = fingerprint([self.hashes[name], *local], paths)
            self.publishable[name] = _without_folders(self.publishable[name])
        self.versions, self.package = versions(), of_package()
        self._pages = {page: book.digest(page) for page in book.pages}
        pages = [(page.stem, page.part, page.appendix, each) for page, each in self._pages.items()]
        self.record: dict[str, Any] = {
            "parameters": self.publishable,
            "sha256": self.hashes,
            "versions": self.versions,
            "book": hashlib.sha256(repr([book.settings, book.assets, pages]).encode()).hexdigest(),
        }

    def stamp(self, source: Source, uses: Iterable[str]) -> dict[str, Any]:
        """All that decides a chapter's results, given the parameters that it reads."""
        return {
            **{name: [self.publishable.get(name), self._unseen.get(name)] for name in uses},
            "its notebook": self._pages[source],
            "the edition": " ".join(source.without),
            "the package": self.package,
            "library versions": self.versions,
        }

    def changes(self, chapter: Executed) -> list[str]:
        """What differs between now and the chapter's run."""
        stamp = chapter.record["stamp"]
        now = self.stamp(chapter.source, uses=stamp)
        return [name for name in stamp if stamp[name] != now[name]]


def _digest(paths: list[Path]) -> str:
    """One SHA-256 of these files' contents. For a single file it is what `sha256sum` prints."""
    digests = "".join(map(sha256, paths))
    return digests if len(paths) == 1 else hashlib.sha256(digests.encode()).hexdigest()


def _without_folders(files: str | list[str]) -> str | list[str]:
    return [Path(file).name for file in files] if isinstance(files, list) else Path(files).name
