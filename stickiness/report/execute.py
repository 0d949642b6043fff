"""Run chapters with papermill, a few at a time, each in a clean interpreter."""

import logging
import re
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from pathlib import Path
from typing import Any

import joblib
import papermill
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from papermill.translators import PythonTranslator

import stickiness as st
from stickiness import cache
from stickiness.errors import BuildError, notice
from stickiness.report import kernels
from stickiness.report.contents import Source
from stickiness.report.inputs import Inputs
from stickiness.report.notebook import KERNELSPEC, Executed, cell_parameters, facts, tagged
from stickiness.report.parameters import GROUPS, assignments, check_chapter, filled, parameters_in
from stickiness.report.upgrade import upgraded

MOST_KERNELS = 4  # each holds its own copy of the panel
INJECTED = "injected-parameters"
REMEDY = (
    "If it is a copy of our chapter from an earlier release, your edits need a helper that has "
    "moved. Rename it, run `stickiness new . --copy {}`, and carry them over."
)


def execute(sources: Sequence[Source], inputs: Inputs, scratch: Path) -> dict[Source, Executed]:
    """Run these chapters. An anonymised run keeps the results that they share in `scratch`."""
    for library in ("papermill", "traitlets"):  # they log what we raise
        logging.getLogger(library).setLevel(logging.CRITICAL)
    notebooks = {source: upgraded(source) for source in sources}
    cells = {source.name: cell_parameters(notebooks[source]) for source in sources}
    for name, cell in cells.items():
        check_chapter(name, cell, inputs.real)
    pool = ThreadPoolExecutor(min(joblib.cpu_count(), MOST_KERNELS))
    futures = {x: pool.submit(_run, x, notebooks[x], inputs, scratch) for x in _in_turn(notebooks)}
    try:
        _read_data(set().union(*cells.values()), inputs.real, scratch)  # while the kernels start
        for future in as_completed(futures.values()):
            done = future.result()
            print(f"Ran {done.source.name} in {done.record['seconds']:.0f} s", flush=True)
        return {source: futures[source].result() for source in sources}
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f" in chapter {' and '.join(kernels.running)}") from None
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        while started := [future for future in futures.values() if future.running()]:
            for process in list(kernels.running.values()):
                process.kill()
            wait(started, timeout=0.1)


def _read_data(taken: set[str], run: Mapping[str, Any], scratch: Path) -> None:
    """Say what is read, or fail at once. The cache keeps it for the chapters."""
    given = filled(GROUPS, run)
    with cache.using(cache.Session(scratch if run["anonymise"] else None)):
        if "data" in taken:
            panel = st.read_prices(run["data"], **given["reading"])
            st.panel.select_series(panel, **given["selecting"])
            print(f"Read {len(panel):,} prices.\n{st.panel.reading(panel)}", flush=True)
        if "trips" in taken and run["trips"]:
            trips = st.choice.read_trips(run["trips"], **given["trip_reading"])
            print(f"Read the trips of {trips['household'].nunique():,} households.", flush=True)


def _in_turn(notebooks: dict[Source, NotebookNode]) -> list[Source]:
    """Slow chapters first, so that the rest run beside them. Last, those that may wait for them."""
    slow = [name for name, each in notebooks.items() if any(tagged(x, "slow") for x in each.cells)]
    rest = [source for source in notebooks if source not in slow]
    return slow + sorted(rest, key=lambda source: any(source.part == x.part for x in slow))


def _run(source: Source, notebook: NotebookNode, inputs: Inputs, scratch: Path) -> Executed:
    started = time.perf_counter()
    variables = {cache.ANONYMISED_BUILD: str(scratch) if inputs.real["anonymise"] else ""}
    _inject(notebook, inputs.real)
    try:
        with kernels.kernel(source, scratch, variables) as kernel:
            notebook = papermill.execute_notebook(notebook, None, progress_bar=False, km=kernel)
    except papermill.PapermillExecutionError as error:
        raise BuildError(_failure(source, error)) from None
    except DeadKernelError:
        raise BuildError(f"Chapter {source.name} was killed. Did memory run out?") from None
    stamp = inputs.stamp(source, parameters_in(cell_parameters(notebook)))
    record = {"stamp": stamp, "seconds": round(time.perf_counter() - started, 1)}
    notebook.metadata = NotebookNode(kernelspec=KERNELSPEC, stickiness=record)
    _inject(notebook, inputs.publishable)  # as they may be published
    _tidy(notebook, is_brief=bool(source.without))
    return Executed(source, notebook)


def _inject(notebook: NotebookNode, values: Mapping[str, Any]) -> None:
    """Follow each parameters cell with one that gives its names these values."""
    cells, notebook.cells = [cell for cell in notebook.cells if not tagged(cell, INJECTED)], []
    for cell in cells:
        notebook.cells.append(cell)
        if tagged(cell, "parameters"):
            code = PythonTranslator.codify(filled(assignments(cell.source), values))
            notebook.cells.append(new_code_cell(code, metadata={"tags": [INJECTED]}))


def _failure(source: Source, error: papermill.PapermillExecutionError) -> str:
    cause = "" if error.ename in ("InputError", "NotEnoughData") else f"{error.ename}: "
    said = f"Chapter {source.name} failed in cell {error.cell_index}: {cause}{error.evalue}"
    lacks = error.ename in ("ImportError", "ModuleNotFoundError", "AttributeError")
    if lacks and "stickiness" in error.evalue and not source.is_ours:
        return f"{said.partition(' (')[0]}. {REMEDY.format(source.name)}"
    return said


def _tidy(notebook: NotebookNode, is_brief: bool) -> None:
    """Take out timings, warnings, repeated notes, and notices about a lesson's invented data.

    A brief's notices are for its author, and go to the terminal.
    """
    said = set()
    for position, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell-{position}", NotebookNode(tags=cell.metadata.tags)
        if cell.cell_type != "code":
            continue
        outputs, cell.outputs, cell.execution_count = cell.outputs, [], None
        for output in outputs:
            kind, note = facts(output).get("kind"), output.get("data", {}).get("text/markdown")
            if kind == "notice" and is_brief:
                notice(re.sub(r"\\(.)", r"\1", note.removeprefix("*Note.* ")))
            is_stray = kind == "notice" and (is_brief or tagged(cell, "lesson", "solution"))
            if not (is_stray or note in said or output.get("name") == "stderr"):
                cell.outputs.append(output)
                said |= {note} if kind in ("notice", "left out") else set()
