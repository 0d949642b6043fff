"""What the facts about price changes imply for a shock to money.

Money rises once, by δ, and so does every price that firms would like. Output is money less the
price level. The *effect* is its sum over time, over δ, and so is measured in steps.
"""

import numpy as np
import pandas as pd

from stickiness.parameters import Parameters
from stickiness.regular.economies import KURTOSIS, RAREST, Economy

SHOCK = Parameters().money_shock
FIRM_STEPS = 6_000_000  # the work of one simulation, shared between firms and steps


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


def responses(
    frequency: float, size: float, shock: float = SHOCK, seed: int = 0, effort: float = 1
) -> pd.DataFrame:
    """`output_response` of each theory, calibrated to these facts. Empty if none can be."""
    if not (frequency >= RAREST and 0 < size <= 1):
        return pd.DataFrame(columns=list(KURTOSIS), dtype=float)
    economies = {pricing: Economy(pricing, frequency, size) for pricing in KURTOSIS}
    return pd.DataFrame({k: output_response(e, shock, seed, effort) for k, e in economies.items()})
