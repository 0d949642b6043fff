"""Cross-references between pages, in a book that may lack some chapters."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from urllib.parse import unquote

from stickiness.errors import BuildError
from stickiness.report.contents import Source
from stickiness.report.notebook import exhibit_label, read_notebook

LABEL = r"(?:sec|fig|tbl|eq)-[\w-]*\w"
NOUNS = {"sec": "a section", "fig": "a figure", "tbl": "a table", "eq": "an equation"}
_CODE = re.compile(r"(^(`{3,}).*?^\2$|(?<!\\)`[^`\n]+`)", re.M | re.S)
_DEFINITION = re.compile(rf"(?<!\\)\{{#({LABEL})")
_REFERENCE = re.compile(rf"(?<![\\\w])@({LABEL})")
_BARE = re.compile(rf"(?<!\\)\[[^\[\]]*\](?![({{])|{_REFERENCE.pattern}")
_ASIDE = re.compile(rf"\s+\((?:see )?@({LABEL})\)")
_PICTURE = re.compile(r'(?:\]\(<?|<img src=")(?:\./)?(\w[^):">\n]*\.(?i:png|jpe?g|svg|gif|webp))')
_EXHIBIT = re.compile(r"""\.(figure|table)\(\s*f?["']([^"'\n]+)""")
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


def with_links(page: str, links: Mapping[str, str]) -> str:
    """A page with Markdown in place of its references to these labels, unless in brackets."""
    return _in_prose(page, lambda prose: _BARE.sub(lambda x: links.get(x[1], x[0]), prose))


def without_title(page: str) -> str:
    """A chapter's body, with its sections as the top level."""
    return _in_prose(page.partition("\n")[2], lambda prose: re.sub(r"(?m)^##", "#", prose))


def _targets(source: Source) -> Iterator[tuple[str, str]]:
    """Each label that a page can define, as a pattern, with the words for what it names."""
    text = source_text(source)
    yield from ((label, NOUNS[label.partition("-")[0]]) for label in labels(text))
    for level, title, label in re.findall(rf"^(#+) (.*?) *\{{#({LABEL})", text, re.M):
        yield label, f"the {'chapter' if level == '#' else 'section'} “{title}”"
    code = read_notebook(source).cells if source.is_chapter else []
    for kind, label in _EXHIBIT.findall("\n".join(cell.source for cell in code)):
        if (pattern := re.sub(r"\{.*?\}", "*", label)).strip("*-"):  # an f-string's fields
            yield exhibit_label({"kind": kind, "label": pattern}), f"a {kind}"


def _in_prose(page: str, change: Callable[[str], str]) -> str:
    """A page with `change` made to all but its code."""
    pieces = _CODE.split(page)  # prose, code, the code's fence, prose, …
    prose, code = pieces[::3], [*pieces[1::3], ""]
    return "".join(change(words) + block for words, block in zip(prose, code, strict=True))
