"""Quarto's citations, cross-references and labels, as Markdown that reads well in a notebook.

A chapter goes by the number or letter of its file, as a reader sees it, or else by its title.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from stickiness.book import BOOK

_KEY = r"@\w+(?:[-:]\w+)*"
_MARKUP = re.compile(
    rf"""(?P<verbatim>\\.|(?P<ticks>`+)(?s:.+?)(?P=ticks))
    | (?P<equation>\$\$\ \{{\#eq-[\w-]+\}})
    | (?P<caption>^:\ (?=.*\{{\#tbl-))
    | (?P<label>\ \{{\#[\w-]+[^}}"]*\}})
    | (?P<bracket>\[[^\[\]"]*(?<![\w\\]){_KEY}[^\[\]"]*\](?!\())
    | (?P<key>(?<!\w){_KEY})""",
    re.VERBOSE | re.MULTILINE,
)


class References:
    """The labels and bibliographies of our book, and of the chapters in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folders = [BOOK / "notebooks", folder]

    def readable(self, markdown: str) -> str:
        """`markdown` without Quarto's markup. That loses some of it, so it is for copies alone."""
        return _MARKUP.sub(lambda match: self._shown(str(match.lastgroup), match[0]), markdown)

    def _shown(self, kind: str, markup: str) -> str:
        match kind:
            case "equation":
                name = self._labels.get(markup.partition("#")[2].rstrip("}"))
                return rf"\tag{{{name.split()[-1]}}}$$" if name else "$$"
            case "caption":
                return "**Table.** "
            case "label":
                return ""
            case "bracket":
                inside = re.sub(_KEY, lambda key: self._name(key[0], "{} {}"), markup[1:-1])
                return markup if "@" in inside else f"({inside})"
            case "key":
                return self._name(markup, "{} ({})")
        return markup

    def _name(self, key: str, citation: str) -> str:
        kind, _, label = key[1:].partition("-")
        if kind in ("fig", "tbl"):  # only the book numbers them
            return f"{'Figure' if kind == 'fig' else 'Table'} “{label}”"
        if key[1:] in self._works:
            return citation.format(*self._works[key[1:]])
        return self._labels.get(key[1:], key)

    @cached_property
    def _labels(self) -> dict[str, str]:
        labels = {}
        for path, text in self._files("*.py", "*.qmd", "book/*.qmd"):
            prefix = re.match(r"0*(\d+[a-z]?|[A-Z])_", path.name)
            chapter = prefix[1] if prefix else None
            noun = "Appendix" if chapter and chapter.isalpha() else "Chapter"
            headings = re.findall(r"^(?:# )?#+ (.+) \{#(sec-[\w-]+)", text, re.MULTILINE)
            for place, (title, label) in enumerate(headings):
                labels[label] = f"{noun} {chapter}" if chapter and not place else f"“{title}”"
            for place, label in enumerate(re.findall(r"\{#(eq-[\w-]+)", text), 1):
                labels[label] = f"Equation {chapter}.{place}" if chapter else f"Equation {place}"
        return labels

    @cached_property
    def _works(self) -> dict[str, tuple[str, str]]:
        """Each cited work's authors and year."""
        works = {}
        for _, text in self._files("*.bib", "references/*.bib"):
            for key, fields in re.findall(r"@\w+\{([^,\s]+),(.*?)(?=^@|\Z)", text, re.M | re.S):
                authors = re.search(r'\bauthor\s*=\s*[{"](.+)[}"]', fields, re.IGNORECASE)
                year = re.search(r"\b(?:year|date)\s*=\W*(\d{4})", fields, re.IGNORECASE)
                if authors and year:
                    works[key] = _surnames(authors[1]), year[1]
        return works

    def _files(self, *patterns: str) -> Iterator[tuple[Path, str]]:
        for folder in self.folders:
            for path in sorted(path for pattern in patterns for path in folder.glob(pattern)):
                yield path, path.read_text(encoding="utf-8", errors="replace")


def _surnames(authors: str) -> str:
    """'Hua', 'Blei and Jordan' or 'Burda et al.', from BibTeX's list."""
    people = re.sub("[{}]", "", authors).split(" and ")
    names = [each.split(",")[0] if "," in each else each.split()[-1] for each in people]
    return f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
