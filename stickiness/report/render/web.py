"""The web pages: Quarto's, with links to the downloads, a skip link and an index of the prose."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from math import ceil
from pathlib import Path
from urllib.parse import quote, unquote

import joblib

from stickiness.report.render.project import Files, Project, read_files, write_files
from stickiness.report.render.search import search_entries

SEARCH = "search.json"
# Quarto's digest of its style sheets takes it half a second to make, so a report keeps it.
CACHE = ".quarto/project-cache/**/*"
BIBLIOGRAPHY = "{#refs}"  # marks the page to which every citation links
SKIP_LINK = '<a class="skip-link" href="#quarto-document-content">Skip to the text</a>'
SCRIPT = '<script src="book/page.js" defer></script>'
# Browsers refuse modules in a page opened from disk. book/page.js does what we need of Quarto's.
_MODULES = re.compile(r'<script src="site_libs/[^"]*" type="module"></script>')
_SUMMARY = re.compile(r"(?<=<summary>).*?(?=</summary>)", re.S)  # a click there must only unfold
_FUNCTION = re.compile("<mrow>(<mi[^>]*>\\w+</mi><mo>\u2061</mo>)")  # such as log, to be spaced


def render_web(project: Project) -> None:
    # By itself a page takes Quarto twice as long, so many changes are quicker as a whole book.
    few = len(project.changed) <= max(len(project.pages) // 2, 4)
    # A bibliography lists only the works cited by the pages that are rendered with it.
    needs_all = any(BIBLIOGRAPHY in project.pages[name] for name in project.changed)
    if project.kept and few and not needs_all:
        fresh, entries = project.changed, project.notes["entries"]
        files = project.kept | _some_pages(project)
    else:
        fresh, entries, files = list(project.pages), {}, _whole_book(project)
    for name in fresh:
        page = Path(name).with_suffix(".html").name
        entries[name] = search_entries(page, files[page].decode())
        files[page] = finished(files[page].decode(), downloads(project, name)).encode()
    files[SEARCH] = json.dumps([each for name in project.pages for each in entries[name]]).encode()
    files["book/page.js"] = project.files["book/page.js"]
    files = {name: x for name, x in files.items() if not (project.site / name).exists()}
    project.remember(files, entries=entries)
    write_files({name: x for name, x in files.items() if not _is_quartos(name)}, project.site)
    for name in project.pages:
        _write_savable(project.site / Path(name).with_suffix(".html"))


def _whole_book(project: Project) -> Files:
    """Quarto's files, and its notes of labels and citations, by which it numbers a lone page."""
    folder = project.stage(project.pages)
    files = read_files(project.quarto.render(folder, "html"))
    for notes in ".quarto/xref/*", ".quarto/cites/*", CACHE:
        files |= read_files(folder, notes)
    return files


def _some_pages(project: Project) -> Files:
    """Quarto's files for the changed pages, which are shared among the cores."""

    def render(names: tuple[str, ...]) -> Files:
        titles = {name: _title(text) for name, text in project.pages.items() if name not in names}
        folder = project.stage(project.pages | titles)
        write_files({name: x for name, x in project.kept.items() if _is_quartos(name)}, folder)
        rendered = read_files(project.quarto.render(folder, "html", *names))
        if "index.qmd" not in names:
            rendered.pop("index.html", None)  # a redirect that Quarto puts in its place
        return rendered

    cores = max(joblib.cpu_count() - 1, 1)  # the PDF has one
    shares = batched(project.changed, ceil(len(project.changed) / cores) or 1)
    with ThreadPoolExecutor() as pool:
        return {name: x for files in pool.map(render, shares) for name, x in files.items()}


def _is_quartos(name: str) -> bool:
    return name.startswith(".quarto/")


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


def downloads(project: Project, name: str = "") -> list[str]:
    links = ['<a href="report.pdf">The paper as PDF</a>'] if project.quarto.makes_pdf else []
    if "docx" in project.settings["format"]:
        links.append('<a href="report.docx">For Word</a>')
    for source in project.book.chapters:
        if source.page == name and (project.site / source.notebook).exists():
            links.append(f'<a href="{quote(source.notebook)}" download>This chapter’s notebook</a>')
    return links


def finished(page: str, links: list[str]) -> str:
    downloads = f'<nav class="downloads" aria-label="Downloads">{" ".join(links)}</nav>'
    page = _MODULES.sub("", page).replace("</head>", f"{SCRIPT}\n</head>", 1)
    page = _SUMMARY.sub(lambda title: re.sub(r"<[^>]*>", "", title[0]).strip(), page)
    page = _FUNCTION.sub(r'<mrow class="function">\1', page)
    page = re.sub(r"<body[^>]*>", lambda tag: tag[0] + SKIP_LINK, page, count=1)
    return re.sub(r"<main[^>]*>", lambda tag: tag[0] + downloads, page, count=1)
