"""Links from a page to the glossary, whose terms are spans such as `[Hazard]{#term-hazard}`."""

import re
from collections.abc import Mapping

_TERM = re.compile(r"^\[(.+)\]\{#(term-[\w-]+)\}$", re.MULTILINE)
# Code, maths, anything in brackets or emphasis, and lines that are no plain prose.
_UNLINKED = r"(?s:^```.*?^```+$|\$\$.*?\$\$|\[.*?\](?:\(.*?\))?)|([`$*]+).*?\1|\{.*\}|^[#|:!<].*"


def linked(pages: Mapping[str, str], ours: list[str]) -> dict[str, str]:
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
