"""The web pages: Quarto's, with links to the downloads, a skip link and an index of the prose."""

import json
import re
from pathlib import Path
from urllib.parse import quote, unquote

from stickiness.report.render.project import Files, Project, read_files, write_files
from stickiness.report.render.search import search_entries

# Quarto's notes of labels and citations, and its digest of the styles, which is slow to make.
NOTES = [".quarto/xref/*", ".quarto/cites/*", ".quarto/project-cache/**/*"]
BIBLIOGRAPHY = "{#refs}"  # marks the page to which every citation links
SKIP_LINK = '<a class="skip-link" href="#quarto-document-content">Skip to the text</a>'
SCRIPT = '<script src="book/page.js" defer></script>'
# Browsers refuse modules in a page opened from disk. book/page.js does what we need of Quarto's.
_MODULES = re.compile(r'<script src="site_libs/[^"]*" type="module"></script>')
_SUMMARY = re.compile(r"(?<=<summary>).*?(?=</summary>)", re.S)  # a click there must only unfold
_FUNCTION = re.compile("<mrow>(<mi[^>]*>\\w+</mi><mo>\u2061</mo>)")  # such as log, to be spaced


def render_web(project: Project) -> None:
    # By itself a page takes Quarto twice as long, so many changes are quicker as a whole book.
    few = len(project.changed) <= max(len(project.pages) // 3, 4)
    # A bibliography lists only the works cited by the pages that are rendered with it.
    needs_all = any(BIBLIOGRAPHY in project.pages[name] for name in project.changed)
    kept = project.kept if few and not needs_all else {}
    fresh = project.changed if kept else list(project.pages)
    files = kept | (_rendered(project, fresh, kept) if fresh else {})
    for name in fresh:
        page = Path(name).with_suffix(".html").name
        files[f".quarto/{name}.search"] = search_entries(page, files[page].decode())
        files[page] = finished(files[page].decode(), project, name).encode()
    entries = [x for name in project.pages for x in json.loads(files[f".quarto/{name}.search"])]
    files["search.json"] = json.dumps(entries).encode()
    files = {name: x for name, x in files.items() if not (project.site / name).exists()}
    project.remember(files)
    write_files({name: x for name, x in files.items() if not _is_quartos(name)}, project.site)
    for name in project.pages:
        _write_savable(project.site / Path(name).with_suffix(".html"))


def _rendered(project: Project, fresh: list[str], kept: Files) -> Files:
    """Quarto's files for the fresh pages, with the notes by which it will number a lone page."""
    titles = {name: _title(text) for name, text in project.pages.items() if name not in fresh}
    folder = project.stage(project.pages | titles)
    write_files({name: x for name, x in kept.items() if _is_quartos(name)}, folder)
    files = read_files(project.quarto.render(folder, "html", *(fresh if kept else [])))
    if "index.qmd" not in fresh:
        files.pop("index.html", None)  # a redirect that Quarto puts in its place
    for notes in [] if kept else NOTES:
        files |= read_files(folder, notes)
    return files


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


def finished(page: str, project: Project, name: str = "") -> str:
    links = ['<a href="report.pdf">The paper as PDF</a>'] if project.quarto.makes_pdf else []
    if "docx" in project.settings["format"]:
        links.append('<a href="report.docx">For Word</a>')
    for source in project.book.chapters:
        if source.page == name and (project.site / source.notebook).exists():
            links.append(f'<a href="{quote(source.notebook)}" download>This chapter’s notebook</a>')
    downloads = f'<nav class="downloads" aria-label="Downloads">{" ".join(links)}</nav>'
    page = _MODULES.sub("", page).replace("</head>", f"{SCRIPT}\n</head>", 1)
    page = _SUMMARY.sub(lambda title: re.sub(r"<[^>]*>", "", title[0]).strip(), page)
    page = _FUNCTION.sub(r'<mrow class="function">\1', page)
    page = re.sub(r"<body[^>]*>", lambda tag: tag[0] + SKIP_LINK, page, count=1)
    return re.sub(r"<main[^>]*>", lambda tag: tag[0] + downloads, page, count=1)
