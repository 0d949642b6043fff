"""Cross-references between pages, in a book that may lack some chapters or hold one twice."""

import ast
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from urllib.parse import unquote

import nbformat

from stickiness.errors import BuildError
from stickiness.report.contents import Source
from stickiness.report.notebook import Executed, exhibit_label, facts, read_notebook

LABEL = r"(?:sec|fig|tbl|eq)-[\w-]*\w"
NOUNS = {"sec": "a section", "fig": "a figure", "tbl": "a table", "eq": "an equation"}
_CODE = re.compile(r"(^(`{3,}).*?^\2$|(?<!\\)`[^`\n]+`)", re.M | re.S)
_DEFINITION = re.compile(rf"(?<!\\)\{{#({LABEL})")
_REFERENCE = re.compile(rf"(?<![\\\w])@({LABEL})")
_ASIDE = re.compile(rf"\s+\((?:see )?@({LABEL})\)")
_PICTURE = re.compile(r'(?:\]\(<?|<img src=")(?:\./)?(\w[^):">\n]*\.(?i:png|jpe?g|svg|gif|webp))')
_CITATION = re.compile(rf"(?<![\\\w])@(?!{LABEL})\w(?:[\w:-]*\w)?")


def labels(page: str) -> list[str]:
    """The labels that a page defines, in order."""
    return _DEFINITION.findall(_CODE.sub("", page))


def referred_to(page: str) -> list[str]:
    return _REFERENCE.findall(_CODE.sub("", page))


def citations(page: str) -> list[str]:
    return list(dict.fromkeys(_CITATION.findall(_CODE.sub("", page))))


def pictures(pages: Iterable[str]) -> list[str]:
    """The files that these pages show, by their paths within the book's folder."""
    targets = {unquote(name) for page in pages for name in _PICTURE.findall(_CODE.sub("", page))}
    return sorted(name for name in targets if ".." not in name)


def outline(page: str) -> list[list[str]]:
    """All that other pages take from this one: its numbering and its part of the bibliography."""
    return [re.findall(r"^#+ .*", _CODE.sub("", page), re.M), labels(page), citations(page)]


def source_text(source: Source) -> str:
    """A page's own prose, before it is run or filled in."""
    if not source.is_chapter:
        return source.path.read_text(encoding="utf-8")
    cells = read_notebook(source).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


class Mender:
    """Puts words for a reference to what these pages lack. Refuses one to what no page can have."""

    def __init__(self, pages: Mapping[str, str], available: Iterable[Source]) -> None:
        self.present = {label for page in pages.values() for label in labels(page)}
        self.available = available

    def __call__(self, name: str, page: str) -> str:
        absent = {x: self._words(x, name) for x in referred_to(page) if x not in self.present}

        def replace(found: re.Match[str]) -> str:
            words = absent.get(found[1], found[0])
            opens_sentence = re.search(r"([.?!]\**\s|\n\n)\s*\Z", found.string[: found.start()])
            return words[0].upper() + words[1:] if opens_sentence else words

        def mend(prose: str) -> str:
            prose = _ASIDE.sub(lambda found: "" if found[1] in absent else found[0], prose)
            return _REFERENCE.sub(replace, prose)

        return _in_prose(page, mend) if absent else page

    def _words(self, label: str, name: str) -> str:
        for pattern, words in self._possible.items():
            if fnmatchcase(label, pattern):
                return f"{words} (not included here)"
        raise BuildError(f"{name.removesuffix('.qmd')} refers to @{label}, which no page defines.")

    @cached_property
    def _possible(self) -> dict[str, str]:
        return {label: words for source in self.available for label, words in _targets(source)}


def with_chapter_links(page: str, links: Mapping[str, str]) -> str:
    """A page with Markdown in place of its references to these labels."""
    return _in_prose(page, lambda prose: _REFERENCE.sub(lambda x: links.get(x[1], x[0]), prose))


def distinct(chapters: Iterable[Executed]) -> Iterator[Executed]:
    """The chapters, each with its name added to any label that an earlier one has taken."""
    taken: set[str] = set()
    for chapter in chapters:
        if clashes := taken & _labels_of(chapter):
            chapter = _relabelled(chapter, clashes, f"-{chapter.source.slug}")
        taken |= _labels_of(chapter)
        yield chapter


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


def _targets(source: Source) -> Iterator[tuple[str, str]]:
    """Each label that a page can define, as a pattern, with the words for what it names."""
    text = source_text(source)
    yield from ((label, NOUNS[label.partition("-")[0]]) for label in labels(text))
    for level, title, label in re.findall(rf"^(#+) (.*?) *\{{#({LABEL})", text, re.M):
        yield label, f"the {'chapter' if level == '#' else 'section'} “{title}”"
    for cell in read_notebook(source).cells if source.is_chapter else []:
        with suppress(SyntaxError):
            for call in ast.walk(ast.parse(cell.source if cell.cell_type == "code" else "")):
                match call:
                    case ast.Call(ast.Attribute(attr="figure" | "table" as kind), [label, *_]):
                        if pattern := _pattern(label):
                            yield exhibit_label({"kind": kind, "label": pattern}), f"a {kind}"


def _pattern(label: ast.expr) -> str | None:
    """A label as code gives it, with `*` for each field of an f-string. All fields is no label."""
    parts = label.values if isinstance(label, ast.JoinedStr) else [label]
    pattern = "".join(str(x.value) if isinstance(x, ast.Constant) else "*" for x in parts)
    return pattern if pattern.strip("*-") else None


def _in_prose(page: str, change: Callable[[str], str]) -> str:
    """A page with `change` made to all but its code."""
    pieces = _CODE.split(page)  # prose, code, the code's fence, prose, …
    prose, code = pieces[::3], [*pieces[1::3], ""]
    return "".join(change(words) + block for words, block in zip(prose, code, strict=True))
