"""A report's results as files: the executed notebooks, and their figures and tables."""

import json
import re
from base64 import b64decode
from pathlib import Path

import nbformat

from stickiness.report.notebook import Executed, exhibit_label, facts
from stickiness.report.render.references import LABEL, labels


def write_results(chapters: list[Executed], site: Path) -> list[Executed]:
    """Give the chapters, each with its name added to any label that another has. Ours go first."""
    for folder in ("figures", "tables", "notebooks"):
        (site / folder).mkdir()
    taken: set[str] = set()
    written = {}
    for chapter in sorted(chapters, key=lambda chapter: not chapter.source.is_ours):
        chapter.save(site)
        if clashes := taken & _labels_of(chapter):
            chapter = _relabelled(chapter, clashes, f"-{chapter.source.slug}")
        taken |= _labels_of(chapter)
        _write_exhibits(chapter, site)
        written[chapter.source] = chapter
    return [written[chapter.source] for chapter in chapters]


def _write_exhibits(chapter: Executed, site: Path) -> None:
    """Write figures/LABEL.png, tables/LABEL.csv and tables/LABEL.tex."""
    for output in chapter.outputs("figure", "table"):
        exhibit = facts(output)
        stem = site / "tables" / exhibit["label"]
        if "csv" in exhibit:
            Path(f"{stem}.csv").write_bytes(exhibit["csv"].encode())
        if exhibit["kind"] == "figure":
            picture = b64decode(output.data["image/png"])
            (site / "figures" / f"{exhibit['label']}.png").write_bytes(picture)
        else:
            Path(f"{stem}.tex").write_bytes(exhibit["latex"].encode())


def _labels_of(chapter: Executed) -> set[str]:
    prose = [cell.source for cell in chapter.notebook.cells if cell.cell_type == "markdown"]
    exhibits = [exhibit_label(facts(output)) for output in chapter.outputs("figure", "table")]
    return {*labels("\n".join(prose)), *exhibits}


def _relabelled(chapter: Executed, clashes: set[str], suffix: str) -> Executed:
    def rename(found: re.Match[str]) -> str:
        return found[0] + suffix if found[1] in clashes else found[0]

    text = re.sub(rf"[@#]({LABEL})", rename, json.dumps(chapter.notebook))
    renamed = Executed(chapter.source, nbformat.from_dict(json.loads(text)))
    for exhibit in map(facts, renamed.outputs("figure", "table")):
        if exhibit_label(exhibit) in clashes:
            exhibit["label"] += suffix
    return renamed
