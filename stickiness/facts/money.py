"""What the facts about price changes imply for a shock to money.

Money rises once, by δ, and so does every price that firms would like. Output is money less the
price level. The *effect* is its sum over time, over δ, and so is measured in steps.
"""

import numpy as np
import pandas as pd
from pydantic import PositiveFloat, PositiveInt

from stickiness import parameters as p
from stickiness.checks import checked
from stickiness.errors import NotEnoughData
from stickiness.regular.economies import KURTOSIS, NAMES, RAREST, Economy
from stickiness.regular.facts.frequency import price_facts
from stickiness.results import Result, described
from stickiness.sums.cells import PRODUCT, SPAN, side_by_side
from stickiness.sums.jackknife import overall, positive

FIRM_STEPS = 6_000_000  # the work of one simulation, shared between firms and steps
SECTORS = {
    "one": ("One sector ({unit}s)", ".1f"),
    "many": ("Several sectors ({unit}s)", ".1f"),
    "ratio": ("Ratio", ".2f"),
}


def sufficient_statistic(kurtosis: float, frequency: float) -> float:
    """The effect of a small shock in continuous time (Alvarez, Le Bihan and Lippi 2016).

    It is kurtosis / (6 × changes a step), with a unit elasticity of labour supply.
    """
    return kurtosis / (6 * frequency)


def output_response(economy: Economy, shock: float, seed: int, effort: float = 1) -> pd.Series:
    """Output over δ at each step from the shock, until it first falls to zero.

    It is the difference between two runs with the same draws, one with the shock and one without.
    """
    steps = int(np.ceil(5 / economy.frequency))
    firms = int(effort * FIRM_STEPS / (2 * steps))
    runs = economy.run(firms, steps, seed, [0, shock])
    output = np.array([1 - (prices[1] - prices[0]).mean() / shock for prices in runs])
    return pd.Series(output * np.logical_and.accumulate(output > 0))


@checked
def responses(
    frequency: float,
    size: float,
    shock: p.MoneyShock = 0.01,
    seed: p.Seed = 0,
    effort: PositiveFloat = 1,
) -> Result:
    """`output_response` of each theory, with this frequency and mean size of changes."""
    economies = {pricing: Economy(pricing, frequency, size) for pricing in KURTOSIS}
    outputs = {name: output_response(x, shock, seed, effort) for name, x in economies.items()}
    title = (
        f"Output after a shock of {100 * shock:g}%, where {frequency:.1%} of prices change each "
        f"{{unit}}, by {size:.1%} on average."
    )
    labels = {"step": "{Unit}s since the shock"} | {x: (name, ".0%") for x, name in NAMES.items()}
    table = pd.DataFrame(outputs).rename_axis("step")
    result = described(table, "simulated data", title, labels, unit="step")
    return result.with_curves({"Output, as a share of the shock": list(NAMES)})


def calibrate(facts: Result) -> tuple[float, float]:
    """The frequency and size of an `Economy` with one price's `key_facts`, which never closes."""
    duration, size = facts.pick("duration").estimate, facts.pick("size").estimate
    frequency = -np.expm1(-1 / duration) if duration else 1
    if frequency < RAREST or size > 1:
        raise NotEnoughData("Prices change too seldom, or by too much, to simulate such economies.")
    return frequency, size


@checked
def calibrated(
    facts: Result, shock: p.MoneyShock = 0.01, seed: p.Seed = 0, effort: PositiveFloat = 1
) -> Result:
    """`responses` at the frequency and size in one price's `key_facts`, on its calendar."""
    return responses(*calibrate(facts), shock, seed, effort).but(unit=facts.about.unit)


@checked
def sectors(
    panel: pd.DataFrame, column: str = "price", by: str = "category", count: PositiveInt = 5
) -> Result:
    """The effect with `one` Calvo sector and with `many`, their `ratio`, and 95% intervals.

    With a share wₖ of prices in sector k, the effect is Σ wₖ (1 − fₖ) / fₖ (Carvalho 2006, with no
    links between sectors). One sector has the same overall frequency. Noise in each group's own f
    would inflate that sum. So in each quarter the groups of `by` are sorted into `count` sectors of
    like size, by their frequency in the *other* quarters. That understates the ratio, if anything.

    The intervals leave out each group and each quarter. `about.details` has the ratio "without"
    each of those, and the sectors' "frequencies" and "shares".
    """
    facts = price_facts(panel, column, by=by, every="quarter").query("pairs > 0")
    cells = pd.DataFrame(facts[["pairs", "changes"]]).rename_axis([PRODUCT, SPAN])
    others = cells.groupby(PRODUCT).transform("sum") - cells
    ranked = (others["changes"] / others["pairs"]).dropna().sort_values(kind="stable")
    if min(map(len, ranked.index.remove_unused_levels().levels)) < 2:  # type: ignore[attr-defined]
        raise NotEnoughData(f"Sectors need several values of {by}, each in several quarters.")
    cells = cells.loc[ranked.index]
    pairs = cells["pairs"].groupby(SPAN)
    middle = (pairs.cumsum() - cells["pairs"] / 2) / pairs.transform("sum")
    cells["sector"] = (count * middle).astype(int)
    tally = side_by_side(cells.set_index("sector", append=True), "sector")

    def effects(sums: pd.DataFrame) -> pd.DataFrame:
        seen, changed = sums["pairs"], sums["changes"]
        one = seen.sum(axis=1) / changed.sum(axis=1) - 1
        many = (seen * (seen / changed - 1)).sum(axis=1) / seen.sum(axis=1)
        return pd.DataFrame({"one": one, "many": many, "ratio": many / one})

    total = tally.sum()
    if not total["changes"].all():
        raise NotEnoughData("A sector has no change of price, so its effect has no end in sight.")
    left_out = pd.concat(tally.groupby(level).sum() for level in (PRODUCT, SPAN))
    details = {
        "without": effects(total - left_out)["ratio"],
        "frequencies": total["changes"] / total["pairs"],
        "shares": total["pairs"] / total["pairs"].sum(),
    }
    table = overall([tally], effects, positive).rename_axis("effect")
    title = "The effect of money under Calvo pricing, with one sector and with several."
    return described(table, facts, title, SECTORS, details=details)
