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
from stickiness.report.contents import Book, Source
from stickiness.report.inputs import Inputs
from stickiness.report.notebook import Executed, exhibit_label, facts
from stickiness.report.prose import count, listing, literal, number, stated
from stickiness.report.render import glossary, references
from stickiness.report.render.pages import page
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
        stamp = chapter.stamp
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
        """Each page's file name and its Quarto Markdown. A blank template makes no page."""
        texts = {source: self._text(source, web) for source in self.book.pages}
        pages = {source.page: text for source, text in texts.items() if text.strip()}
        mend = references.Mender(pages, self.book.available)
        pages = {name: mend(name, text) for name, text in pages.items()}
        pages = glossary.linked(pages, [x.page for x in self.book.pages if x.is_ours])
        if web:
            # On an unnumbered page, Quarto would spell out a chapter's title in mid-sentence.
            body = [x.page for x in self.book.pages if x.page in pages and not x.appendix]
            numbered = [name for name in body if _is_numbered(pages[name])]
            links = {
                label: f"[Chapter {place}]({name})"
                for place, name in enumerate(numbered, 1)
                for label in references.labels(_heading(pages[name]))
            }
            for name in set(body) - set(numbered):
                pages[name] = references.with_links(pages[name], links)
        return pages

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

    def exhibit(self, label: str) -> dict[str, Any] | None:
        """The figure or table with a label such as `fig-prices`, if this run has it."""
        return next((each for each in self.exhibits if each["reference"] == f"@{label}"), None)

    @property
    def parameters(self) -> list[dict[str, Any]]:
        """Name, value and meaning of each parameter that is used, and whether it is the default."""
        defaults = Parameters().model_dump(mode="json")
        used = {name for chapter in self.chapters for name in chapter.stamp}
        return [
            {
                "name": name,
                "value": _shown(value),
                "default": value == defaults[name],
                "meaning": literal(Parameters.model_fields[name].description),
            }
            for name, value in self.inputs.parameters.items()
            if name in used or value != defaults[name]
        ]

    @cached_property
    def exhibits(self) -> list[dict[str, Any]]:
        """What is known of each figure and table, with a `reference` to it."""
        shown = (facts(x) for chapter in self.chapters for x in chapter.outputs("figure", "table"))
        return [{**exhibit, "reference": f"@{exhibit_label(exhibit)}"} for exhibit in shown]

    def _text(self, source: Source, web: bool) -> str:
        for chapter in self.chapters:
            if chapter.source == source:
                text = page(chapter, self.warning(chapter), web)
                leads = self.book.is_brief and source == self.book.pages[0]
                return references.without_title(text) if leads else text
        text = references.source_text(source)
        if source.is_chapter:
            return f"{_heading(text)}\n\nThis chapter has not been run.\n"
        text = text.replace("{{<", '{{ "{{<" }}')  # Quarto's shortcodes are not Jinja's
        try:
            return TEMPLATES.from_string(text).render(paper=self, web=web, **self.inputs.parameters)
        except jinja2.TemplateError as error:
            raise BuildError(f"The template {source.path.name} failed: {error}") from None


def _result(kept: Any) -> Any:
    """JSON has only null for a missing number. A row without its estimate is no result."""
    if not isinstance(kept, dict):
        return kept
    row = {name: math.nan if value is None else value for name, value in kept.items()}
    return None if math.isnan(row["estimate"]) else row


def _heading(text: str) -> str:
    found = re.search(r"^# .*", text, re.M)
    return found[0] if found else ""


def _is_numbered(text: str) -> bool:
    return not re.search(r"\.unnumbered|\{-\}", _heading(text))


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{name}={each}" for name, each in value.items()]
    if isinstance(value, list):
        return ", ".join(map(_shown, value)) or "none"
    return (
        "none" if value is None else literal(value if isinstance(value, str) else json.dumps(value))
    )
