"""The program that becomes a build's kernels: `python -m stickiness.report.launcher MODULE…`.

It imports the modules and waits for a request. On Linux it answers each with a copy of itself,
which has run no chapter and need not import them again. Elsewhere a copy is unsafe, so it becomes
the kernel itself, and the build starts another launcher for the next chapter.
"""

import gc
import importlib
import json
import os
import signal
import sys
from threading import Thread

import psutil
from ipykernel.kernelapp import IPKernelApp

OPTIONS = [
    "--InteractiveShellApp.ignore_cwd=True",
    "--InteractiveShellApp.exec_lines=__import__('stickiness').report.show.setup()",
    "--HistoryManager.enabled=False",
]


def main() -> None:
    for name in sys.argv[1:]:
        importlib.import_module(name)
    gc.freeze()  # no kernel need search the libraries for garbage
    for line in sys.stdin:
        request = json.loads(line)
        if request["copy"]:
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # an ended copy leaves no trace
            if os.fork():
                continue
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        print(os.getpid(), flush=True)
        _be_kernel(request["connection"], request["folder"], request["build"])


def _be_kernel(connection: str, folder: str | None, build: int) -> None:
    def end_with_build() -> None:
        psutil.Process(build).wait()
        os._exit(1)

    Thread(target=end_with_build, daemon=True).start()
    for stream in sys.stdin, sys.stdout:  # they are the launcher's
        os.dup2(os.open(os.devnull, os.O_RDWR), stream.fileno())
    if folder:  # of a user's chapter, which may import the modules beside it
        sys.path.append(folder)
        sys.dont_write_bytecode = True  # which would hide an edit made within the second
    IPKernelApp.launch_instance(["-f", connection, *OPTIONS])
    os._exit(0)


if __name__ == "__main__":
    main()
