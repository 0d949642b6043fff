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
# A *price-setting period* is a span in which a series stays near one level. @eichenbaum2011 take
# the calendar quarter; @hua2017 lets each series choose.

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
show.text(
    f"Least squares breaks this invented series after week {best_break(toy)}, at the sale. With "
    f"the sale filled in, it breaks after week {best_break(filled)}."
)

# %% [markdown]
# ## Two sets of rules
#
# **The thesis's rules** fit a hidden Markov model (@sec-primer) whose $j$ states come in a fixed
# order, so that the chain can only stay or step forward [@baldassano2017]. Each state emits the
# z-scored price with a mean of its own and a common variance, $4 \times 0.98^i$ at step $i$ of the
# fit. With $E_j$ the squared error about the periods' means, the number of periods minimises
#
# $$\frac{E_j / j}{\max_k E_k / k} + \gamma \, \frac{j}{J}, \qquad j = 1, \dots, J,
# $$ {#eq-selection}
#
# which is the thesis's equation 4.2. $J$ is `max_periods` and $\gamma$ is `period_penalty`. Since
# the error is divided by $j$, a further period is rewarded even when it explains nothing.
#
# **The default rules** work on log prices. They first take out what passes: lone peaks are lowered,
# and dips shorter than `shortest_period` weeks are filled by a *closing*, which is a rolling
# maximum followed by a rolling minimum. A longer dip is filled too if it is as deep as the series'
# other sales and could be one of them. What is left, $x_t$, is cut so as to minimise
#
# $$\sum_{\text{periods } k} \; \sum_{t \in k} (x_t - \bar{x}_k)^2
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
    "Every other period is shaded. @sec-modes explains the markers.",
    alt="Price series over time, each divided into periods with a reference price.",
    thesis="5.2",
    single_series=True,
    source=panel,
)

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

# %% [markdown]
# ## Four hard cases
#
# The thesis names four kinds of series that trouble its model. We pick the nearest of each kind by
# rule. *Trend* has the largest correlation of price with time. *Noise* has the most distinct
# prices, after allowing for trend. *Swings* has the most changes for each distinct price. And *too
# many periods* is where the thesis's rules find the most periods beyond the default's.

# %%
panels = {
    f"{case}: {name.lower()}": fit.rows_of(row)
    for case, row in examples.hard_cases(thesis, default).iterrows()
    for name, fit in fits.items()
}
show.figure(
    "hard-cases",
    gallery(panels, unit),
    "The hard cases, under the default rules on the left and the thesis's on the right.",
    alt="Pairs of price series that show the periods found by each set of rules.",
    thesis="5.3",
    single_series=True,
    source=panel,
)

# %%
ours = table.loc[RULES[rules]]
other = table.drop(RULES[rules]).iloc[0]
median = f"Median {unit}s"
year = f", and {ours['A year or more (%)']:.0f}% last a year or more"
show.answer(
    f"Under the {ours.name.lower()}, the median period lasts {count(ours[median], unit)}"
    f"{year if len(times) > calendar.per_year else ''}. Under the {other.name.lower()} the "
    f"median is {count(other[median], unit)}.",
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
