"""Digests of what a result depends on: files, our code and the libraries."""

import hashlib
import platform
import re
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from stickiness.book import PACKAGE


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def of_files(paths: Iterable[Path], within: Path) -> str:
    """One digest of these files' contents, and of their names inside a folder."""
    named = sorted((path.relative_to(within).as_posix(), sha256(path)) for path in paths)
    return hashlib.sha256(repr(named).encode()).hexdigest()


def of_package(without: Iterable[str] = ()) -> str:
    """A digest of our code, less some of its top folders."""
    left_out = {"sources", *without}
    modules = [x for x in PACKAGE.rglob("*.py") if x.relative_to(PACKAGE).parts[0] not in left_out]
    return of_files(modules, PACKAGE)


def versions() -> dict[str, str]:
    """Python, this package, and each installed library that it or one of its extras requires."""
    required = [re.split(r"[^\w-]", line)[0] for line in metadata.requires("stickiness") or []]
    found = {"python": platform.python_version()}
    for name in ["stickiness", *required]:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
