"""A clean kernel for each chapter, in this very Python. `launcher.py` is the other end."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any

import psutil

from stickiness.errors import BuildError
from stickiness.files.output.scratch import detached
from stickiness.report.contents import Source
from stickiness.report.session import ANONYMISED_BUILD

COPIES = sys.platform == "linux"  # whether one launcher can be copied for each chapter
# Threaded linear algebra rounds differently with each number of threads.
SERIAL = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]
ALWAYS_USED = ["stickiness.report.show"]
OFTEN_USED = ["stickiness.plots.theme", "stickiness.analysis", "scipy.stats"]


class _Process(psutil.Process):
    def poll(self) -> int | None:
        """As `Popen.poll`, which is all that Jupyter asks of a running kernel's process."""
        with suppress(psutil.NoSuchProcess):
            if self.status() != psutil.STATUS_ZOMBIE:
                return None
        return 1


class Kernels:
    """Gives kernels to so many `chapters`. The libraries start to load at once."""

    def __init__(self, chapters: int, scratch: Path, anonymised: bool) -> None:
        self.to_come, self.scratch = chapters, Path(tempfile.mkdtemp(dir=scratch))
        self.modules = ALWAYS_USED + (OFTEN_USED if COPIES and chapters > 2 else [])
        self.variables = dict.fromkeys(SERIAL, "1") | {
            "IPYTHONDIR": str(self.scratch),  # leaves out the user's start-up scripts
            ANONYMISED_BUILD: str(scratch) if anonymised else "",
        }
        self.running: dict[str, _Process] = {}
        self.launchers, self.turn = [self._launcher()], Lock()

    @contextmanager
    def new(self, source: Source) -> Iterator[Any]:
        """The manager of a kernel that has run nothing, and will run only this chapter."""
        from jupyter_client import KernelManager, LocalProvisioner  # while the launcher starts

        with self.turn:
            manager = KernelManager(
                client_class="jupyter_client.asynchronous.AsyncKernelClient",
                connection_file=str(self.scratch / f"{source.stem}.json"),
            )
            manager.write_connection_file()
            process = self.running[source.name] = self._ask(source, manager.connection_file)
        manager.provisioner = LocalProvisioner()
        manager.provisioner.process = process  # type: ignore[assignment]
        try:
            yield manager
        finally:
            _kill(self.running.pop(source.name))

    def close(self) -> None:
        for launcher in self.launchers:
            launcher.kill()
            launcher.wait()
        for process in list(self.running.values()):
            _kill(process)

    def _ask(self, source: Source, connection: str) -> _Process:
        launcher: Any = self.launchers[-1]
        self.to_come -= 1
        if self.to_come and not COPIES:
            self.launchers.append(self._launcher())  # it loads while this chapter runs
        folder = None if source.is_ours else str(source.path.parent)
        request = {"connection": connection, "folder": folder, "copy": COPIES, "build": os.getpid()}
        try:
            print(json.dumps(request), file=launcher.stdin, flush=True)
            return _Process(int(launcher.stdout.readline()))
        except (OSError, ValueError, psutil.Error):
            said = (self.scratch / "log").read_text(errors="replace").strip().rpartition("\n")[2]
            raise BuildError(f"No kernel would start for chapter {source.name}. {said}") from None

    def _launcher(self) -> subprocess.Popen[str]:
        with (self.scratch / "log").open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "stickiness.report.launcher", *self.modules],
                env=os.environ | self.variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                **detached(),
            )


def _kill(process: _Process) -> None:
    with suppress(psutil.NoSuchProcess):
        process.kill()
