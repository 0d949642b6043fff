"""Build the report: execute what changed, render, and replace the last report in one step."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from stickiness.files.output.publisher import publishing
from stickiness.files.output.receipts import read_json, sha256
from stickiness.files.output.scratch import scratch_folder
from stickiness.parameters import Parameters
from stickiness.report.contents import Book, Source
from stickiness.report.edition import edition_of
from stickiness.report.inputs import Inputs
from stickiness.report.notebook import Executed
from stickiness.report.render.quarto import find_quarto

RECORD = "run.json"


def build(book: Book, parameters: Parameters, out: Path, only: Sequence[str] = ()) -> None:
    """Write the report under `out`. `only` names chapters to rerun, keeping the rest."""
    chosen = [book.find(name).name for name in only]
    keeping = chosen and parameters.edition != "brief"
    built = read_json(out / RECORD).get("chapters", {}) if keeping else {}
    book = edition_of(book, parameters, asked=[*chosen, *built])
    inputs, quarto = Inputs(book, parameters), find_quarto()
    names = [RECORD, "index.html", "report.pdf", *(each.notebook for each in book.chapters)]
    with publishing(out, "report", inputs.privacy, names, inputs.files) as publisher:
        last = _last_record(out, inputs)
        done = _kept(book, out, last)
        due = [
            source
            for source in book.chapters
            if (source.name in chosen if chosen else _is_stale(done.get(source), inputs))
        ]
        record = {
            "parameters": inputs.parameters,
            "sha256": inputs.hashes,
            "versions": inputs.versions,
            "book": inputs.layout,
            "renderer": f"quarto {quarto.version}" if quarto else "nbconvert",
        }
        whole = bool(last) and all((out / name).exists() for name in last["files"])
        if not due and whole and record.items() <= last.items():
            return print(f"Nothing has changed. The report is {out / 'index.html'}")
        with scratch_folder() as scratch:
            done |= _executed(due, parameters, inputs, scratch)
            chapters = [done[source] for source in book.chapters if source in done]
            print("Rendering", flush=True)
            from stickiness.report.render.front import Paper  # slow to import
            from stickiness.report.render.site import render

            paper = Paper(book, chapters, inputs)
            render(paper, quarto, publisher.draft, out if whole else None, scratch)
        record["chapters"] = {
            chapter.source.name: _entry(chapter, chapter.source in due, inputs, publisher.draft)
            for chapter in chapters
        }
        _write_record(record, publisher.draft)
        publisher.publish()
    return print(f"The report is {out / 'index.html'}")


def _last_record(out: Path, inputs: Inputs) -> dict[str, Any]:
    """The last build's record. An anonymised build takes nothing from one that has names."""
    last = read_json(out / RECORD)
    if inputs.privacy == "anonymised" and not last.get("parameters", {}).get("anonymise"):
        return {}
    return last


def _kept(book: Book, out: Path, last: dict[str, Any]) -> dict[Source, Executed]:
    """The last build's chapters that are still there."""
    return {
        source: Executed.load(source, out)
        for source in book.chapters
        if source.name in last.get("chapters", {}) and (out / source.notebook).is_file()
    }


def _is_stale(chapter: Executed | None, inputs: Inputs) -> bool:
    return chapter is None or bool(inputs.changes(chapter.source, chapter.record["stamp"]))


def _executed(
    due: list[Source], parameters: Parameters, inputs: Inputs, scratch: Path
) -> dict[Source, Executed]:
    if not due:
        return {}
    from stickiness.report.execute import Runner  # slow to import

    return {run.source: run for run in Runner(parameters, inputs, scratch).run(due)}


def _entry(chapter: Executed, executed: bool, inputs: Inputs, site: Path) -> dict[str, Any]:
    return {
        "executed": executed,
        "seconds": chapter.record["seconds"],
        "out_of_date": inputs.changes(chapter.source, chapter.record["stamp"]),
        "headline": dict(chapter.opening["headline"]),
        "sha256": sha256(site / chapter.source.notebook),
    }


def _write_record(record: dict[str, Any], site: Path) -> None:
    files = [path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()]
    (site / RECORD).write_text(json.dumps(record | {"files": [*sorted(files), RECORD]}, indent=1))
