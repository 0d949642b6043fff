"""Score ways to find regular prices against a seller's own labels, with intervals on each gap."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from stickiness.checks import checked
from stickiness.errors import InputError, NotEnoughData, notice
from stickiness.panel.calendars import calendar_of
from stickiness.panel.series import SeriesIndex, index_series, require
from stickiness.periods.statistics import ROUNDING
from stickiness.regular.joint.learning import learn_rates
from stickiness.regular.methods import regular_prices
from stickiness.regular.names import LABELS, METHODS, options_for
from stickiness.results import Labels, Result, described
from stickiness.sums.cells import PRODUCT
from stickiness.sums.jackknife import signed, summarise

Found = Annotated[Mapping[Any, pd.DataFrame], Field(min_length=1)]  # results by name
type Scores = dict[str, np.ndarray]
WRONG = 0.02  # a regular price is wrong if it is off by more than this share
CLUES = {"memory": "With old prices", "digits": "With last digits", "weekdays": "With weekdays"}
SCORES: Labels = {
    **LABELS,
    "wrong": ("Wrong", ".1%"),
    "too_high": ("Too high", ".1%"),
    "changes": ("Changes", ".2f"),
    "f1": ("F1", ".3f"),
    "matthews": ("Matthews", ".3f"),
}


def every_method(panel: pd.DataFrame, **options: Any) -> dict[str, pd.DataFrame]:
    """`regular_prices` by each method that reads prices alone, with the `options` that it takes.

    A method that the data cannot support is left out, with a notice.
    """
    found: dict[str, pd.DataFrame] = {}
    for name in METHODS:
        try:
            found[name] = regular_prices(panel, name, **options_for(name, **options))
        except NotEnoughData as reason:
            notice(f"“{LABELS[name]}” is left out. {reason}")
    return found


def scoreboard(panel: pd.DataFrame, truth: str = "stated_regular", **options: Any) -> Result:
    """Every method against the regular prices in the column `truth`, the best first.

    Each sees prices alone, but for "flags", which is there if the data have a `sale` column.
    `score_prices` describes the columns; gaps are from the joint model.
    """
    require(index_series(panel).rows, truth)
    found = every_method(panel, **options)
    if "sale" in panel and panel["sale"].any():
        found["flags"] = regular_prices(panel, "flags", **options_for("flags", **options))
    found["posted"] = panel.assign(regular_price=panel["price"])
    return score_prices(found, truth).sort_values("wrong", kind="stable")


@checked
def score_prices(found: Found, truth: str = "stated_regular") -> Result:
    """Results of `regular_prices` on one panel, against its column `truth`. A blank is the price.

    `wrong` is the share of rows off by over 2%, and `too_high` the share over 2% too high.
    `changes` is the number of regular changes over the true number. `gap` is `wrong` less that of
    the first result, with its 95% interval in `gap_low` and `gap_high`.
    """
    first, sums = next(iter(found.values())), {}
    for name, result in found.items():
        index = index_series(result)
        true = np.where(index.values(truth) > 0, index.values(truth), index.values("price"))
        product = _products(index.keys, found)
        sums[name] = count_errors(index, index.values("regular_price"), true, product)
    table = _with_gaps(sums, price_scores, "wrong")
    meaning = (
        f"A price is wrong if it is off by more than {WRONG:.0%}, and changes is the number of "
        "regular changes over the true number."
    )
    notes = meaning, _gap_note("share of wrong prices", found)
    title = f"Each method against the regular prices in the column {truth}."
    return described(table, first, title, {**SCORES, "gap": ("Gap", ".1%")}, notes=notes)


def count_errors(
    index: SeriesIndex, regular: np.ndarray, true: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """The arguments of `price_scores` × groups, given the number of each series' group."""
    error, group = regular / true - 1, groups[index.series]
    moves = [
        index.follows & (np.abs(np.diff(x, prepend=0)) > ROUNDING * x) for x in (regular, true)
    ]
    return np.array([np.bincount(group, x) for x in (None, error > WRONG, error < -WRONG, *moves)])


def price_scores(rows: Any, high: Any, low: Any, changes: Any, true_changes: Any) -> Scores:
    ratio = changes / np.where(true_changes > 0, true_changes, np.nan)
    return {"wrong": (high + low) / rows, "too_high": high / rows, "changes": ratio}


@checked
def score_flags(found: Found) -> Result:
    """Results of `regular_prices` on one panel: how well `on_sale` agrees with its `sale` column.

    `gap` is Matthews's correlation less that of the first result, with its 95% interval.
    """
    sums = {}
    for name, result in found.items():
        require(result, "sale")
        known = result.dropna(subset="sale")
        flag, called = known["sale"].to_numpy(bool), known["on_sale"].to_numpy()
        if flag.all() or not flag.any():
            raise NotEnoughData("The sale column is the same in every row, so it scores nothing.")
        product = _products(known, found)
        marks = flag & called, flag, called, None
        sums[name] = np.array([np.bincount(product, x) for x in marks])
    table, labels = _with_gaps(sums, _flag_scores, "matthews"), {**SCORES, "gap": ("Gap", ".3f")}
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


def _products(rows: pd.DataFrame, found: Found) -> np.ndarray:
    """Each row's product, by a number that is the same in all the results, whatever their order."""
    first = next(iter(found.values()))
    number = pd.Index(first["product"].unique()).get_indexer(rows["product"])
    if number.min() < 0 or any(len(each) != len(first) for each in found.values()):
        raise InputError("The results have different rows. Give those of one panel.")
    return number


def _gap_note(score: str, found: Found) -> str:
    first = next(iter(found))
    return (
        f"The gap is the {score} less that of “{LABELS.get(first, first)}”, with a 95% interval "
        "that leaves out one product at a time."
    )


def _flag_scores(both: Any, flags: Any, calls: Any, rows: Any) -> Scores:
    spread = np.sqrt(flags * (rows - flags) * calls * (rows - calls)).clip(1)
    matthews = (rows * both - flags * calls) / spread
    return {"f1": 2 * both / (flags + calls).clip(1), "matthews": matthews}


def _with_gaps(sums: dict[Any, np.ndarray], scores: Callable[..., Scores], by: str) -> pd.DataFrame:
    """The `scores` of each of `sums` (its arguments × products), and the gap from the first."""

    def statistic(totals: pd.DataFrame) -> pd.DataFrame:
        own, firsts = (scores(*half) for half in np.split(totals.to_numpy(float).T, 2))
        return pd.DataFrame(own | {"gap": own[by] - firsts[by]}, totals.index)

    first = next(iter(sums.values()))
    beside_first = [pd.DataFrame(np.vstack([each, first]).T) for each in sums.values()]
    tally = pd.concat(beside_first, keys=range(len(sums)), names=["method", PRODUCT])
    return summarise([tally], statistic, {"gap": signed}).set_axis(list(sums)).rename_axis("method")
