"""The exhibits on Complete Journey: its many categories, and what its shoppers pay."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from stickiness import choice
from stickiness.cache import cached
from stickiness.errors import InputError, NotEnoughData
from stickiness.files.sources import EXAMPLES, input_files
from stickiness.paper.examples import gallery
from stickiness.periods import Analysis
from stickiness.regular.scores import WRONG
from stickiness.report import number
from stickiness.results import Estimate, Labels, Result, described

FEWEST_PAIRS = 300  # of neighbouring prices, for a product or a category to be compared
INCOMES = {0: "Under 35", 35: "35 to 75", 75: "75 to 125", 125: "125 or more"}  # $ thousands
SERIES = ["product", "store"]


def spread(groups: Mapping[str, Result]) -> Result:
    """How the frequency differs among the groups of each `price_facts` of two prices."""
    rows = {}
    for name, facts in groups.items():
        large = facts.query("pairs >= @FEWEST_PAIRS")["frequency"].groupby("price", sort=False)
        rows[name] = large.describe(percentiles=[0.1, 0.5, 0.9])[["count", "10%", "50%", "90%"]]
    labels: Labels = {
        **facts.about.labels,
        "count": ("Number", ".0f"),
        "10%": ("10th percentile", ".1%"),
        "50%": ("Median", ".1%"),
        "90%": ("90th percentile", ".1%"),
    }
    source = "; ".join(dict.fromkeys(facts.about.source for facts in groups.values()))
    title = (
        f"The weekly frequency of change, in groups with {FEWEST_PAIRS} pairs of prices or more."
    )
    return described(pd.concat(rows, names=["Across"]), source, title, labels)


def errors_by_sales(found: pd.DataFrame) -> Result:
    """A method's wrong prices, by how much of the time a series is under its stated price."""
    rows = _marked(found)
    bands = pd.cut(rows["on_offer"], [-1, 0.5, 0.75, 1], labels=["seldom", "often", "mostly"])
    table = rows.groupby(bands)["wrong"].agg(["size", "mean", "sum"])
    table[["size", "sum"]] /= table[["size", "sum"]].sum()
    labels = {"size": ("Prices", ".0%"), "mean": ("Wrong", ".0%"), "sum": ("Errors", ".0%")}
    return described(table, found, "Where the errors are.", labels)


def typical_errors(found: pd.DataFrame) -> Result:
    """The series at the 25th, 70th and 90th percentiles of the share of weeks on offer."""
    rows = _marked(found)
    ranked = rows.drop_duplicates(SERIES).sort_values("on_offer", kind="stable")
    picked = ranked.take([int(share * len(ranked)) for share in (0.25, 0.7, 0.9)])
    panels = {
        f"On offer in {row['on_offer']:.0%} of weeks": rows.merge(row[SERIES].to_frame().T)
        for _, row in picked.iterrows()
    }
    title = (
        "The joint model against the stated price, in the series at the 25th, 70th and 90th "
        "percentiles of time on offer."
    )
    alt = "Three price series, each with its stated regular price and the model's."
    return gallery(panels, found, title, alt, "methods")


def _marked(found: pd.DataFrame) -> pd.DataFrame:
    stated = found["stated_regular"]
    rows = found.assign(on_offer=found["price"] < (1 - WRONG) * stated)
    rows["on_offer"] = rows.groupby(SERIES)["on_offer"].transform("mean")
    return rows.assign(wrong=(found["regular_price"] / stated - 1).abs() > WRONG)


def kinds(fit: Analysis, line: float) -> pd.Series:
    """The shares of products whose periods are all lines, all clouds or mixed (Hua 2017, §5.1).

    A period is a line if the s.d. of its log price is under `line`. `by_chance` is the share that
    would be mixed if each period were a line with one probability, whatever its product.
    """
    rows = fit.prices
    is_line = np.log(rows["price"]).groupby([rows["product"], rows["period"]]).std(ddof=0) < line
    lines, periods = is_line.groupby("product").mean(), is_line.groupby("product").size()
    chance = 1 - is_line.mean() ** periods - (1 - is_line.mean()) ** periods
    shares = pd.DataFrame({"lines": lines == 1, "clouds": lines == 0, "mixed": lines % 1 > 0})
    return shares.assign(by_chance=chance).mean()


def ratios(ways: Mapping[str, Result]) -> Result:
    """The ratio from each of several results of `sectors`."""
    table = pd.concat(ways, names=["Measured on"]).xs("ratio", level="effect")
    title = "The effect of money with five sectors, over that with one. Intervals are 95%."
    source = next(iter(ways.values())).about.source
    return described(table, source, title, {"estimate": ("Ratio", ".2f")})


def changed_after(panel: pd.DataFrame, column: str, weeks: int) -> float:
    """The share of prices that differ from their series' price so many weeks before."""
    earlier = panel.assign(time=panel["time"] + pd.Timedelta(weeks=weeks))
    both = panel.merge(earlier[[*SERIES, "time", column]], on=[*SERIES, "time"])
    return (both[f"{column}_x"] != both[f"{column}_y"]).mean()


def purchases(trips: Any, reading: Mapping[str, Any], anonymise: bool) -> pd.DataFrame:
    """The user's purchase lines, or else Complete Journey's with each known `income_group`."""
    if trips is None:
        return _own_purchases()
    try:
        spelling = {x: reading[x] for x in reading.keys() - {"choice_sets", "most_stores"}}
        lines = choice.read_purchases(trips, **spelling)
    except InputError as reason:  # a panel of trips suits the other chapters
        raise NotEnoughData("The trips are not purchase lines with products.") from reason
    return lines.drop(columns="income_group", errors="ignore") if anonymise else lines


@cached
def _own_purchases() -> pd.DataFrame:
    files = input_files("complete-journey")
    people = pd.read_parquet(files[0].with_name("demographics.parquet"))
    thousands = people["income"].str.extract(r"(\d+)")[0].astype(int)
    group = pd.cut(thousands, [*INCOMES, np.inf], right=False, labels=list(INCOMES.values()))
    lines = choice.read_purchases(files).query("date < '2018'")  # a few run past midnight
    households = group.set_axis(people["household_id"].astype(str))
    lines["income_group"] = households.reindex(lines["household"]).array
    lines.attrs["source"] = EXAMPLES["complete-journey"]
    return lines


def with_quarters(paid: Result, quarters: Result) -> Result:
    """The overall split of prices paid, above that of each quarter."""
    named = quarters.set_axis([f"From {number(start)}" for start in quarters.index])
    table = pd.concat([paid, named]).rename_axis("Purchases")
    return described(table, paid, paid.about.title, paid.about.labels)


def first_less_last(table: Result, measure: str) -> Estimate:
    """The gap between two rows. Its interval adds their variances, and so is on the safe side."""
    first, last = (table.iloc[[row]].pick(measure) for row in (0, -1))
    gap = first.estimate - last.estimate
    reach = np.hypot(first.high - first.estimate, last.high - last.estimate)
    return Estimate(gap, gap - reach, gap + reach, first.spec)
