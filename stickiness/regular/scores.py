"""Score ways to find regular prices against a seller's own labels, with intervals on each gap."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import NotEnoughData, notice
from stickiness.panel.calendars import calendar_of
from stickiness.panel.series import index_series, require
from stickiness.parameters import Parameters
from stickiness.periods.statistics import ROUNDING
from stickiness.regular.joint.learning import learn_rates
from stickiness.regular.methods import regular_prices
from stickiness.regular.names import LABELS, METHODS, options_for
from stickiness.results import Labels, Result, described
from stickiness.sums.cells import PRODUCT
from stickiness.sums.jackknife import signed, summarise

Found = Annotated[Mapping[Any, pd.DataFrame], Field(min_length=1)]  # results by name
WRONG = 0.02  # a regular price is wrong if it is off by more than this share
CLUES = {"memory": "With old prices", "digits": "With last digits", "weekdays": "With weekdays"}
SCORES: Labels = {
    **LABELS,
    "method": "Method",
    "wrong": ("Wrong", ".1%"),
    "too_high": ("Too high", ".1%"),
    "changes": ("Changes", ".2f"),
    "f1": ("F1", ".3f"),
    "matthews": ("Matthews", ".3f"),
}


@checked
def every_method(
    panel: pd.DataFrame,
    *,
    rules: p.Rules = "default",
    shortest_period: p.ShortestPeriod = 8,
    break_penalty: p.BreakPenalty = 4.0,
    price_tolerance: p.PriceTolerance = 0.01,
    max_periods: p.MaxPeriods = 10,
    period_penalty: p.PeriodPenalty = 0.15,
    kl_threshold: p.KlThreshold = 1.2,
    mode_radius: p.ModeRadius = 0.5,
    mode_weight: p.ModeWeight = 0.1,
    max_modes: p.MaxModes = 6,
    regular_window: p.RegularWindow = None,
    sale_threshold: p.SaleThreshold = None,
    break_level: p.BreakLevel = 0.05,
) -> dict[str, pd.DataFrame]:
    """`regular_prices` by each method that reads prices alone, with the options that it takes.

    A method that the data cannot support is left out, with a notice.
    """
    options = Parameters.among(locals()).taken_by(every_method)
    found: dict[str, pd.DataFrame] = {}
    for name in METHODS:
        try:
            found[name] = regular_prices(panel, name, **options_for(name, **options))
        except NotEnoughData as reason:
            notice(f"“{LABELS[name]}” is left out. {reason}")
    return found


@checked
def scoreboard(
    panel: pd.DataFrame,
    truth: str = "stated_regular",
    *,
    rules: p.Rules = "default",
    shortest_period: p.ShortestPeriod = 8,
    break_penalty: p.BreakPenalty = 4.0,
    price_tolerance: p.PriceTolerance = 0.01,
    max_periods: p.MaxPeriods = 10,
    period_penalty: p.PeriodPenalty = 0.15,
    kl_threshold: p.KlThreshold = 1.2,
    mode_radius: p.ModeRadius = 0.5,
    mode_weight: p.ModeWeight = 0.1,
    max_modes: p.MaxModes = 6,
    regular_method: p.RegularMethod = None,
    regular_window: p.RegularWindow = None,
    sale_threshold: p.SaleThreshold = None,
    break_level: p.BreakLevel = 0.05,
) -> Result:
    """Every method against the regular prices in the column `truth`, the best first.

    Each sees prices alone, but for "flags", which is there if the data have a `sale` column.
    `score_prices` describes the columns; gaps are from the joint model.
    """
    options = Parameters.among(locals()).taken_by(every_method)
    require(panel, truth)
    found = every_method(panel, **options)
    if "sale" in panel and panel["sale"].any():
        found["flags"] = regular_prices(panel, "flags", sale_threshold=sale_threshold)
    found["posted"] = panel.assign(regular_price=panel["price"])
    return score_prices(found, truth).sort_values("wrong", kind="stable")


@checked
def score_prices(found: Found, truth: str = "stated_regular") -> Result:
    """Results of `regular_prices` on one panel, against its column `truth`. A blank is the price.

    `wrong` is the share of rows off by over 2%, and `too_high` the share over 2% too high.
    `changes` is the number of regular changes over the true number. `gap` is `wrong` less that of
    the first result, with its 95% interval in `gap_low` and `gap_high`.
    """
    first = next(iter(found.values()))
    require(first, truth)
    index = index_series(first)
    order = slice(None) if index.order is None else index.order
    product = pd.factorize(index.keys["product"])[0][index.series]
    true = np.where(index.values(truth) > 0, index.values(truth), index.values("price"))

    def changes(regular: np.ndarray) -> int:
        moves = np.abs(np.diff(np.log(regular), prepend=0)) > ROUNDING
        return int(moves[index.follows].sum())

    rows, sums = {}, {}
    for name, result in found.items():
        regular = result["regular_price"].to_numpy(float)[order]
        error = regular / true - 1
        wrong = np.abs(error) > WRONG
        sums[name] = np.array([np.bincount(product, wrong), np.bincount(product)])
        rows[name] = {
            "wrong": wrong.mean(),
            "too_high": (error > WRONG).mean(),
            "changes": changes(regular) / changes(true) if changes(true) else np.nan,
        }
    table = _with_gaps(rows, sums, lambda wrong, every: wrong / every)
    meaning = (
        f"A price is wrong if it is off by more than {WRONG:.0%}, and changes is the number of "
        "regular changes over the true number."
    )
    notes = meaning, _gap_note("share of wrong prices", found)
    title = f"Each method against the regular prices in the column {truth}."
    return described(table, first, title, {**SCORES, "gap": ("Gap", ".1%")}, notes=notes)


@checked
def score_flags(found: Found) -> Result:
    """Results of `regular_prices` on one panel: how well `on_sale` agrees with its `sale` column.

    `gap` is Matthews's correlation less that of the first result, with its 95% interval.
    """
    rows, sums = {}, {}
    for name, result in found.items():
        require(result, "sale")
        known = result.dropna(subset="sale")
        flag, called = known["sale"].to_numpy(bool), known["on_sale"].to_numpy()
        if flag.all() or not flag.any():
            raise NotEnoughData("The sale column is the same in every row, so it scores nothing.")
        product = pd.factorize(known["product"])[0]
        sums[name] = np.array(
            [np.bincount(product, x) for x in (flag & called, flag, called, None)]
        )
        both, flags, calls, every = sums[name].sum(axis=1)
        rows[name] = {
            "f1": 2 * both / (flags + calls),
            "matthews": _matthews(both, flags, calls, every),
        }
    table, labels = _with_gaps(rows, sums, _matthews), {**SCORES, "gap": ("Gap", ".3f")}
    notes = (_gap_note("correlation", found),)
    return described(table, result, "Agreement with the promotion flags.", labels, notes=notes)


@checked
def clue_by_clue(panel: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The joint model on prices' moves alone, with each clue in a shop's habits, and with all.

    The results are for `score_prices` or `score_flags`.
    """
    held = [clue for clue in CLUES if clue != "weekdays" or calendar_of(panel).unit == "day"]
    variants = {"Moves alone": [], **{CLUES[x]: [x] for x in held}, "With all of these": held}
    return {
        title: regular_prices(panel, rates=learn_rates(panel, set(held) - set(clues)))
        for title, clues in variants.items()
    }


