"""The facts that `st.regular` offers. A lazy stub can only name its own package's modules."""

from stickiness.facts.changes import hazard
from stickiness.facts.frequency import fact_intervals, price_facts

__all__ = ["fact_intervals", "hazard", "price_facts"]
