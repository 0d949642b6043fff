"""Folders for users' rows while a run needs them. They go when it ends, however it ends."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from filelock import FileLock

PREFIX = ".stickiness-"
LOCK, LOCKED = ".lock", ".locked"  # once the owner holds the first, the second names the folder

# Its input closes when the owner dies, even by `kill -9`. The owner's children may write for a
# while longer, so it clears up more than once.
JANITOR = """
import sys
sys.stdin.read()
import shutil, time
for _ in range(150):
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    time.sleep(0.2)
"""


@contextmanager
def scratch_folder(within: Path | None = None) -> Iterator[Path]:
    """A private folder, by default among the system's temporary files."""
    _clear_abandoned(within or Path(tempfile.gettempdir()))
    folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=within)).absolute()
    command = [sys.executable, "-I", "-S", "-c", JANITOR, str(folder)]
    with Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, **detached()) as janitor:
        try:
            with FileLock(folder / LOCK):
                (folder / LOCKED).write_text(folder.name)
                yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            janitor.kill()


def detached() -> dict[str, Any]:
    """`Popen`'s keywords for a process that neither Ctrl-C nor a closed terminal reaches."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}


def _clear_abandoned(within: Path) -> None:
    """Remove what a power cut left. A folder is ours if its marker names it, and never by name."""
    for marker in within.glob(f"{PREFIX}*/{LOCKED}"):
        with suppress(OSError):
            if marker.read_bytes() == os.fsencode(marker.parent.name):
                with FileLock(marker.with_name(LOCK), timeout=0):
                    pass  # so its owner is dead. Windows cannot remove a lock that is held
                shutil.rmtree(marker.parent)
