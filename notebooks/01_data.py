# %% [markdown]
# # The data {#sec-data}
#
# **What do the prices look like, and does the most common price describe them?**

# %%
import numpy as np

import stickiness as st
from stickiness.paper import origins
from stickiness.report import count, listing, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
pool_stores = False
min_coverage = 0.8
min_prices = 2

# %%
panel = st.read_prices(data, **reading)
sample = st.panel.select_series(
    panel, pool_stores=pool_stores, min_coverage=min_coverage, min_prices=min_prices
)
summary = st.facts.series_summary(sample)
studied, unit = count(len(summary), "series", "series"), summary.about.unit

# %% [markdown]
# ## From rows to series
#
# A *series* is the price of one product in one store, or in all stores together if they are pooled.
# Scanner data seldom record the label on the shelf. They record what was taken and how much was
# sold, so a price is often an average. We too combine any rows $r$ that share a series $i$ and a
# time $t$ into a *unit value*, revenue over quantity:
#
# $$p_{it} = \frac{\sum_r p_r q_r}{\sum_r q_r},$$ {#eq-unit-value}
#
# and costs alike. A unit value can move when no label has, as when more shoppers use a coupon.
#
# We never fill a gap with a price. Counts of price changes use every series. Cutting a series into
# periods needs more of it, so for that we *study* only those with `min_prices` prices or more,
# which cover `min_coverage` of their life. (Names in this type are parameters; @sec-run has their
# values.)

# %%
show.text(origins.introduction(panel))
show.keep(unit=unit, extent=origins.extent(panel), origin=origins.origin(panel))
show.keep(products=panel["product"].nunique())
complete = (summary["observed"] == panel["time"].nunique()).sum()
show.text(f"We study {studied}. Keeping only those with no gap would leave {complete:,}.")
ledger = st.panel.ledger(sample)
if len(ledger) > 2:
    show.table("ledger", ledger, "What became of each row and series on the way to our sample.")
with show.if_possible():
    drift = origins.drift(panel)
    show.text(origins.one_history(drift))
    show.keep(price_drift=drift.pick("price").estimate)

# %% [markdown] tags=["exercise"]
# **1.** A label says 2.00 for three weeks. Of 100 buyers a week, 10, then 30, then 20 use a coupon
# worth 0.50. What do the data show? Put the three prices in `paid`.

# %% tags=["solution"]
paid = 2 - 0.5 * np.array([10, 30, 20]) / 100  # answer
show.text(f"Unit values of {listing(f'{x:.2f}' for x in paid)}: two changes that nobody made.")

# %% [markdown] tags=["exercise"]
# **2.** How many series would we study if we asked for more of their life to be covered? Put the
# numbers for 50%, 90% and 100% in `kept`.

# %% tags=["solution"]
unselected = st.panel.select_series(panel, pool_stores=pool_stores, min_coverage=0)
coverage = st.facts.series_summary(unselected).eval("observed / life")
kept = {share: (coverage >= share).sum() for share in (0.5, 0.9, 1.0)}  # answer
show.text(f"We would study {listing(f'{n:,} at {share:.0%}' for share, n in kept.items())}.")

# %% [markdown]
# ## Levels and dispersion
#
# A series' mean price is its revenue over its quantity, or a plain mean where there are no
# quantities. Its *markup* is its mean price over its mean cost, less one. Its *mode* is its most
# common price, to the cent. If prices seldom changed, the mode would be charged nearly all the
# time, and this paper could stop here. @fig-series has the distribution of each.

# %%
show.text(origins.one_price(summary))
at_mode = summary["mode_share"].median()
show.answer(
    f"The data are {origins.extent(panel)}, and we study {studied}. The median series is at its "
    f"most common price in {at_mode:.0%} of {unit}s.",
    {"Median share of time at the mode": at_mode},
)
