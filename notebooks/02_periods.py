# %% [markdown]
# # Price-setting periods {#sec-periods}
#
# **For how long does a price stay near one level?**

# %% tags=["parameters"]
rules = "default"
shortest_period = 8
break_penalty = 4.0
max_periods = 10
period_penalty = 0.15

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.panel import calendar_of
from stickiness.panel.simulate import simulate_prices
from stickiness.paper import examples, period_tables
from stickiness.periods.options import RULES
from stickiness.plots import basic
from stickiness.plots.periods import gallery
from stickiness.report.chapter import Chapter
from stickiness.report.prose import count, number

chapter = Chapter(globals())
unit, fits, lead = chapter.unit, chapter.analyses, chapter.analysis()
per_year = calendar_of(chapter.panel).per_year
default, thesis = fits.values()

# %% [markdown]
# ## One break, by hand
#
# A *price-setting period* is a span in which a series stays near one level. @eichenbaum2011 take
# the calendar quarter; @hua2017 lets each series choose. The simplest way to choose is to try every
# place for a break, and keep the one that leaves the least squared error about the two means. Here
# the price rises after week 8, and there is a deep sale in weeks 13 and 14.

# %%
toy = np.array([2.0] * 8 + [2.2] * 4 + [1.4] * 2 + [2.2] * 2)


def best_break(prices):
    errors = {t: t * prices[:t].var() + (16 - t) * prices[t:].var() for t in range(1, 16)}
    return min(errors, key=errors.get)


filled = np.where(toy < 1.5, 2.2, toy)
chapter.say(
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
typical = examples.at_quantiles(lead.series, "n_periods", [0.05, 0.35, 0.65, 0.95])
chapter.figure(
    "periods",
    gallery(examples.series_panels(lead, typical), unit),
    f"Series from across the range of the number of periods, under the {RULES[rules].lower()}. "
    "Every other period is shaded. @sec-modes explains the markers.",
    alt="Price series over time, each divided into periods with a reference price.",
    thesis="5.2",
    single_series=True,
)

# %% [markdown]
# ## How many, and how long
#
# A duration is counted on the calendar, from a period's first price to its last. The first and last
# periods of a series are cut short by the data, so their true durations are longer.

# %%
chapter.figure(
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
)
table = pd.DataFrame({name: period_tables.durations(fit) for name, fit in fits.items()}).T
chapter.table(
    "durations",
    table.rename_axis("Rules"),
    "Periods under each set of rules. A series at the cap has as many as its rules allow.",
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
chapter.figure(
    "hard-cases",
    gallery(panels, unit),
    "The hard cases, under the default rules on the left and the thesis's on the right.",
    alt="Pairs of price series that show the periods found by each set of rules.",
    thesis="5.3",
    single_series=True,
)

# %%
ours = table.loc[RULES[rules]]
other = table.drop(RULES[rules]).iloc[0]
median = f"Median {unit}s"
year = f", and {ours['A year or more (%)']:.0f}% last a year or more"
chapter.answer(
    f"Under the {ours.name.lower()}, the median period lasts {count(ours[median], unit)}"
    f"{year if len(chapter.calendar) > per_year else ''}. Under the {other.name.lower()} the "
    f"median is {count(other[median], unit)}.",
    {
        f"Median period ({unit}s)": ours[median],
        "Median periods a series": ours["Periods a series"],
    },
)

# %% [markdown]
# ## Exercises
#
# **1.** On pure noise, $E_j$ hardly falls with $j$. Show that @eq-selection then picks about
# $\sqrt{J / \gamma}$ periods, and check it.

# %% tags=["solution"]
noise = simulate_prices(20, n_periods=1, sale_start=0, noise=0.03, seed=chapter.seed)
picked = st.analyze(noise, rules="thesis").series["n_periods"].median()
chapter.say(
    "With $E_j$ constant the loss is $1/j + \\gamma j / J$, whose slope is zero at "
    f"$\\sqrt{{J / \\gamma}}$. For $J = 10$ and $\\gamma = 0.15$ that is {np.sqrt(10 / 0.15):.1f}. "
    f"On 20 simulated series of noise, the median is {number(picked)}."
)

# %% [markdown]
# **2.** How does the median duration under the default rules depend on `shortest_period`?

# %% tags=["solution"]
lengths = {
    weeks: period_tables.durations(chapter.analysis(rules="default", shortest_period=weeks))
    for weeks in (4, 8, 13)
}
chapter.table(
    "shortest-period",
    pd.DataFrame(lengths).T.rename_axis("Shortest period (weeks)"),
    "A dip that is too short to be a period counts as a sale.",
)
