"""The facts that `st.regular` offers. A lazy stub can only name its own package's modules."""

from stickiness.facts.changes.durations import durations
from stickiness.facts.changes.frequency import compare_facts, fact_intervals, price_facts
from stickiness.facts.changes.habits import price_endings, synchronisation, uniform_pricing
from stickiness.facts.changes.hazards import gap_hazard, hazard
from stickiness.facts.changes.margins import inflation_margins, margin_shares
from stickiness.facts.seasons import seasonal_products

__all__ = [
    "compare_facts",
    "durations",
    "fact_intervals",
    "gap_hazard",
    "hazard",
    "inflation_margins",
    "margin_shares",
    "price_endings",
    "price_facts",
    "seasonal_products",
    "synchronisation",
    "uniform_pricing",
]
