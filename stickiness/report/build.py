"""Build the report: execute what changed, render, and replace the last report in one step."""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from stickiness.errors import InputError
from stickiness.files.output.publisher import publishing, read_json
from stickiness.files.output.scratch import scratch_folder
from stickiness.fingerprints import sha256
from stickiness.parameters import Parameters
from stickiness.report import kernels
from stickiness.report.contents import Book
from stickiness.report.edition import edition_of
from stickiness.report.inputs import Inputs
from stickiness.report.notebook import Executed, write_results
from stickiness.report.render.quarto import KEPT, find_quarto

RECORD = "run.json"
FORMAT = 4  # of the record and the executed notebooks. Chapters of another format are run again


def build(
    book: Book, parameters: Parameters, out: Path, only: Sequence[str] = (), rendering: bool = True
) -> None:
    """Write the report under `out`. `only` names chapters to rerun, keeping the rest.

    Without `rendering`, the folder gets the results, and loses any pages that they outdate.
    """
    keeping = bool(only) and parameters.edition != "brief"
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
        old_entries = last["chapters"] if last.get("format") == FORMAT else {}
        recorded = [x for x in book.chapters if x.name in old_entries]
        done = {x: Executed.load(x, out) for x in recorded if (out / x.notebook).is_file()}
        stale = [x for x in book.chapters if x not in done or inputs.changes(done[x])]
        missing = set(last.get("chapters", {})) - {source.name for source in done}
        due = [x for x in book.chapters if x.name in {*chosen, *missing}] if chosen else stale
        if due:
            kernels.warm_up()
        quarto, record = find_quarto(), {"format": FORMAT, **inputs.record}
        if rendering:
            record["renderer"] = f"quarto {quarto.version}" if quarto else "nbconvert"
        if not due and _still_holds(last, record, book, out):
            return print(f"Nothing has changed.\n{where if rendering else _listed(old_entries)}")
        with scratch_folder() as scratch:
            from stickiness.report.execute import execute  # slow to import

            done |= execute(due, inputs, scratch)
            chapters = write_results([done[x] for x in book.chapters if x in done], draft)
            entries = {x.source.name: _entry(x, x.source in due, inputs, draft) for x in chapters}
            if not rendering:
                print(_listed(entries))
            if old_entries:
                print(_moved(old_entries, entries))
                with suppress(FileNotFoundError):
                    shutil.copytree(out / KEPT, draft / KEPT)
            if rendering:
                print("Rendering", flush=True)
                from stickiness.report.render import front, site  # slow to import

                paper = front.Paper(book, chapters, inputs)
                record["pictures"] = site.render(paper, quarto, draft, scratch)
        record |= {"chapters": entries, "files": [*publisher.drafted, RECORD]}
        publisher.publish({RECORD: json.dumps(record, indent=1)})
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


def _entry(chapter: Executed, has_run: bool, inputs: Inputs, site: Path) -> dict[str, Any]:
    headline = chapter.opening["headline"]
    return {
        "executed": has_run,
        "seconds": chapter.record["seconds"],
        "out_of_date": inputs.changes(chapter),
        "headline": {each["name"]: each["numbers"][0] for each in headline},
        "estimates": headline,
        "sha256": sha256(site / chapter.source.notebook),
    }


def _listed(entries: dict[str, Any]) -> str:
    lines = ["Headlines:"]
    for chapter, found in entries.items():
        stale = " (out of date)" if found["out_of_date"] else ""
        lines += [f"  {chapter}: {x['name']}: {x['stated']}{stale}" for x in found["estimates"]]
    return "\n".join(lines)


def _moved(before: dict[str, Any], after: dict[str, Any]) -> str:
    """Each headline that differs, among the chapters that both runs have."""
    lines = []
    for chapter in (name for name in after if name in before):
        old, new = ({x["name"]: x for x in run[chapter]["estimates"]} for run in (before, after))
        for name in (name for name in old | new if old.get(name) != new.get(name)):
            was, now = (run[name]["stated"] if name in run else "none" for run in (old, new))
            change = f"{now}, but for its later digits" if was == now else f"{was} -> {now}"
            lines.append(f"  {chapter}: {name}: {change}")
    return "\n".join(["Headlines that moved:", *lines]) if lines else "No headline moved."
