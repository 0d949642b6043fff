"""Slow results, computed once for their inputs.

`@cached` does nothing in plain Python. After `show.setup()`, and so in a build and in JupyterLab,
it keeps each result on disk under a digest of the call's arguments, the files that they name, our
code and the libraries' versions. The results hold the user's rows, so only the user may read them.
"""

import hashlib
import inspect
import os
import pickle
import warnings
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, fields, is_dataclass
from functools import partial, wraps
from pathlib import Path
from types import NoneType
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
from filelock import FileLock
from platformdirs import user_cache_path

from stickiness import fingerprints
from stickiness.errors import Notice, notice

MOST_BYTES = 2 * 10**9  # beyond this, the results that have gone longest unused are dropped
ANONYMISED_BUILD = "STICKINESS_ANONYMISED_BUILD"  # the variable that names its scratch folder
PRESENTATION = ["paper", "plots", "report"]  # folders whose code no estimator calls
WITHHELD = "A notice about the files is withheld, since the report is anonymised."

type Said = list[tuple[str, type[Notice]]]


@dataclass
class Session:
    """An interpreter's use of the cache. From its first anonymised call, it keeps nothing."""

    scratch: Path | None = None  # in an anonymised build, the folder that its chapters share
    variables: Mapping[str, Any] = field(default_factory=dict)  # a notebook's, whose notices show

    def __post_init__(self) -> None:
        self.software = [fingerprints.of_package(PRESENTATION), fingerprints.versions()]
        self.is_anonymised = False

    def watch(self, arguments: Mapping[str, Any]) -> None:
        """See whether a call, or the notebook's parameters, ask for anonymity."""
        groups = [arguments, self.variables, self.variables.get("reading")]
        asked = any(isinstance(x, Mapping) and x.get("anonymise") is True for x in groups)
        marked = any(getattr(x, "attrs", {}).get("anonymised") for x in arguments.values())
        self.is_anonymised |= asked or marked


session: Session | None = None  # None: the cache is off


@contextmanager
def using(new: Session) -> Iterator[None]:
    """Turn the cache on for a while."""
    global session
    before, session = session, new
    try:
        yield
    finally:
        session = before


def folder() -> Path:
    """Where the results are kept. The variable STICKINESS_CACHE moves them."""
    root = os.environ.get("STICKINESS_CACHE") or user_cache_path("stickiness", appauthor=False)
    return Path(root, "stickiness-results").absolute()


def sizes(within: Path) -> dict[Path, int]:
    """The bytes of each kept result, the last used first."""
    found = {}
    for path in [*within.glob("*.pickle"), *within.glob("*.partial")]:
        with suppress(FileNotFoundError):  # another process has just dropped it
            found[path] = path.stat()
    return {path: found[path].st_size for path in sorted(found, key=lambda x: -found[x].st_mtime)}


def trim(within: Path, most_bytes: int) -> None:
    for path, size in sizes(within).items():
        most_bytes -= size
        if most_bytes < 0:
            _remove(path)


def cached[F: Callable[..., Any]](function: F, **listers: Callable[[Any], list[Any]]) -> F:
    """Keep the results of a function that depends on its arguments alone. Put it below `@checked`.

    It must not change its arguments. Its notices are given again with each use of a result.
    """
    signature, dotted = inspect.signature(function), f"{function.__module__}.{function.__name__}"
    is_presentation = any(dotted.startswith(f"stickiness.{x}.") for x in PRESENTATION)

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        if session is None:
            return function(*args, **keywords)
        bound = signature.bind(*args, **keywords)
        bound.apply_defaults()
        given = {each: x for each, x in bound.arguments.items() if each != "progress"}
        session.watch(given)
        if session.is_anonymised and not session.scratch:
            return function(*args, **keywords)
        # Those that are not None or "". A frame has no truth value.
        named = [x for x in listers if not isinstance(given[x], NoneType | str) or given[x]]
        paths = [x for each in named for x in listers[each](given[each]) if isinstance(x, Path)]
        code = [session.software, is_presentation and fingerprints.of_package()]
        digest = of_value([dotted, given, paths, code])
        path = (session.scratch or folder()) / f"{digest}.pickle"
        result, said = _once(path, partial(function, *args, **keywords))
        # A reader's notice can quote a file's name or rows, which have no aliases yet.
        withheld = session.scratch and session.variables and (paths or "anonymise" in given)
        for message, kind in said:
            notice(WITHHELD if withheld else message, kind)
        return result

    return call  # type: ignore[return-value]


