"""The whole paper: its chapters, and the front and back matter that are generated from them."""

import json
import re
from dataclasses import dataclass
from typing import Any

import jinja2

from stickiness.book import BOOK
from stickiness.report.contents import chapters
from stickiness.report.inputs import Inputs
from stickiness.report.notebook import Executed, facts
from stickiness.report.pages import page
from stickiness.report.parameters import Parameters
from stickiness.report.prose import listing, literal, number


@dataclass(frozen=True)
class Paper:
    chapters: list[Executed]
    inputs: Inputs

    @property
    def current(self) -> bool:
        """Whether every chapter is here and up to date."""
        return len(self.chapters) == len(chapters()) and not any(map(self.warning, self.chapters))

    def warning(self, chapter: Executed) -> str:
        """What to tell the reader of a chapter that was kept although its inputs changed."""
        stamp = chapter.record["stamp"]
        changes = [
            f"`{name}`, which was {_shown(stamp[name][0])}"
            if isinstance(stamp[name], list)
            else name
            for name in self.inputs.changes(chapter.source, stamp)
        ]
        if not changes:
            return ""
        return f"This chapter is kept from an earlier run. Changed since: {'; '.join(changes)}."

    def pages(self, web: bool) -> dict[str, str]:
        """Each page's file name and its Quarto Markdown."""
        pages = {}
        for source in chapters():
            heading = source.path.read_text(encoding="utf-8").partition("\n# # ")[2].split("\n")[0]
            pages[f"{source.stem}.qmd"] = f"# {heading}\n\nThis chapter has not been run.\n"
        for chapter in self.chapters:
            pages[f"{chapter.source.stem}.qmd"] = page(chapter, self.warning(chapter), web)
        templates = jinja2.Environment(
            undefined=jinja2.StrictUndefined,
            comment_start_string="<#",  # the default, {#, opens Quarto's labels
            trim_blocks=True,
        )
        templates.filters |= {"literal": literal, "number": number, "listing": listing}
        for path in [BOOK / "index.qmd", *(BOOK / "notebooks" / "book").glob("*.qmd")]:
            template = templates.from_string(path.read_text(encoding="utf-8"))
            text = template.render(paper=self, web=web, **self.inputs.parameters)
            pages[path.name] = _with_chapter_numbers(text) if web else text
        return pages

    def part(self, name: str) -> list[Executed]:
        return [chapter for chapter in self.chapters if chapter.source.part == name]

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(c.source.part for c in self.chapters if c.source.part))

    @property
    def parameters(self) -> list[dict[str, Any]]:
        """Name, value and meaning of each parameter, and whether it is the default."""
        defaults = Parameters().model_dump(mode="json")
        return [
            {
                "name": name,
                "value": _shown(value),
                "default": value == defaults[name],
                "meaning": literal(Parameters.model_fields[name].description),
            }
            for name, value in self.inputs.parameters.items()
        ]

    @property
    def counterparts(self) -> dict[str, list[str]]:
        """For each of the thesis's figures, references to our exhibits."""
        found: dict[str, list[str]] = {figure: [] for figure in THESIS_FIGURES}
        for chapter in self.chapters:
            for exhibit in map(facts, chapter.outputs("figure", "table")):
                prefix = "fig" if exhibit["kind"] == "figure" else "tbl"
                for figure in exhibit["thesis"].replace(",", " ").split():
                    found.setdefault(figure, []).append(f"@{prefix}-{exhibit['label']}")
        return found


THESIS_FIGURES = [
    f"{chapter}.{figure}"
    for chapter, last in {3: 11, 4: 2, 5: 18}.items()
    for figure in range(1, last + 1)
]


def _with_chapter_numbers(text: str) -> str:
    """On an unnumbered web page, Quarto would spell out a chapter's title in mid-sentence."""
    for place, source in enumerate((each for each in chapters() if each.part), 1):
        link = f"[Chapter {place}]({source.stem}.qmd)"
        text = re.sub(rf"(?<!\\)@sec-{source.name}\b", link, text)
    return text


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{name}={each}" for name, each in value.items()]
    if isinstance(value, list):
        return ", ".join(map(_shown, value)) or "none"
    return (
        "none" if value is None else literal(value if isinstance(value, str) else json.dumps(value))
    )
