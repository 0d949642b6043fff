"""Build the report: execute what changed, render, and replace the last report in one step."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat

from stickiness.book import BOOK
from stickiness.files.output.publisher import Publisher, publishing
from stickiness.files.output.receipts import read_json
from stickiness.files.output.scratch import scratch_folder
from stickiness.report.contents import Source, chapters, find
from stickiness.report.front import Paper
from stickiness.report.inputs import Inputs, digest
from stickiness.report.notebook import Executed
from stickiness.report.pages import write_exhibits
from stickiness.report.parameters import Parameters
from stickiness.report.render import find_quarto, render

RECORD = "run.json"
NO_QUARTO = (
    "Quarto was not found, so these are plain pages and there is no PDF. For the full book, "
    "install Quarto 1.9 or later (quarto.org, or `conda install -c conda-forge quarto`) and rerun."
)


def build(parameters: Parameters, out: Path, only: Sequence[str] = ()) -> None:
    """Write the report under `out`. `only` names chapters to rerun, keeping the rest."""
    chosen = [find(name) for name in only]
    inputs = Inputs(parameters)
    names = [RECORD, "index.html", "report.pdf", *map(_notebook_file, chapters())]
    with publishing(out, "report", inputs.privacy, names, inputs.files) as publisher:
        _build(parameters, inputs, chosen, publisher)


def _build(
    parameters: Parameters, inputs: Inputs, chosen: list[Source], publisher: Publisher
) -> None:
    out, quarto = publisher.out, find_quarto()
    last = read_json(out / RECORD)
    done = _kept(out, last, inputs)
    stale = [s for s in chapters() if s not in done or inputs.changes(s, done[s].record["stamp"])]
    due = [source for source in chapters() if source in (chosen or stale)]
    record: dict[str, Any] = {
        "parameters": inputs.parameters,
        "sha256": inputs.hashes,
        "versions": inputs.versions,
        "book": digest(_book_files()),
        "renderer": "quarto" if quarto else "nbconvert",
    }
    whole = all((out / name).exists() for name in last.get("files", []))
    if not due and whole and record.items() <= last.items():
        return print(f"Nothing has changed. The report is {out / 'index.html'}")

    with scratch_folder() as scratch:
        if due:
            from stickiness.report.execute import Runner  # slow to import

            done |= {run.source: run for run in Runner(parameters, inputs, scratch).run(due)}
        paper = Paper([done[source] for source in chapters() if source in done], inputs)
        site = _exhibits_and_notebooks(paper, publisher.draft)
        print("Rendering", flush=True)
        if quarto:
            editions = {"html": paper.pages(web=True), "typst": paper.pages(web=False)}
            render(quarto, editions, site, complete=paper.current)
        else:
            from stickiness.report.plain import render_plain

            render_plain(paper, site, NO_QUARTO)
            print(NO_QUARTO)
        record["chapters"] = {
            run.source.name: {
                "executed": run.source in due,
                "seconds": run.record["seconds"],
                "out_of_date": inputs.changes(run.source, run.record["stamp"]),
                "headline": dict(run.opening["headline"]),
                "sha256": digest([site / _notebook_file(run.source)]),
            }
            for run in paper.chapters
        }
        files = [path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()]
        record["files"] = [*sorted(files), RECORD]
        (site / RECORD).write_text(json.dumps(record, indent=1))
        publisher.publish()
    return print(f"The report is {out / 'index.html'}")


def _notebook_file(source: Source) -> str:
    return f"notebooks/{source.stem}.ipynb"


def _book_files() -> list[Path]:
    assets = [*(BOOK / "notebooks").glob("book/*"), *(BOOK / "notebooks").glob("references/*")]
    return [BOOK / "_quarto.yml", BOOK / "index.qmd", *sorted(assets)]


def _kept(out: Path, last: dict[str, Any], inputs: Inputs) -> dict[Source, Executed]:
    """The last build's chapters that are still as it wrote them."""
    if inputs.parameters["anonymise"] and not last.get("parameters", {}).get("anonymise"):
        return {}
    kept = {}
    for source in chapters():
        path, entry = out / _notebook_file(source), last.get("chapters", {}).get(source.name)
        if entry and path.is_file() and digest([path]) == entry["sha256"]:
            kept[source] = Executed(source, nbformat.read(path, 4))
    return kept


def _exhibits_and_notebooks(paper: Paper, site: Path) -> Path:
    for folder in ("figures", "tables", "notebooks"):
        (site / folder).mkdir(parents=True)
    for chapter in paper.chapters:
        write_exhibits(chapter, site)
        nbformat.write(chapter.notebook, site / _notebook_file(chapter.source))
    return site
