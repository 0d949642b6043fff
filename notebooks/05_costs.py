# %% [markdown]
# # Costs and prices {#sec-costs}
#
# **Do costs predict prices, and how fast does a change in cost reach the shelf?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.plots import costs as plots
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
drawn = st.facts.draw_series(sample, max_series, seed)
calendar = st.panel.calendar_of(panel)
unit, times = calendar.noun, calendar.span(pd.Index(panel["time"]))

# %% [markdown]
# ## The regression
#
# We regress the change in log price on the current and earlier changes in log cost:
#
# $$\Delta \log p_{it} = a + \sum_{k=0}^{K} \beta_k \, \Delta \log c_{i,t-k} + e_{it}.
# $$ {#eq-pass-through}

# %% [markdown] tags=["lesson"]
# Take a shop that passes 60% of any cost change to its price at once, and another 30% one step
# later. With $K = 1$, the regression should give those shares back.

# %% tags=["lesson"]
cost_change = np.array([0, 0.10, 0, 0, -0.05, 0.02, 0, 0])
lagged = np.column_stack([cost_change[1:], cost_change[:-1]])
price_change = lagged @ [0.6, 0.3]
by_hand = np.linalg.lstsq(lagged, price_change)[0]
show.text(
    f"On {len(lagged)} invented changes it returns {by_hand[0]:.2f} and {by_hand[1]:.2f}. Their "
    f"sum, {by_hand.sum():.2f}, is the total pass-through."
)

# %% [markdown]
# ## Pass-through
#
# We fit @eq-pass-through to all series together. The stores of a chain tend to change a product's
# price at the same time, so the independent observations are products, and there may be few. The
# intervals therefore come from a wild cluster bootstrap by product, with the null imposed
# [@cameron2008] and six-point weights [@webb2023]. With fewer than five products we give none.
#
# The estimates are associations. A manufacturer's discount and the retailer's sale are often agreed
# together. And where cost is derived from the price and a recorded margin, as in the Dominick's
# files, it is the average cost of stock in hand and shares any error in the price.

# %%
passed = None
with show.if_possible():
    passed = st.costs.pass_through(drawn, max_lag=max_lag, fact_draws=fact_draws, seed=seed)

# %%
if passed is not None:
    first, last = passed.iloc[0], passed.iloc[-1]
    show.figure(
        "pass-through",
        plots.pass_through(passed, unit),
        f"Pass-through of cost to price, with 95% intervals, from {last['changes']:,.0f} changes "
        f"of {count(last['products'], 'product')}.{sampled(drawn, sample)}",
        alt="Estimates and intervals of pass-through against the lag, singly and summed.",
        source=panel,
    )
    names = {"lag": f"Lag ({unit}s)", "effect": "At this lag", "total": "In total"}
    names |= {"total_low": "Total, from", "total_high": "Total, to"}
    show.table(
        "pass-through",
        passed[list(names)].rename(columns=names),
        "Per cent change in price for a 1% change in cost, with the total's 95% interval.",
        formats=dict.fromkeys(list(names.values())[1:], ".2f"),
        source=panel,
    )
    interval = (
        f" (95% interval {number(last.total_low, '.2f')} to {number(last.total_high, '.2f')})"
    )
    show.answer(
        f"A 1% rise in cost goes with a price change of {number(first.effect, '.2f')}% in the same "
        f"{unit}, and of {number(last.total, '.2f')}% after {count(last.lag, unit)}"
        f"{interval if np.isfinite(last.total_low) else ''}.",
        {"Total pass-through of cost to price": last.total},
    )

# %% [markdown]
# ## Predicting every price from every cost
#
# @hua2017 asks a wider question: can the costs of all products predict the prices of all products?
# Stack the z-scored costs at lags $0$ to $k$ in a matrix $X$, put the z-scored prices in $Y$, and
# choose $W$ to minimise
#
# $$\lVert WX - Y \rVert^2 + \rho \, \lVert W \rVert^2,$$ {#eq-ridge}
#
# where $\rho$ is `ridge_penalty`. The same is done with prices and costs exchanged, and with each
# side first reduced to its principal components (@sec-primer).
#
# We depart from the thesis in three ways. Z-scores and components come from the training span
# alone, so the test span cannot leak into the fit. Predictions from components are mapped back to
# the series before they are scored, so all four errors share a scale. And each stands beside the
# simplest rival, which predicts that nothing changes. The regression needs a full matrix: a gap
# takes the series' last value, or its training mean before the first. Filled values are never
# scored.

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
        "ridge-design",
        plots.ridge_design(len(times), train_share, max_lag, unit),
        f"The design. One {unit}'s prices are predicted from the costs of that {unit} and of up to "
        f"{count(max_lag, unit)} before it.",
        alt="Two timelines, for costs and prices, each split into a training and a test span.",
        thesis="4.2",
    )
    show.figure(
        "ridge-errors",
        plots.ridge_errors(errors, unit),
        "Errors of the ridge regressions against the number of lags. Predicting each series' "
        f"training mean would score 1 in training.{sampled(drawn, sample)}",
        alt="Four panels of training, test and no-change errors against the number of lags.",
        thesis="5.14",
        source=panel,
    )
    prices = errors[errors["target"] == "price"]
    best = prices.loc[prices["test"].idxmin()]
    wins = (errors["test"] < errors["no_change"]).sum()
    show.text(
        f"Of these {len(errors)} regressions, {wins} beat the no-change forecast on the test span. "
        f"The best for prices uses {best.basis} and {count(best.lags, 'lag')}. Choosing it after "
        "seeing the test span flatters it."
    )
    show.answer(
        "Out of sample, the best ridge regression of all prices on all costs does "
        f"{compare(best.test, best.no_change, 'worse than', 'better than', 'as well as')} "
        f"predicting no change (mean squared error {best.test:.2f} against {best.no_change:.2f}).",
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
    tests = pd.DataFrame({rho: fit.set_index("basis")["test"][:2] for rho, fit in fits.items()})
    show.table(
        "ridge-penalty", tests.T.rename_axis("Penalty"), "Test error, with no lags.", source=panel
    )