def _gap_note(score: str, found: Found) -> str:
    first = next(iter(found))
    return (
        f"The gap is the {score} less that of “{LABELS.get(first, first)}”, with a 95% interval "
        "that leaves out one product at a time."
    )


def _matthews(both: Any, flags: Any, calls: Any, every: Any) -> Any:
    spread = np.sqrt(flags * (every - flags) * calls * (every - calls))
    return (every * both - flags * calls) / np.maximum(spread, 1)


def _with_gaps(
    rows: dict[str, dict[str, Any]], sums: dict[str, np.ndarray], score: Callable[..., Any]
) -> pd.DataFrame:
    """Add each `score` less the first one's, with a jackknife interval that leaves out products.

    Each of `sums` is the score's arguments × products.
    """
    first = next(iter(sums.values()))
    beside_first = [pd.DataFrame(np.vstack([each, first]).T) for each in sums.values()]

    def gap(totals: pd.DataFrame) -> pd.DataFrame:
        own, firsts = np.split(totals.to_numpy(float).T, 2)
        return pd.DataFrame({"gap": score(*own) - score(*firsts)}, totals.index)

    tally = pd.concat(beside_first, keys=range(len(sums)), names=["method", PRODUCT])
    gaps = summarise([tally], gap, {"gap": signed}).set_axis(list(rows))
    return pd.DataFrame.from_dict(rows, orient="index").join(gaps).rename_axis("method")
