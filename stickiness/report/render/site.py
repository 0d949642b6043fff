"""A report's pages, in each format."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from stickiness.errors import notice
from stickiness.report.render.documents import render_brief, render_word
from stickiness.report.render.front import Paper
from stickiness.report.render.pdf import render_pdf
from stickiness.report.render.project import Project, write_files
from stickiness.report.render.quarto import Quarto
from stickiness.report.render.references import pictures
from stickiness.report.render.web import render_web

RENDERERS = {"html": render_web, "typst": render_pdf, "docx": render_word}
REMEDY = "install Quarto 1.9 or later (quarto.org, or `conda install -c conda-forge quarto`)."
NO_QUARTO = f"Quarto was not found, so these are plain pages. For the book and its PDF, {REMEDY}"


def render(paper: Paper, quarto: Quarto | None, site: Path, scratch: Path) -> dict[str, str | None]:
    """Add the pages to the results in `site`. Give the digests of the user's pictures in them."""
    names = [
        name for name in pictures(paper.pages(web=True).values()) if not (site / name).exists()
    ]
    digests = paper.book.digests(names)
    shown = {name: (paper.book.folder / name).read_bytes() for name in names if digests[name]}
    write_files(shown, site)
    if quarto is None:
        from stickiness.report.render.plain import render_plain  # slow to import

        render_plain(paper, site, NO_QUARTO)
        notice(NO_QUARTO)
        return digests
    if not quarto.makes_pdf:
        notice(f"Quarto {quarto.version} cannot make the PDF. For that, {REMEDY}")
    wanted = [to for to in paper.book.settings["format"] if to != "typst" or quarto.makes_pdf]
    projects = [Project(to, paper, quarto, site, shown, scratch) for to in wanted]
    renderers = dict.fromkeys(wanted, render_brief) if paper.book.is_brief else RENDERERS
    with ThreadPoolExecutor() as pool:
        started = [pool.submit(renderers[project.to], project) for project in projects]
    for job in started:
        job.result()
    return digests
