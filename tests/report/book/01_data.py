# %% [markdown]
# # Data {#sec-data}
#
# **What is sold?**

# %%
import stickiness as st
from stickiness.panel.series import require
from stickiness.plots.basic import bars
from stickiness.report import literal, show

# %% tags=["parameters"]
# Parameters
data = "orange-juice"
reading = {}
min_coverage = 0.8

# %%
panel = st.read_prices(data, **reading)
sample = st.panel.select_series(panel, min_coverage=min_coverage)
means = sample.groupby("product")["price"].mean()
names = "; ".join(map(literal, means.index))
show.answer(f"We sell {names}.", {"Mean price": means.mean()})
show.table("means", means.to_frame(), f"Prices of {names}.")
show.figure(
    "means",
    bars(means, "Price"),
    f"Bars for {names}.",
    alt="Bars.",
    source=panel,
    single_series=True,
)
with show.if_possible():
    require(sample, "cost")
