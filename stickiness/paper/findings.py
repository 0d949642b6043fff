"""Sentences worded from `st.robustness`. One is firm only if it holds in every row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stickiness.report import literal, number, so_many, stated
from stickiness.results import Estimate, Result, described

CLOSE = 1.25  # a level is firm if no method, product or span moves it by more than this factor
TOPICS = {
    "duration": "How long a regular price lasts",
    "kurtosis": "The kurtosis of regular changes",
    "money": "How long money would move output",
    "trend": "Whether regular prices came to change more often",
    "hazard_slope": "Whether an old price is likelier to change than a new one",
    "state_dependence": "Whether a price that is out of line is likelier to change",
    "pass_through": "Whether lasting changes in cost reach the regular price",
}
LEVELS = {
    "duration": "A regular price lasts {} {unit}s",
    "kurtosis": "The kurtosis of regular changes is {}",
    "money": "A shock to money would move output for {} {unit}s",
}
DIRECTIONS = {  # below the value of no effect, and above it
    "trend": (
        "Regular prices came to change less often",
        "Regular prices came to change more often",
    ),
    "hazard_slope": (
        "Old prices change less often than new",
        "Old prices change more often than new",
    ),
    "state_dependence": (
        "A price that is out of line is less likely to change",
        "A price that is out of line is more likely to change",
    ),
    "pass_through": (
        "Regular prices move against lasting changes in cost",
        "Lasting changes in cost reach the regular price",
    ),
}
MEASURES = {
    "trend": "The frequency in the last {steps} {unit}s is {} times that in the first",
    "hazard_slope": "The older half of prices change {} times as often as the average",
    "state_dependence": "Prices at the widest gaps from {guide} change {} times as often as the average",
    "pass_through": "In the long run, the regular price moves by {} of a lasting change in cost",
}


@dataclass(frozen=True)
class Finding:
    """One finding's rows of a robustness table."""

    table: Result
    name: str

    @property
    def lead(self) -> Estimate:
        return self.table.pick(self.name, self.table.about.details["lead"])

    @property
    def rows(self) -> pd.DataFrame:
        return self.table.loc[self.name]

    @property
    def estimates(self) -> pd.Series:
        """Every method's, and the lead's without its most influential product and span."""
        left_out = self.rows.iloc[0][["without_product", "without_span"]].astype(float)
        return pd.concat([self.rows["estimate"], left_out]).dropna()

    @property
    def verdict(self) -> str:
        """A direction is firm if every interval shows it, and leans if every estimate does."""
        lead, null = self.lead, self.table.about.details["nulls"][self.name]
        if not (lead.low < lead.high and np.isfinite(lead.estimate)):
            return "untested"
        if null is None:
            ratios = self.estimates / lead.estimate
            return "firm" if ratios.between(1 / CLOSE, CLOSE).all() else "depends"
        if (self.estimates.min() - null) * (self.estimates.max() - null) <= 0:
            return "unclear"
        return "firm" if self.clear == len(self.rows) else "leans" if self.clear else "unclear"

    @property
    def clear(self) -> int:
        """How many methods' intervals lie on the lead's side of no effect."""
        null = self.table.about.details["nulls"][self.name]
        above = self.lead.estimate > null
        return int((self.rows["low"] > null if above else self.rows["high"] < null).sum())

    def worded(self, template: str, value: str) -> str:
        about = self.table.about
        return template.format(value, **{**about.details, "unit": about.unit})

    def span(self, values: pd.Series) -> str:
        ends = (number(x, self.lead.spec) for x in (values.min(), values.max()))
        return " to ".join(dict.fromkeys(ends))


def claim(table: Result, name: str) -> str:
    """The finding in one sentence, no firmer than the table allows."""
    found = Finding(table, name)
    verdict = found.verdict
    if name in LEVELS:
        if found.lead.estimate == np.inf:
            return "No regular price changes in these data."
        firm = f"about {number(found.lead)}"
        value = firm if verdict == "firm" else found.span(found.estimates)
        why = ", depending on the method and the sample" * (verdict == "depends")
        return f"{found.worded(LEVELS[name], value)}{why}."
    if verdict in ("unclear", "untested"):
        return f"These data cannot tell {TOPICS[name][0].lower()}{TOPICS[name][1:]}."
    direction = DIRECTIONS[name][bool(found.lead.estimate > table.about.details["nulls"][name])]
    return f"{direction}{', though not clearly so under every method' * (verdict == 'leans')}."


def evidence(table: Result, name: str) -> str:
    """The lead estimate, the range over methods, and what one product or span does to it."""
    found = Finding(table, name)
    template = (LEVELS | MEASURES)[name]
    said = [f"{found.worded(template, stated(found.lead))} by the method that we lead with."]
    methods = (
        f"The {len(found.rows)} ways of measuring it give {found.span(found.rows['estimate'])}"
    )
    if name in DIRECTIONS and found.verdict != "untested":
        methods += f", and {found.clear or 'none'} of them put it clearly on that side of no effect"
    said.append(f"{methods}.")
    first, spec = found.rows.iloc[0], found.lead.spec
    if pd.notna(first["without_product"]):
        without = number(first["without_product"], spec)
        said.append(f"Without {literal(first['product'])} it is {without}.")
    if pd.notna(first["without_span"]):
        times = f"{number(first['start'])} to {number(first['end'])}"
        said.append(f"Without the prices of {times} it is {number(first['without_span'], spec)}.")
    return " ".join(said)


def listed(table: Result, with_evidence: bool = False) -> str:
    """Every finding as an item of a list."""
    names = table.index.unique("finding")
    if with_evidence:
        return "\n".join(f"- **{claim(table, x)}** {evidence(table, x)}" for x in names)
    return "\n".join(f"- {claim(table, name)}" for name in names)


def overview(table: Result) -> str:
    """How many of the findings survive."""
    verdicts = [Finding(table, name).verdict for name in table.index.unique("finding")]
    if set(verdicts) == {"untested"}:
        return "These data give no intervals, so we can test no finding."
    ways = len(table.index.unique("method"))
    firm = verdicts.count("firm")
    return (
        f"We measure each finding in {ways} ways, and leave out each product and span of time. "
        f"{so_many(firm, len(verdicts), 'finding').capitalize()} hold{'s' * (firm < 2)} throughout."
    )


def headlines(table: Result) -> dict[str, Estimate]:
    """The lead estimates, for a rerun or a sweep to compare."""
    names = table.index.unique("finding")
    return {table.about.label(name): Finding(table, name).lead for name in names}


def summary(table: Result) -> Result:
    """A row for each finding: the lead estimate, how far it moves, and the verdict."""
    words = {
        "firm": "Holds throughout",
        "leans": "Same sign throughout",
        "depends": "A range only",
        "unclear": "Cannot tell",
        "untested": "No interval",
    }
    rows = {}
    for name in table.index.unique("finding"):
        found = Finding(table, name)
        first, estimates = found.rows.iloc[0], found.rows["estimate"]
        rows[name] = {
            **first[["estimate", "low", "high"]],
            "least": estimates.min(),
            "most": estimates.max(),
            **first[["without_product", "without_span"]],
            "verdict": words[found.verdict],
        }
    labels = {
        "estimate": "Lead estimate",
        "least": "Least method",
        "most": "Most",
        "without_product": "Less a product",
        "without_span": "Less a span",
        "verdict": "Verdict",
    }
    return described(
        pd.DataFrame.from_dict(rows, "index").rename_axis("finding"),
        table,
        "The findings: the range over methods, and the lead estimate without the product or the "
        "span of time that moves it most.",
        {**table.about.labels, **labels},
    )
