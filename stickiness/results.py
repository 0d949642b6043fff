"""A frame of results that knows what it measured.

Tables, figures, captions, sentences and CSV files all come from it, so none can disagree with
another. An interval is a pair of columns: `low` and `high` beside `estimate` or `difference`, or
`x_low` and `x_high` beside any other `x`.
"""

import html
import pkgutil
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from stickiness.errors import NotEnoughData, unknown
from stickiness.panel.calendars import Calendar, stated_unit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# For the name of a column or an index level, or a value in the index: the words that a reader sees,
# and perhaps a format, as in ("Frequency, a {unit}", ".1%").
type Labels = Mapping[Any, Sequence[str]]


class Estimate(NamedTuple):
    """One number, with its 95% interval if it has one, and the format that suits it."""

    estimate: float
    low: float = np.nan
    high: float = np.nan
    spec: str | None = None
    unit: str = ""  # of time, if it has one: "a week" or "weeks"


@dataclass(frozen=True)
class About:
    """What a result measured, and how to show it. All of its text is plain, and not Markdown."""

    title: str = ""  # a sentence
    notes: tuple[str, ...] = ()  # more of them: by which method, with which weights
    labels: Labels = field(default_factory=dict)
    unit: str = ""  # the calendar's step, as a noun
    source: str = ""
    anonymised: bool = False
    single_series: bool = False  # if so, an anonymised report withholds it
    across: str | None = None  # the level of the index that runs across a table
    draw: str = ""  # a function in plots/, such as "estimates.curves"
    alt: str = ""  # the figure in words
    details: Mapping[str, Any] = field(default_factory=dict)  # what its sentences need besides

    def label(self, name: Any) -> Any:
        """What a reader sees in place of `name`."""
        if (entry := self.labels.get(name)) is None:
            return name
        return self._filled(entry[0] if isinstance(entry, tuple) else entry)

    def spec(self, *names: Any) -> str | None:
        """The format of the first of these names that has one."""
        entries = (self.labels.get(name) for name in names)
        return next((entry[1] for entry in entries if isinstance(entry, tuple)), None)

    def unit_of(self, *names: Any) -> str:
        """'a week' or 'weeks', if the label of one of these names has the calendar's step."""
        labels = " ".join(str(self.labels.get(name)) for name in names)
        found = re.search(r"\b(a|per) \{unit\}|\{[uU]nit\}s", labels)
        return self._filled(found[0].lower()) if found else ""

    @property
    def caption(self) -> str:
        return self._filled(" ".join([self.title, *self.notes]).strip())

    def _filled(self, text: Any) -> str:
        return text.replace("{unit}", self.unit).replace("{Unit}", self.unit.capitalize())


