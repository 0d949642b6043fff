"""What sales do: to the prices that shoppers pay, and to the quantities that they buy."""

from typing import Annotated

import numpy as np
import pandas as pd
import pyhdfe
from pydantic import Field

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.panel.calendars import Calendar, place
from stickiness.panel.series import index_series, require
from stickiness.parameters import Parameters
from stickiness.regular.facts.pairs import find_changes, logs, run_lengths
from stickiness.regular.names import method_note
from stickiness.results import Labels, Result, described
from stickiness.sums.bootstrap import WildBootstrap
from stickiness.sums.cells import By, Cells, clusters, row_labels, usual_period
from stickiness.sums.jackknife import summarise
from stickiness.sums.scales import share, signed

LABELS: Labels = {
    "time": "Time",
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

    The last three need quantities. `regular` comes from `regular_prices`, and the other arguments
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
        ratios["units_on_sale"] = sale * units, units
        ratios["revenue_on_sale"] = sale * price * units, price * units
        ratios["paid_discount"] = discount * usual * units, usual * units
    cells = Cells(row_labels(index, by, every))
    sides = [cells.tally({name: pair[side] for name, pair in ratios.items()}) for side in (0, 1)]
    tally = pd.concat(sides, axis=1, keys=["above", "below"])
    scales = {name: signed if name.endswith("discount") else share for name in ratios}
    table = summarise([tally], lambda x: x["above"] / x["below"], scales if intervals else None)
    when = f" in each {Calendar.named(every).noun}" if every else ""
    return described(
        table,
        regular,
        f"Sales{when}{', with 95% intervals' if intervals else ''}.",
        LABELS,
        notes=(method_note(regular, averaged=False),),
        across=None if by or every else "series",
        draw="facts.curves" if every else None,
        alt="Lines over time of the share on sale and of the mean discount.",
        details={"curves": CURVES},
    )


@checked
def sales_over_time(regular: pd.DataFrame, *, every: p.Every = None) -> Result:
    """`sale_facts` in each period, with intervals."""
    require(regular, "time", "regular_price")
    calendar, times, _ = place(regular)
    facts = sale_facts(regular, every=every or usual_period(calendar, len(times)), intervals=True)
    if len(facts) < 2 or not facts["times_on_sale"].any():
        raise NotEnoughData("There is no sale, or only one period, to follow over time.")
    return facts


@checked
def demand(
    regular: pd.DataFrame,
    *,
    after: Annotated[int, Field(ge=0)] = 2,
    seed: p.Seed = 0,
    fact_draws: p.FactDraws = 500,
) -> Result:
    """How log quantity goes with the regular price, with a discount, and with a sale just past.

        log qᵢₜ = aᵢ + bₜ + β log rᵢₜ + γ log(pᵢₜ / rᵢₜ) + Σₖ δₖ (a sale ended k steps ago) + eᵢₜ

    for posted p, regular r, series i and k = 1 … `after`. The rows `regular_price` (β) and
    `discount` (γ) are elasticities. `after_1` and so on (δ) are in logs, and are negative if there
    is a dip. Each has an `estimate`, and a `low` and `high` as in `pass_through`.

    These are associations, not demand curves. Sales come with displays and advertising, and prices
    are set with an eye on demand. `regular` comes from `regular_prices`.
    """
    require(regular, "regular_price", "on_sale", "quantity")
    found = find_changes(regular)
    index, on_sale = found.index, found.index.values("on_sale") > 0
    usual, since_sale = logs(index.values("regular_price")), run_lengths(~on_sale)
    terms = {"regular_price": usual, "discount": found.log_price - usual}
    terms |= {f"after_{k}": since_sale == k for k in range(1, after + 1)}
    data = np.column_stack([logs(index.values("quantity")), *terms.values()])
    rows = np.flatnonzero((run_lengths(found.paired) >= after) & np.isfinite(data).all(axis=1))
    series, times = index.series[rows], index.step[rows]
    if len(rows) <= len(pd.unique(series)) + len(pd.unique(times)) + len(terms):
        raise NotEnoughData("Too few series are sold at the same times to estimate demand.")

    effects = np.column_stack([series, times])
    within = pyhdfe.create(effects, drop_singletons=False, compute_degrees=False).residualize(
        data[rows]
    )
    varies = within[:, 1:].std(axis=0) > 1e-6
    y, x = within[:, 0], within[:, 1:][:, varies]
    if not varies.any() or np.linalg.matrix_rank(x.T @ x) < x.shape[1]:
        raise NotEnoughData("Prices vary too little, within series and times, to estimate demand.")
    fit = WildBootstrap(x, y, clusters(index)[series], seed, Parameters.among(locals()).fact_draws)
    names = pd.Index(terms, name="term")[varies]
    ends = [fit.interval(unit, 0.95) for unit in np.eye(x.shape[1])]
    table = pd.DataFrame(
        np.column_stack([fit.coefficients, ends]), names, ["estimate", "low", "high"]
    )
    return _demand_result(table, regular)


def _demand_result(table: pd.DataFrame, regular: pd.DataFrame) -> Result:
    """The coefficients, beside the change in units that each implies."""
    shift = np.where(table.index.str.startswith("after"), 1, np.log(0.9))
    change = np.expm1(table.mul(shift, axis=0))
    ends = np.sort(change[["low", "high"]])
    table = table.assign(change=change["estimate"], change_low=ends[:, 0], change_high=ends[:, 1])
    labels: Labels = {
        "term": "Term",
        "estimate": ("Coefficient", ".2f"),
        "change": ("Change in units", "+.0%"),
        "regular_price": "Regular price 10% lower, β",
        "discount": "On sale at 10% off, γ",
        **{f"after_{k}": f"{{Unit}} {k} after a sale, δ" for k in range(1, len(table) + 1)},
    }
    step = "A 10% cut multiplies units by 0.9 to the power of β or γ, and a past sale by exp(δ)."
    title = "How quantities go with prices, with 95% intervals."
    return described(table, regular, title, labels, notes=(step, method_note(regular, False)))
