"""The three tables that describe a panel's stickiness, and what sums them up."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from stickiness.errors import InputError, unknown
from stickiness.panel.calendars import Calendar
from stickiness.panel.series import index_series, key_columns, series_name
from stickiness.parameters import Parameters
from stickiness.periods.entropy import count_labels
from stickiness.periods.rules import RULES
from stickiness.results import Labels, Result, described
from stickiness.sums.bins import histograms

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SCALES = {"default": "logs", "thesis": "z-scores"}  # of a variation, under each set of rules
VARIATIONS = {"mean_variation": "Mean price", "reference_variation": "Reference price"}
VARIATIONS |= {f"variation_{order}": f"Mode {order}" for order in (2, 3, 4)}
COLUMNS = {  # of `series` and `periods`
    "n_periods": "Periods in a series",
    "duration_norm": "Duration norm ({unit}s)",
    "entropy_norm": "Entropy norm (bits)",
    "mean_entropy": "Mean entropy (bits)",
    "duration": "Duration ({unit}s)",
    "kl_divergence": "Divergence from uniform (bits)",
    "n_modes": "Modal prices",
    "entropy_rate": "Entropy rate (bits a {unit})",
}
FIGURES: Labels = {
    **RULES,
    "periods": "Periods",
    "n_periods": "Periods a series",
    "duration": "Median {unit}s",
    "a_year": ("A year or more", ".1%"),
    "at_cap": ("Series at the cap", ".1%"),
    "with_mode": ("Periods with a mode", ".1%"),
    "one_or_two": ("Of those, one or two", ".1%"),
    "at_a_mode": ("Prices at a mode", ".1%"),
    "at_first": ("Prices at the first mode", ".1%"),
    "mean_entropy": ("Median series' entropy rate (bits a {unit})", ".2f"),
    "steadier": ("Series whose reference price varies less than the mean", ".0%"),
    "unsteadier": ("Series whose reference price varies more", ".0%"),
}


@dataclass(frozen=True, repr=False, eq=False)
class Analysis:
    """One table with a row a series, one with a row a period, and one with a row a price.

    Give a method `beside`, an analysis under the other rules, to have the two side by side.
    """

    series: pd.DataFrame
    periods: pd.DataFrame
    prices: pd.DataFrame
    calendar: Calendar
    settings: Parameters

    @property
    def rules(self) -> str:
        return self.settings.rules

    @property
    def unit(self) -> str:
        """The step in which durations are counted."""
        return self.calendar.unit

    def summary(self, beside: Self | None = None) -> Result:
        """The main figures, with a row for each set of rules."""
        rows = pd.DataFrame.from_dict(self._each(beside, _figures), orient="index")
        title = "Price-setting periods, modal prices and stickiness."
        return described(rows.rename_axis("rules"), self.prices, title, FIGURES)

    def durations(self, beside: Self | None = None) -> Result:
        """How many periods there are, and how long they last."""
        table = self.summary(beside).only("periods", "n_periods", "duration", "a_year", "at_cap")
        return table.but(title="Periods. A series at the cap has as many as its rules allow.")

    def modes(self, beside: Self | None = None) -> Result:
        """How many periods have modes, and how many prices are at one."""
        table = self.summary(beside).only("with_mode", "one_or_two", "at_a_mode", "at_first")
        return table.but(title="Modal prices.")

    def modal_fractions(self, beside: Self | None = None, *, spread: bool = False) -> Result:
        """A series' share of periods with a mode of each order (Hua 2017, §5.2.3).

        The result has their means, or with `spread` their histograms.
        """
        each, over = self._each(beside, _modal_fractions), "over the series that have any mode."
        if spread:
            values = {f"Mode {k}": {name: x[k] for name, x in each.items()} for k in range(1, 5)}
            return histograms(values, self.prices, f"Modal fractions, {over}", {**RULES})
        table = pd.DataFrame({name: x.mean() for name, x in each.items()}).rename_axis("Order")
        labels = {name: (RULES[name], ".0%") for name in RULES}
        return described(table, self.prices, f"Mean modal fractions, {over}", labels)

    def variations(self, beside: Self | None = None) -> Result:
        """The median ‖Δ‖₁ of the mean price and of each mode, over series with several periods."""
        table = pd.DataFrame(self._each(beside, lambda fit: _variations(fit).median()))
        labels = VARIATIONS | {name: f"{RULES[name]} ({SCALES[name]})" for name in RULES}
        title = "Median variation, by the order of the mode."
        return described(table.rename_axis("Price"), self.prices, title, labels)

    def transitions(self) -> Result:
        """Equation 4.12, pooled: the chance of moving from a row's label to a column's.

        No move crosses a gap or the end of a period.
        """
        index, names = index_series(self.prices), ["Not modal", "Mode 1", "Mode 2", "Mode 3+"]
        opens = np.flatnonzero(index.rows["period"].diff().ne(0) | ~index.follows)
        labels = np.minimum(index.rows["modal_order"].to_numpy(), 3)
        moves = count_labels(labels, index.visit, np.append(opens, len(labels)), 4)[1].sum(axis=0)
        counts = pd.DataFrame(moves, pd.Index(names, name="From"), names)
        title = (
            "The chance of moving in a {unit} from a row's label to a column's, over all periods "
            f"under the {RULES[self.rules].lower()}."
        )
        formats = {name: (name, ".0%") for name in names}
        return described(counts.div(counts.sum(axis=1), axis=0), self.prices, title, formats)

    def histograms(self, *columns: str, beside: Self | None = None) -> Result:
        """The distributions of some columns of `series` or `periods`. By default, the duration."""
        fits, values = self._each(beside, lambda fit: fit), {}
        for name in columns or ["duration"]:
            if name not in COLUMNS:
                raise unknown("column", name, COLUMNS)
            table = "series" if name in self.series else "periods"
            values[name] = {rules: getattr(fit, table)[name] for rules, fit in fits.items()}
        gate = {"kl_divergence": fits["thesis"].settings.kl_threshold} if "thesis" in fits else {}
        title = "How series and periods are distributed."
        return histograms(values, self.prices, title, {**RULES, **COLUMNS}, marks=gate)

    def prices_of(self, product: object = None, store: object = None) -> pd.DataFrame:
        """The rows of `prices` for the first series with this product and store."""
        if store is not None and "store" not in self.series:
            raise InputError("These data have no stores. Give only the product.")
        matches = self.series
        for column, wanted in {"product": product, "store": store}.items():
            if wanted is not None:
                names = matches[column].astype(str)
                if not (names == str(wanted)).any():
                    raise unknown(column, str(wanted), names.unique()[:30])
                matches = matches[names == str(wanted)]
        return self.rows_of(matches.iloc[0])

    def rows_of(self, row: pd.Series) -> pd.DataFrame:
        """The rows of `prices` for one row of `series` or of `periods`."""
        rows = self.prices
        for name in row.index.intersection(["product", "store", "period"]):
            rows = rows[rows[name] == row[name]]
        return rows

    def plot(self, product: object = None, store: object = None) -> "Figure":
        """One series with its periods, reference prices and modes. By default, the first."""
        rows = self.prices_of(product, store)
        panels = pd.concat({series_name(rows.iloc[0]): rows}, names=["panel"])
        return described(panels, self.prices, "", {}, draw="series.gallery").figure()

    def _each(self, beside: Self | None, measure: Callable[[Self], Any]) -> dict[str, Any]:
        if beside is None:
            return {self.rules: measure(self)}
        if not isinstance(beside, Analysis) or beside.rules == self.rules:
            raise InputError("beside must be a result of st.analyze under the other rules.")
        return {fit.rules: measure(fit) for fit in (self, beside)}

    def __repr__(self) -> str:
        summary = self.summary()
        about, row = summary.about, summary.iloc[0].dropna()
        lines = [f"{about.label(x)}: {row[x]:{about.spec(x) or ',.10g'}}" for x in row.index]
        title = (
            f"Analysis under the {self.rules} rules. Rows: {len(self.series):,} in .series, "
            f"{len(self.periods):,} in .periods, {len(self.prices):,} in .prices"
        )
        return "\n  ".join([title, *lines])


def _figures(fit: Analysis) -> dict[str, float]:
    duration, modes = fit.periods["duration"], fit.periods["n_modes"]
    order, moves = fit.prices["modal_order"], _variations(fit)
    gap = (moves["reference_variation"] - moves["mean_variation"]).round(9)
    return {
        "periods": len(duration),
        "n_periods": fit.series["n_periods"].median(),
        "duration": duration.median(),
        "a_year": (duration >= int(fit.calendar.per_year)).mean(),
        "at_cap": fit.series["at_cap"].mean(),
        "with_mode": (modes > 0).mean(),
        "one_or_two": (modes[modes > 0] <= 2).mean(),
        "at_a_mode": (order > 0).mean(),
        "at_first": (order == 1).mean(),
        "mean_entropy": fit.series["mean_entropy"].median(),
        "steadier": (gap < 0).mean(),
        "unsteadier": (gap > 0).mean(),
    }


def _variations(fit: Analysis) -> pd.DataFrame:
    return fit.series[fit.series["n_periods"] > 1].filter(VARIATIONS)


def _modal_fractions(fit: Analysis) -> pd.DataFrame:
    has = pd.DataFrame({order: fit.periods["n_modes"] >= order for order in range(1, 5)})
    fractions = has.groupby([fit.periods[name] for name in key_columns(fit.periods)]).mean()
    return fractions[fractions[1] > 0]
