import pandas as pd
from bs4 import BeautifulSoup
from pypdf import PdfReader

from stickiness.report.render.quarto import find_quarto
from stickiness.report.tables import latex_table


def html(book, name):
    return BeautifulSoup((book.out / f"{name}.html").read_bytes(), "html.parser")


def check_names(book):
    cells = [cell.get_text() for cell in html(book, "01_data").select("td")]
    for name in book.names:
        assert name in cells
        assert name in html(book, "index").get_text()


def test_names_stay_text_in_plain_pages(book):
    check_names(book)


def test_names_stay_text_in_the_book(book, need):
    need(find_quarto(), "Quarto")
    assert book.run(quarto=True) == 0
    check_names(book)
    captions = [caption.get_text() for caption in html(book, "01_data").select("figcaption")]
    assert len(captions) == 2
    printed = "".join(page.extract_text() for page in PdfReader(book.out / "report.pdf").pages)
    for name in book.names:
        assert all(name in caption for caption in captions)
        assert not name.isascii() or name.replace(" ", "") in "".join(printed.split())


def test_a_spreadsheet_finds_no_formula(book):
    products = pd.read_csv(book.out / "tables" / "means.csv")["product"]
    assert len(products) == len(book.names)
    assert not products.str.match(r"[=@]").any()


def test_latex_is_escaped():
    table = latex_table(pd.DataFrame({"50% & up": ["$5_a {b}"], "x": [-1.5]}))
    assert r"50\% \& up" in table and r"\$5\_a \{b\}" in table and "$-$1.50" in table
