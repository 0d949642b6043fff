# %% [markdown]
# # What sales do {#sec-sales}
#
# **If regular prices are sticky, do sales do the adjusting?**

# %%
import stickiness as st
from stickiness.paper import findings, sales
from stickiness.report import number, show, stated, verdict

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
every = None
kurtosis_trim = "scaled"
counting = {}  # keywords of st.robustness, such as {"weight_by_revenue": True}
regular_method = None
filtering = {}  # keywords of st.regular_prices, such as {"sale_threshold": 0.05}
rules = "default"
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
pool_stores = False
seed = 0

# %%
panel = st.read_prices(data, pool_stores=pool_stores, **reading)
regular = st.regular_prices(panel, regular_method, seed=seed, rules=rules, **dividing, **filtering)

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
sold = st.sales.sale_facts(regular, intervals=True)
show.table("on-sale", sold)
show.keep(unit=sold.about.unit, on_sale=sold.pick("times_on_sale"))
show.answer(*sales.what_was_paid(sold))
with show.if_possible():
    show.keep(revenue_on_sale=sold.pick("revenue_on_sale"))
    show.text(
        f"The mean sale takes {number(sold.pick('depth'))} off. The posted discount is "
        f"{stated(sold.pick('posted_discount'))}, and the paid discount is "
        f"{stated(sold.pick('paid_discount'))}. Counting every product's units alike, "
        f"{stated(sold.pick('units_on_sale'))} sell on sale."
    )

# %%
others = st.regular.every_method(panel, seed=seed, rules=rules, **dividing, **filtering)
shares = [rows["on_sale"].mean() for rows in others.values()]
show.text(
    f"From prices alone, methods put {min(shares):.0%} to {max(shares):.0%} of prices on sale."
)

# %%
with show.if_possible():
    show.figure("paid", st.sales.sale_facts(regular, every=every or "auto", intervals=True))

# %% [markdown] tags=["exercise"]
# **1.** Simulate a shop where quantity has an elasticity of −3 to the price on sale. What `share`
# of its volume sells on sale?

# %% tags=["solution"]
shop = st.regular.simulate_prices(products=30, spikes=0, noise=0, seed=seed)
shop = shop.assign(regular_price=shop["true_regular"], on_sale=shop["sale"])
shop["quantity"] = (shop["price"] / shop["regular_price"]) ** -3
share = st.sales.sale_facts(shop)["units_on_sale"].item()  # answer
show.text(f"Sales are {shop['on_sale'].mean():.0%} of prices and {share:.0%} of units.")

# %% [markdown]
# ## How a change in cost reaches the shelf
#
# *Pass-through* is the per cent change in price that goes with a 1% change in cost (@sec-costs).
# But costs have sales of their own, when a supplier funds a promotion. So we fill each dip in cost
# shorter than a quarter, and call what remains the *lasting* cost. We regress a year's change in
# log price on the changes in lasting cost during that year, grouped by their age, and on the change
# in the *temporary* rest. Shorter data get a shorter span. An effect for each time takes out what
# all products share, so a fall in the whole market's costs is no part of the evidence.
#
# Since $\ln p = \ln r + \ln(p/r)$, we can run the same regression on each part, and the two
# results add up exactly to that of the posted price. At a retailer that they study, @anderson2015
# find that a rise in wholesale cost comes through regular prices alone. Our figures are
# associations. Where a supplier cuts its price for a promotion that both sides have planned, cost
# and price fall together, and neither is a response to the other.

# %%
with show.if_possible():
    split = st.costs.lasting_pass_through(regular)
    show.table("split-pass-through", split)
    show.text(sales.which_part(split, "long_run", "By our method, a lasting change in cost"))
    show.text(sales.which_part(split, "temporary", "A temporary one"))

# %%
with show.if_possible():
    table = st.robustness(regular, kurtosis_trim=kurtosis_trim, **counting)
    show.text(findings.evidence(table, "pass_through"))
    show.answer(*findings.answer(table, "pass_through"))

# %% [markdown] tags=["exercise"]
# **2.** In the simulated shop, let the supplier pay for half of each discount, and let costs not
# otherwise move. What pass-through would a regression on posted prices find? Call it `found`.

# %% tags=["solution"]
funded = shop.assign(cost=(shop["price"] / shop["regular_price"]) ** 0.5)
found = st.costs.pass_through(funded, max_lag=0)["total"].item()  # answer
lasting = st.costs.pass_through(funded, "regular_price", max_lag=0).pick("total")
show.text(
    f"It finds {found:.1f}, of which {number(lasting, '.1f')} is in the regular price. The shop "
    "never responds to a cost: it only runs promotions."
)

# %% [markdown]
# ## How quantities respond
#
# An *elasticity* is the per cent change in quantity that goes with a 1% change in price. We give
# the regular price and the discount one each:
#
# $$\ln \mathrm{E}\, q_{it} = a_i + b_t + \beta \ln r_{it} + \gamma \ln (p_{it}/r_{it})
# + \delta_1 A^1_{it} + \delta_2 A^2_{it}.$$ {#eq-demand}
#
# The *fixed effects* $a_i$ and $b_t$ take out whatever is constant in a series, and whatever all
# series share at one time. $A^k$ is 1 if the series' last sale was $k$ steps ago. If shoppers stock
# up during a sale, they buy less just after it, and $\delta$ is negative: the *dip*. We fit the
# mean of the quantity, as a Poisson regression does, so that times with no units count too.
#
# These too are associations, and not demand curves. A sale comes with a display and an
# advertisement, which $\gamma$ takes the credit for. It also draws buyers from the next brand, so
# the shop as a whole gains less than the product does. A positive elasticity cannot be a response
# of demand. It arises where prices follow demand, or where a price is an average that moves with
# who is buying.

# %%
with show.if_possible():
    demand = st.sales.demand(regular)
    show.table("demand", demand)
    on_sale, at_regular = demand.pick("discount", "change"), demand.pick("regular_price", "change")
    after = demand.pick("after_1", "change")
    show.keep(bought_on_sale=on_sale, bought_at_regular=at_regular, bought_after=after)
    dip = verdict(after, "the opposite of a dip", "a dip", "which is no clear dip")
    show.text(
        f"In the {demand.about.unit} after a sale, quantity differs from normal by "
        f"{stated(after)}, {dip}."
    )
    show.answer(
        f"A 10% cut goes with a change in quantity of {number(on_sale)} if it is a sale, and of "
        f"{number(at_regular)} if it is in the regular price.",
        {"Elasticity of quantity to a sale price": demand.pick("discount")},
    )
