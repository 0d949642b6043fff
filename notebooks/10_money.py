# %% [markdown]
# # What it means for monetary policy {#sec-money}
#
# **How far does the choice of filter move the implied effect of money on output?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.plots import basic
from stickiness.regular import LABELS, METHODS, Economy
from stickiness.regular.economies import KURTOSIS, NAMES
from stickiness.report import number, sampled, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
selecting = {}  # keywords of st.panel.select_series, such as {"min_coverage": 0.9}
money_shock = 0.01
regular_method = None
weight_by_revenue = False
max_series = 2000
filtering = {}  # keywords of st.regular_prices, such as {"sale_threshold": 0.05}
rules = "default"
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
seed = 0
quick = False

# %%
panel = st.read_prices(data, **reading)
sample = st.panel.select_series(panel, **selecting)
drawn = st.facts.draw_series(sample, max_series, seed)
unit = st.panel.calendar_of(panel).noun

# %%
regular = {
    method: st.regular_prices(drawn, method, rules=rules, **dividing, **filtering)
    for method in METHODS
}
prices = {"posted": drawn.assign(regular_price=drawn["price"]), **regular}
lead = regular_method or "model"

# %% [markdown]
# ## The effect of a shock
#
# Money rises once and for all by $\delta$, and every firm would like to raise its price as much.
# Until they have all done so, money buys more and output is high: in logs, output is money less the
# price level. We call the sum of output over time, divided by $\delta$, the *effect*. It is the
# length of time at full strength that would add up to the same.

# %% [markdown] tags=["lesson"]
# Suppose that each week a random tenth of firms may change their price.

# %% tags=["lesson"]
waiting = 0.9 ** np.arange(1, 200)
show.text(
    f"The share of firms still waiting is {waiting[0]:.2f}, then {waiting[1]:.2f}, then "
    f"{waiting[2]:.2f}, and so on. These sum to an effect of {waiting.sum():.0f} weeks."
)

# %% [markdown]
# ## Kurtosis over frequency
#
# If instead the firms that move are those whose prices are most wrong, the price level catches up
# sooner. Such selection also makes changes alike in size, which lowers their kurtosis. @alvarez2016
# show that in a wide class of models, with low inflation, a small shock and a unit elasticity of
# labour supply,
#
# $$\text{effect} = \frac{\text{kurtosis}}{6 f}.$$ {#eq-sufficient}
#
# Kurtosis is 6 under Calvo pricing, 3 under Taylor's and 1 with a menu cost.
#
# We apply @eq-sufficient to each method's facts from @sec-facts. We also calibrate the three
# economies of @sec-regular to each method's frequency and mean size, and give them a shock of
# `money_shock`. They run in whole steps, and firms can respond in the step of the shock, so their
# effects fall short of the formula by about half a step.

# %%
effort = 0.1 if quick else 1
facts = pd.DataFrame(
    {
        method: st.regular.price_facts(
            rows, "regular_price", weight_by_revenue=weight_by_revenue
        ).iloc[0]
        for method, rows in prices.items()
    }
).T
paths = {
    method: st.facts.money.responses(row["frequency"], row["size"], money_shock, seed, effort)
    for method, row in facts.iterrows()
}
effect = st.facts.money.sufficient_statistic(facts["kurtosis"], facts["frequency"])

# %%
simulated = pd.DataFrame({method: path.sum(min_count=1) for method, path in paths.items()}).T
table = pd.concat([facts[["frequency", "kurtosis"]], effect.rename("formula"), simulated], axis=1)
table = table.rename(index=LABELS, columns=lambda name: NAMES.get(name, name.capitalize()))
show.table(
    "money",
    table.rename_axis("Method"),
    f"The effect of money, in {unit}s: by the formula, and in simulated economies calibrated to "
    f"the data.{sampled(drawn, sample)}",
    formats=dict.fromkeys(table, ".1f") | {"Frequency": ".1%"},
    source=panel,
)
if len(paths[lead]):
    show.figure(
        "money",
        basic.lines(
            100 * paths[lead].rename(columns=NAMES).iloc[: 3 + len(paths[lead]) * 3 // 5],
            f"{unit.capitalize()}s since the shock",
            "Output (% of the shock)",
        ),
        f"Output after a shock of {100 * money_shock:g}%, in economies with the frequency and size "
        f"of changes that the method *{LABELS[lead]}* finds.",
        alt="Three falling lines of output against time, one for each theory.",
        source="simulated data",
    )

# %%
filtered = effect.drop("posted").dropna()
if pd.isna(effect[lead]):
    show.answer("These data have too few changes of regular price to say.")
else:
    show.answer(
        f"By kurtosis over frequency, the method *{LABELS[lead]}* implies that a shock to money "
        f"raises output for the equivalent of {number(effect[lead], '.1f')} {unit}s. Across the "
        f"methods the figure runs from {number(filtered.min(), '.1f')} to "
        f"{number(filtered.max(), '.1f')}, and with posted prices it is "
        f"{number(effect['posted'], '.1f')}.",
        {
            f"Effect of money ({unit}s)": effect[lead],
            "Largest effect over smallest, across methods": filtered.max() / filtered.min(),
        },
    )

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Check that the simulated economies have the kurtosis that theory gives them.

# %% tags=["solution"]
measured = {}
for pricing, name in NAMES.items():
    changes = np.diff(Economy(pricing).log_prices(3000, 400, seed))
    measured[name] = KURTOSIS[pricing], pd.Series(changes[changes != 0]).kurt() + 3
show.table(
    "kurtosis",
    pd.DataFrame(measured, ["In theory", "Simulated"]).T.rename_axis("Pricing"),
    "The kurtosis of price changes.",
    formats=".1f",
    source="simulated data",
)

# %% [markdown] tags=["exercise"]
# **2.** Which of the three economies cares how large the shock is?

# %% tags=["solution"]
effects = {
    f"{x:.0%}": st.facts.money.responses(0.05, 0.08, x, seed, effort).sum() for x in (0.02, 0.2)
}
show.table(
    "large-shock",
    pd.DataFrame(effects).T.rename(columns=NAMES).rename_axis("Shock"),
    "Effects in weeks. A shock wider than the band makes every menu-cost firm move at once.",
    formats=".1f",
    source="simulated data",
)
