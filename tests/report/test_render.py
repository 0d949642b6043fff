"""Quarto's part: a partial render equals a whole one, and a broken book fails."""

import shutil
from dataclasses import replace
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from stickiness.report import build
from stickiness.report.render.quarto import Quarto, find_quarto

PROSE = """
# %% [markdown]
# ## More {#sec-more}
#
# As @hua2017 found, @tbl-means and @eq-one agree with @fig-means, @sec-more and @sec-draw.
#
# $$x = 1$$ {#eq-one}
"""
MENTION = """
# %% [markdown]
# See @tbl-means, @fig-means, @eq-one, @sec-more and @sec-data, or elsewhere [@kehoe2015].
"""


@pytest.fixture
def quarto(need):
    return need(find_quarto(), "Quarto")


def append(path, text):
    path.write_text(path.read_text() + text)


def as_read(book):
    pages = {path.name: path.read_text("utf-8") for path in book.out.glob("*.html")}
    printed = [page.extract_text() for page in PdfReader(book.out / "report.pdf").pages]
    return pages, printed, (book.out / "search.json").read_text()


def test_only_changed_pages_are_rendered_and_none_is_stale(book, quarto, monkeypatch):
    append(book.root / "01_data.py", PROSE)
    append(book.root / "02_draw.py", MENTION)
    assert book.run(quarto=True) == 0
    render, asked = Quarto.render, set()

    def watched(self, project, to, *pages):
        asked.update(pages)
        return render(self, project, to, *pages)

    with monkeypatch.context() as patch:
        patch.setattr(Quarto, "render", watched)
        assert book.run("--chapter", "draw", "-p", "seed=21", quarto=True) == 0
        assert asked == {"index.qmd", "02_draw.qmd", "run.qmd"}
        append(book.root / "02_draw.py", "# A last word.\n")
        assert book.run("-p", "seed=21", "--no-render") == 0
        assert book.run("-p", "seed=21", quarto=True) == 0
    partial = as_read(book)
    assert "It is 42." in partial[0]["index.html"] and "It is 42." in "".join(partial[1])

    shutil.rmtree(book.out / ".render")
    assert book.run("-p", "seed=21", quarto=True) == 0
    assert partial == as_read(book)


def test_an_edited_page_of_references_still_lists_every_work(book, quarto):
    append(book.root / "01_data.py", PROSE)
    append(book.root / "02_draw.py", MENTION)
    own = book.root / "references.qmd"
    own.write_text("# References {.unnumbered}\n\n::: {#refs}\n:::\n")
    assert book.run(quarto=True) == 0
    append(own, "\nA last word.\n")
    assert book.run(quarto=True) == 0
    pages = as_read(book)[0]
    assert 'href="references.html#ref-kehoe2015"' in pages["02_draw.html"]
    assert 'id="ref-kehoe2015"' in pages["references.html"]


def word_text(book):
    with ZipFile(book.out / "report.docx") as file:
        document = BeautifulSoup(file.read("word/document.xml"), "html.parser")
    return document.get_text(), [cell.get_text() for cell in document.find_all("w:tc")]


@pytest.mark.filterwarnings("ignore::bs4.XMLParsedAsHTMLWarning")
def test_the_brief_is_one_short_article_in_three_formats(book, quarto):
    append(book.root / "_quarto.yml", "author: Ann Lee\n")
    assert book.run("--edition", "brief", "-p", "data_name=Our shelves", quarto=True) == 0
    assert [path.name for path in book.out.glob("*.html")] == ["index.html"]
    printed = [page.extract_text() for page in PdfReader(book.out / "report.pdf").pages]
    assert len(printed) <= 2 and "A small book" in printed[0] and "Dearest prices" in printed[0]
    word, cells = word_text(book)
    assert "橙汁" in cells
    for text in word, " ".join(printed), (book.out / "index.html").read_text("utf-8"):
        text = " ".join(text.split())
        assert all(x in text for x in ["Ann Lee", "Source: Our shelves", "It is 0.", "References"])
        assert "Contents" not in text and "Part I" not in text


@pytest.mark.filterwarnings("ignore::bs4.XMLParsedAsHTMLWarning")
def test_a_books_author_format_and_shortcodes_are_honoured(book, quarto):
    append(book.root / "_quarto.yml", "author: Ann Lee\nformat: docx\n")
    (book.root / "index.qmd").write_text("# Aim\n\nSeed {{ seed }}.\n\n{{< pagebreak >}}\n\nOver.")
    assert book.run(quarto=True) == 0
    pages, printed, _ = as_read(book)
    word, cells = word_text(book)
    assert all("Ann Lee" in text for text in [pages["index.html"], printed[0], word])
    assert "Seed 0." in printed[1] and printed[2].startswith("Over.") and "橙汁" in cells


def test_an_unknown_citation_fails_the_build(book, quarto, capsys):
    append(book.root / "02_draw.py", "\n# %% [markdown]\n# As @nobody2000 found.\n")
    assert book.run(quarto=True) == 1
    assert "nobody2000 not found" in capsys.readouterr().err


def test_a_quarto_too_old_for_the_pdf_says_so(book, quarto, monkeypatch, capsys):
    monkeypatch.setattr(build, "find_quarto", lambda: replace(quarto, version="1.8.27"))
    assert book.run(quarto=True) == 0
    assert "Quarto 1.8.27 cannot make the PDF" in capsys.readouterr().err
    assert not (book.out / "report.pdf").exists()
    assert "report.pdf" not in (book.out / "index.html").read_text("utf-8")
