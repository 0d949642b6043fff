"""Slow results, computed once for their inputs.

`@cached` does nothing in plain Python. After `show.setup()`, and so in a build and in JupyterLab,
it keeps each result on disk under a digest of the call's arguments, the files that they name, our
code and the libraries' versions. The results hold the user's rows, so only the user may read them.
"""

import inspect
import os
import pickle
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial, wraps
from pathlib import Path
from typing import Any

from stickiness import fingerprints
from stickiness.errors import Notice, notice

MOST_BYTES = 2 * 10**9  # beyond this, the results that have gone longest unused are dropped
PRESENTATION = ["paper", "plots", "report"]  # folders whose code no estimator calls
WITHHELD = "A notice about the files is withheld, since the report is anonymised."

type Said = list[tuple[str, type[Notice]]]


@dataclass
class Session:
    """An interpreter's use of the cache. From its first anonymised call, it uses `scratch()`."""

    scratch: Callable[[], Path]  # a private folder that will not outlast the run
    wants_anonymity: Callable[[], bool] = bool
    is_published: bool = False  # whether its notices go into a report
    is_anonymised: bool = False
    software: list[Any] = field(
        default_factory=lambda: [fingerprints.of_package(PRESENTATION), fingerprints.versions()]
    )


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
    from platformdirs import user_cache_path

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


def cached[F: Callable[..., Any]](function: F, **files: Callable[[Any], list[Any]]) -> F:
    """Keep the results of a function that depends on its arguments alone. Put it below `@checked`.

    It must not change its arguments. Its notices are given again with each use of a result.
    """
    signature, name = inspect.signature(function), f"{function.__module__}.{function.__name__}"

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        if session is None:
            return function(*args, **keywords)
        bound = signature.bind(*args, **keywords)
        bound.apply_defaults()
        given = {each: x for each, x in bound.arguments.items() if each != "progress"}
        inputs = [x for each in files if _is_given(given[each]) for x in files[each](given[each])]
        paths = [each for each in inputs if isinstance(each, Path)]
        presents = name.split(".")[1] in PRESENTATION
        code = [session.software, presents and fingerprints.of_package()]
        session.is_anonymised |= session.wants_anonymity() or _is_anonymised(given)
        within = session.scratch() if session.is_anonymised else folder()
        path = within / f"{fingerprints.of_value([name, given, paths, code])}.pickle"
        result, said = _once(path, partial(function, *args, **keywords))
        # A reader's notice can quote a file's name or rows, which have no aliases yet.
        withheld = session.is_anonymised and session.is_published
        for message, kind in said:
            notice(WITHHELD if withheld and (paths or "anonymise" in given) else message, kind)
        return result

    return call  # type: ignore[return-value]


def cached_with[F: Callable[..., Any]](**files: Callable[[Any], list[Any]]) -> Callable[[F], F]:
    """`@cached` for a reader: for each argument that names files, give what lists them."""
    return lambda function: cached(function, **files)


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows refuses while any process has it open
        path.unlink()


def _is_given(argument: Any) -> bool:
    return argument is not None and not (isinstance(argument, str) and not argument)


def _is_anonymised(arguments: Mapping[str, Any]) -> bool:
    marks = [getattr(each, "attrs", {}).get("anonymised") for each in arguments.values()]
    return bool(arguments.get("anonymise")) or any(marks)


def _once(path: Path, compute: Callable[[], Any]) -> tuple[Any, Said]:
    """What `path` holds, or else a new result. A second caller waits for the first."""
    import cloudpickle
    from filelock import FileLock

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