class Result(pd.DataFrame):
    """A pandas frame with an `about`, which any selection of its rows or columns keeps."""

    _metadata = ["about"]
    about = About()

    @property
    def _constructor(self) -> type["Result"]:
        return Result

    @property
    def measures(self) -> list[Any]:
        """The columns that are not the ends of intervals."""
        every_end = {end for name in self.columns for end in self.ends(name)}
        return [name for name in self.columns if name not in every_end]

    def ends(self, name: Hashable) -> tuple[str, str]:
        """The columns that hold a measure's interval. A posterior's `mean` is its estimate."""
        is_posterior = name == "mean" and "low" in self and "estimate" not in self
        return ends("estimate" if is_posterior else name)

    def only(self, *names: Any) -> Self:
        """These measures with their intervals, or else the rows of these names, in this order."""
        self._refuse_slips(names)
        if set(names) & set(self.columns):
            return self[[x for name in names for x in (name, *self.ends(name)) if x in self]]
        rows = [row for name in names for row in np.flatnonzero(self._named(name))]
        return self.iloc[rows]

    def pick(self, *names: Any) -> Estimate:
        """One number, named in any order by its column and its row, where there are several."""
        self._refuse_slips(names)
        columns = [name for name in names if name in self.columns] or self.measures[:1]
        found = np.ones(len(self), bool)
        for name in set(names) - set(columns):
            found &= self._named(name)
        if found.sum() > 1:
            raise KeyError(f"{names} names {found.sum()} rows.")
        row = self[found].reindex(columns=[columns[0], *self.ends(columns[0])])
        if row.iloc[:, 0].isna().all():
            spelt = ": ".join(repr(str(self.about.label(name))) for name in names)
            raise NotEnoughData(f"These data cannot give {spelt}.")
        estimate, low, high = row.iloc[0]
        names = (*columns, *row.index.to_frame().iloc[0])
        return Estimate(estimate, low, high, self.about.spec(*names), self.about.unit_of(*names))

    def figure(self) -> "Figure":
        """The result's own picture. Nothing that draws is loaded before this."""
        from stickiness.plots.theme import themed

        if not self.about.draw:
            raise NotEnoughData("This result has no figure of its own. Try .plot().")
        return themed(pkgutil.resolve_name(f"stickiness.plots.{self.about.draw}"))(self)

    def with_curves(
        self, panels: Mapping[str, list[str]], against: Any = None, sides: Sequence[str] = ()
    ) -> "Result":
        """The same, drawn as lines: each panel's measures, against a column or the last level.

        Each panel is drawn again for each value of the columns `sides`, or else of `about.across`.
        """
        shown = [self.about.label(x) for names in panels.values() for x in names if x in self]
        against = against or self.index.names[-1]
        alt = f"Lines of: {'; '.join(shown)}. Along the bottom: {self.about.label(against)}."
        details = {**self.about.details, "curves": panels, "against": against, "sides": sides}
        return self.but(draw="estimates.curves", alt=alt, details=details)

    def but(self, **changes: Any) -> "Result":
        """The same numbers, with these fields of `about` changed."""
        result = self.copy(deep=False)
        result.about = replace(self.about, **changes)
        return result

    def _refuse_slips(self, names: Sequence[Any]) -> None:
        """A name that is nearly one of ours is a mistake. Any other may be lacking in the data."""
        for name in {x for x in names if isinstance(x, str)} - {*self.columns, *self.about.labels}:
            values = (x for i in range(self.index.nlevels) for x in self.index.unique(i))
            words = [x for x in (*self.columns, *values) if isinstance(x, str)]
            if name not in words and get_close_matches(name, words, cutoff=0.7):
                raise unknown("name", name, words)

    def _named(self, name: Any) -> np.ndarray:
        """Which rows have `name` at some level of the index."""
        levels = (self.index.get_level_values(i) for i in range(self.index.nlevels))
        return np.any([level == name for level in levels], axis=0)

    def __repr__(self) -> str:
        return f"{self.about.caption}\n{super().__repr__()}".removeprefix("\n")

    def _repr_html_(self) -> str | None:
        table = super()._repr_html_()  # type: ignore[misc]
        return table and f"<p>{html.escape(self.about.caption)}</p>{table}"


def described(
    frame: pd.DataFrame, source: pd.DataFrame | str, title: str, labels: Labels, /, **more: Any
) -> Result:
    """`frame` as a result. `more` are fields of `About`.

    The `source` gives its credit, unit of time and privacy. It is the panel that was measured, or
    another result, or words such as "simulated data". A column or level that `labels` leaves out
    is headed by its name: mean_price as "Mean price".
    """
    known: dict[str, Any]
    if isinstance(source, Result):
        known = {x: getattr(source.about, x) for x in ("unit", "source", "anonymised", "notes")}
    elif isinstance(source, str):
        known = {"source": source}
    else:
        unit = stated_unit(source)
        known = {
            "unit": Calendar.named(unit).noun if unit else "step",
            "source": source.attrs.get("source", "your data"),
            "anonymised": source.attrs.get("anonymised", False),
        }
        if "sample" in source.attrs:  # from draw_series
            more["notes"] = (*more.get("notes", ()), source.attrs["sample"])
    names = [x for x in [*frame.columns, *frame.index.names] if isinstance(x, str) and x.islower()]
    headings = {name: name.replace("_", " ").capitalize() for name in names}
    result = Result(frame)
    result.about = About(title, labels={**headings, **labels}, **known | more)
    return result


def ends(name: Hashable) -> tuple[str, str]:
    """The columns that hold the interval of a measure."""
    prefix = "" if name in ("estimate", "difference") else f"{name}_"
    return f"{prefix}low", f"{prefix}high"
