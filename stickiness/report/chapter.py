"""What a notebook calls to get its parameters and data, and to show its exhibits.

Everything is ordinary notebook output, so a chapter reads the same in JupyterLab. What the book
needs beyond that (labels, alt text, a table's CSV) rides in each output's metadata.
"""

from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import joblib
import pandas as pd
from IPython.display import DisplayHandle, display
from matplotlib.figure import Figure

import stickiness as st
from stickiness.errors import NotEnoughData
from stickiness.facts.components import draw_series
from stickiness.files.export import csv_text
from stickiness.files.options import ReadOptions
from stickiness.options import Options
from stickiness.panel.calendars import calendar_of, place
from stickiness.panel.options import SampleOptions
from stickiness.panel.sample import select_series
from stickiness.periods.options import RULES, PeriodOptions
from stickiness.plots.theme import png
from stickiness.regular.options import METHODS, MethodOptions
from stickiness.report.parameters import Parameters
from stickiness.report.prose import literal
from stickiness.report.shared import call_key, once
from stickiness.report.tables import latex_table, markdown_table

if TYPE_CHECKING:
    from stickiness.periods import Analysis

T = TypeVar("T")


class Chapter:
    """One chapter's run. It notes each parameter that it reads, so a build knows when to rerun it.

    `namespace` is the notebook's `globals()`. `groups` are the parameters that its own cells read.
    """

    def __init__(self, namespace: Mapping[str, Any], *groups: type[Options]) -> None:
        given = {name: namespace[name] for name in Parameters.model_fields if name in namespace}
        self._parameters = Parameters.parse(given)
        self._uses = {name for group in groups for name in group.model_fields}
        self._results: dict[str, Any] = {}
        self._notes: set[str] = set()
        self._answer = ""
        self._headline: dict[str, float | None] = {}
        self._opening = DisplayHandle()
        self._show_opening(self._opening.display)

    # Parameters

    def parameter(self, name: str) -> Any:
        """One parameter's checked value."""
        self._use(name)
        return getattr(self._parameters, name)

    def options(self, group: type[Options]) -> dict[str, Any]:
        """A group's checked values, as keyword arguments."""
        self._use(*group.model_fields)
        return self._parameters.of(group)

    @property
    def seed(self) -> int:
        return self.parameter("seed")

    @property
    def quick(self) -> bool:
        return self.parameter("quick")

    # Data and fits

    @cached_property
    def panel(self) -> pd.DataFrame:
        """The price data, as read."""
        return self.shared(st.read_prices, self.parameter("data"), **self.options(ReadOptions))

    @cached_property
    def sample(self) -> pd.DataFrame:
        """The series that the report studies."""
        return select_series(self.panel, **self.options(SampleOptions))

    @cached_property
    def calendar(self) -> pd.Index:
        """Every time from the panel's first to its last."""
        return place(self.panel)[1]

    @property
    def unit(self) -> str:
        """The calendar's step, in prose."""
        return calendar_of(self.panel).noun

    def analysis(self, **changes: Any) -> "Analysis":
        """Periods, modal prices and stickiness of the sample, with some parameters changed."""
        options = self.options(PeriodOptions) | changes
        sample = [self.parameter("data"), self.options(ReadOptions), self.options(SampleOptions)]
        return self._once([sample, options], lambda: st.periods.estimate(self.sample, **options))

    @property
    def analyses(self) -> dict[str, "Analysis"]:
        """`analysis` under each set of rules, by title, the default's first."""
        return {title: self.analysis(rules=rules) for rules, title in RULES.items()}

    @cached_property
    def drawn(self) -> pd.DataFrame:
        """The sample, or a seeded draw of `max_series` from it."""
        return draw_series(self.sample, self.parameter("max_series"), self.seed)

    @cached_property
    def regular(self) -> dict[str, pd.DataFrame]:
        """`drawn` with its regular prices, by each method."""
        options = self.options(MethodOptions) | {"regular_method": None}
        return {m: self.shared(st.regular_prices, self.drawn, m, **options) for m in METHODS}

    def shared(self, function: Callable[..., T], *args: Any, **keywords: Any) -> T:
        """`function(*args, **keywords)`, computed once a build by the first chapter that asks."""
        key = call_key(function, *args, **keywords)
        return self._once(key, lambda: function(*args, **keywords))

    # Output

    def say(self, markdown: str) -> None:
        """Show computed prose. Pass any text from the data through `literal`."""
        _show(markdown)

    def answer(self, markdown: str, headline: Mapping[str, float] | None = None) -> None:
        """Set the answer at the chapter's top, and the figures that sweeps compare."""
        self._answer = markdown
        self._headline = {
            name: float(value) if pd.notna(value) and abs(value) < float("inf") else None
            for name, value in (headline or {}).items()
        }
        self._show_opening(self._opening.update)

    def figure(
        self,
        label: str,
        figure: Figure,
        caption: str,
        alt: str,
        thesis: str = "",
        source: str | None = None,
        single_series: bool = False,
    ) -> None:
        """Show a figure. `thesis` lists the thesis's figures that it answers to, as "3.3, 3.4"."""
        if self._withheld(single_series):
            return
        caption = self._with_source(caption, source)
        facts = {"kind": "figure", "label": label, "caption": caption, "alt": alt, "thesis": thesis}
        picture = {"image/png": b64encode(png(figure)).decode(), "text/plain": alt}
        display(picture, metadata={"stickiness": facts, "image/png": {"width": 700}}, raw=True)
        _show(f"**Figure.** {caption}", kind="caption")

    def table(
        self,
        label: str,
        frame: pd.DataFrame,
        caption: str,
        formats: Mapping[str, str] | str | None = None,
        thesis: str = "",
        source: str | None = None,
        single_series: bool = False,
    ) -> None:
        """Show a table. `formats` holds one format, or one a column; its CSV keeps every digit."""
        if self._withheld(single_series):
            return None
        if frame.empty:
            return self._note("A table with no rows.")
        if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
            frame = frame.reset_index(names=[name or " " for name in frame.index.names])
        caption = self._with_source(caption, source)
        _show(f"**Table.** {caption}", kind="caption")
        facts = {"label": label, "caption": caption, "thesis": thesis}
        facts |= {"csv": csv_text(frame), "latex": latex_table(frame, formats)}
        return _show(markdown_table(frame, formats), kind="table", **facts)

    @contextmanager
    def if_possible(self) -> Iterator[None]:
        """If the data cannot support the block, say why and go on."""
        try:
            yield
        except NotEnoughData as reason:
            self._note(literal(reason))

    def _once(self, key: object, compute: Callable[[], T]) -> T:
        digest = joblib.hash(key)
        if digest not in self._results:
            self._results[digest] = once(key, compute)
        return self._results[digest]

    def _use(self, *names: str) -> None:
        if not self._uses.issuperset(names):
            self._uses.update(names)
            self._show_opening(self._opening.update)

    def _show_opening(self, show: Callable[..., Any]) -> None:
        text = self._answer or "*The answer appears here when the chapter has run.*"
        facts = {"answer": self._answer, "headline": list(self._headline.items())}
        metadata = {"stickiness": {"kind": "answer", "uses": sorted(self._uses), **facts}}
        show({"text/markdown": f"> {text}"}, metadata=metadata, raw=True)

    def _with_source(self, caption: str, source: str | None) -> str:
        source = literal(self.panel.attrs.get("source", "your data")) if source is None else source
        return f"{caption} Source: {source.rstrip('.')}." if source else caption

    def _withheld(self, single_series: bool) -> bool:
        if withheld := single_series and self.parameter("anonymise"):
            self._note("Exhibits of single series, since the report is anonymised.")
        return withheld

    def _note(self, reason: str) -> None:
        if reason not in self._notes:
            self._notes.add(reason)
            _show(f"*Left out.* {reason}")


def _show(markdown: str, **facts: Any) -> None:
    display({"text/markdown": markdown}, metadata={"stickiness": facts}, raw=True)
