# %% [markdown]
# # What sales do {#sec-sales}
#
# **If regular prices are sticky, do sales do the adjusting?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.paper.estimates import side_by_side, stated, verdict
from stickiness.plots.facts import Curves, band, bands
from stickiness.regular import LABELS, simulate_prices
from stickiness.report import count, number, show
from stickiness.sums.cells import usual_period

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
max_lag = 6
every = None
fact_draws = 500
regular_method = None
filtering = {}  # keywords of st.regular_prices, such as {"sale_threshold": 0.05}
rules = "default"
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
selecting = {}  # keywords of st.panel.select_series, such as {"pool_stores": True}
seed = 0

# %%
panel = st.read_prices(data, **reading)
everything = st.panel.select_series(panel, **selecting | {"min_coverage": 0, "min_prices": 1})
calendar = st.panel.calendar_of(panel)
unit, times = calendar.noun, calendar.span(pd.Index(panel["time"]))

# %%
lead = regular_method or st.regular.lead_method(everything).method
finding = {"rules": rules, **dividing, **filtering}
regular = st.regular_prices(everything, lead, **finding)

# %% [markdown]
# A posted price $p$ is a regular price $r$ less a *discount*, $1 - p/r$, which is zero unless a
# sale is on. A shop can respond to its costs through either, and shoppers can respond to either.
# If sales do the work, a sticky regular price may matter less than it seems.
#
# ## What was posted and what was paid
#
# The *posted* discount is the plain mean over all prices. The *paid* discount weights each price by
# what was bought at it, so it is what shoppers saved.

# %% [markdown] tags=["lesson"]
# A carton costs 2 for three weeks and sells 10 a week. In the fourth it costs 1 and sells 70. The
# posted discount is 50%/4 = 12.5%. But shoppers paid 130 for cartons worth 200 at the regular
# price, so the paid discount is 35%.

# %%
period = every or usual_period(calendar, len(times))
overall = st.sales.sale_facts(regular, intervals=True)
over_time = st.sales.sale_facts(regular, every=period, intervals=True)

# %%
note = f" Regular prices: {LABELS[lead]}."
discounts = {"Posted": "posted_discount", "Paid": "paid_discount"}
shares = {"Posted": "times_on_sale", "Paid": "revenue_on_sale"}
sold = {name: band(overall, name).iloc[0] for name in overall}
has_sales, has_units = overall["times_on_sale"].item() > 0, "units_on_sale" in overall
if has_sales and len(over_time) > 1:
    xlabel = "" if isinstance(times, pd.DatetimeIndex) else unit.capitalize()
    panels = [
        Curves({k: band(over_time, x) for k, x in names.items() if x in over_time}, xlabel, ylabel)
        for ylabel, names in {"Share on sale": shares, "Mean discount": discounts}.items()
    ]
    show.figure(
        "paid",
        bands(*panels),
        f"Sales in each {st.panel.Calendar.named(period).noun}, with 95% intervals. "
        f"*Posted* counts prices{', and *paid* counts money' if has_units else ''}.{note}",
        alt="Lines over time of the share on sale and of the mean discount.",
        source=panel,
        numbers=over_time,
    )
show.keep(unit=unit, on_sale=sold["times_on_sale"], revenue_on_sale=sold.get("revenue_on_sale"))
if not has_sales:
    show.answer("We find no sale in these data.")
elif has_units:
    units = sold["units_on_sale"]
    in_units = (
        "The share of units that sell on sale turns on too few products to be stated."
        if units["high"] - units["low"] > 0.9
        else f"Counting every product's units alike, {stated(units, '.0%')} sell on sale."
    )
    show.text(
        f"The mean sale takes {overall['depth'].item():.0%} off. The posted discount is "
        f"{stated(sold['posted_discount'], '.1%')}, and the paid discount is "
        f"{stated(sold['paid_discount'], '.1%')}. {in_units}"
    )
    show.answer(
        f"Sales are {sold['times_on_sale']['estimate']:.0%} of posted prices, and bring in "
        f"{stated(sold['revenue_on_sale'], '.0%')} of revenue.",
        {"Share of revenue from sales": sold["revenue_on_sale"]["estimate"]},
    )
else:
    show.text("The data have no quantities, so they do not show what was paid.")
    show.answer(
        f"Sales are {stated(sold['times_on_sale'], '.0%')} of posted prices, and take "
        f"{overall['depth'].item():.0%} off on average."
    )

# %% [markdown]
# ## How a change in cost reaches the shelf
#
# *Pass-through* is the per cent change in price that goes with a 1% change in cost (@sec-costs). We
# find it by regressing the change in log price on current and earlier changes in log cost, and
# adding up the coefficients. Since $\ln p = \ln r + \ln(p/r)$, we can run the same regression on
# each part, and the two results add up exactly to that of the posted price. At a retailer that they
# study, @anderson2015 find that a rise in wholesale cost comes through regular prices alone.

# %%
split = None
with show.if_possible():
    split = st.costs.split_pass_through(regular, max_lag=max_lag, fact_draws=fact_draws, seed=seed)

