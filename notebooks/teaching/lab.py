# %% [markdown]
# # From a sale filter to the effect of money {#sec-lab}
#
# **How long does a price last, and what does that say about monetary policy?**
#
# In 90 minutes you will take sales out of real prices by hand, measure how sticky the rest is, turn
# that into the effect of money on output, and try to overturn your result. You need a little
# pandas. The prices are of orange juice at Dominick's, a Chicago chain, from the Kilts Center for
# Marketing at Chicago Booth [@montgomery1997].
#
# | Minutes | Part |
# |---|---|
# | 0 to 10 | Run the first cell, and look at a price |
# | 10 to 30 | Write a sale filter (exercise 1) |
# | 30 to 45 | How long does a price last? (2 and 3) |
# | 45 to 55 | Does the filter matter? (4) |
# | 55 to 75 | From prices to money (5 and 6) |
# | 75 to 90 | Try to overturn it (7), and discuss |

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.report import listing, show

show.setup()
panel = st.read_prices("orange-juice")
filters = ["closing", "kehoe_midrigan", "v_shaped_b", "quarterly_mode"]
regular = {name: st.regular_prices(panel, name) for name in filters}
prices = panel.query("product == '5' and store == '32'").set_index("time")["price"]
prices.plot(drawstyle="steps-post", ylabel="Dollars an ounce", title="Minute Maid, one store")

# %% [markdown]
# ## A sale filter
#
# This price moves in most weeks, yet it keeps coming back to a level that seldom moves. That level
# is the *regular price*, and a dip below it is a *sale*. The data do not say which is which.
#
# One rule is a *closing*. First replace each price by the highest in the 13 weeks around it, which
# fills the dips but also widens the peaks. Then replace each of those by the lowest in the 13 weeks
# around it, which narrows the peaks again.

# %% [markdown] tags=["exercise"]
# **1.** Compute `closed`, the closing of `prices`. Start from `prices.rolling(**window)`. Then
# plot it over the prices. Where do you disagree with it?

# %% tags=["solution"]
window = {"window": 13, "center": True, "min_periods": 1}
closed = prices.rolling(**window).max().rolling(**window).min()  # answer
show.text(
    f"The price is over 2% below its closing in {(prices < 0.98 * closed).mean():.0%} of weeks."
)

# %% [markdown]
# ## How long does a price last?
#
# The *frequency* $f$ is the share of pairs of neighbouring prices that differ. If changes arrive at
# a constant rate $\lambda$, the chance of none in a week is $e^{-\lambda} = 1 - f$. A price then
# lasts $1 / \lambda = -1 / \ln(1 - f)$ weeks on average: its *implied duration*.

# %% [markdown] tags=["exercise"]
# **2.** Compute `posted_f` and `regular_f`, the frequencies of `prices` and of `closed`. Mind the
# first week, which has no neighbour before it.

# %% tags=["solution"]
posted_f = (np.diff(prices) != 0).mean()  # answer
regular_f = (np.diff(closed) != 0).mean()  # answer
show.text(
    f"The posted price changes in {posted_f:.0%} of weeks, and the regular in {regular_f:.0%}."
)

# %% [markdown] tags=["exercise"]
# **3.** Compute `life`, the implied duration of this regular price in weeks.

# %% tags=["solution"]
life = -1 / np.log(1 - regular_f)  # answer
show.text(f"It lasts {life:.1f} weeks, and the posted price {-1 / np.log(1 - posted_f):.1f}.")

# %% [markdown]
# ## Does the filter matter?
#
# The package does the same for every product and store, and adds 95% intervals.

# %%
facts = st.regular.price_facts(regular["closing"], "regular_price", intervals=True)
show.table("lab-facts", facts.only("frequency", "duration", "size", "kurtosis"))

# %% [markdown] tags=["exercise"]
# **4.** `regular` holds the results of four filters; @kehoe2015, for one, take the commonest price
# nearby. Make `lives`, a list of the implied duration under each, in the order of `filters`. Is
# their spread wider than the interval above?

# %% tags=["solution"]
tables = [st.regular.price_facts(regular[name], "regular_price") for name in filters]
lives = [table["duration"].item() for table in tables]  # answer
show.text(f"In weeks, they give {listing(f'{weeks:.1f}' for weeks in lives)}.")

# %% [markdown]
# ## From prices to money
#
# Money rises by 1%, and every firm would like to raise its price by 1%. Until it has, money buys
# more and output is high. The *effect* of money is the sum of output over time, as a multiple of
# the shock, so it is a number of weeks. Let a random share $f$ of firms change price each week.
# Output after $t$ weeks is then the share still waiting, $(1 - f)^t$.

# %% [markdown] tags=["exercise"]
# **5.** Compute `random_effect`, the sum of that share over weeks 1 to 1,000.

# %% tags=["solution"]
f, weeks = facts["frequency"].item(), np.arange(1, 1001)
random_effect = ((1 - f) ** weeks).sum()  # answer
show.text(f"It is {random_effect:.1f} weeks, which is $1/f - 1$.")

# %% [markdown]
# But the firms that move may be those whose prices are most wrong. Then the price level catches up
# sooner, and changes are more alike in size. *Kurtosis* measures how unlike they are: it is 6 if
# firms are picked at random, and 1 if every change has the same size. @alvarez2016 show that in
# many models the effect is about kurtosis $/ \, (6 f)$.

# %% [markdown] tags=["exercise"]
# **6.** Compute `effect` by that formula, from `facts`. Why does it differ from `random_effect`?

# %% tags=["solution"]
effect = facts["kurtosis"].item() / (6 * f)  # answer
show.text(f"It is {effect:.1f} weeks, since kurtosis is {facts['kurtosis'].item():.1f} and not 6.")

# %% [markdown]
# ## Try to overturn it
#
# Kurtosis is a fourth power, so a few large changes can decide it. A referee will ask whether your
# result survives the loss of one product.

# %% [markdown] tags=["exercise"]
# **7.** `without` has a row of facts for the data less each product. Compute `effects`, the effect
# of money in each row. Then write one sentence on the effect of money that you would defend.

# %% tags=["solution"]
rows = regular["closing"]
others = {name: rows[rows["product"] != name] for name in rows["product"].unique()}
without = pd.concat({k: st.regular.price_facts(x, "regular_price") for k, x in others.items()})
effects = without["kurtosis"] / (6 * without["frequency"])  # answer
show.text(f"Without one product, the effect is {effects.min():.1f} to {effects.max():.1f} weeks.")

# %% [markdown]
# ## To discuss
#
# - Which moved your answer most: the filter, the product left out, or the theory of who changes?
# - Do sales answer a shock to money? What would the effect be if they did?
# - These are a few juices at one chain. What would you need to see before advising a central bank?
#
# `st.robustness(panel)` repeats your last steps for each of the paper's findings and methods.
