# %% [markdown]
# # Price-setting periods {#sec-periods}
#
# **For how long does a price stay near one level?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.paper import examples, period_tables
from stickiness.paper.recovery import stepped_prices
from stickiness.periods import RULES
from stickiness.plots import basic
from stickiness.plots.periods import gallery
from stickiness.report import count, number, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
selecting = {}  # keywords of st.panel.select_series, such as {"min_coverage": 0.9}
rules = "default"
shortest_period = 8
break_penalty = 4.0
max_periods = 10
period_penalty = 0.15
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
seed = 0

# %%
panel = st.read_prices(data, **reading)
calendar = st.panel.calendar_of(panel)
unit, times = calendar.noun, calendar.span(pd.Index(panel["time"]))

# %% [markdown]
# ## Periods and breaks
#
# A price can move every week and still be sticky, if it keeps coming back to the same value. One
# way to see that is to cut a series into *price-setting periods*, spans in which it stays near one
# level. A *break* is where one period ends and the next begins. The commonest price of a period is
# its *reference price*. @eichenbaum2011 take each calendar quarter as a period. But no seller is
# bound by the calendar, so @hua2017, which we call *the thesis*, lets each series choose its
# breaks.

# %% [markdown] tags=["lesson"]
# The simplest way to choose is to try every place for a break, and keep the one that leaves the
# least squared error about the two means. Here the price rises after week 8, and there is a deep
# sale in weeks 13 and 14.

# %% tags=["lesson"]
toy = np.array([2.0] * 8 + [2.2] * 4 + [1.4] * 2 + [2.2] * 2)


def best_break(prices):
    errors = {t: t * prices[:t].var() + (16 - t) * prices[t:].var() for t in range(1, 16)}
    return min(errors, key=errors.get)


filled = np.where(toy < 1.5, 2.2, toy)
by_week = pd.DataFrame([toy, filled], pd.Index(["Price", "Filled"], name="Week"), range(1, 17))
show.table("toy-break", by_week, "An invented series, with and without its sale.", ".1f")
show.text(
    f"Least squares puts the break after week {best_break(toy)}, where the sale begins, and misses "
    f"the lasting rise. With the sale filled in, it puts it after week {best_break(filled)}. So a "
    "rule must deal with sales before it looks for breaks."
)

# %% [markdown]
# ## Two sets of rules
#
# **The thesis's rules** first turn prices into *z-scores*, by taking off the series' mean and
# dividing by its standard deviation. They then fit a hidden Markov model (@sec-primer) with one
# state for each of $j$ periods, in which a state once left never returns [@baldassano2017]. Each
# state has a mean of its own. All share a variance, which shrinks as the fit proceeds: it is
# $4 \times 0.98^i$ at step $i$. More periods always fit better, so each must pay a penalty. With
# $E_j$ the squared error about the periods' means, the number of periods minimises
#
# $$\frac{E_j / j}{\max_k E_k / k} + \gamma \, \frac{j}{J}, \qquad j = 1, \dots, J,
# $$ {#eq-selection}
#
# which is the thesis's equation 4.2. It gives no value for the cap $J$ or the penalty $\gamma$, so
# we set them by `max_periods` and `period_penalty`. Since the error is divided by $j$, a further
# period is rewarded even when it explains nothing.
#
# **The default rules** are ours. They work on log prices, and first take out what passes: lone
# peaks are lowered, and dips shorter than `shortest_period` weeks are filled. A longer dip is
# filled too if it is as deep as the series' other sales and could be one of them. What is left,
# $x_t$, is cut into $j$ periods so as to minimise
#
# $$\sum_{k=1}^{j} \sum_{t \in k} (x_t - \bar{x}_k)^2
# \; + \; j \, b \, s^2 \, (\ln T + 40 / T),$$ {#eq-exact}
#
# where $b$ is `break_penalty`, $s^2$ is the series' own noise and $T$ its length. Dynamic
# programming finds the exact minimum, with every time a candidate break [@killick2012]. A series
# may have one period, and one more for each `shortest_period` of its life.

# %%
settings = {
    "shortest_period": shortest_period,
    "break_penalty": break_penalty,
    "max_periods": max_periods,
    "period_penalty": period_penalty,
    **dividing,
}
fits = {
    title: st.analyze(panel, rules=name, **selecting, **settings) for name, title in RULES.items()
}
default, thesis = fits.values()
lead = fits[RULES[rules]]

