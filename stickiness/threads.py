"""Spread a compiled loop over the cores.

Kernels release the GIL and run on plain threads. That compiles faster than numba's `parallel=True`
and stays safe after a fork and inside Dask workers. `NUMBA_NUM_THREADS` sets the thread count.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import numba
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


def in_chunks(work: Callable[..., Any], count: int, *args: Any, chunk: int = 256) -> list[Any]:
    """Call `work(start, stop, *args)` on consecutive chunks of `range(count)`, on all cores.

    The chunks do not depend on the number of threads, so neither does the result.
    """

    def run(start: int) -> Any:
        return work(start, min(start + chunk, count), *args)

    starts = range(0, count, chunk)
    if len(starts) <= 1:
        return [run(start) for start in starts]
    with ThreadPoolExecutor(numba.get_num_threads()) as pool:
        return list(pool.map(run, starts))


def _drop_stale_kernels() -> None:
    """numba recompiles a kernel when its own file changes, but not when one that it calls does."""
    for sources in ["periods"], ["regular", "periods"], ["choice"]:
        edited = max(path.stat().st_mtime for x in sources for path in PACKAGE.glob(f"{x}/**/*.py"))
        for index in PACKAGE.glob(f"{sources[0]}/**/*.nbi"):
            with suppress(OSError):  # another process got there first
                if index.stat().st_mtime < edited:
                    index.unlink()


_drop_stale_kernels()
