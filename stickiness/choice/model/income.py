"""The income that restores a household's location μ after prices rise.

Every store shares one μ, so Σ_c δ_c E[λ_c] is E[λ], which rises with μ. Restoring it means
restoring μ. Income m, spread over stores by their shares, scales every price by E / (E + m), where
E is the household's spending in that period.
"""

import numpy as np

from stickiness.choice.model.arithmetic import exp, fast_kernel, log, span

MOST_INCOME = 10.0  # times spending. A household that needs more has no solution
ENOUGH = 1e-4  # after a Newton step this short, the error is about its square


@fast_kernel
def log_incomes(
    log_shares: np.ndarray, slopes: np.ndarray, log_rises: np.ndarray, first_row: np.ndarray
) -> np.ndarray:
    """t = log(1 + m/E) for each month, or NaN: the root of log Σ δ exp(b (r - t)).

    The sum is over open stores. If every slope b is negative it rises with t and is convex, so that
    Newton's method finds its one root from any start. All months take each step together, so that
    exp runs on several numbers at once.
    """
    months, most = len(first_row) - 1, np.log1p(MOST_INCOME) + 1e-9
    roots, t, seeking = np.zeros(months), np.zeros(months), np.zeros(months, np.bool_)
    for m in range(months):
        flattest, changed, any_open = -np.inf, False, False
        for r in span(first_row[m], first_row[m + 1]):
            flattest = max(flattest, slopes[r])
            changed |= log_rises[r] != 0
            any_open |= log_rises[r] < np.inf
        if changed:
            roots[m], seeking[m] = np.nan, any_open and flattest < 0

    row_t, terms = np.zeros(len(slopes)), np.empty(len(slopes))
    while seeking.any():
        for r in range(len(terms)):
            terms[r] = exp(log_shares[r] + slopes[r] * (log_rises[r] - row_t[r]))
        for m in range(months):
            if not seeking[m]:
                continue
            total = pull = 0.0
            for r in span(first_row[m], first_row[m + 1]):
                total += terms[r]
                pull += terms[r] * slopes[r]
            step = log(total) * total / pull if total > 1e-250 else 1.0
            if abs(step) < ENOUGH:
                roots[m] = t[m] + step
            seeking[m] = abs(step) >= ENOUGH and not (t[m] == most and step > 0)
            t[m] = min(t[m] + step, most)
            for r in span(first_row[m], first_row[m + 1]):
                row_t[r] = t[m]
    return roots
