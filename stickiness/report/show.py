"""Show a chapter's prose, figures, tables and answer.

Each is ordinary notebook output, and nothing is remembered from one call to the next, so any cell
can be run again. What the book needs beyond that (labels, alt text, CSV) rides in the metadata.
"""

import functools
import json
import os
import warnings
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from IPython import get_ipython
from IPython.display import display

from stickiness import cache
from stickiness.errors import InputError, NoEffect, NotEnoughData, Notice
from stickiness.files.export import csv_text
from stickiness.report.parameters import check_cell
from stickiness.report.prose import literal, stated
from stickiness.report.readable import References
from stickiness.report.tables import Formats, labelled, latex_table, markdown_table
from stickiness.results import About, Estimate, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

type Credit = str | pd.DataFrame  # Markdown, or the panel from `read_prices` behind an exhibit
WITHHELD = "It would show a single series, and the report is anonymised."


def setup() -> None:
    """In a notebook: keep slow results, check the parameters cell, and show notices as prose."""
    if not (shell := get_ipython()) or cache.session:
        return
    show_warning = warnings.showwarning

    def check(lines: list[str]) -> list[str]:
        check_cell("".join(lines), shell.history_manager.input_hist_parsed)
        return lines

    @functools.cache  # so, once in each run of a cell
    def show_notice(note: str, run: int) -> None:
        _markdown(f"*Note.* {literal(note)}", kind="notice")

    def show_either(message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        if issubclass(category, Notice):
            return show_notice(str(message), shell.execution_count)
        return show_warning(message, category, *where, **more)

    scratch = os.environ.get(cache.ANONYMISED_BUILD)
    cache.session = cache.Session(Path(scratch) if scratch else None, shell.user_ns)
    shell.input_transformers_post.append(check)
    warnings.showwarning = show_either
    warnings.simplefilter("always", Notice)
    warnings.simplefilter("ignore", NoEffect)


def text(markdown: str) -> None:
    """Show computed prose. Pass any text from the data through `literal`."""
    _markdown(_readable(markdown), kind="text", markdown=markdown)


def answer(markdown: str, headline: Mapping[str, Estimate | float] | None = None) -> None:
    """Give a part of the chapter's answer, and the figures in it that a rerun or a sweep compares.

    The book joins the parts, in order, at the top of the chapter.
    """
    figures = []
    for name, value in (headline or {}).items():
        found = value if isinstance(value, Estimate) else Estimate(value)
        numbers = [float(x) if pd.notna(x) and abs(x) < float("inf") else None for x in found[:3]]
        worded = f"{stated(found)} {found.unit}".strip()
        figures.append({"name": name, "numbers": numbers, "unit": found.unit, "stated": worded})
    shown = f"> **Answer.** {_readable(markdown)}"
    _markdown(shown, kind="answer", answer=markdown, headline=figures)


def keep(**results: Any) -> None:
    """Hand results to the front page and the conclusion, which see them as `paper.found.NAME`.

    Each is Markdown, a number, or an estimate with its interval. Nothing is shown.
    """
    results = {name: x._asdict() if isinstance(x, Estimate) else x for name, x in results.items()}
    _markdown("", kind="kept", results=json.loads(pd.Series(results, dtype=object).to_json()))


def figure(
    label: str,
    figure: "Result | Figure",
    caption: str = "",
    alt: str = "",
    *,
    source: Credit = "",
    single_series: bool = False,
    thesis: str = "",
    numbers: pd.DataFrame | None = None,
) -> None:
    """Show a result's figure, or any other, which prose can cite as `@fig-LABEL`.

    A result brings its own caption, source, words for the blind and CSV. `caption` replaces its
    title, but never its notes on method. `thesis` lists the thesis's figures that it answers:
    "3.3, 3.4". The other arguments say the same of a plain figure: `source` is credited, an exhibit
    of a `single_series` is withheld if that is an anonymised panel, and `numbers` are its CSV.
    """
    from stickiness.plots.theme import png  # only a chapter with a figure loads matplotlib

    about = _about(figure, source, single_series)
    if about.single_series and about.anonymised:
        return _left_out(WITHHELD)
    if isinstance(figure, Result):
        numbers = None if about.single_series else labelled(figure)[1]  # no input row is published
        figure = figure.figure()
    caption, alt = _captioned(caption, about, source), alt or about.alt
    facts = {"kind": "figure", "reference": f"@fig-{label}", "caption": caption, "alt": alt}
    facts |= {"thesis": thesis} | ({} if numbers is None else {"csv": csv_text(_flat(numbers))})
    picture = {"image/png": b64encode(png(figure)).decode(), "text/plain": alt}
    display(picture, metadata={"stickiness": facts, "image/png": {"width": 700}}, raw=True)
    return _markdown(f"**Figure “{label}”.** {_readable(caption)}", kind="caption")


def table(
    label: str,
    frame: pd.DataFrame,
    caption: str = "",
    formats: Formats = None,
    *,
    source: Credit = "",
    single_series: bool = False,
    thesis: str = "",
    numbers: pd.DataFrame | None = None,
) -> None:
    """Show a result, or any frame, which prose can cite as `@tbl-LABEL`. See `figure`.

    For a plain frame, `formats` is one format, such as ".1%", or one a column. The table's CSV has
    the page's labels, and every digit.
    """
    about = _about(frame, source, single_series)
    if about.single_series and about.anonymised:
        return _left_out(WITHHELD)
    if frame.empty:
        return _left_out("Its table would have no rows.")
    if isinstance(frame, Result) and formats is None:
        frame, numbers = labelled(frame)
    frame = _flat(frame)
    saved = frame if numbers is None else _flat(numbers)
    caption = _captioned(caption, about, source)
    _markdown(f"**Table “{label}”.** {_readable(caption)}", kind="caption")
    facts = {"reference": f"@tbl-{label}", "caption": caption, "thesis": thesis}
    facts |= {"csv": csv_text(saved), "latex": latex_table(frame, formats)}
    return _markdown(markdown_table(frame, formats), kind="table", **facts)


@contextmanager
def if_possible(otherwise: str = "") -> Iterator[None]:
    """If the data cannot support the block (`NotEnoughData`), say why and go on.

    If the chapter's answer was to come from the block, it answers `otherwise`.
    """
    try:
        yield
    except NotEnoughData as reason:
        _left_out(literal(reason))
        if otherwise:
            answer(otherwise)


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """The index as columns, unless it only counts the rows."""
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        return frame.reset_index(names=[name or " " for name in frame.index.names])
    return frame


def _about(exhibit: object, source: Credit, single_series: bool) -> About:
    """What a result says of itself, or else what the caller says of a plain exhibit."""
    about = exhibit.about if isinstance(exhibit, Result) else About()
    if isinstance(source, pd.DataFrame):
        credit = source.attrs.get("source", "your data")
        about = replace(about, source=credit, anonymised=source.attrs.get("anonymised", False))
    if single_series and "anonymised" not in getattr(source, "attrs", {}):
        raise InputError("With single_series, give source=panel, as read_prices returned it.")
    return replace(about, single_series=about.single_series or single_series)


def _captioned(caption: str, about: About, source: Credit) -> str:
    """The caller's words are Markdown, and a result's are plain text."""
    own = replace(about, title="" if caption else about.title).caption
    credit = source if isinstance(source, str) and source else literal(about.source)
    parts = [caption, literal(own), credit and f"Source: {credit.rstrip('.')}."]
    return " ".join(filter(None, parts))


def _readable(markdown: str) -> str:
    return References(Path.cwd()).readable(markdown)


def _left_out(reason: str) -> None:
    _markdown(f"*We leave this part out.* {reason}", kind="left out")


def _markdown(markdown: str, /, **facts: Any) -> None:
    display({"text/markdown": markdown}, metadata={"stickiness": facts}, raw=True)
