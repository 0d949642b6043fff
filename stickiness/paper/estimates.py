"""The wording of an estimate that is a plain row, as users' copies of the costs appendix have."""

import pandas as pd

from stickiness.report import prose
from stickiness.results import Estimate


def stated(row: pd.Series, spec: str, name: str = "estimate") -> str:
    """'5.4% (4.6% to 6.3%)', from a row that has `name`, `low` and `high`."""
    return prose.stated(Estimate(row[name], row["low"], row["high"]), spec)
