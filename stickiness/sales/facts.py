"""How much is sold on sale, and at what discount."""

import numpy as np
import pandas as pd

from stickiness.checks import checked
from stickiness.panel.calendars import Calendar
from stickiness.panel.series import index_series, require
from stickiness.regular.names import method_note
from stickiness.results import Labels, Result, described
from stickiness.sums.cells import By, Cells, row_labels, usual_period
from stickiness.sums.jackknife import share, signed, summarise

LABELS: Labels = {
    "all": "All series",
    "times_on_sale": ("Prices on sale", ".0%"),
    "depth": ("Mean depth of a sale", ".0%"),
    "posted_discount": ("Posted discount", ".1%"),
    "units_on_sale": ("Units sold on sale", ".0%"),
    "revenue_on_sale": ("Revenue from sales", ".0%"),
    "paid_discount": ("Paid discount", ".1%"),
}
CURVES = {
    "Share on sale": ["times_on_sale", "revenue_on_sale"],
    "Mean discount": ["posted_discount", "paid_discount"],
}


@checked
def sale_facts(
    regular: pd.DataFrame, by: By = None, *, every: str | None = None, intervals: bool = False
) -> Result:
    """How much is sold on sale, and what shoppers paid beside what was posted.

        times_on_sale     the share of prices that are sales
        depth             their mean discount, 1 − p / r, for posted p and regular r
        posted_discount   the mean of 1 − p / r over all prices
        units_on_sale     the share of quantity q sold on sale
        revenue_on_sale   the share of p q
        paid_discount     1 − Σ p q / Σ r q: what shoppers saved on what they bought

    The last three need quantities. A calendar coarser than the data's own hides which units sold on
    sale, so it gives only the last. `regular` comes from `regular_prices`, and the other arguments
    are as in `price_facts`.
    """
    require(regular, "regular_price", "on_sale")
    index = index_series(regular)
    price, usual, sale = (index.values(name) for name in ("price", "regular_price", "on_sale"))
    discount = 1 - price / usual
    # Each fact is one sum over another.
    ratios = {
        "times_on_sale": (sale, None),
        "depth": (sale * discount, sale),
        "posted_discount": (discount, None),
    }
    if "quantity" in regular and regular["quantity"].notna().any():
        units = np.nan_to_num(index.values("quantity"))
        if "unit_value" not in regular:
            ratios["units_on_sale"] = sale * units, units
            ratios["revenue_on_sale"] = sale * price * units, price * units
        ratios["paid_discount"] = np.nan_to_num(usual - index.paid()) * units, usual * units
    if every == "auto":
        every = usual_period(index.calendar, len(index.times))
    cells = Cells(row_labels(index, by, every))
    sides = [cells.tally({name: pair[side] for name, pair in ratios.items()}) for side in (0, 1)]
    tally = pd.concat(sides, axis=1, keys=["above", "below"])
    scales = {name: signed if name.endswith("discount") else share for name in ratios}
    table = summarise([tally], lambda x: x["above"] / x["below"], scales if intervals else None)
    when = f" in each {Calendar.named(every).noun}" if every else ""
    title = f"Sales{when}{', with 95% intervals' if intervals else ''}."
    result = described(table, regular, title, LABELS, notes=(method_note(regular, averaged=False),))
    return result.with_curves(CURVES) if every else result.but(across=None if by else "series")
