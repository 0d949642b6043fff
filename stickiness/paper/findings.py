"""Sentences worded from `st.robustness`. One is firm only if it holds in every row."""

import numpy as np
import pandas as pd

from stickiness.report import literal, number, so_many, stated
from stickiness.results import Estimate, Result, described

CLOSE = 1.25  # a level is firm if no method, product or span moves it by more than this factor
LEVELS = {
    "duration": "A regular price lasts {} {unit}s",
    "kurtosis": "Kurtosis, or how unequal the sizes of regular changes are, is {}",
    "money": "In an economy that priced like this, the effect of money on output would add up to "
    "{} {unit}s at full strength",
}
# A claim, and the word that completes it below the value of no effect, or above it.
DIRECTIONS = {
    "trend": ("regular prices came to change {} often", "less", "more"),
    "hazard_slope": ("old prices change {} often than new ones", "less", "more"),
    "state_dependence": ("a price that is out of line is {} likely to change", "less", "more"),
    "pass_through": ("regular prices move {} lasting changes in cost", "against", "with"),
}
MEASURES = {
    "trend": "The frequency in the last {steps} {unit}s is {} times that in the first",
    "hazard_slope": "The older half of prices change {} times as often as the average",
    "state_dependence": "The fifth of prices that are furthest out of line with {guide} change {} "
    "times as often as the average",
    "pass_through": "In the long run, the regular price takes up {} of a lasting change in cost",
}
LEFT_OUT = {"without_product": "Without a product", "without_span": "Without a span"}
VERDICTS = {
    "firm": "Firm",
    "leans": "Same sign throughout",
    "range": "A range only",
    "contested": "The method decides",
    "unclear": "Cannot tell",
    "untested": "No interval",
}


class Finding:
    """One finding's rows of a robustness table."""

    def __init__(self, table: Result, name: str) -> None:
        self.about, self.name = table.about, name
        self.lead = table.pick(name, self.about.details["lead"])
        self.rows, self.null = table.loc[name], self.about.details["nulls"][name]
        # Every method's: of all the data, and without its most influential product and span.
        self.estimates = self.rows[["estimate", *LEFT_OUT]].melt()["value"].dropna()

    @property
    def clear(self) -> tuple[int, int]:
        """How many methods' intervals lie below no effect, and how many above it."""
        return (self.rows["high"] < self.null).sum(), (self.rows["low"] > self.null).sum()

    @property
    def verdict(self) -> str:
        """A direction is firm if every interval shows it, and leans if every estimate does."""
        lead, estimates = self.lead, self.estimates
        if not (lead.low < lead.high and np.isfinite(lead.estimate)):
            return "untested"
        if self.null is None:
            is_close = (estimates / lead.estimate).between(1 / CLOSE, CLOSE).all()
            return "firm" if is_close else "range"
        if all(self.clear):
            return "contested"
        if estimates.min() <= self.null <= estimates.max() or not any(self.clear):
            return "unclear"
        return "firm" if sum(self.clear) == len(self.rows) else "leans"

    def worded(self, template: str, value: str) -> str:
        return template.format(value, **self.about.details, unit=self.about.unit)


def answer(table: Result, name: str) -> tuple[str, dict[str, Estimate]]:
    """The `claim` and its headline, for `show.answer`."""
    return claim(table, name), headlines(table.only(name))


def claim(table: Result, name: str) -> str:
    """The finding in one sentence, no firmer than the table allows."""
    found = Finding(table, name)
    if name in LEVELS:
        return _level(found)
    template, below, above = DIRECTIONS[name]
    that = template.format(above if found.lead.estimate > found.null else below)
    whether = template.format(f"{above} or {below}")
    match found.verdict:
        case "firm":
            return f"{that.capitalize()}."
        case "leans":
            clear = f"{sum(found.clear)} of the {len(found.rows)} methods"
            return f"Every method suggests that {that}. That is clear under only {clear}."
        case "contested":
            return f"The way of removing sales decides whether {whether}."
    return f"These data cannot tell whether {whether}."


