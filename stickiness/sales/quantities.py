"""How the quantity sold goes with the regular price and with sales."""

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.panel.series import SeriesIndex, require
from stickiness.regular.facts.pairs import find_changes, logs, run_lengths
from stickiness.regular.names import method_note
from stickiness.results import Labels, Result, described
from stickiness.sums.jackknife import overall
from stickiness.sums.regression import least_squares, less_effects, poisson

SLOW = 0.05  # the share of its times at which a slow seller sells a single unit
LABELS: Labels = {
    "estimate": ("Coefficient", ".2f"),
    "change": ("Change in units", "+.0%"),
    "regular_price": "Regular price 10% lower, β",
    "discount": "On sale at 10% off, γ",
}
STEP = "A 10% cut multiplies units by 0.9 to the power of β or γ, and a past sale by exp(δ)."


@checked
def demand(
    regular: pd.DataFrame,
    *,
    after: NonNegativeInt = 2,
    seed: p.Seed = 0,
    fact_draws: p.FactDraws = 500,
) -> Result:
    """How quantity goes with the regular price, with a discount, and with a sale just past.

        log E qᵢₜ = aᵢ + bₜ + β log rᵢₜ + γ log(pᵢₜ / rᵢₜ) + Σₖ δₖ (a sale ended k steps ago)

    for posted p, regular r, series i and k = 1 … `after`. Poisson pseudo-likelihood fits it, so a
    time with no units counts. The rows `regular_price` (β) and `discount` (γ) are elasticities.
    `after_1` and so on (δ) are negative if there is a dip. `change` is what each means for units.
    A term that does not vary has no row.

    These are associations, not demand curves. Sales come with displays and advertising, and prices
    are set with an eye on demand. `regular` comes from `regular_prices`. `seed` has no effect.
    """
    require(regular, "regular_price", "on_sale", "quantity")
    found = find_changes(regular)
    index, units = found.index, found.index.values("quantity")
    usual = logs(index.values("regular_price"))
    since_sale = run_lengths(index.values("on_sale") == 0)
    terms = {"regular_price": usual, "discount": logs(index.paid()) - usual}
    terms |= {f"after_{k}": since_sale == k for k in range(1, after + 1)}

    hidden = _hide_their_zeros(index, units)
    usable = (run_lengths(found.paired) >= after) & np.isfinite(usual) & (units >= 0) & ~hidden
    for group in index.series, index.step:  # an effect alone explains a group that sells nothing
        usable &= np.bincount(group, usable & (units > 0))[group] > 0
    rows = np.flatnonzero(usable)
    (series, sellers), (time, times) = (pd.factorize(x[rows]) for x in (index.series, index.step))
    if len(rows) <= len(sellers) + len(times) + len(terms):
        raise NotEnoughData("Too few series are sold at the same times to estimate demand.")

    x = less_effects([term[rows] for term in terms.values()], series, time, np.ones(len(rows)))
    varies = x.std(axis=1) > 1e-6
    x, names = x[varies], pd.Index(terms)[varies]
    if not varies.any() or np.linalg.matrix_rank(x @ x.T) < len(names):
        raise NotEnoughData("Prices vary too little, within series and times, to estimate demand.")
    x, y = poisson(series, time, x, units[rows])
    tally, solve = least_squares(index, rows, dict(zip(names, x, strict=True)), {"units": y})
    table = overall([tally], solve).loc["units"].rename_axis("term")
    change = np.expm1(table.mul(np.where(names.str.startswith("after"), 1, np.log(0.9)), axis=0))
    table["change"] = change["estimate"]
    table[["change_low", "change_high"]] = np.sort(change[["low", "high"]])

    notes = [STEP, method_note(regular, averaged=False)]
    if left_out := hidden[index.offsets[:-1]].sum():
        notes.append(f"Left out: {left_out:,} slow series with no row when nothing sold.")
    labels = {f"after_{k}": f"{{Unit}} {k} after a sale, δ" for k in range(1, after + 1)}
    title = "How quantities go with prices, with 95% intervals."
    return described(table, regular, title, {**LABELS, **labels}, notes=tuple(notes))


def _hide_their_zeros(index: SeriesIndex, units: np.ndarray) -> np.ndarray:
    """The rows of slow sellers, if the data lack the times at which those sold nothing.

    Till data do, and the price at such a time is lost too. For Poisson counts, however mixed, an
    elasticity then shrinks by the share of the remaining times that have a single unit.
    """
    series, sold = index.series, pd.Series(units).where(units > 0)
    in_smallest = sold / sold.groupby(series).transform("min")  # a unit may be 64 ounces
    is_count = ~((in_smallest - in_smallest.round()).abs() > 1e-6).groupby(series).transform("any")
    slow = (is_count & ((in_smallest == 1).groupby(series).transform("mean") > SLOW)).to_numpy()
    gaps = (~index.follows & (np.diff(series, prepend=-1) == 0)) | np.isnan(units)
    hidden = slow & (gaps[slow].sum() > 10 * (units[slow] == 0).sum())
    if sold[hidden].sum() > sold.sum() / 2:
        raise NotEnoughData(
            "Most series sell so few units that a missing row may be a time with none, which would "
            "bias an elasticity. Add those rows, with the shelf price and a quantity of 0, or set "
            "pool_stores=true."
        )
    return hidden
