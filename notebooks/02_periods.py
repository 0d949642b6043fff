# %% [markdown]
# # Price-setting periods {#sec-periods}
#
# **For how long does a price stay near one level?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.paper import examples, recovery
from stickiness.report import count, listing, number, show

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
default = st.analyze(
    panel, shortest_period=shortest_period, break_penalty=break_penalty, **selecting, **dividing
)
thesis = st.analyze(
    panel,
    rules="thesis",
    max_periods=max_periods,
    period_penalty=period_penalty,
    **selecting,
    **dividing,
)
lead, other = (default, thesis) if rules == "default" else (thesis, default)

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
toy = pd.DataFrame({"Price": [200] * 8 + [220] * 4 + [140] * 2 + [220] * 2}, range(1, 17))
toy["Filled"] = toy["Price"].replace(140, 220)
errors = {t: t * toy[:t].var(ddof=0) + (16 - t) * toy[t:].var(ddof=0) for t in range(1, 16)}
with_sale, filled = pd.DataFrame(errors).idxmin(axis=1)
show.table("toy-break", toy.T.rename_axis("Week"), "Invented prices in cents, and with no sale.")
show.text(
    f"Least squares puts the break after week {with_sale}, where the sale begins, and misses the "
    f"lasting rise. With the sale filled in, it puts it after week {filled}. So a rule must deal "
    "with sales before it looks for breaks."
)

# %% [markdown]
# ## Two sets of rules
#
# **The thesis's rules** first turn prices into *z-scores*, by taking off the series' mean and
# dividing by its standard deviation. They then fit a hidden Markov model (@sec-hmm) with one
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
show.figure("periods", examples.across_periods(lead), thesis="5.2")
at_first = number(lead.modes().pick("at_first"), ".0%")
show.text(f"Over all series, {at_first} of prices are at their period's first mode (@sec-modes).")

# %% [markdown] tags=["exercise"]
# **1.** On pure noise, $E_j$ hardly falls with $j$. Show that @eq-selection then picks about
# $\sqrt{J / \gamma}$ periods, and check it. Put the median number of periods in `picked`.

# %% tags=["solution"]
noise = recovery.stepped_prices(20, periods=1, sale_start=0, scatter=0.03, seed=seed)
picked = st.analyze(noise, rules="thesis").series["n_periods"].median()  # answer
show.text(
    "With $E_j$ constant the loss is $1/j + \\gamma j / J$, whose slope is zero at "
    f"$\\sqrt{{J / \\gamma}}$. For $J = 10$ and $\\gamma = 0.15$ that is {np.sqrt(10 / 0.15):.1f}. "
    f"On 20 simulated series of noise, the median is {number(picked)}."
)

# %% [markdown]
# ## How many, and how long
#
# A duration is counted on the calendar, from a period's first price to its last. The first and last
# periods of a series are cut short by the data, so their true durations are longer.

# %%
show.table("durations", default.durations(beside=thesis))
brief = default.periods["duration"] < default.calendar.steps(default.settings.shortest_period)
show.text(
    f"Under the default rules, {brief.mean():.0%} of periods are shorter than `shortest_period`. "
    "That limit removes brief dips, but not a brief step that is never undone."
)
ours, theirs, unit = lead.durations().iloc[0], other.durations().iloc[0], lead.calendar.noun
show.answer(
    f"Cut {examples.under(lead)}, the median period lasts {count(ours['duration'], unit)}, and "
    f"{ours['a_year']:.0%} are seen to last a year or more. Cut {examples.under(other)}, the "
    f"median is {count(theirs['duration'], unit)}.",
    {f"Median period ({unit}s)": ours["duration"], "Median periods a series": ours["n_periods"]},
)

# %% [markdown] tags=["exercise"]
# **2.** How does the median duration under the default rules depend on `shortest_period`? Put the
# medians for 4, 8 and 13 weeks in `medians`.

# %% tags=["solution"]
fits = {weeks: st.analyze(panel, shortest_period=weeks, **selecting) for weeks in (4, 8, 13)}
medians = {weeks: fit.periods["duration"].median() for weeks, fit in fits.items()}  # answer
lengths = listing(f"{count(x, lead.calendar.noun)} at {weeks}" for weeks, x in medians.items())
show.text(f"It is {lengths}. A dip that is too short to be a period counts as a sale.")

# %% [markdown]
# A median cannot say whose breaks are right, so @sec-thesis tests both sets of rules where the
# truth is known. Nor is a period quite the life of a price, since a change that is small beside a
# series' noise starts no new one. So we next look for the regular price at each time, and
# @sec-facts sets the two durations side by side.
