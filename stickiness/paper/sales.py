"""What the paper says of sales."""

from stickiness.report.prose import number, stated
from stickiness.results import Estimate, Result


def what_was_paid(sold: Result) -> tuple[str, dict[str, Estimate]]:
    """The chapter's answer from `sale_facts`, and its headline."""
    times = sold.pick("times_on_sale")
    if times.estimate == 0:
        return "We find no sale in these data.", {}
    if "revenue_on_sale" not in sold:
        depth = number(sold.pick("depth"))
        return f"Sales are {stated(times)} of posted prices, and take {depth} off on average.", {}
    revenue = sold.pick("revenue_on_sale")
    answer = f"Sales are {number(times)} of prices, and bring in {stated(revenue)} of revenue."
    return answer, {"Share of revenue from sales": revenue}


def which_part(split: Result, cost: str, subject: str) -> str:
    """Through which part a change in cost reaches the shelf, where the intervals lie apart."""
    regular, sales = split.pick("regular", cost), split.pick("sales", cost)
    if sales.low > max(regular.high, 0):
        finding = "It reaches the shelf mainly through sales."
    elif regular.low > max(sales.high, 0):
        finding = "It reaches the shelf mainly through regular prices."
    else:
        finding = "These intervals do not settle which matters more."
    parts = f"{stated(regular)} to regular prices and {stated(sales)} to sales"
    return f"{subject} passes {parts}. {finding}"
