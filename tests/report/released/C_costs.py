# %% [markdown]
# # Costs and prices {#sec-costs}
#
# **Do costs predict prices, and how fast does a change in cost reach the shelf?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.paper.estimates import stated
from stickiness.plots import costs as plots
from stickiness.plots.facts import Curves, band, bands
from stickiness.report import compare, count, number, sampled, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
selecting = {}  # keywords of st.panel.select_series, such as {"min_coverage": 0.9}
max_lag = 6
fact_draws = 500
train_share = 0.8
ridge_penalty = 1.0
variance_share = 0.95
max_series = 2000
seed = 0

# %%
panel = st.read_prices(data, **reading)
sample = st.panel.select_series(panel, **selecting)
everything = st.panel.select_series(panel, **selecting | {"min_coverage": 0, "min_prices": 1})
drawn = st.facts.draw_series(sample, max_series, seed)
calendar = st.panel.calendar_of(panel)
unit, times = calendar.noun, calendar.span(pd.Index(panel["time"]))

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
toy = pd.DataFrame(
    100 * np.vstack([lagged.T, price_change]),
    pd.Index(["Cost change (%)", "Last step's (%)", "Price change (%)"], name="Step"),
    range(1, len(lagged) + 1),
)
show.table("lag", toy, "An invented shop.", ".1f")
show.text(
    f"Regressing the last row on the other two gives {by_hand[0]:.2f} and {by_hand[1]:.2f}, for a "
    f"total of {by_hand.sum():.2f}."
)

# %% [markdown]
# We fit @eq-pass-through to all series together. The stores of a chain tend to change a product's
# price at the same time, so the independent observations are products, and there may be few. Our
# intervals come from a *wild cluster bootstrap* [@cameron2008; @webb2023], which makes new samples
# by multiplying all of a product's residuals by one random number. It needs five products.
#
# The estimates are associations. A manufacturer's discount and the retailer's sale are often agreed
# together. And where cost is derived from the price and a recorded margin, as in the Dominick's
# files, it is the average cost of stock in hand and shares any error in the price.

# %%
passed = None
with show.if_possible():
    passed = st.costs.pass_through(everything, max_lag=max_lag, fact_draws=fact_draws, seed=seed)

# %%
if passed is not None:
    first, last = passed.iloc[0], passed.iloc[-1]
    total = band(passed, "total", "lag")
    axes = f"{unit.capitalize()}s since the change in cost", "Total pass-through"
    show.figure(
        "pass-through",
        bands(Curves({"Total": total}, *axes, percent=False)),
        f"Pass-through to posted prices, with its 95% interval, from {last['changes']:,.0f} "
        f"pairs of prices of {count(last['products'], 'product')}.",
        alt="A line and its interval of total pass-through against the lag.",
        source=panel,
        numbers=passed,
    )
    show.text(
        "A sale that a supplier pays for counts here as pass-through, though no lasting price has "
        "moved. @sec-sales splits this figure into regular prices and sales."
    )
    show.answer(
        "A 1% rise in cost goes with a change in the posted price, sales included, of "
        f"{number(first.effect, '.2f')}% in the same {unit}. The total pass-through after "
        f"{count(last.lag, unit)} is {stated(total.iloc[-1], '.2f')}.",
        {"Total pass-through of cost to price": last.total},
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
# exchanged, and with each side first reduced to its principal components (@sec-primer).
#
# We fit on an early *training* span and score on the later *test* span. Unlike the thesis, we take
# z-scores and components from the training span alone, and score every prediction on the series
# themselves. Two rivals ignore costs. One predicts no change. The other shrinks a series' own last
# value towards its mean. A gap takes the series' last value, and is never scored.

# %% tags=["lesson"]
show.figure(
    "ridge-design",
    plots.ridge_design(len(times), train_share, max_lag, unit),
    f"The design. One {unit}'s prices are predicted from the costs of that {unit} and of up to "
    f"{count(max_lag, unit)} before it.",
    alt="Two timelines, for costs and prices, each split into a training and a test span.",
    thesis="4.2",
)

# %%
errors = None
with show.if_possible():
    errors = st.costs.lagged_ridge(
        drawn,
        max_lag=max_lag,
        train_share=train_share,
        ridge_penalty=ridge_penalty,
        variance_share=variance_share,
    )

# %%
if errors is not None:
    show.figure(
        "ridge-errors",
        plots.ridge_errors(errors, unit),
        "Errors of the ridge regressions against the number of lags. Predicting each series' "
        f"training mean would score 1 in training.{sampled(drawn, sample)}",
        alt="Four panels of training, test and rivals' errors against the number of lags.",
        thesis="5.14",
        source=panel,
        numbers=errors,
    )
    tests = errors.groupby(["target", "lags"])["test"].min().unstack(0)
    helps = compare(tests["price"].iloc[-1], tests["price"].iloc[0], "raises", "lowers", "leaves")
    easier = compare(
        *tests[["price", "cost"]].min().round(1), "worse than", "better than", "about as well as"
    )
    show.text(
        "The thesis finds that more lags lower the error, and that costs predict prices better "
        f"than prices predict costs. Here, going from no lag to {tests.index[-1]} {helps} the "
        f"best test error for prices, from {tests['price'].iloc[0]:.2f} to "
        f"{tests['price'].iloc[-1]:.2f}. "
        f"Costs predict prices {easier} prices predict costs ({tests['price'].min():.2f} against "
        f"{tests['cost'].min():.2f})."
    )
    best = errors.loc[errors.query("target == 'price'")["test"].idxmin()]
    show.text(
        "The ridge is not told a price's own past, which is all that its rivals know, so the "
        "comparison does not show that costs add nothing. And picking the best ridge after seeing "
        "the test span flatters it."
    )
    show.answer(
        "Out of sample, all costs together predict a price "
        f"{compare(best.test, best.own_lag, 'worse than', 'better than', 'as well as')} its own "
        f"last value does (mean squared error {best.test:.2f} against {best.own_lag:.2f}, or "
        f"{best.no_change:.2f} for no change).",
        {"Ridge error over no-change error": best.test / best.no_change},
    )

# %%
if passed is None and errors is None:
    show.answer("These data cannot say: they lack costs that vary.")

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** In the example by hand, leave out the lagged cost. What is the estimate now, and why is it
# not the total?

# %% tags=["solution"]
alone = np.linalg.lstsq(lagged[:, :1], price_change)[0][0]
show.text(
    f"It is {alone:.2f}. Cost changes are nearly uncorrelated with their own lags, so the "
    "regression finds little more than the immediate response."
)

# %% [markdown] tags=["exercise"]
# **2.** The thesis fixes $\rho$ at 1. How does the test error for prices change with the penalty?

# %% tags=["solution"]
with show.if_possible():
    settings = {"max_lag": 0, "train_share": train_share, "variance_share": variance_share}
    fits = {
        rho: st.costs.lagged_ridge(drawn, ridge_penalty=rho, **settings) for rho in (1, 100, 10000)
    }
    by_penalty = pd.DataFrame(
        {rho: fit.set_index("basis")["test"][:2] for rho, fit in fits.items()}
    )
    show.table(
        "ridge-penalty",
        by_penalty.T.rename_axis("Penalty"),
        "Test error, with no lags.",
        source=panel,
    )
