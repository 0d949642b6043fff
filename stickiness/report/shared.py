"""Results that several chapters need, computed once a build.

A chapter just calls `st.analyze(…)`. In a build's kernels, and nowhere else, the slow
functions are replaced by ones that keep their results in the build's scratch folder.
"""

import pkgutil
import warnings
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import joblib
from filelock import FileLock

from stickiness.errors import Notice, notice
from stickiness.files import input_files

if TYPE_CHECKING:
    from nbformat import NotebookNode

READERS = ["read_prices", "choice.read_trips"]
SLOW = [*READERS, "analyze", "regular_prices", "regular.draw_paths"]
SLOW += ["clusters.comovement", "choice.fit"]
LEARNING = "regular.joint.learning.fit_rates"  # within each call on the joint model
WITHHELD = "A notice about the files is withheld, since the report is anonymised."


def needed(notebook: "NotebookNode") -> list[str]:
    """The slow functions that a chapter calls. Sharing any other would cost an import."""
    code = "\n".join(cell.source for cell in notebook.cells)
    named = [name for name in SLOW if f"st.{name}(" in code]
    return [*named, LEARNING] if "regular_prices" in named else named


@cache  # once a kernel
def share(name: str, folder: str, anonymised: bool) -> None:
    """Replace the function `st.NAME` with one that computes each result once."""
    parent, _, attribute = name.rpartition(".")
    package = pkgutil.resolve_name(f"stickiness.{parent}".rstrip("."))
    setattr(package, attribute, once(name, Path(folder), anonymised))


def once(name: str, folder: Path, anonymised: bool = False) -> Callable[..., Any]:
    """`st.NAME`, keeping each result in `folder`. Every caller gets its notices."""
    function = pkgutil.resolve_name(f"stickiness.{name}")

    @wraps(function)
    def stored(*args: Any, **keywords: Any) -> Any:
        files = input_files(args[0] if args else keywords["source"]) if name in READERS else []
        written = [file.stat().st_mtime_ns for file in files]  # a chapter may write its own
        path = folder / joblib.hash([name, args, keywords, written])
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                joblib.dump(_with_notices(function, *args, **keywords), path)
        # Everyone takes the stored copy, so that it hashes alike when it is part of a later key.
        result, notices = joblib.load(path)
        for message, kind in notices:
            # A reader's notice can quote a file's name or rows, which have no aliases yet.
            notice(WITHHELD if anonymised and name in READERS else message, kind)
        return result

    return stored


def _with_notices(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> tuple:
    with warnings.catch_warnings(record=True, action="always", category=Notice) as caught:
        result = function(*args, **keywords)
    ours = [each for each in caught if issubclass(each.category, Notice)]
    return result, [(str(each.message), each.category) for each in ours]
