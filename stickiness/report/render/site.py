"""A report's pages, in each format."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote

import yaml

from stickiness.errors import notice
from stickiness.files.output.publisher import read_files, write_files
from stickiness.report.contents import SETTINGS
from stickiness.report.markup import prose_of
from stickiness.report.render.front import Paper
from stickiness.report.render.quarto import Quarto
from stickiness.report.render.web import finished, render_web

REMEDY = "install Quarto 1.9 or later (quarto.org, or `conda install -c conda-forge quarto`)."
NO_QUARTO = f"Quarto was not found, so these are plain pages. For the book and its PDF, {REMEDY}"
_PICTURE = re.compile(r'(?:\]\(<?|<img src=")(?:\./)?(\w[^):">\n]*\.(?i:png|jpe?g|svg|gif|webp))')


def render(paper: Paper, quarto: Quarto | None, site: Path, scratch: Path) -> dict[str, str | None]:
    """Add the pages to the results in `site`. Give the digests of the user's pictures in them."""
    book, figures = paper.book, read_files(site, "figures/*")
    prose = prose_of("\n".join(paper.pages(web=True).values()))
    named = set(map(unquote, _PICTURE.findall(prose)))
    digests = book.digests(x for x in sorted(named) if x not in figures and ".." not in x)
    pictures = {name: (book.folder / name).read_bytes() for name in digests if digests[name]}
    write_files(pictures, site)
    if quarto is None:
        from stickiness.report.render.plain import render_plain  # slow to import

        render_plain(paper, site, NO_QUARTO)
        notice(NO_QUARTO)
        return digests

    def render_format(to: str) -> None:
        folder, web = scratch / to, to == "html" and not book.is_brief
        pages = paper.pages(web)
        frame = book.assets | pictures | {SETTINGS: yaml.safe_dump(book.project(pages)).encode()}
        write_files(frame | figures, folder)
        if web:
            return render_web(paper, quarto, frame, folder, site)
        if book.is_brief:
            pages = {"index.qmd": "\n\n".join(pages.values())}
        write_files({name: _suited(page, to) for name, page in pages.items()}, folder)
        files = read_files(quarto.render(folder, to), "**/*" if to == "html" else "report.*")
        if to == "html":
            files["index.html"] = finished(files["index.html"].decode(), book, quarto).encode()
        return write_files(files, site)

    write_files({"book/page.js": book.assets["book/page.js"]}, site)
    if not quarto.makes_pdf:
        notice(f"Quarto {quarto.version} cannot make the PDF. For that, {REMEDY}")
    wanted = [to for to in book.settings["format"] if to != "typst" or quarto.makes_pdf]
    with ThreadPoolExecutor() as pool:
        list(pool.map(render_format, wanted))
    return digests


def _suited(page: str, to: str) -> str:
    if to == "docx":  # Quarto would centre the text of every cell
        return re.sub(r"(?m)^::: \{#tbl-[\w-]+", r'\g<0> tbl-align="left"', page)
    # Pandoc drops the escapes in a user's `--` or `...`, which Typst would join into one sign.
    return re.sub(r"\\([-.])(?=\\?\1)", r"\g<0>`#[];`{=typst}", page) if to == "typst" else page
