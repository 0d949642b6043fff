"""A clean kernel for each chapter, in this very Python.

On Linux each is a fork of a server that has only imported the libraries, which saves three seconds
a chapter. Elsewhere a fork is unsafe, so each starts afresh.
"""

import gc
import multiprocessing
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from typing import Any

from stickiness.files.output.publisher import uninterrupted
from stickiness.report.contents import Source

START = "forkserver" if sys.platform == "linux" else "spawn"
MODULES = ["report.kernels", "report.show", "plots.theme", "analysis"]
LIBRARIES = ["ipykernel.kernelapp", "scipy.stats", *(f"stickiness.{name}" for name in MODULES)]
# Threaded linear algebra rounds differently with each number of threads.
SERIAL = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]
OPTIONS = [
    "--InteractiveShellApp.ignore_cwd=True",
    "--InteractiveShellApp.exec_lines=__import__('stickiness').report.show.setup()",
    "--HistoryManager.enabled=False",
]
running: dict[str, Any] = {}  # each chapter's process


def warm_up() -> None:
    """Start to load the libraries for the kernels to come."""
    os.environ.update(dict.fromkeys([*SERIAL, "PYTHONSAFEPATH"], "1"))
    if START == "forkserver":
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(LIBRARIES)
        with uninterrupted():  # which the server inherits, so Ctrl-C draws no traceback from it
            forkserver.ensure_running()


@contextmanager
def kernel(source: Source, scratch: Path, variables: dict[str, str]) -> Iterator[Any]:
    """The manager of a kernel that has run nothing, and will run only this chapter."""
    from jupyter_client import KernelManager, LocalProvisioner  # slow, so after `warm_up`

    manager: Any = KernelManager(
        client_class="jupyter_client.asynchronous.AsyncKernelClient",
        connection_file=str(scratch / f"{source.stem}.json"),
    )
    manager.write_connection_file()
    variables = os.environ | variables | {"IPYTHONDIR": str(scratch)}  # so, no start-up scripts
    context: Any = multiprocessing.get_context(START)
    process = context.Process(target=_serve, args=(source, manager.connection_file, variables))
    process.start()
    process.poll = lambda: process.exitcode  # all that Jupyter asks of a kernel's process
    manager.provisioner = LocalProvisioner()
    manager.provisioner.process = running[source.name] = process
    try:
        yield manager
    finally:
        running.pop(source.name).kill()


def _serve(source: Source, connection: str, variables: dict[str, str]) -> None:
    from ipykernel.kernelapp import IPKernelApp

    def end_with_build() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    Thread(target=end_with_build, daemon=True).start()
    gc.freeze()  # no need to search the libraries for garbage
    os.environ.update(variables)
    multiprocessing.set_start_method(None, force=True)  # a chapter's own pools are as in a notebook
    for stream in 1, 2:  # they are the build's
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    if not source.is_ours:  # it may import the modules beside it
        sys.path.append(str(source.path.parent))
        sys.dont_write_bytecode = True  # which would hide an edit made within the second
    IPKernelApp.launch_instance(["-f", connection, *OPTIONS])
