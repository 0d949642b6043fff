# %% [markdown]
# # Price indices {#sec-indices}
#
# **Did prices as a whole rise or fall, and do sales mislead an index?**

# %%
import pandas as pd

import stickiness as st
from stickiness.paper import indices
from stickiness.report import count, number, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
pool_stores = False

# %%
panel = st.read_prices(data, pool_stores=pool_stores, **reading)

# %% [markdown]
# ## Direct and chained indices
#
# An *index* compares the cost of a basket at time $t$ with its
# cost at time $s$. Laspeyres uses the earlier basket, Paasche the later one, and Fisher takes their
# geometric mean:
#
# $$L_{st} = \frac{\sum_i p_{it} q_{is}}{\sum_i p_{is} q_{is}}, \qquad
# P_{st} = \frac{\sum_i p_{it} q_{it}}{\sum_i p_{is} q_{it}}, \qquad
# F_{st} = \sqrt{L_{st} P_{st}}.$$ {#eq-indices}
#
# Each sum runs over the series sold at both times. Without quantities we use Jevons's index, the
# geometric mean of the price ratios. A *direct* index compares each time with the first. A
# *chained* index multiplies the comparisons of neighbouring times, which lets products come and go.
# But sales can mislead it, so that it ends far from 1 when every price is back where it began.

# %%
with show.if_possible():
    formulas = ["laspeyres", "paasche", "fisher"] if "quantity" in panel else ["jevons"]
    direct = st.indices.index_table(panel, *formulas)
    show.figure("direct", direct, "Direct indices of all series.", thesis="3.3, 3.4")

# %% [markdown] tags=["lesson"]
# Take two goods that both cost 2. Good *a* goes on sale in week 2. Shoppers stock up, and buy less
# of it in week 3.

# %% tags=["lesson"]
shop = pd.DataFrame(
    {
        "product": ["a"] * 4 + ["b"] * 4,
        "time": [1, 2, 3, 4] * 2,
        "price": [2, 1, 2, 2] + [2, 2, 2, 2],
        "quantity": [10, 60, 2, 10] + [10, 10, 10, 10],
        "calendar": "week",
    }
)
toy = shop.pivot(index="time", columns="product", values=["price", "quantity"])
toy.columns = [f"{what.capitalize()} of {good}" for what, good in toy.columns]
toy["Direct Fisher"] = st.indices.index_table(shop, "fisher")
toy["Chained Fisher"] = st.indices.index_table(shop, "fisher", chained=True)
show.table("drift", toy.rename_axis("Week"), "An invented shop.")
show.text(
    "In week 4 every price and quantity is back where it began, yet the chained index is "
    f"{toy['Chained Fisher'].iloc[-1]:.2f}. The cut got more weight than the rise that undid it."
)

# %% [markdown] tags=["exercise"]
# **1.** In the shop with two goods, suppose that nobody stocks up, so that weeks 1 and 3 have
# the same quantities. Does the chained Fisher index still drift? Call its last value `fisher`.

# %% tags=["solution"]
steady = shop.assign(quantity=[10, 60, 10, 10] + [10, 10, 10, 10])
fisher = st.price_index(steady, "fisher", chained=True)["index"].iloc[-1]  # answer
show.text(
    f"It ends at {fisher:.2f}. Fisher's index from one week to the next is the reciprocal of its "
    "index back again, so the links cancel."
)

# %% [markdown] tags=["exercise"]
# **2.** Find the same for the chained Laspeyres index, as `laspeyres`. Why does it drift even then?

# %% tags=["solution"]
laspeyres = st.price_index(steady, "laspeyres", chained=True)["index"].iloc[-1]  # answer
show.text(f"It ends at {laspeyres:.2f}: the cut has an ordinary weight, and the rise the sale's.")

# %% [markdown]
# Such an error is *chain drift*. The *GEKS* index avoids it: it compares two times through every
# possible middle time, and takes the geometric mean [@ivancic2011]. Each new time then revises all
# the earlier values. So statistical offices compute GEKS on a *rolling window*, and splice each
# window onto the last. Ours is thirteen months, or a third of the span if that is less.

# %%
with show.if_possible("These data cannot say."):
    compared = indices.linked(panel)
    show.figure("indices", compared, thesis="3.5")
    chain, *_, free = compared.iloc[-1]
    drift = abs(chain / free - 1)
    span = min(st.panel.calendar_of(panel).steps(13), len(compared) // 2)
    trend = compared.iloc[-span:, -1].mean() / compared.iloc[:span, -1].mean() - 1
    show.text(
        f"By GEKS, prices moved by {number(trend, '+.0%')} from the first "
        f"{count(span, compared.about.unit)} to the last. The chained index ends {drift:.0%} away "
        "from it, so "
        + ("chaining misleads here." if drift > 0.05 else "chain drift is small here.")
    )
    show.answer(
        f"Starting from 1, an index that chains each {compared.about.unit} to the last ends at "
        f"{number(chain, '#.3g')}, and GEKS, which is built not to drift, at "
        f"{number(free, '#.3g')}.",
        {f"{compared.columns[0]} index over GEKS": chain / free},
    )
