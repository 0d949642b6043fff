"""Results that several chapters need, computed once a build."""

import os
from collections.abc import Callable
from pathlib import Path

import joblib
from filelock import FileLock

# Names the build's private scratch folder. It holds users' rows, so it goes when the build ends.
FOLDER_VARIABLE = "STICKINESS_SHARED"


def call_key(function: Callable[..., object], *args: object, **keywords: object) -> object:
    """What identifies a call, in any process."""
    return [function.__module__, function.__qualname__, args, keywords]


def once[T](key: object, compute: Callable[[], T], folder: str | Path | None = None) -> T:
    """`compute()`, or what another chapter of this build has already computed for `key`."""
    folder = folder or os.environ.get(FOLDER_VARIABLE)
    if folder is None:
        return compute()
    path = Path(folder, joblib.hash(key))
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            joblib.dump(compute(), path)
    # Everyone takes the stored copy, so that it hashes alike when it is part of a later key.
    return joblib.load(path)
