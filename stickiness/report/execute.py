"""Run chapters with papermill, a few at a time. Each starts from an empty namespace."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path

import joblib
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from papermill.translators import PythonTranslator
from tqdm import tqdm

from stickiness.errors import BuildError
from stickiness.parameters import Parameters
from stickiness.report.cell import filled, parameters_in
from stickiness.report.contents import Source
from stickiness.report.inputs import Inputs
from stickiness.report.notebook import (
    KERNELSPEC,
    Executed,
    cell_parameters,
    facts,
    read_notebook,
    tagged,
)
from stickiness.report.preflight import check_chapter, check_data
from stickiness.report.shared import needed

MOST_KERNELS = 4  # each holds its own copy of the panel
# Threaded linear algebra rounds differently with each number of threads.
SERIAL_ALGEBRA = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}
KERNEL_OPTIONS = ["--InteractiveShellApp.ignore_cwd=True", "--HistoryManager.enabled=False"]
PREAMBLE = """
import sys
sys.path += {helpers!r}
from stickiness.report import shared, show
show.setup()
for name in {slow!r}:
    shared.share(name, {folder!r}, {anonymised})
get_ipython().reset(new_session=False)
__import__("gc").freeze()  # the next reset need not search the libraries for garbage
"""


class Runner:
    """Executes chapters under one set of parameters. `scratch` holds the fits that they share."""

    def __init__(self, parameters: Parameters, inputs: Inputs, scratch: Path) -> None:
        self.values = parameters.model_dump(mode="json")
        self.inputs, self.scratch = inputs, scratch
        self.running: dict[str, KernelManager] = {}
        self.kernels: dict[int, KernelManager] = {}  # a thread's: reuse saves seconds of imports
        for library in ("papermill", "traitlets"):  # they log what we raise
            logging.getLogger(library).setLevel(logging.CRITICAL)

    def run(self, sources: Sequence[Source]) -> list[Executed]:
        notebooks = {source: read_notebook(source) for source in sources}
        cells = {source: cell_parameters(notebooks[source]) for source in sources}
        for source in sources:
            check_chapter(source.name, cells[source], self.values)
        pool = ThreadPoolExecutor(min(joblib.cpu_count(), MOST_KERNELS))
        try:
            in_turn = _in_turn(notebooks)
            futures = [pool.submit(self._execute, source, notebooks[source]) for source in in_turn]
            names = {name for cell in cells.values() for name in cell}
            check_data(names, self.values, self.scratch)  # while the kernels start
            with tqdm(total=len(futures), desc="Chapters", unit="chapter", disable=None) as bar:
                for future in as_completed(futures):
                    done = future.result()
                    bar.write(f"Ran {done.source.name} in {done.record['seconds']:.0f} s")
                    sys.stdout.flush()
                    bar.update()
            return [futures[in_turn.index(source)].result() for source in sources]
        except KeyboardInterrupt:
            raise KeyboardInterrupt(f" in chapter {' and '.join(self.running)}") from None
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            while not all(future.done() for future in futures):
                for kernel in list(self.running.values()):
                    with suppress(RuntimeError):  # it has not started yet, or has just ended
                        kernel.signal_kernel(9)
                time.sleep(0.1)
            while self.kernels:
                self.kernels.popitem()[1].shutdown_kernel(now=True)

    def _execute(self, source: Source, notebook: NotebookNode) -> Executed:
        started = time.perf_counter()
        names = list(cell_parameters(notebook))
        notebook.cells.insert(0, self._preamble(source, notebook))
        try:
            kernel = self.running[source.name] = self._kernel()
            notebook = papermill.execute_notebook(
                notebook, None, filled(names, self.values), progress_bar=False, km=kernel
            )
        except papermill.PapermillExecutionError as error:
            cause = "" if error.ename in ("InputError", "NotEnoughData") else f"{error.ename}: "
            where = f"Chapter {source.name} failed in cell {error.cell_index - 1}"
            raise BuildError(f"{where}: {cause}{error.evalue}") from None
        except DeadKernelError:
            raise BuildError(f"Chapter {source.name} was killed. Did memory run out?") from None
        finally:
            self.running.pop(source.name, None)
        return self._for_publication(Executed(source, notebook), names, started)

    def _preamble(self, source: Source, notebook: NotebookNode) -> NotebookNode:
        """A cell that shares the slow functions that this chapter calls, and empties the kernel."""
        settings = {"folder": str(self.scratch), "anonymised": self.values["anonymise"]}
        helpers = [] if source.is_ours else [str(source.path.parent)]  # modules beside a user's own
        return new_code_cell(PREAMBLE.format(slow=needed(notebook), helpers=helpers, **settings))

    def _kernel(self) -> KernelManager:
        """This thread's kernel. With no kernel folders to search, it is this very Python."""
        if (thread := threading.get_ident()) not in self.kernels:
            kernel = KernelManager(
                kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
                client_class="jupyter_client.asynchronous.AsyncKernelClient",
                connection_file=str(self.scratch / f"kernel-{thread}.json"),
            )
            profile = self.scratch / f"ipython-{thread}"  # leaves out the user's start-up scripts
            kernel.start_kernel(
                extra_arguments=KERNEL_OPTIONS,
                env=os.environ | {"IPYTHONDIR": str(profile)} | SERIAL_ALGEBRA,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            self.kernels[thread] = kernel
        return self.kernels[thread]

    def _for_publication(self, done: Executed, names: list[str], started: float) -> Executed:
        """Stamp the run, and take out what could name a local path."""
        stamp = self.inputs.stamp(done.source, parameters_in(names))
        record = {"stamp": stamp, "seconds": round(time.perf_counter() - started, 1)}
        done.notebook.metadata = NotebookNode(kernelspec=KERNELSPEC, stickiness=record)
        del done.notebook.cells[0]  # the preamble
        _drop_stray_notes(done.notebook)
        for position, cell in enumerate(done.notebook.cells):
            cell.id, cell.metadata = f"cell-{position}", NotebookNode(tags=cell.metadata.tags)
            if cell.cell_type == "code":
                cell.execution_count = None
                cell.outputs = [out for out in cell.outputs if out.get("name") != "stderr"]
            if tagged(cell, "injected-parameters"):
                cell.source = PythonTranslator.codify(filled(names, self.inputs.parameters))
        return done


def _in_turn(notebooks: dict[Source, NotebookNode]) -> list[Source]:
    """Slow chapters first, so that the rest run beside them. Last, any that would wait for them."""
    slow = [name for name, each in notebooks.items() if any(tagged(x, "slow") for x in each.cells)]
    awaited = {function for name in slow for function in needed(notebooks[name])}
    rest = [name for name in notebooks if name not in slow]
    return slow + sorted(rest, key=lambda name: not awaited.isdisjoint(needed(notebooks[name])))


def _drop_stray_notes(notebook: NotebookNode) -> None:
    """Say each note once a chapter, and give no notice about a lesson's invented data."""
    said = set()
    for cell in notebook.cells:
        invented = tagged(cell, "lesson") or tagged(cell, "solution")
        for output in list(cell.get("outputs", [])):
            kind = facts(output).get("kind")
            if kind in ("notice", "left out"):
                note = output.data["text/markdown"]
                if note in said or (invented and kind == "notice"):
                    cell.outputs.remove(output)
                else:
                    said.add(note)