def cached_with[F: Callable[..., Any]](**listers: Callable[[Any], list[Any]]) -> Callable[[F], F]:
    """`@cached` for a reader: for each argument that names files, give what lists them."""
    return lambda function: cached(function, **listers)


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows refuses while any process has it open
        path.unlink()


def _once(path: Path, compute: Callable[[], Any]) -> tuple[Any, Said]:
    """What `path` holds, or else a new result. A second caller waits for the first."""
    with ExitStack() as stack:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.chmod(0o700)  # which fails unless the folder is the user's own
            stack.enter_context(FileLock(path.with_suffix(".lock"), mode=0o600))
        except OSError:  # no home, or a read-only one
            return compute(), []
        stack.callback(_remove, path.with_suffix(".lock"))
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # absent, or cut short
            os.utime(path)
            return pickle.loads(path.read_bytes())
        content = cloudpickle.dumps(_with_notices(compute))
        with suppress(OSError):  # a full disk
            if len(content) < MOST_BYTES:
                trim(path.parent, MOST_BYTES - len(content))
                path.with_suffix(".partial").touch(0o600)
                path.with_suffix(".partial").write_bytes(content)
                path.with_suffix(".partial").replace(path)
        return pickle.loads(content)  # so that the first caller gets just what later ones do


def _with_notices(compute: Callable[[], Any]) -> tuple[Any, Said]:
    with warnings.catch_warnings(record=True, action="always", category=Notice) as caught:
        result = compute()
    said = []
    for each in caught:
        if issubclass(each.category, Notice):
            said.append((str(each.message), each.category))
        else:
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
    return result, said


def of_value(value: Any) -> str:
    """A digest that equal values share, however they were made and lie in memory."""
    return hashlib.sha256(ascii(_plain(value)).encode()).hexdigest()


def _plain(value: Any) -> Any:
    """A value as lists of texts and numbers. A `Path` stands for its name and its content."""
    match value:
        case np.bool_() | np.integer() | np.floating() | np.str_():
            return _plain(value.item())
        case None | str() | int() | float():
            return int(value) if isinstance(value, float) and value.is_integer() else value
        case Path():
            return "path", str(value), value.is_file() and fingerprints.sha256(value)
        case pd.DataFrame():
            columns = [_column(column) for _, column in value.items()]
            about = value.about if hasattr(type(value), "about") else None
            return "frame", _plain([value.columns, value.index, columns, value.attrs, about])
        case pd.Series():
            return "series", _plain([value.name, value.index, _column(value), value.attrs])
        case pd.Index():
            levels = [_column(value.get_level_values(level)) for level in range(value.nlevels)]
            return "index", _plain([value.names, levels])
        case np.ndarray() if value.dtype.names:  # the gaps between its fields hold anything
            return _plain({name: value[name] for name in value.dtype.names})
        case np.ndarray():
            content = ascii(value.tolist()).encode() if value.dtype.hasobject else value.tobytes()
            return str(value.dtype), value.shape, hashlib.sha256(content).hexdigest()
        case Mapping() | Set():
            items = value.items() if isinstance(value, Mapping) else value
            return "unordered", sorted(map(_plain, items), key=ascii)
        case list() | tuple():
            return list(map(_plain, value))
        case _ if type(value).__name__ == "DataArray":  # xarray's, as in a fit
            places = {name: each.to_numpy() for name, each in value.coords.items()}
            return _plain([value.dims, places, value.to_numpy(), value.attrs])
        case _ if is_dataclass(value):
            return type(value).__name__, _plain([getattr(value, x.name) for x in fields(value)])
        case _ if hasattr(value, "__dict__") and not callable(value):
            return type(value).__name__, _plain(vars(value))
    return cloudpickle.dumps(value)


def _column(column: Any) -> list[Any]:
    """The values of a pandas column or index, as numpy arrays."""
    if isinstance(column.dtype, np.dtype):
        return [column.to_numpy()]
    codes, distinct = column.factorize()  # text repeats, so each is spelt once
    order = getattr(column.dtype, "categories", None), getattr(column.dtype, "ordered", None)
    return [str(column.dtype), order, codes, np.asarray(distinct, object)]
