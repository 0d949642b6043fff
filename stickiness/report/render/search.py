"""The search index, in Quarto's form but of what a reader sees: no folded code or exercises."""

import json
import re

from bs4 import BeautifulSoup, Tag

_FOLDED = re.compile(r"<details.*?</details>", re.S)  # most of a page, so it goes before parsing
UNSEEN = "nav, annotation, .screen-reader-only, .files, .exercise, [style='display: none']"


def search_entries(name: str, page: str) -> bytes:
    """An entry for the opening of a page, and one for each section, as JSON."""
    body = _FOLDED.sub("", page[page.index("<main") : page.index("</main>")])
    main = BeautifulSoup(body, "html.parser")
    for unseen in main.select(UNSEEN):
        unseen.extract()
    title = _text(main.select("h1")[-1].extract()) if main.h1 else name
    sections = [section.extract() for section in main.select("section.level2[id]")]
    found: list[tuple[str, str, Tag]] = [(name, "", main)]
    found += [(f"{name}#{x['id']}", _text(x.select("h2")[0].extract()), x) for x in sections]
    entries = [
        {"objectID": link, "href": link, "title": title, "section": heading, "text": _text(prose)}
        for link, heading, prose in found
        if _text(prose)
    ]
    return json.dumps(entries).encode()


def _text(element: Tag) -> str:
    return " ".join(element.get_text().split())
