"""The web pages: Quarto's, with links to the downloads, a skip link and an index of the prose."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from math import ceil
from pathlib import Path
from urllib.parse import quote, unquote

import joblib

from stickiness.report.render.project import Project, read_files, write_files
from stickiness.report.render.search import search_entries

SEARCH = "search.json"
# Quarto's digest of its style sheets takes it half a second to make, so a report keeps it.
CACHE, KEPT_CACHE = ".quarto/project-cache", ".render/cache"
BIBLIOGRAPHY = "{#refs}"  # marks the page to which every citation links
SKIP_LINK = '<a class="skip-link" href="#quarto-document-content">Skip to the text</a>'
SCRIPT = '<script src="book/page.js" defer></script>'
# Browsers refuse modules in a page opened from disk. book/page.js does what we need of Quarto's.
_MODULES = re.compile(r'<script src="site_libs/[^"]*" type="module"></script>')
_SUMMARY = re.compile(r"(?<=<summary>).*?(?=</summary>)", re.S)  # a click there must only unfold
_FUNCTION = re.compile("<mrow>(<mi[^>]*>\\w+</mi><mo>\u2061</mo>)")  # such as log, to be spaced


def render_web(project: Project, last: Path | None) -> None:
    # By itself a page takes Quarto twice as long, so many changes are quicker as a whole book.
    few = len(project.changed) <= max(len(project.pages) // 2, 4)
    # A bibliography lists only the works cited by the pages that are rendered with it.
    needs_all = any(BIBLIOGRAPHY in project.pages[name] for name in project.changed)
    if last and project.remembered and few and not needs_all:
        numbering, entries = project.remembered["numbering"], project.remembered["entries"]
        files = {name: (last / name).read_bytes() for name in project.remembered["files"]}
        fresh, rendered = project.changed, _some_pages(project, numbering, last / KEPT_CACHE)
    else:
        files, entries = {"book/page.js": project.files["book/page.js"]}, {}
        fresh, (rendered, numbering) = list(project.pages), _whole_book(project)
    files |= {name: x for name, x in rendered.items() if not (project.site / name).exists()}
    for name in fresh:
        page = Path(name).with_suffix(".html").name
        entries[name] = search_entries(page, rendered[page].decode())
        files[page] = _finished(rendered[page].decode(), _downloads(project, name)).encode()
    files[SEARCH] = json.dumps([each for name in project.pages for each in entries[name]]).encode()
    write_files(files, project.site)
    for name in project.pages:
        _write_savable(project.site / Path(name).with_suffix(".html"))
    project.remember(files=list(files), numbering=numbering, entries=entries)


def _whole_book(project: Project) -> tuple[dict[str, bytes], dict[str, str]]:
    """Quarto's files, and its notes of labels and citations, by which it numbers a lone page."""
    folder = project.stage(project.pages)
    rendered = read_files(project.quarto.render(folder, "html"))
    rendered |= {f"{KEPT_CACHE}/{name}": x for name, x in read_files(folder / CACHE).items()}
    notes = read_files(folder, ".quarto/xref/*") | read_files(folder, ".quarto/cites/*")
    return rendered, {name: content.decode() for name, content in notes.items()}


def _some_pages(project: Project, numbering: dict[str, str], cache: Path) -> dict[str, bytes]:
    """Quarto's files for the changed pages, which are shared among the cores."""

    def render(names: tuple[str, ...]) -> dict[str, bytes]:
        titles = {name: _title(text) for name, text in project.pages.items() if name not in names}
        folder = project.stage(project.pages | titles)
        write_files({name: text.encode() for name, text in numbering.items()}, folder)
        write_files(read_files(cache), folder / CACHE)
        rendered = read_files(project.quarto.render(folder, "html", *names))
        if "index.qmd" not in names:
            rendered.pop("index.html", None)  # a redirect that Quarto puts in its place
        return rendered

    shares = batched(project.changed, ceil(len(project.changed) / joblib.cpu_count()) or 1)
    with ThreadPoolExecutor() as pool:
        return {name: x for files in pool.map(render, shares) for name, x in files.items()}


def _write_savable(page: Path) -> None:
    """A page opened from disk can neither download nor read a file, but can load it as a script."""
    links = re.findall(r'<a href="((?:tables|notebooks)/[^"]+)" download', page.read_text("utf-8"))
    texts = {link: (page.parent / unquote(link)).read_bytes().decode() for link in links}
    if texts:
        script = f"offerDownloads({json.dumps(texts)});"
        write_files({f"site_libs/downloads/{page.stem}.js": script.encode()}, page.parent)


def _title(page: str) -> str:
    """All that Quarto needs of a page that it will not render."""
    if BIBLIOGRAPHY in page or not page.startswith("# "):
        return page
    return page.partition("\n")[0] + "\n"


def _downloads(project: Project, name: str) -> str:
    links = ['<a href="report.pdf">The paper as PDF</a>'] if project.quarto.makes_pdf else []
    for source in project.book.chapters:
        if source.page == name and (project.site / source.notebook).exists():
            links.append(f'<a href="{quote(source.notebook)}" download>This chapter’s notebook</a>')
    return f'<nav class="downloads" aria-label="Downloads">{" ".join(links)}</nav>'


def _finished(page: str, downloads: str) -> str:
    page = _MODULES.sub("", page).replace("</head>", f"{SCRIPT}\n</head>", 1)
    page = _SUMMARY.sub(lambda title: re.sub(r"<[^>]*>", "", title[0]).strip(), page)
    page = _FUNCTION.sub(r'<mrow class="function">\1', page)
    page = re.sub(r"<body[^>]*>", lambda tag: tag[0] + SKIP_LINK, page, count=1)
    return re.sub(r"<main[^>]*>", lambda tag: tag[0] + downloads, page, count=1)
