"""Which of a book's chapters, and which of their cells, belong in one run's edition."""

from collections.abc import Collection
from dataclasses import replace

from stickiness.files.sources import example_name
from stickiness.parameters import Parameters
from stickiness.report.contents import Book, Source
from stickiness.report.notebook import cell_parameters, read_notebook, tagged

TEACHING = ("exercise", "solution", "lesson")  # tags of the cells that a brief edition drops


def edition_of(book: Book, parameters: Parameters, asked: Collection[str] = ()) -> Book:
    """The book less what says nothing of the user's data, but with the chapters `asked` for."""
    own_prices, own_trips = not example_name(parameters.data), bool(parameters.trips)
    if parameters.edition == "brief":
        wanted = {"data": own_prices or not own_trips, "trips": own_trips, None: False}
        briefed = [x for x in book.chapters if wanted[_subject(x)] and not _is_detail(x)]
        kept = [x for x in book.pages if not x.is_chapter or x.name in asked or x in briefed]
        return replace(book, pages=[replace(page, without=TEACHING) for page in kept])
    if parameters.edition == "full" or own_trips or not own_prices:
        return book
    left_out = [chapter for chapter in _on_shoppers(book) if chapter.name not in asked]
    if left_out:
        names = ", ".join(chapter.name for chapter in left_out)
        print(f"With no trips, left out: {names}. --edition full runs them on simulated shoppers.")
    return replace(book, pages=[page for page in book.pages if page not in left_out])


def _subject(chapter: Source) -> str | None:
    """What a chapter studies, by its parameters cell: `data` (prices), `trips` or neither."""
    takes = cell_parameters(read_notebook(chapter))
    return next((name for name in ("data", "trips") if name in takes), None)


def _is_detail(chapter: Source) -> bool:
    return any(tagged(cell, "detail") for cell in read_notebook(chapter).cells)


def _on_shoppers(book: Book) -> list[Source]:
    """The chapters that study trips, with the theory of ours that shares their part."""
    subjects = {chapter: _subject(chapter) for chapter in book.chapters}
    parts = {chapter.part for chapter, subject in subjects.items() if subject == "trips"} - {None}
    return [
        chapter
        for chapter, subject in subjects.items()
        if subject == "trips" or (subject is None and chapter.is_ours and chapter.part in parts)
    ]