# %%
if split is not None:
    names = {"posted": "Posted price", "regular": "Regular price", "sales": "Sales"}
    totals = {title: band(split.loc[part], "total") for part, title in names.items()}
    axes = f"{unit.capitalize()}s since the change in cost", "Total pass-through"
    show.figure(
        "split-pass-through",
        bands(Curves(totals, *axes, percent=False)),
        f"Pass-through to the posted price and to its two parts, with 95% intervals.{note}",
        alt="Three lines of total pass-through against the lag.",
        source=panel,
        numbers=split,
    )
    posted, lasting, passing = (curve.iloc[-1] for curve in totals.values())
    show.keep(to_posted=posted, to_regular=lasting, to_sales=passing)
    show.text(
        f"After {count(max_lag, unit)}, sales account for {stated(passing, '.2f')} and regular "
        f"prices for {stated(lasting, '.2f')}. That is an association. Where a supplier cuts its "
        "price for a promotion that both sides have planned, cost and price fall together, and "
        "neither is a response to the other."
    )
    show.answer(
        f"Of a 1% rise in cost, {number(posted['estimate'], '.2f')}% shows in the posted price "
        f"after {count(max_lag, unit)}, and {number(lasting['estimate'], '.2f')}% in the regular "
        "price.",
        {"Total pass-through to the regular price": lasting["estimate"]},
    )

# %% [markdown]
# ## How quantities respond
#
# An *elasticity* is the per cent change in quantity that goes with a 1% change in price. We give
# the regular price and the discount one each:
#
# $$\ln q_{it} = a_i + b_t + \beta \ln r_{it} + \gamma \ln (p_{it}/r_{it})
# + \delta_1 A^1_{it} + \delta_2 A^2_{it} + e_{it}.$$ {#eq-demand}
#
# The *fixed effects* $a_i$ and $b_t$ take out whatever is constant in a series, and whatever all
# series share at one time. $A^k$ is 1 if the series' last sale was $k$ steps ago. If shoppers stock
# up during a sale, they buy less just after it, and $\delta$ is negative: the *dip*.
#
# These too are associations, and not demand curves. A sale comes with a display and an
# advertisement, which $\gamma$ takes the credit for. It also draws buyers from the next brand, so
# the shop as a whole gains less than the product does.

# %%
demand = None
with show.if_possible():
    demand = st.sales.demand(regular, fact_draws=fact_draws, seed=seed)

# %%
if demand is not None:
    rows = {
        "regular_price": ("Elasticity to the regular price, β", ".2f"),
        "discount": ("Elasticity to the price on sale, γ", ".2f"),
        "after_1": (f"Log quantity one {unit} after a sale, δ₁", ".2f"),
        "after_2": (f"Log quantity two {unit}s after a sale, δ₂", ".2f"),
    }
    show.table(
        "demand",
        side_by_side({"Estimate": demand}, rows, "Term"),
        f"How quantities go with prices, with 95% intervals.{note}",
        source=panel,
        numbers=demand,
    )
if demand is not None and demand["estimate"].notna().all():
    by_regular, by_sale = (number(0.9**x - 1, "+.0%") for x in demand["estimate"].iloc[:2])
    after = demand.loc["after_1"]
    to_cut = (0.9**demand - 1).rename(columns={"low": "high", "high": "low"})
    show.keep(bought_on_sale=to_cut.loc["discount"], bought_at_regular=to_cut.loc["regular_price"])
    show.keep(bought_after=np.expm1(after))
    dip = verdict(after, "the opposite of a dip", "a dip", "which is no clear dip")
    show.text(
        f"In the {unit} after a sale, quantity differs from normal by "
        f"{stated(np.expm1(after), '.0%')}, {dip}."
    )
    if (demand["estimate"].iloc[:2] > 0).any():
        show.text(
            "A positive elasticity cannot be a response of demand. It arises where prices follow "
            "demand, or where a price is an average that moves with who is buying."
        )
    show.answer(
        f"A 10% cut goes with a change in quantity of {by_sale} if it is a sale, and of "
        f"{by_regular} if it is in the regular price.",
        {"Elasticity of quantity to a sale price": demand.loc["discount", "estimate"]},
    )

# %% [markdown]
# ## Are the later modes sales?
#
# The prices that recur within a period are its *modes*, ranked from the commonest (@sec-modes).
# @hua2017 conjectures that those after the first are sale prices. We can now check.

# %%
analysis = st.analyze(panel, rules=rules, **selecting, **dividing)
modes = st.facts.reference.sales_by_mode(analysis.prices, regular)

# %%
if has_sales and "2" in modes.index:
    show.table(
        "modes-and-sales",
        modes.rename_axis("Mode"),
        f"What the prices at each mode are. Above regular means by over 2%.{note}",
        formats=".0%",
        source=panel,
    )
    second = modes.loc["2", "A sale"]
    show.text(
        f"Sales are {modes.loc['1', 'A sale']:.0%} of the prices at a first mode and {second:.0%} "
        f"of those at a second, so here the conjecture holds for "
        f"{'most' if second > 0.5 else 'half or fewer'} of the second modes' prices."
    )
else:
    show.text("There is no sale, or no second mode, to check it on.")

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Simulate a shop whose supplier pays for half of each discount, and whose costs do not
# otherwise move. What pass-through would a regression on posted prices find?

# %% tags=["solution"]
shop = simulate_prices(products=30, spikes=0, noise=0, seed=seed)
shop["regular_price"] = shop["true_regular"]
shop["cost"] = (shop["price"] / shop["regular_price"]) ** 0.5
parts = st.costs.split_pass_through(shop, max_lag=0)["total"].droplevel("lag")
show.text(
    f"It finds {parts['posted']:.1f}, of which {number(parts['regular'], '.1f')} is in the regular "
    "price. The shop never responds to a cost: it only runs promotions."
)

# %% [markdown] tags=["exercise"]
# **2.** In that shop, let quantity have an elasticity of −3 to the price on sale. How much of its
# volume sells on sale?

# %% tags=["solution"]
shop["quantity"] = (shop["price"] / shop["regular_price"]) ** -3
bought = st.sales.sale_facts(shop.assign(on_sale=shop["sale"])).iloc[0]
show.text(
    f"Sales are {bought['times_on_sale']:.0%} of prices and {bought['units_on_sale']:.0%} of units."
)
