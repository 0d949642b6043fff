"""Quarto's labels, cross-references and glossary links, in a book that may lack some chapters."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from fnmatch import fnmatchcase

from stickiness.errors import BuildError

LABEL = r"(?:sec|fig|tbl|eq)-[\w-]*\w"
NOUNS = {"sec": "a section", "fig": "a figure", "tbl": "a table", "eq": "an equation"}
_HEADING = re.compile(r"(#+) ([^#\n]*?) *\{#(sec-[\w-]*\w)")  # its level, title and label
PREFIXES = {"figure": "fig", "table": "tbl"}
_EXHIBIT = re.compile(r"""\.(figure|table)\((?:\s|\\n",\s*")*f?\\?["']([^"'\\\n]+)""")  # or in JSON
_CODE = re.compile(r"(^(`{3,}).*?^\2$|(?<!\\)`[^`\n]+`)", re.M | re.S)
_DEFINITION = re.compile(rf"(?<!\\)\{{#({LABEL})")
_REFERENCE = re.compile(rf"(?<![\\\w])@({LABEL})")
_BARE = re.compile(rf"(?<!\\)\[[^\[\]]*\](?![({{])|{_REFERENCE.pattern}")
_ASIDE = re.compile(rf"\s+\((?:see )?@({LABEL})\)")
_CITATION = re.compile(rf"(?<![\\\w])@(?!{LABEL})\w(?:[\w:-]*\w)?")
# A term of the glossary, such as `[Hazard]{#term-hazard}`.
_TERM = re.compile(r"^\[(.+)\]\{#(term-[\w-]+)\}$", re.MULTILINE)
# Code, maths, anything in brackets or emphasis, and lines that are no plain prose.
_UNLINKED = r"(?s:^```.*?^```+$|\$\$.*?\$\$|\[.*?\](?:\(.*?\))?)|([`$*]+).*?\1|\{.*\}|^[#|:!<].*"


def prose_of(page: str) -> str:
    return _CODE.sub("", page)


def labels(page: str) -> list[str]:
    """The labels that a page defines, in order."""
    return _DEFINITION.findall(prose_of(page))


def outline(page: str) -> list[list[str]]:
    """All that other pages take from this one: its numbering and its part of the bibliography."""
    cited = dict.fromkeys(_CITATION.findall(prose_of(page)))
    return [re.findall(r"^#+ .*", prose_of(page), re.M), labels(page), list(cited)]


def targets(source: str) -> dict[str, str]:
    """Each label that a page's source can define, as a pattern, with words for what it names."""
    patterns = _DEFINITION.findall(source)
    for kind, name in _EXHIBIT.findall(source):
        if (pattern := re.sub(r"\{.*?\}", "*", name)).strip("*-"):  # an f-string's fields
            patterns.append(f"{PREFIXES[kind]}-{pattern}")
    found = {pattern: NOUNS[pattern.partition("-")[0]] for pattern in patterns}
    for level, title, label in _HEADING.findall(source):
        found[label] = f"the {'chapter' if level == '#' else 'section'} “{title}”"
    return found


def relabelled(text: str, clashes: Collection[str], suffix: str) -> str:
    """`text` with a suffix on these labels, wherever it defines, shows or refers to one."""
    text = re.sub(rf"[@#]({LABEL})", lambda x: x[0] + suffix * (x[1] in clashes), text)
    return _EXHIBIT.sub(lambda x: x[0] + suffix * (f"{PREFIXES[x[1]]}-{x[2]}" in clashes), text)


def mended(name: str, page: str, present: Iterable[str], possible: Mapping[str, str]) -> str:
    """A page with words for each reference to a label that is `possible` but not `present`."""
    absent = {}
    for label in set(_REFERENCE.findall(prose_of(page))).difference(present):
        if not (patterns := [x for x in possible if fnmatchcase(label, x)]):
            raise BuildError(f"{name} refers to @{label}, which no page defines.")
        absent[label] = f"{possible[patterns[0]]} (not included here)"

    def replace(found: re.Match[str]) -> str:
        words = absent.get(found[1], found[0])
        opens_sentence = re.search(r"([.?!]\**\s|\n\n)\s*\Z", found.string[: found.start()])
        return words[0].upper() + words[1:] if opens_sentence else words

    def mend(prose: str) -> str:
        prose = _ASIDE.sub(lambda found: "" if found[1] in absent else found[0], prose)
        return _REFERENCE.sub(replace, prose)

    return in_prose(page, mend) if absent else page


def with_links(page: str, links: Mapping[str, str]) -> str:
    """A page with Markdown in place of its references to these labels, unless in brackets."""
    return in_prose(page, lambda prose: _BARE.sub(lambda x: links.get(x[1], x[0]), prose))


def in_prose(page: str, change: Callable[[str], str]) -> str:
    """A page with `change` made to all but its code."""
    pieces = _CODE.split(page)  # prose, code, the code's fence, prose, …
    prose, code = pieces[::3], [*pieces[1::3], ""]
    return "".join(change(words) + block for words, block in zip(prose, code, strict=True))


def with_glossary(pages: Mapping[str, str], ours: list[str]) -> dict[str, str]:
    """The pages, with the first plain use of each term linked in each of `ours`."""
    targets = {
        term.lower(): f"{name}#{label}"
        for name, page in pages.items()
        for term, label in _TERM.findall(page)
    }
    wanted = [name for name in ours if name in pages and not _TERM.search(pages[name])]
    return {**pages, **{name: _link(pages[name], targets) for name in wanted if targets}}


def _link(page: str, targets: Mapping[str, str]) -> str:
    unused = dict(targets)
    terms = "|".join(map(re.escape, sorted(targets, key=len, reverse=True)))

    def link(found: re.Match[str]) -> str:
        target = unused.pop((found["term"] or "").lower(), None)
        return f"[{found[0]}]({target}){{.term}}" if target else found[0]

    return re.sub(rf"(?im){_UNLINKED}|(?<![\w@-])(?P<term>{terms})s?\b(?!-)", link, page)