# %%
typical = examples.at_quantiles(lead.series, "n_periods", [0.05, 0.35, 0.65, 0.95])
show.figure(
    "periods",
    gallery(examples.series_panels(lead, typical), unit),
    f"Series from across the range of the number of periods, under the {RULES[rules].lower()}. "
    "Every other period is shaded. The *first mode* is a period's commonest price, and the "
    "*second* the next commonest (@sec-modes).",
    alt="Price series over time, each divided into periods with a reference price.",
    thesis="5.2",
    single_series=True,
    source=panel,
)
at_reference = (lead.prices["modal_order"] == 1).mean()
show.text(f"Over all series, {at_reference:.0%} of prices are at their period's first mode.")

# %% [markdown]
# ## How many, and how long
#
# A duration is counted on the calendar, from a period's first price to its last. The first and last
# periods of a series are cut short by the data, so their true durations are longer.

# %%
show.figure(
    "durations",
    basic.histograms(
        {
            "Periods in a series": {name: fit.series["n_periods"] for name, fit in fits.items()},
            f"Duration ({unit}s)": {name: fit.periods["duration"] for name, fit in fits.items()},
        },
        ylabel="Count",
    ),
    "The number of periods in a series, and their durations.",
    alt="Histograms of the number of periods and of their durations, under each set of rules.",
    thesis="5.1, 5.9",
    source=panel,
)
table = pd.DataFrame({name: period_tables.durations(fit) for name, fit in fits.items()}).T
show.table(
    "durations",
    table.rename_axis("Rules"),
    "Periods under each set of rules. A series at the cap has as many as its rules allow.",
    source=panel,
)

# %%
ours = table.loc[RULES[rules]]
other = table.drop(RULES[rules]).iloc[0]
whose = {RULES["default"]: "our rules", RULES["thesis"]: "the rules of @hua2017"}
median = f"Median {unit}s"
year = f", and {ours['A year or more (%)']:.0f}% last a year or more"
brief = (default.periods["duration"] < calendar.steps(shortest_period)).mean()
if brief > 0:
    show.text(
        f"Under the default rules, {brief:.0%} of periods are shorter than `shortest_period`. That "
        "limit removes brief dips, but not a brief step that is never undone."
    )
show.text(
    "A median cannot say whose breaks are right, so @sec-thesis tests both sets of rules "
    "where the truth is known. Nor is a period quite the life of a price, since a change that "
    "is small beside a series' noise starts no new one. So we next look for the regular price at "
    "each time, and @sec-facts sets the two durations side by side."
)
show.answer(
    f"Cut by {whose[ours.name]}, the median period lasts {count(ours[median], unit)}"
    f"{year if len(times) > calendar.per_year else ''}. By {whose[other.name]}, the median is "
    f"{count(other[median], unit)}.",
    {
        f"Median period ({unit}s)": ours[median],
        "Median periods a series": ours["Periods a series"],
    },
)

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** On pure noise, $E_j$ hardly falls with $j$. Show that @eq-selection then picks about
# $\sqrt{J / \gamma}$ periods, and check it.

# %% tags=["solution"]
noise = stepped_prices(20, periods=1, sale_start=0, scatter=0.03, seed=seed)
picked = st.analyze(noise, rules="thesis").series["n_periods"].median()
show.text(
    "With $E_j$ constant the loss is $1/j + \\gamma j / J$, whose slope is zero at "
    f"$\\sqrt{{J / \\gamma}}$. For $J = 10$ and $\\gamma = 0.15$ that is {np.sqrt(10 / 0.15):.1f}. "
    f"On 20 simulated series of noise, the median is {number(picked)}."
)

# %% [markdown] tags=["exercise"]
# **2.** How does the median duration under the default rules depend on `shortest_period`?

# %% tags=["solution"]
lengths = {}
for weeks in (4, 8, 13):
    fit = st.analyze(panel, rules="default", **selecting, **settings | {"shortest_period": weeks})
    lengths[weeks] = period_tables.durations(fit)
show.table(
    "shortest-period",
    pd.DataFrame(lengths).T.rename_axis("Shortest period (weeks)"),
    "A dip that is too short to be a period counts as a sale.",
    source=panel,
)