def _level(found: Finding) -> str:
    if found.lead.estimate == np.inf:
        return "No regular price changes in these data."
    if found.verdict == "firm":
        return f"{found.worded(LEVELS[found.name], f'about {number(found.lead)}')}."
    least, most = (number(x, found.lead.spec) for x in found.estimates.agg(["min", "max"]))
    ours = found.worded(LEVELS[found.name], stated(found.lead))
    others = f" by our method. Other methods and samples give {least} to {most}"
    return f"{ours}{others if least != most else ''}."


def evidence(table: Result, name: str) -> str:
    """Our estimate, and its `influence`."""
    found = Finding(table, name)
    measured = found.worded((LEVELS | MEASURES)[name], stated(found.lead))
    return f"By our method, {measured[0].lower()}{measured[1:]}. {influence(table, name)}"


def influence(table: Result, name: str) -> str:
    """What the loss of one product, or of one span of time, does to our estimate."""
    found = Finding(table, name)
    first, spec = found.rows.iloc[0], found.lead.spec
    ends = dict.fromkeys(_when(time, table.about.unit) for time in first[["start", "end"]])
    left_out = {
        "without_product": f"the product that matters most ({literal(first['product'])})",
        "without_span": f"the span that does ({' to '.join(ends)})",
    }
    moved = [
        f"{number(first[column], spec)} without {what}"
        for column, what in left_out.items()
        if np.isfinite(first[column])
    ]
    return f"Our estimate becomes {', and '.join(moved)}." if moved else ""


def _when(time: pd.Timestamp | int, unit: str) -> str:
    if not isinstance(time, pd.Timestamp):
        return f"{unit} {time:.0f}"
    return f"{time:%B %Y}" if unit == "month" else f"{time.day} {time:%B %Y}"


def outlasts(table: Result) -> str:
    """Whether taking out sales lengthens the life of a price under every method."""
    posted, unit = table.about.details["posted"], table.about.unit
    if posted.estimate == np.inf:
        return "No posted price changes either."
    if table.loc["duration", "low"].min() > posted.high:
        lasts = f"which lasts {number(posted)} {unit}s"
        return f"Under every method a regular price clearly outlasts a posted price, {lasts}."
    return f"With sales left in, a price lasts {stated(posted)} {unit}s."


def listed(table: Result, with_evidence: bool = False) -> str:
    """Every finding as an item of a list."""
    items = []
    for name in table.index.unique("finding"):
        parts = [f"- {claim(table, name)}"]
        if with_evidence:
            parts.append(influence(table, name) if name in LEVELS else evidence(table, name))
        if name == "duration":
            parts.append(outlasts(table))
        items.append(" ".join(parts))
    return "\n".join(items)


def overview(table: Result) -> str:
    """How many of the findings survive."""
    verdicts = [Finding(table, name).verdict for name in table.index.unique("finding")]
    if set(verdicts) == {"untested"}:
        return "These data give no intervals, so we can test no finding."
    ways = len(table.index.unique("method"))
    firm = verdicts.count("firm")
    held = so_many(firm, len(verdicts), "measure").capitalize() if firm else "No measure"
    return (
        f"We remove sales in {ways} ways, and leave out each product and span of time. "
        f"{held} {'are' if firm > 1 else 'is'} firm throughout."
    )


def headlines(table: Result) -> dict[str, Estimate]:
    """The lead estimates, for a rerun or a sweep to compare."""
    names = table.index.unique("finding")
    return {table.about.label(name): Finding(table, name).lead for name in names}


def summary(table: Result) -> Result:
    """A row for each finding: the lead estimate, how far it moves, and the verdict."""
    rows = {}
    for name in table.index.unique("finding"):
        found = Finding(table, name)
        first, estimates = found.rows.iloc[0], found.estimates
        reach = {"least": estimates.min(), "most": estimates.max()}
        rows[name] = {**first[["estimate", "low", "high"]], **reach, **first[list(LEFT_OUT)]}
        rows[name]["verdict"] = VERDICTS[found.verdict]
    title = (
        "The findings. Ours is also given without the product, or the span of time, that moves it "
        "most. The least and the most are over all methods, with and without theirs. With sales "
        f"left in, the duration is {stated(table.about.details['posted'])}."
    )
    labels = {**table.about.labels, **LEFT_OUT, "estimate": "Our estimate"}
    frame = pd.DataFrame.from_dict(rows, "index").rename_axis("finding")
    return described(frame, table, title, labels)
