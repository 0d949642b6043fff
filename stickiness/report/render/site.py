"""Everything that a report holds, bar its record."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from stickiness.errors import notice
from stickiness.report.render.front import Paper
from stickiness.report.render.pages import write_exhibits
from stickiness.report.render.pdf import render_pdf
from stickiness.report.render.project import Project, write_files
from stickiness.report.render.quarto import Quarto
from stickiness.report.render.references import pictures
from stickiness.report.render.web import render_web

REMEDY = "install Quarto 1.9 or later (quarto.org, or `conda install -c conda-forge quarto`)."
NO_QUARTO = f"Quarto was not found, so these are plain pages. For the book and its PDF, {REMEDY}"


def write_results(paper: Paper, site: Path) -> Paper:
    """Write the notebooks, figures and tables. Give the paper, with the labels that they got."""
    for folder in ("figures", "tables", "notebooks"):
        (site / folder).mkdir()
    for chapter in paper.chapters:
        chapter.save(site)
    paper = paper.with_distinct_labels()
    for chapter in paper.chapters:
        write_exhibits(chapter, site)
    return paper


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
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(render_web, Project("html", paper, quarto, site, shown, scratch))]
        if quarto.makes_pdf:
            jobs += [pool.submit(render_pdf, Project("typst", paper, quarto, site, shown, scratch))]
        else:
            notice(f"Quarto {quarto.version} cannot make the PDF. For that, {REMEDY}")
        for job in jobs:
            job.result()
    return digests
