"""Spread a compiled loop over the cores.

Kernels release the GIL and run on plain threads. That compiles faster than numba's `parallel=True`
and stays safe after a fork and inside Dask workers. `NUMBA_NUM_THREADS` sets the thread count.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import numba
import numpy as np
from numba.core.cpu import CPUTargetOptions

from stickiness.book import PACKAGE


def compiler(**flags: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` for a kernel. It keeps the machine code on disk, if any folder is writable."""
    jit = partial(numba.njit, **{"nogil": True, "error_model": "numpy"} | flags)

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return jit(cache=True)(function)
        except RuntimeError:  # a read-only install, and no home
            return jit()(function)

    return decorate


kernel = compiler()
# For data with no NaN: minima and maxima then vectorise.
finite_kernel = compiler(fastmath={"nnan", "nsz"})
# For small steps of a kernel that make no arrays: they then need not count references to any.
# That flag is private to numba, and a release without it only costs time.
UNCOUNTED: Any = {"_nrt": False} if hasattr(CPUTargetOptions, "_nrt") else {}
inner_kernel = compiler(forceinline=True, **UNCOUNTED)


def in_threads[T, U](work: Callable[[T], U], items: Sequence[T]) -> list[U]:
    """`work` done on each item, on all cores."""
    if len(items) <= 1:
        return list(map(work, items))
    with ThreadPoolExecutor(numba.get_num_threads()) as pool:
        return list(pool.map(work, items))


def in_chunks(work: Callable[..., None], offsets: np.ndarray, *args: Any, chunk: int = 256) -> None:
    """Call the kernel `work(spans, *args)` on chunks of the series, or periods, of a flat array.

    Each row of `spans` is a series' number, its start and its stop. The chunks do not depend on the
    number of threads, so neither does the result.
    """
    spans = np.column_stack([np.arange(len(offsets) - 1), offsets[:-1], offsets[1:]])
    in_threads(lambda some: work(some, *args), np.split(spans, range(chunk, len(spans), chunk)))


def _drop_stale_kernels() -> None:
    """numba recompiles a kernel when its own file changes, but not when one that it calls does."""
    for sources in ["periods"], ["regular", "periods"], ["choice"]:
        edited = max(path.stat().st_mtime for x in sources for path in PACKAGE.glob(f"{x}/**/*.py"))
        for index in PACKAGE.glob(f"{sources[0]}/**/*.nbi"):
            with suppress(OSError):  # another process got there first
                if index.stat().st_mtime < edited:
                    index.unlink()


_drop_stale_kernels()
