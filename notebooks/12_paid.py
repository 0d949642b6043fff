# %% [markdown]
# # What shoppers pay {#sec-paid}
#
# **How much less than the posted price do households pay, and how do they do it?**

# %%
import pandas as pd

import stickiness as st
from stickiness.paper import journey
from stickiness.report import number, show, stated, verdict

show.setup()

# %% tags=["parameters"]
# Parameters
trips = None  # files of purchase lines, or a DataFrame. None: Complete Journey
trip_reading = {}  # keywords of st.choice.read_purchases, such as {"date_order": "dmy"}
anonymise = False

# %% [markdown]
# A sticky shelf price need not mean a sticky price paid, since shoppers choose when, what and where
# to buy. Let $P$ be a product's mean posted price over a quarter, and $r$ its price in one week
# over $P$. Let $R$ be that week's mean $r$ over the products that a household buys in the category,
# weighted by how much it buys of each in all the data. For a purchase at the price $p$,
#
# $$\frac{p}{P} - 1 = \underbrace{(R - 1)}_{\text{timing}} + \underbrace{(r - R)}_{\text{brands}}
# + \underbrace{(p / P - r)}_{\text{stores}}.$$ {#eq-paid}
#
# The household bought in a week when its usual products were cheap, it chose the cheap one among
# them, and it found a store below that week's mean. We weight each purchase by its value at $P$, so
# the parts add up exactly. A product is compared only with itself: a move to a brand that is always
# cheaper is no saving here. The intervals leave out households and quarters.
#
# The parts are accounts, and do not prove that anybody switched. A household that stocks up on each
# of two brands in its own sale has some of that counted under *brands*. And *stores* holds any gap
# from the week's mean, such as a store that is always cheap, a coupon, or a discount for buying
# several.

# %% [markdown] tags=["lesson"]
# A household buys two juices equally. This week one is 30% below its mean price and the other is at
# it, so $R$ is 0.85. It buys the first, at a store that charges the mean. Of its saving of 30%,
# half is timing and half is the choice of brand.

# %%
with show.if_possible("That takes purchase lines of products that are bought in most weeks."):
    lines = journey.purchases(trips, trip_reading, anonymise)
    paid = st.sales.paid_and_posted(lines)
    gap, timing, brands, shops = (paid.pick(x) for x in ("gap", "timing", "brands", "stores"))
    quarters = st.sales.paid_and_posted(lines, every="quarter")
    show.table("paid-split", journey.with_quarters(paid, quarters))
    where = "Complete Journey" if trips is None else "these purchases"
    show.answer(
        f"In {where}, prices paid differ from the mean posted price by "
        f"{stated(gap)}. We count {number(timing)} to when households buy, {number(brands)} to "
        f"which brand, and {number(shops)} to where and on what terms.",
        {"Prices paid less posted": gap},
    )
    show.keep(paid_gap=gap)

# %% [markdown]
# We see a price only when someone pays it. A product's dear weeks are the likeliest to be missing,
# so the gap may be understated. And where only one store shows a price, it counts as that
# week's, so the part of stores may be too. Products that are bought every week suffer less
# from both.

# %%
with show.if_possible():
    lines = journey.purchases(trips, trip_reading, anonymise)
    weekly = st.sales.paid_and_posted(lines, min_coverage=1)
    show.text(
        f"For those the gap is {stated(weekly.pick('gap'))}, of which "
        f"{stated(weekly.pick('timing'))} is timing and {stated(weekly.pick('stores'))} is stores."
    )

# %%
with show.if_possible():
    lines = journey.purchases(trips, trip_reading, anonymise)
    by_income = st.sales.paid_and_posted(lines, "income_group")
    by_income = by_income[by_income.index.notna()].rename_axis("Income (thousands)")
    show.table("paid-by-income", by_income, "Prices paid, for households whose income is known.")
    more = journey.first_less_last(by_income, "gap")
    finding = verdict(more, "saves less than", "saves more than", "cannot be told from")
    show.answer(f"The poorest group {finding} the richest: their gaps differ by {stated(more)}.")

# %% [markdown] tags=["exercise"]
# **1.** One product costs 2 in three weeks and 1 in the fourth. A household buys one unit in each
# of the dear weeks and five in the cheap one. Put its gap in `saving`.

# %% tags=["solution"]
price, units = pd.Series([2, 2, 2, 1]), pd.Series([1, 1, 1, 5])
saving = price @ units / (price.mean() * units.sum()) - 1  # answer
show.text(f"It pays {-saving:.0%} less than the mean posted price, all of it by timing.")
