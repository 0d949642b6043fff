# %% [markdown]
# # Costs and prices {#sec-costs}
#
# **Do costs predict prices, and how fast does a change in cost reach the shelf?**

# %% tags=["parameters"]
max_lag = 6
train_share = 0.8
ridge_penalty = 1.0
variance_share = 0.95
max_series = 2000

# %%
import numpy as np
import pandas as pd

from stickiness.facts import costs
from stickiness.facts.options import CostOptions
from stickiness.plots import costs as plots
from stickiness.report.chapter import Chapter
from stickiness.report.prose import compare, count, number, sampled

chapter = Chapter(globals(), CostOptions)
unit = chapter.unit
drawn = chapter.drawn
findings, headline = [], {}

# %% [markdown]
# ## A lag, by hand
#
# Take a shop that passes 60% of any cost change to its price at once, and another 30% one step
# later. A regression of the change in log price on the current and the last change in log cost,
#
# $$\Delta \log p_{it} = a + \sum_{k=0}^{K} \beta_k \, \Delta \log c_{i,t-k} + e_{it},
# $$ {#eq-pass-through}
#
# should give those shares back.

# %%
cost_change = np.array([0, 0.10, 0, 0, -0.05, 0.02, 0, 0])
lagged = np.column_stack([cost_change[1:], cost_change[:-1]])
price_change = lagged @ [0.6, 0.3]
by_hand = np.linalg.lstsq(lagged, price_change)[0]
chapter.say(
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
with chapter.if_possible():
    passed = costs.pass_through(drawn, max_lag=max_lag, seed=chapter.seed)
    first, last = passed.iloc[0], passed.iloc[-1]
    chapter.figure(
        "pass-through",
        plots.pass_through(passed, unit),
        f"Pass-through of cost to price, with 95% intervals, from {last['changes']:,.0f} changes "
        f"of {count(last['products'], 'product')}.{sampled(drawn, chapter.sample)}",
        alt="Estimates and intervals of pass-through against the lag, singly and summed.",
    )
    names = {"lag": f"Lag ({unit}s)", "effect": "At this lag", "total": "In total"}
    names |= {"total_low": "Total, from", "total_high": "Total, to"}
    chapter.table(
        "pass-through",
        passed[list(names)].rename(columns=names),
        "Per cent change in price for a 1% change in cost, with the total's 95% interval.",
        formats=dict.fromkeys(list(names.values())[1:], ".2f"),
    )
    interval = (
        f" (95% interval {number(last.total_low, '.2f')} to {number(last.total_high, '.2f')})"
    )
    findings.append(
        f"A 1% rise in cost goes with a price change of {number(first.effect, '.2f')}% in the same "
        f"{unit}, and of {number(last.total, '.2f')}% after {count(last.lag, unit)}"
        f"{interval if np.isfinite(last.total_low) else ''}."
    )
    headline["Total pass-through of cost to price"] = last.total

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
with chapter.if_possible():
    errors = costs.lagged_ridge(
        drawn, variance_share=variance_share, **chapter.options(CostOptions)
    )
    span = len(chapter.calendar)
    chapter.figure(
        "ridge-design",
        plots.ridge_design(span, train_share, max_lag, unit),
        f"The design. One {unit}'s prices are predicted from the costs of that {unit} and of up to "
        f"{count(max_lag, unit)} before it.",
        alt="Two timelines, for costs and prices, each split into a training and a test span.",
        thesis="4.2",
        source="",
    )
    chapter.figure(
        "ridge-errors",
        plots.ridge_errors(errors, unit),
        "Errors of the ridge regressions against the number of lags. Predicting each series' "
        f"training mean would score 1 in training.{sampled(drawn, chapter.sample)}",
        alt="Four panels of training, test and no-change errors against the number of lags.",
        thesis="5.14",
    )
    prices = errors[errors["target"] == "price"]
    best = prices.loc[prices["test"].idxmin()]
    wins = (errors["test"] < errors["no_change"]).sum()
    chapter.say(
        f"Of these {len(errors)} regressions, {wins} beat the no-change forecast on the test span. "
        f"The best for prices uses {best.basis} and {count(best.lags, 'lag')}. Choosing it after "
        "seeing the test span flatters it."
    )
    findings.append(
        "Out of sample, the best ridge regression of all prices on all costs does "
        f"{compare(best.test, best.no_change, 'worse than', 'better than', 'as well as')} "
        f"predicting no change (mean squared error {best.test:.2f} against {best.no_change:.2f})."
    )
    headline["Ridge error over no-change error"] = best.test / best.no_change

# %%
chapter.answer(" ".join(findings) or "These data cannot say: they lack costs that vary.", headline)

# %% [markdown]
# ## Exercises
#
# **1.** In the example by hand, leave out the lagged cost. What is the estimate now, and why is it
# not the total?

# %% tags=["solution"]
alone = np.linalg.lstsq(lagged[:, :1], price_change)[0][0]
chapter.say(
    f"It is {alone:.2f}. Cost changes are nearly uncorrelated with their own lags, so the "
    "regression finds little more than the immediate response."
)

# %% [markdown]
# **2.** The thesis fixes $\rho$ at 1. How does the test error for prices change with the penalty?

# %% tags=["solution"]
with chapter.if_possible():
    settings = {"max_lag": 0, "train_share": train_share, "variance_share": variance_share}
    fits = {
        rho: costs.lagged_ridge(drawn, ridge_penalty=rho, **settings) for rho in (1, 100, 10000)
    }
    tests = pd.DataFrame({rho: fit.set_index("basis")["test"][:2] for rho, fit in fits.items()})
    chapter.table("ridge-penalty", tests.T.rename_axis("Penalty"), "Test error, with no lags.")
