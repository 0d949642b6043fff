"""The web pages: Quarto's, with links to the downloads, a skip link and an index of the prose."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, unquote
from zipfile import BadZipFile, ZipFile

from bs4 import BeautifulSoup

from stickiness.files.output.publisher import read_files, write_files
from stickiness.report.contents import Book
from stickiness.report.markup import outline
from stickiness.report.render.front import Paper
from stickiness.report.render.quarto import KEPT, Quarto

# Quarto's notes of labels and citations, and its digest of the styles, which is slow to make.
NOTES = [".quarto/xref/*", ".quarto/cites/*", ".quarto/project-cache/**/*"]
BIBLIOGRAPHY = "{#refs}"  # marks the page to which every citation links
SKIP_LINK = '<a class="skip-link" href="#quarto-document-content">Skip to the text</a>'
SCRIPT = '<script src="book/page.js" defer></script>'
UNSEEN = "nav, annotation, .screen-reader-only, .files, .exercise, [style='display: none']"
# Browsers refuse modules in a page opened from disk. book/page.js does what we need of Quarto's.
_MODULES = re.compile(r'<script src="site_libs/[^"]*" type="module"></script>')
_SUMMARY = re.compile(r"(?<=<summary>).*?(?=</summary>)", re.S)  # a click there must only unfold
_FUNCTION = re.compile("<mrow>(<mi[^>]*>\\w+</mi><mo>\u2061</mo>)")  # such as log, to be spaced

type Files = dict[str, bytes]  # by their paths in a folder


def render_web(paper: Paper, quarto: Quarto, frame: Files, folder: Path, site: Path) -> None:
    """Add the pages to `site`. `folder` is Quarto's project, with the figures and the `frame`."""
    pages = paper.pages(web=True)
    shared = [quarto.version, paper.inputs.package, frame, list(map(outline, pages.values()))]
    made = _rendered(pages, repr(shared), quarto, folder, site / KEPT / "html.zip")
    files = {name: content for name, content in made.items() if not (site / name).exists()}
    notebooks = {each.source.page: each.source.notebook for each in paper.chapters}
    entries: list[dict[str, str]] = []
    for name in pages:
        page = Path(name).with_suffix(".html")
        text = finished(files[page.name].decode(), paper.book, quarto, notebooks.get(name))
        files[page.name] = text.encode()
        entries += _search_entries(page.name, text)
        # A page opened from disk can neither download nor read a file, but can load a script.
        links = re.findall(r'<a href="((?:tables|notebooks)/[^"]+)" download', text)
        if texts := {link: (site / unquote(link)).read_bytes().decode() for link in links}:
            script = f"offerDownloads({json.dumps(texts)});"
            files[f"site_libs/downloads/{page.stem}.js"] = script.encode()
    write_files(files | {"search.json": json.dumps(entries).encode()}, site)


def _rendered(
    pages: dict[str, str], shared: str, quarto: Quarto, folder: Path, last: Path
) -> Files:
    """Quarto's files. A page comes from the `last` render if its text and all `shared` stand."""
    kept: Files = {}
    with suppress(OSError, BadZipFile), ZipFile(last) as archive:
        kept = {name: archive.read(name) for name in archive.namelist()}
    # Under the name of a page, the archive holds its digest.
    digests = {name: sha256((shared + text).encode()).digest() for name, text in pages.items()}
    changed = [name for name in pages if kept.pop(name, None) != digests[name]]
    # By itself a page takes Quarto twice as long, so many changes are quicker as a whole book.
    few = len(changed) <= min(max(len(pages) // 3, 4), len(pages) - 1)
    # A bibliography lists only the works cited by the pages that are rendered with it.
    if few and not any(BIBLIOGRAPHY in pages[name] for name in changed):
        titles = {name: _title(text) for name, text in pages.items() if name not in changed}
        write_files(kept | pages | titles, folder)
        if changed:
            quarto.render(folder, "html", *changed)
    else:
        write_files(pages, folder)
        quarto.render(folder, "html")
        kept = read_files(folder, *NOTES)
    last.parent.mkdir(exist_ok=True)
    with ZipFile(last, "w") as archive:
        for name, content in (kept | digests | read_files(folder, "_book/**/*")).items():
            if not name.startswith("_book/figures/"):
                archive.writestr(name, content)
    return read_files(folder / "_book", "**/*")


def _title(page: str) -> str:
    """All that Quarto needs of a page that it will not render."""
    is_needed = BIBLIOGRAPHY in page or not page.startswith("# ")
    return page if is_needed else page.partition("\n")[0] + "\n"


def finished(page: str, book: Book, quarto: Quarto, notebook: str | None = None) -> str:
    links = ['<a href="report.pdf">The paper as PDF</a>'] if quarto.makes_pdf else []
    if "docx" in book.settings["format"]:
        links.append('<a href="report.docx">For Word</a>')
    if notebook:
        links.append(f'<a href="{quote(notebook)}" download>This chapter’s notebook</a>')
    downloads = f'<nav class="downloads" aria-label="Downloads">{" ".join(links)}</nav>'
    page = _MODULES.sub("", page).replace("</head>", f"{SCRIPT}\n</head>", 1)
    page = _SUMMARY.sub(lambda title: re.sub(r"<[^>]*>", "", title[0]).strip(), page)
    page = _FUNCTION.sub(r'<mrow class="function">\1', page)
    page = re.sub(r"<body[^>]*>", lambda tag: tag[0] + SKIP_LINK, page, count=1)
    return re.sub(r"<main[^>]*>", lambda tag: tag[0] + downloads, page, count=1)


def _search_entries(name: str, page: str) -> Iterator[dict[str, str]]:
    """Each section and the opening, as in Quarto's index but without folded code or exercises."""
    body = page[page.index("<main") : page.index("</main>")]
    main = BeautifulSoup(re.sub(r"(?s)<details.*?</details>", "", body), "html.parser")
    for unseen in main.select(UNSEEN):
        unseen.extract()
    title = main.select("h1")[-1].extract().text if main.h1 else name
    sections = {f"{name}#{x['id']}": x.extract() for x in main.select("section.level2[id]")}
    for link, part in ({name: main} | sections).items():
        heading = part.h2.extract().text if part.h2 else ""
        if text := " ".join(part.text.split()):
            yield {"objectID": link, "href": link, "title": title, "section": heading, "text": text}
