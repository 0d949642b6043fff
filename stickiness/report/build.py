"""Build the report: execute what changed, render, and replace the last report in one step."""

import json
import shutil
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from stickiness.errors import InputError
from stickiness.files.output.publisher import publishing
from stickiness.files.output.receipts import read_json
from stickiness.files.output.scratch import scratch_folder
from stickiness.fingerprints import sha256
from stickiness.parameters import Parameters
from stickiness.report import headlines
from stickiness.report.contents import Book, Source
from stickiness.report.edition import edition_of
from stickiness.report.exhibits import write_results
from stickiness.report.inputs import Inputs
from stickiness.report.kernels import Kernels
from stickiness.report.notebook import Executed
from stickiness.report.render.quarto import find_quarto

RECORD = "run.json"
FORMAT = 3  # of the record and the executed notebooks. Chapters of another format are run again
KEPT = ".render"  # what a render leaves for the next. No browser shows it as a page


def build(
    book: Book, parameters: Parameters, out: Path, only: Sequence[str] = (), rendering: bool = True
) -> None:
    """Write the report under `out`. `only` names chapters to rerun, keeping the rest.

    Without `rendering`, the folder gets the results, and loses any pages that they outdate.
    """
    keeping = only and parameters.edition != "brief"
    built = read_json(out / RECORD).get("chapters", {}) if keeping else {}
    chosen = [book.find(name).name for name in only]
    book = edition_of(book, parameters, asked=[*chosen, *built])
    if "brief" in chosen and not book.is_brief:
        raise InputError("The brief is an edition of its own. Run it with --edition brief.")
    inputs, where = Inputs(book, parameters), f"The report is {out / 'index.html'}"
    names = [RECORD, "index.html", "report.pdf", *(each.notebook for each in book.chapters)]
    with publishing(out, "report", inputs.privacy, names, inputs.files) as publisher:
        last, draft = read_json(out / RECORD), publisher.draft
        if parameters.anonymise and not last.get("parameters", {}).get("anonymise"):
            last = {}  # an anonymised build takes nothing from one that has names
        done = _kept(book, out, last)
        stale = [x for x in book.chapters if x not in done or inputs.changes(x, done[x].stamp)]
        lost = set(last.get("chapters", {})) - {source.name for source in done}
        due = [x for x in book.chapters if x.name in {*chosen, *lost}] if chosen else stale
        quarto = find_quarto()
        record: dict[str, Any] = {
            "format": FORMAT,
            "parameters": inputs.parameters,
            "sha256": inputs.hashes,
            "versions": inputs.versions,
            "book": inputs.layout,
        }
        if rendering:
            record["renderer"] = f"quarto {quarto.version}" if quarto else "nbconvert"
        if not due and _still_holds(last, record, book, out):
            print("Nothing has changed.")
            return print(where if rendering else headlines.listed(last["chapters"]))
        with scratch_folder() as scratch:
            done |= _executed(due, inputs, scratch)
            chapters = write_results([done[x] for x in book.chapters if x in done], draft)
            record["chapters"] = {x.source.name: _entry(x, due, inputs, draft) for x in chapters}
            if not rendering:
                print(headlines.listed(record["chapters"]))
            if last.get("format") == FORMAT:
                print(headlines.moved(last["chapters"], record["chapters"]))
                with suppress(FileNotFoundError):
                    shutil.copytree(out / KEPT, draft / KEPT)
            if rendering:
                print("Rendering", flush=True)
                from stickiness.report.render import front, site  # slow to import

                paper = front.Paper(book, chapters, inputs)
                record["pictures"] = site.render(paper, quarto, draft, scratch)
        files = sorted(x.relative_to(draft).as_posix() for x in draft.rglob("*") if x.is_file())
        (draft / RECORD).write_text(json.dumps(record | {"files": [*files, RECORD]}, indent=1))
        publisher.publish()
    return print(where if rendering else f"The results are in {out}, and no page is rendered.")


def _still_holds(last: dict[str, Any], record: dict[str, Any], book: Book, out: Path) -> bool:
    """Whether the last build is whole, and was made from what this one would be."""
    pictures = last.get("pictures", {})
    return (
        record.items() <= last.items()
        and all((out / name).exists() for name in last["files"])
        and pictures == book.digests(pictures)
        and not any(chapter["out_of_date"] for chapter in last["chapters"].values())
    )


def _kept(book: Book, out: Path, last: dict[str, Any]) -> dict[Source, Executed]:
    """The last build's chapters that are still there."""
    names = last["chapters"] if last.get("format") == FORMAT else {}
    there = [x for x in book.chapters if x.name in names and (out / x.notebook).is_file()]
    return {source: Executed.load(source, out) for source in there}


def _executed(due: list[Source], inputs: Inputs, scratch: Path) -> dict[Source, Executed]:
    if not due:
        return {}
    with closing(Kernels(len(due), scratch, inputs.privacy == "anonymised")) as kernels:
        from stickiness.report.execute import execute  # slow to import, as the kernels start

        return {run.source: run for run in execute(due, inputs, kernels, scratch)}


def _entry(chapter: Executed, due: list[Source], inputs: Inputs, site: Path) -> dict[str, Any]:
    headline = chapter.opening["headline"]
    return {
        "executed": chapter.source in due,
        "seconds": chapter.record["seconds"],
        "out_of_date": inputs.changes(chapter.source, chapter.stamp),
        "headline": {each["name"]: each["numbers"][0] for each in headline},
        "estimates": headline,
        "sha256": sha256(site / chapter.source.notebook),
    }
