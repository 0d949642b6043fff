"""Everything that a report holds, bar its record."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from stickiness.errors import notice
from stickiness.report.render.front import Paper
from stickiness.report.render.pages import write_exhibits
from stickiness.report.render.pdf import render_pdf
from stickiness.report.render.project import Project
from stickiness.report.render.quarto import Quarto
from stickiness.report.render.web import render_web

REMEDY = "install Quarto 1.9 or later (quarto.org, or `conda install -c conda-forge quarto`)."
NO_QUARTO = f"Quarto was not found, so these are plain pages. For the book and its PDF, {REMEDY}"


def render(
    paper: Paper, quarto: Quarto | None, site: Path, last: Path | None, scratch: Path
) -> None:
    """Write the report into `site`, keeping what still holds of the `last`."""
    for folder in ("figures", "tables", "notebooks"):
        (site / folder).mkdir()
    for chapter in paper.chapters:
        chapter.save(site)
    paper = paper.with_distinct_labels()
    for chapter in paper.chapters:
        write_exhibits(chapter, site)
    if quarto is None:
        from stickiness.report.render.plain import render_plain  # slow to import

        render_plain(paper, site, NO_QUARTO)
        return notice(NO_QUARTO)
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(render_web, Project("html", paper, quarto, site, last, scratch), last)]
        if quarto.makes_pdf:
            jobs += [pool.submit(render_pdf, Project("typst", paper, quarto, site, last, scratch))]
        else:
            notice(f"Quarto {quarto.version} cannot make the PDF. For that, {REMEDY}")
        for job in jobs:
            job.result()
    return None
