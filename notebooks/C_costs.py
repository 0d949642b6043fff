# %% [markdown]
# # Costs and prices {#sec-costs}
#
# **Do costs predict prices, and how fast does a change in cost reach the shelf?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.plots.thesis import ridge_design
from stickiness.report import count, number, show, stated

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
pool_stores = False
selecting = {}  # keywords of st.panel.select_series, such as {"min_coverage": 0.9}
max_lag = 6
train_share = 0.8
ridge_penalty = 1.0
variance_share = 0.95
max_series = 2000
seed = 0

# %%
panel = st.read_prices(data, pool_stores=pool_stores, **reading)
drawn = st.facts.draw_series(st.panel.select_series(panel, **selecting), max_series, seed)

# %% [markdown]
# ## Pass-through
#
# *Pass-through* is the per cent change in price that goes with a 1% change in cost. It may take
# time, so we regress the change in log price on the current and earlier changes in log cost:
#
# $$\Delta \log p_{it} = a + \sum_{k=0}^{K} \beta_k \, \Delta \log c_{i,t-k} + e_{it}.
# $$ {#eq-pass-through}
#
# The sum $\beta_0 + \dots + \beta_k$ is the total pass-through after $k$ steps.

# %% [markdown] tags=["lesson"]
# Take a shop that passes 60% of any cost change to its price at once, and another 30% one step
# later. With $K = 1$, the regression should give those shares back.

# %% tags=["lesson"]
cost_change = np.array([0, 0.10, 0, 0, -0.05, 0.02, 0, 0])
lagged = np.column_stack([cost_change[1:], cost_change[:-1]])
price_change = lagged @ [0.6, 0.3]
by_hand = np.linalg.lstsq(lagged, price_change)[0]
toy = pd.DataFrame(lagged, columns=["Cost change", "Last step's"]).assign(Price=price_change)
show.table("lag", toy, "Changes in an invented shop, one step a row.", ".1%")
show.text(
    f"Regressing the last column on the other two gives {by_hand[0]:.2f} and {by_hand[1]:.2f}, "
    f"for a total of {by_hand.sum():.2f}."
)

# %% [markdown] tags=["exercise"]
# **1.** Leave out the lagged cost, and call the estimate `alone`. Why is it not the total?

# %% tags=["solution"]
alone = np.linalg.lstsq(lagged[:, :1], price_change)[0][0]  # answer
show.text(
    f"It is {alone:.2f}. Cost changes are nearly uncorrelated with their own lags, so the "
    "regression finds little more than the immediate response."
)

# %% [markdown]
# We fit @eq-pass-through to all series together. The stores of a chain tend to change a product's
# price at the same time, so the independent observations are products, and there may be few. They
# also share a calendar. So our intervals come from leaving out each product, and each span of time,
# as in @sec-facts. They need five products.
#
# The estimates are associations. A manufacturer's discount and the retailer's sale are often agreed
# together. And where cost is derived from the price and a recorded margin, as in the Dominick's
# files, it is the average cost of stock in hand and shares any error in the price.

# %%
with show.if_possible("These data cannot give pass-through."):
    passed = st.costs.pass_through(panel, max_lag=max_lag)
    show.figure("pass-through", passed)
    unit, last = passed.about.unit, passed["lag"].max()
    show.text(
        "A sale that a supplier pays for counts here as pass-through, though no lasting price has "
        "moved. @sec-sales tells the two apart."
    )
    show.answer(
        "A 1% rise in cost goes with a change in the posted price, sales included, of "
        f"{number(passed.pick('effect', 0))}% in the same {unit}. The total pass-through after "
        f"{count(last, unit)} is {stated(passed.pick('total', last))}.",
        {"Total pass-through of cost to price": passed.pick("total", last)},
    )

# %% [markdown]
# ## Predicting every price from every cost
#
# @hua2017 asks a wider question: can the costs of all products predict the prices of all products?
# Turn each series into *z-scores*, by taking off its mean and dividing by its standard deviation.
# Stack the costs at lags $0$ to $k$ in a matrix $X$, put the prices in $Y$, and choose the weights
# $W$ to minimise
#
# $$\lVert WX - Y \rVert^2 + \rho \, \lVert W \rVert^2,$$ {#eq-ridge}
#
# where $\rho$ is `ridge_penalty`. This is a *ridge regression*: the penalty keeps the weights
# small, which matters when there are more series than times. The same is done with prices and costs
# exchanged, and with each side first reduced to its principal components (@sec-components).
#
# We fit on an early *training* span and score on the later *test* span. Unlike the thesis, we take
# z-scores and components from the training span alone, and score every prediction on the series
# themselves. Two rivals ignore costs. One predicts no change. The other shrinks a series' own last
# value towards its mean. A gap takes the series' last value, and is never scored.

# %% tags=["lesson"]
unit = st.panel.calendar_of(panel).noun
design = ridge_design(panel["time"].nunique(), train_share, max_lag, unit)
title = "The design. The prices at one time are predicted from the costs then and just before."
alt = "Two timelines, for costs and prices, each split into a training and a test span."
show.figure("ridge-design", design, title, alt, thesis="4.2")

# %%
with show.if_possible():
    errors = st.costs.lagged_ridge(
        drawn,
        max_lag=max_lag,
        train_share=train_share,
        ridge_penalty=ridge_penalty,
        variance_share=variance_share,
    )
    show.figure("ridge-errors", errors, thesis="5.14")
    best = errors.sort_values("test").groupby("target").first()
    price, cost = best.loc["price"], best.loc["cost"]
    show.text(
        "The thesis finds that more lags lower the error, and that costs predict prices better "
        f"than prices predict costs. Here the least test error is {price.test:.2f} for prices, "
        f"with {count(price.lags, 'lag')}, and {cost.test:.2f} for costs, with "
        f"{count(cost.lags, 'lag')}."
    )
    show.text(
        "The ridge is not told a price's own past, which is all that its rivals know, so the "
        "comparison does not show that costs add nothing. And picking the best ridge after seeing "
        "the test span flatters it."
    )
    show.answer(
        "Out of sample, all costs together predict a price with a mean squared error of "
        f"{price.test:.2f}, against {price.own_lag:.2f} from its own last value.",
        {"Ridge error over no-change error": price.test / price.no_change},
    )

# %% [markdown] tags=["exercise"]
# **2.** The thesis fixes $\rho$ at 1. How does the test error for prices change with the penalty?
# In a simulated shop, put the least test error at penalties of 1, 100 and 10,000 in `least`.

# %% tags=["solution"]
shop = st.regular.simulate_prices(products=60, stores=1, weeks=100, seed=seed)
shop["cost"] = 0.7 * shop["true_regular"]
fits = [st.costs.lagged_ridge(shop, ridge_penalty=rho) for rho in (1, 100, 10_000)]
least = np.array([fit.query("target == 'price'")["test"].min() for fit in fits])  # answer
show.text(f"It is {least[0]:.2f}, {least[1]:.2f} and {least[2]:.2f}.")
