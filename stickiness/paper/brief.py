"""What the brief edition says, to a reader who will not rerun it."""

import pandas as pd

from stickiness.panel import ledger
from stickiness.paper.origins import ORIGINS, extent
from stickiness.regular.names import method_note
from stickiness.report import count, literal, number, stated
from stickiness.results import Result

MOST_STORES = 15  # beyond that, a figure of them says little
GAPS = (
    "If sellers change a price when it has become wrong, those that are furthest out of line "
    "should change most often, and prices as a whole adjust sooner than their frequency suggests."
)


def opening(panel: pd.DataFrame, facts: Result) -> str:
    """The data and the two frequencies, from `fact_intervals` of posted and regular prices."""
    posted, regular = (stated(facts.pick(price, "frequency")) for price in ("posted", "regular"))
    source = literal(facts.about.source.rstrip("."))
    changes = facts.pick("regular", "frequency").estimate > 0
    size = f", by {number(facts.pick('regular', 'size'))} on average" if changes else ""
    return (
        f"We study {extent(panel)}. Source: {source}.\n\nThe price "
        f"that shoppers see, or *posted* price, changes in {posted} of {facts.about.unit}s. Taking "
        f"out temporary sales leaves the *regular* price. By our method, it changes in {regular}"
        f"{size}. Brackets hold 95% intervals. Other methods give other answers, so we claim only "
        "what holds under them too."
    )


def groupings(panel: pd.DataFrame) -> list[str]:
    """The sellers, or else the categories, if there are several."""
    counts = panel.filter(["chain", "store", "category"]).nunique()
    return [x for x, n in counts.items() if n > 1 and (x != "store" or n <= MOST_STORES)][:1]  # type: ignore[misc]


def guide(table: Result) -> str:
    """What the gaps of a robustness table are from, as `gap_hazard` names it."""
    return "cost" if table.about.details["guide"] == "cost" else "rivals"


def method(panel: pd.DataFrame, regular: pd.DataFrame) -> str:
    """What a careful reader asks of the data and the intervals."""
    rows = ledger(panel).groupby("step")["rows"].sum()
    origin = " ".join(ORIGINS.get(panel.attrs.get("source", ""), []))
    dropped = f", and left out {number(rows['dropped'])}" if rows.get("dropped") else ""
    return (
        f"We read {count(rows['read'], 'row')}{dropped}, for {count(len(panel), 'price')}. "
        f"{origin} A change is counted only between neighbouring prices of one product at one "
        f"seller. {literal(method_note(regular))} The *joint model* learns from the prices what a "
        "sale looks like, and each *path* is one history of regular prices that it finds likely."
    )
