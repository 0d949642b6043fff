"""What the paper says of the ridge regressions, from the result of `lagged_ridge`."""

from stickiness.report.prose import compare
from stickiness.results import Result


def against_the_thesis(errors: Result) -> str:
    tests = errors.groupby(["target", "lags"])["test"].min()
    price, cost = tests["price"], tests["cost"]
    helps = compare(price.iloc[-1], price.iloc[0], "raises", "lowers", "leaves")
    easier = compare(
        round(price.min(), 1), round(cost.min(), 1), "worse than", "better than", "about as well as"
    )
    return (
        "The thesis finds that more lags lower the error, and that costs predict prices better "
        f"than prices predict costs. Here, going from no lag to {price.index[-1]} {helps} the best "
        f"test error for prices, from {price.iloc[0]:.2f} to {price.iloc[-1]:.2f}. Costs predict "
        f"prices {easier} prices predict costs ({price.min():.2f} against {cost.min():.2f})."
    )


def against_rivals(errors: Result) -> tuple[str, dict[str, float]]:
    """The chapter's answer, and its headline."""
    best = errors.query("target == 'price'").nsmallest(1, "test").iloc[0]
    fares = compare(best.test, best.own_lag, "worse than", "better than", "as well as")
    answer = (
        f"Out of sample, all costs together predict a price {fares} its own last value does (mean "
        f"squared error {best.test:.2f} against {best.own_lag:.2f}, or {best.no_change:.2f} for no "
        "change)."
    )
    return answer, {"Ridge error over no-change error": best.test / best.no_change}
