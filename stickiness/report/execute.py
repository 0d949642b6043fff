"""Run chapters with papermill, a few at a time, each in a clean interpreter."""

import logging
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from pathlib import Path

import joblib
import papermill
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.translators import PythonTranslator

from stickiness.errors import BuildError, notice
from stickiness.report.cell import filled, parameters_in
from stickiness.report.contents import Source
from stickiness.report.inputs import Inputs
from stickiness.report.kernels import Kernels
from stickiness.report.notebook import (
    KERNELSPEC,
    Executed,
    cell_parameters,
    facts,
    read_notebook,
    tagged,
)
from stickiness.report.preflight import check_chapter, check_data

MOST_KERNELS = 4  # each holds its own copy of the panel
UPGRADE = (
    "If it is a copy of our chapter from an earlier release, its helpers have moved. Rename it, "
    "run `stickiness new . --copy {}`, and carry your edits over."
)


def execute(
    sources: Sequence[Source], inputs: Inputs, kernels: Kernels, scratch: Path
) -> list[Executed]:
    """Run these chapters. An anonymised run keeps the results that they share in `scratch`."""
    for library in ("papermill", "traitlets"):  # they log what we raise
        logging.getLogger(library).setLevel(logging.CRITICAL)
    notebooks = {source: read_notebook(source) for source in sources}
    cells = {source: cell_parameters(notebooks[source]) for source in sources}
    for source in sources:
        check_chapter(source.name, cells[source], inputs.values)
    pool = ThreadPoolExecutor(min(joblib.cpu_count(), MOST_KERNELS))
    futures = {x: pool.submit(_run, x, notebooks[x], inputs, kernels) for x in _in_turn(notebooks)}
    try:
        names = {name for cell in cells.values() for name in cell}
        check_data(names, inputs.values, scratch)  # while the kernels start
        for future in as_completed(futures.values()):
            done = future.result()
            print(f"Ran {done.source.name} in {done.record['seconds']:.0f} s", flush=True)
        return [futures[source].result() for source in sources]
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f" in chapter {' and '.join(kernels.running)}") from None
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        while started := [future for future in futures.values() if future.running()]:
            kernels.close()
            wait(started, timeout=0.1)


def _run(source: Source, notebook: NotebookNode, inputs: Inputs, kernels: Kernels) -> Executed:
    started, names = time.perf_counter(), list(cell_parameters(notebook))
    try:
        with kernels.new(source) as kernel:
            notebook = papermill.execute_notebook(
                notebook, None, filled(names, inputs.values), progress_bar=False, km=kernel
            )
    except papermill.PapermillExecutionError as error:
        raise BuildError(_failure(source, error)) from None
    except DeadKernelError:
        raise BuildError(f"Chapter {source.name} was killed. Did memory run out?") from None
    stamp = inputs.stamp(source, parameters_in(names))
    record = {"stamp": stamp, "seconds": round(time.perf_counter() - started, 1)}
    notebook.metadata = NotebookNode(kernelspec=KERNELSPEC, stickiness=record)
    _drop_stray_notes(notebook, is_brief=bool(source.without))
    _drop_local_paths(notebook, PythonTranslator.codify(filled(names, inputs.parameters)))
    return Executed(source, notebook)


def _failure(source: Source, error: papermill.PapermillExecutionError) -> str:
    cause = "" if error.ename in ("InputError", "NotEnoughData") else f"{error.ename}: "
    said = f"Chapter {source.name} failed in cell {error.cell_index}: {cause}{error.evalue}"
    lacks = error.ename in ("ImportError", "ModuleNotFoundError", "AttributeError")
    if lacks and "stickiness" in error.evalue and not source.is_ours:
        return f"{said.partition(' (')[0]}. {UPGRADE.format(source.name)}"
    return said


def _in_turn(notebooks: dict[Source, NotebookNode]) -> list[Source]:
    """Slow chapters first, so that the rest run beside them. Last, those that may wait for them."""
    slow = [name for name, each in notebooks.items() if any(tagged(x, "slow") for x in each.cells)]
    rest = [source for source in notebooks if source not in slow]
    return slow + sorted(rest, key=lambda source: any(source.part == x.part for x in slow))


def _drop_local_paths(notebook: NotebookNode, parameters: str) -> None:
    """Take out warnings and timings, and put the `parameters` that may be published."""
    for position, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell-{position}", NotebookNode(tags=cell.metadata.tags)
        if cell.cell_type == "code":
            cell.execution_count = None
            cell.outputs = [out for out in cell.outputs if out.get("name") != "stderr"]
        if tagged(cell, "injected-parameters"):
            cell.source = parameters


def _drop_stray_notes(notebook: NotebookNode, is_brief: bool) -> None:
    """Say each note once a chapter, and give no notice about a lesson's invented data.

    A brief's notices are for its author, and go to the terminal.
    """
    said = set()
    for cell in notebook.cells:
        invented = tagged(cell, "lesson") or tagged(cell, "solution")
        for output in list(cell.get("outputs", [])):
            if (kind := facts(output).get("kind")) not in ("notice", "left out"):
                continue
            note = output.data["text/markdown"]
            if kind == "notice" and is_brief:
                notice(re.sub(r"\\(.)", r"\1", note.removeprefix("*Note.* ")))
            if note in said or (kind == "notice" and (invented or is_brief)):
                cell.outputs.remove(output)
            else:
                said.add(note)
