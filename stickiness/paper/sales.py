"""What the paper says of sales."""

from stickiness.report.prose import number, stated
from stickiness.results import Result


def what_was_paid(sold: Result) -> tuple[str, dict[str, float]]:
    """The chapter's answer from `sale_facts`, and its headline."""
    times = sold.pick("times_on_sale")
    if times.estimate == 0:
        return "We find no sale in these data.", {}
    if "revenue_on_sale" not in sold:
        depth = number(sold.pick("depth"))
        return f"Sales are {stated(times)} of posted prices, and take {depth} off on average.", {}
    revenue = sold.pick("revenue_on_sale")
    answer = f"Sales are {number(times)} of prices, and bring in {stated(revenue)} of revenue."
    return answer, {"Share of revenue from sales": revenue.estimate}
