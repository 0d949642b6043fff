"""Digests of what a result depends on: values, files, our code and the libraries."""

import hashlib
import platform
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import fields, is_dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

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


def of_value(value: Any) -> str:
    """A digest that equal values share, however they were made and lie in memory."""
    digest = hashlib.sha256()
    for piece in _pieces(value):
        content = piece.encode(errors="backslashreplace") if isinstance(piece, str) else piece
        digest.update(f"{len(content)}:".encode())
        digest.update(content)
    return digest.hexdigest()


def _pieces(value: Any) -> Iterator[Any]:
    """A value as a run of texts and bytes. A `Path` stands for its name and its content."""
    import cloudpickle  # an unchanged rerun comes to this module, and does without these
    import numpy as np
    import pandas as pd

    match value:
        case np.generic():
            yield from _pieces(np.asarray(value) if value.dtype.kind in "mM" else value.item())
        case float() if value.is_integer():
            yield repr(int(value))
        case None | str() | int() | float():
            yield repr(value)
        case Path():
            yield from (str(value), sha256(value) if value.is_file() else "")
        case pd.DataFrame():
            columns = [_column(column) for _, column in value.items()]
            about = value.about if hasattr(type(value), "about") else None
            yield from _pieces(["frame", value.columns, value.index, columns, value.attrs, about])
        case pd.Series():
            yield from _pieces(["series", value.name, value.index, _column(value), value.attrs])
        case pd.Index():
            levels = [_column(value.get_level_values(level)) for level in range(value.nlevels)]
            yield from _pieces(["index", list(value.names), levels])
        case np.ndarray() if value.dtype.names:  # the gaps between its fields hold anything
            yield from _pieces({name: value[name] for name in value.dtype.names})
        case np.ndarray() if value.dtype.hasobject:
            yield repr(value.tolist())
        case np.ndarray():
            yield f"{value.dtype} {value.shape}"
            yield np.ascontiguousarray(value).reshape(-1).view(np.uint8)
        case Mapping():
            yield from _pieces(["mapping", *sorted(value.items(), key=lambda x: repr(x[0]))])
        case Set():
            yield from _pieces(["set", *sorted(value, key=repr)])
        case list() | tuple():
            yield f"list of {len(value)}"
            for item in value:
                yield from _pieces(item)
        case _ if type(value).__name__ == "DataArray":  # xarray's, as in a fit
            places = {name: each.to_numpy() for name, each in value.coords.items()}
            yield from _pieces([value.dims, places, value.to_numpy(), value.attrs])
        case _ if is_dataclass(value):
            held = [getattr(value, field.name) for field in fields(value)]
            yield from _pieces([type(value).__name__, held])
        case _ if hasattr(value, "__dict__") and not callable(value):
            yield from _pieces([type(value).__name__, vars(value)])
        case _:
            yield cloudpickle.dumps(value)


def _column(column: Any) -> list[Any]:
    """The values of a pandas column or index, as numpy arrays."""
    import numpy as np

    if isinstance(column.dtype, np.dtype):
        return [column.to_numpy()]
    codes, distinct = column.factorize()  # text repeats, so each is spelt once
    order = getattr(column.dtype, "categories", None), getattr(column.dtype, "ordered", None)
    return [str(column.dtype), order, codes, np.asarray(distinct, object)]
