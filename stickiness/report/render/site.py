"""A report's pages, in each format."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from stickiness.errors import notice
from stickiness.report.render.front import Paper
from stickiness.report.render.pdf import render_pdf
from stickiness.report.render.project import Project, read_files, write_files
from stickiness.report.render.quarto import Quarto
from stickiness.report.render.references import pictures
from stickiness.report.render.web import finished, render_web

REMEDY = "install Quarto 1.9 or later (quarto.org, or `conda install -c conda-forge quarto`)."
NO_QUARTO = f"Quarto was not found, so these are plain pages. For the book and its PDF, {REMEDY}"


def render(paper: Paper, quarto: Quarto | None, site: Path, scratch: Path) -> dict[str, str | None]:
    """Add the pages to the results in `site`. Give the digests of the user's pictures in them."""
    named = pictures(paper.pages(web=True).values())
    digests = paper.book.digests(name for name in named if not (site / name).exists())
    shown = {name: (paper.book.folder / name).read_bytes() for name in digests if digests[name]}
    write_files(shown, site)
    if quarto is None:
        from stickiness.report.render.plain import render_plain  # slow to import

        render_plain(paper, site, NO_QUARTO)
        notice(NO_QUARTO)
        return digests
    write_files({"book/page.js": paper.book.assets["book/page.js"]}, site)
    if not quarto.makes_pdf:
        notice(f"Quarto {quarto.version} cannot make the PDF. For that, {REMEDY}")
    wanted = [to for to in paper.book.settings["format"] if to != "typst" or quarto.makes_pdf]
    projects = [Project(to, paper, quarto, site, shown, scratch) for to in wanted]
    with ThreadPoolExecutor() as pool:
        list(pool.map(_render_format, projects))
    return digests


def _render_format(project: Project) -> None:
    if project.to != "docx" and not project.book.is_brief:
        return render_web(project) if project.to == "html" else render_pdf(project)
    article = {"index.qmd": "\n\n".join(project.pages.values())}
    folder = project.stage(article if project.book.is_brief else project.pages)
    wanted = "**/*" if project.to == "html" else "report.*"
    files = read_files(project.quarto.render(folder, project.to), wanted)
    if project.to == "html":
        files["index.html"] = finished(files["index.html"].decode(), project).encode()
    return write_files(files, project.site)
