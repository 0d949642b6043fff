"""The whole paper: its chapters, and the front and back matter that are generated from them."""

import json
import math
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jinja2

from stickiness.errors import BuildError
from stickiness.parameters import Parameters
from stickiness.report import markup
from stickiness.report.contents import Book, Source
from stickiness.report.inputs import Inputs
from stickiness.report.notebook import Executed, facts, read_notebook
from stickiness.report.prose import count, listing, literal, number, stated
from stickiness.report.render.pages import page
from stickiness.report.upgrade import RELEASED
from stickiness.results import Estimate

TEMPLATES = jinja2.Environment(
    undefined=jinja2.StrictUndefined,
    comment_start_string="<#",  # the default, {#, opens Quarto's labels
    trim_blocks=True,
)
TEMPLATES.filters |= {each.__name__: each for each in (count, listing, literal, number)}
TEMPLATES.filters["stated"] = lambda kept, spec=None: stated(
    Estimate(**{name: kept[name] for name in Estimate._fields if name in kept}), spec
)


@dataclass(frozen=True)
class Paper:
    """A book with the chapters that have run. A template sees it as `paper`."""

    book: Book
    chapters: list[Executed]
    inputs: Inputs

    def has(self, *names: str) -> bool:
        """Whether this edition has any of these pages."""
        return any(source.name in names for source in self.book.pages)

    def warning(self, chapter: Executed) -> str:
        """What to tell the reader of a chapter that was kept although its inputs changed."""
        stamp = chapter.record["stamp"]
        changes = "; ".join(
            f"`{x}`, which was {_shown(stamp[x][0])}" if isinstance(stamp[x], list) else x
            for x in self.inputs.changes(chapter)
        )
        return changes and f"This chapter is kept from an earlier run. Changed since: {changes}."

    def pages(self, web: bool) -> dict[str, str]:
        """Each page's file name and its Quarto Markdown. A blank template makes no page."""
        texts = {x: text for x in self.book.pages if (text := self._text(x, web)).strip()}
        present = {label for text in texts.values() for label in markup.labels(text)}
        pages = {x.page: markup.mended(x.stem, texts[x], present, self.possible) for x in texts}
        pages = markup.with_glossary(pages, [x.page for x in texts if x.is_ours])
        # On an unnumbered web page, Quarto would spell out a chapter's title in mid-sentence.
        headings = {x.page: _heading(texts[x]) for x in texts if web and not x.appendix}
        numbered = [x for x in headings if not re.search(r"\.unnumbered|\{-\}", headings[x])]
        links = {
            label: f"[Chapter {place}]({name})"
            for place, name in enumerate(numbered, 1)
            for label in markup.labels(headings[name])
        }
        return pages | {x: markup.with_links(pages[x], links) for x in headings.keys() - numbered}

    @cached_property
    def possible(self) -> dict[str, str]:
        """The labels that a page could define, or did in the last release, with words for each."""
        labels = dict(RELEASED["labels"])
        for source in self.book.available:
            labels |= markup.targets(source.path.read_text("utf-8", errors="replace"))
        return labels

    @cached_property
    def found(self) -> dict[str, Any]:
        """What the chapters passed to `show.keep`. A result that is absent or infinite is None."""
        found: dict[str, Any] = defaultdict(lambda: None)
        for chapter in sorted(self.chapters, key=lambda chapter: chapter.source.is_ours):
            for output in chapter.outputs("kept"):
                found |= {name: _result(x) for name, x in facts(output)["results"].items()}
        return found

    def answer(self, name: str) -> str:
        """The answer of the chapter of this name, if it has run."""
        return next((x.opening["answer"] for x in self.chapters if x.source.name == name), "")

    @cached_property
    def exhibits(self) -> list[dict[str, Any]]:
        return [exhibit for chapter in self.chapters for exhibit in chapter.exhibits]

    def exhibit(self, label: str) -> dict[str, Any] | None:
        """The figure or table with a label such as `fig-prices`, if this run has it."""
        return next((each for each in self.exhibits if each["reference"] == f"@{label}"), None)

    @property
    def parameters(self) -> list[dict[str, Any]]:
        """Name, value and meaning of each parameter that is used, and whether it is the default."""
        used = {name for chapter in self.chapters for name in chapter.record["stamp"]}
        rows = []
        for name, value in self.inputs.publishable.items():
            field = Parameters.model_fields[name]
            row = {"name": name, "value": _shown(value), "meaning": literal(field.description)}
            rows.append(row | {"default": value == field.default})
        return [row for row in rows if row["name"] in used or not row["default"]]

    def _text(self, source: Source, web: bool) -> str:
        for chapter in (x for x in self.chapters if x.source == source):
            text = page(chapter, self.warning(chapter), web)
            if self.book.is_brief and source == self.book.pages[0]:  # its sections become the top
                return markup.in_prose(text.partition("\n")[2], lambda x: x.replace("\n##", "\n#"))
            return text
        if source.is_chapter:
            opening = read_notebook(source).cells[0].source
            return f"{_heading(opening)}\n\nThis chapter has not been run.\n"
        text = source.path.read_text("utf-8").replace("{{<", '{{ "{{<" }}')  # Quarto's shortcodes
        try:
            return TEMPLATES.from_string(text).render(
                paper=self, web=web, **self.inputs.publishable
            )
        except jinja2.TemplateError as error:
            raise BuildError(f"The template {source.path.name} failed: {error}") from None


def _result(kept: Any) -> Any:
    """JSON has only null for a missing number. A row without its estimate is no result."""
    if not isinstance(kept, dict):
        return kept
    row = {x: math.nan if kept[x] is None and x != "spec" else kept[x] for x in kept}
    return None if math.isnan(row["estimate"]) else row


def _heading(text: str) -> str:
    return next(iter(re.findall(r"(?m)^# .*", text)), "")


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{name}={each}" for name, each in value.items()]
    if value is None or isinstance(value, list):
        return ", ".join(map(_shown, value or [])) or "none"
    return literal(value if isinstance(value, str) else json.dumps(value))
