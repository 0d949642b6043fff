"""Which of a book's chapters, and which of their cells, belong in one run's edition."""

from collections.abc import Collection
from dataclasses import replace

from stickiness.book import BOOK
from stickiness.files.sources import example_name
from stickiness.parameters import Parameters
from stickiness.report.contents import TITLE_PAGE, Book, Source, merged, read_settings
from stickiness.report.notebook import cell_parameters, read_notebook

TEACHING = ("exercise", "solution", "lesson")  # tags of the cells that a brief edition drops


def edition_of(book: Book, parameters: Parameters, asked: Collection[str] = ()) -> Book:
    """The book less what says nothing of the user's data, but with the chapters `asked` for."""
    if parameters.edition == "brief":
        return _brief(book, asked)
    own_prices, own_trips = not example_name(parameters.data), bool(parameters.trips)
    if parameters.edition == "full" or own_trips or not own_prices:
        return book
    left_out = [chapter for chapter in _on_shoppers(book) if chapter.name not in asked]
    if left_out:
        names = ", ".join(chapter.name for chapter in left_out)
        print(f"With no trips, left out: {names}. --edition full runs them on example data.")
    return replace(book, pages=[page for page in book.pages if page not in left_out])


def _brief(book: Book, asked: Collection[str]) -> Book:
    """An article: the chapter called brief, and then the user's own pages."""
    first = book.find("brief")
    own = [x for x in book.pages if x.name in asked or not x.is_ours]
    pages = [first, *(page for page in own if page.name not in ("index", first.name))]
    settings = merged(read_settings(BOOK / "notebooks/book/brief.yml"), book.settings)
    title_page = {key: x for key, x in settings.pop("book").items() if key in TITLE_PAGE}
    if book.folder == BOOK:
        del title_page["subtitle"]  # it is about shoppers
    settings = merged(settings, title_page | {"format": {"typst": {"template-partials": []}}})
    pages = [Source(page.path, without=TEACHING) for page in pages]
    return replace(book, settings=settings, pages=pages, is_brief=True)


def _on_shoppers(book: Book) -> list[Source]:
    """The chapters that take trips alone, with the theory of ours that shares their part."""
    takes = {x: cell_parameters(read_notebook(x)).keys() & {"data", "trips"} for x in book.chapters}
    studies = [chapter for chapter in takes if takes[chapter] == {"trips"}]
    parts = {chapter.part for chapter in studies} - {None}
    return [x for x in takes if x in studies or (x.is_ours and x.part in parts and not takes[x])]
