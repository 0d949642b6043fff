# %% [markdown]
# # What it means for monetary policy {#sec-money}
#
# **How long would a shock to money move output, and does the filter or the theory decide?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.paper.estimates import path_count, stated
from stickiness.plots import basic
from stickiness.plots.facts import intervals
from stickiness.regular import LABELS, METHODS, Economy
from stickiness.regular.economies import KURTOSIS, NAMES
from stickiness.report import listing, number, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
money_shock = 0.01
kurtosis_trim = "scaled"
counting = {}  # keywords of st.regular.price_facts, such as {"weight_by_revenue": True}
regular_method = None
filtering = {}  # keywords of st.regular_prices, such as {"sale_threshold": 0.05}
rules = "default"
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
selecting = {}  # keywords of st.panel.select_series, such as {"pool_stores": True}
seed = 0
quick = False

# %%
panel = st.read_prices(data, **reading)
everything = st.panel.select_series(panel, **selecting | {"min_coverage": 0, "min_prices": 1})
calendar = st.panel.calendar_of(panel)
unit, times = calendar.noun, calendar.span(pd.Index(panel["time"]))

# %%
lead = regular_method or st.regular.lead_method(everything).method
finding = {"rules": rules, **dividing, **filtering}
regular = st.regular_prices(everything, lead, **finding)
paths = None
if lead == "model":  # the model is unsure where prices changed, so we average over its draws
    paths = st.regular.draw_paths(everything, path_count(everything, quick), seed)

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
# Kurtosis is a fourth power, so it needs care. We standardise changes within their category, since
# a mixture of scales would look fat-tailed. By default we then leave out changes under 0.1%, and
# those so large that they are probably mistyped: beyond a factor of 10/3, or ten times the
# category's mean size.

# %%
measuring = {"kurtosis_trim": kurtosis_trim, **counting}
facts = {lead: st.regular.fact_intervals(regular, "regular_price", paths=paths, **measuring)}
for method in (name for name in METHODS if name != lead):
    found = st.regular_prices(everything, method, **finding)
    facts[method] = st.regular.fact_intervals(found, "regular_price", **measuring)
facts["posted"] = st.regular.fact_intervals(everything, **measuring)
trimmed = {
    trim: st.regular.price_facts(
        regular, "regular_price", paths=paths, kurtosis_trim=trim, **counting
    )
    for trim in ("none", "fixed", "scaled")
}
apart = len(times) / panel["time"].nunique()  # over 1 if the shop ever closes
effects = apart / 6 * pd.concat(facts).xs("kurtosis_over_frequency", level=1)

# %%
ours, filtered = effects.loc[lead], effects["estimate"].drop("posted").dropna()
known = pd.notna(ours["estimate"])
if known:
    show.figure(
        "money-by-method",
        intervals({f"Effect of money ({unit}s)": effects.rename(LABELS)}),
        "The effect of money by kurtosis over frequency, under each method, with 95% intervals. "
        "One that reaches the edge goes on beyond it.",
        alt="Estimates and intervals of the effect of money, one row a method.",
        source=panel,
        numbers=effects.rename_axis("method"),
    )
    show.keep(unit=unit, effect=ours, posted_effect=effects.loc["posted"])
    show.keep(least_effect=filtered.min(), most_effect=filtered.max())
    untrimmed, fixed, scaled = (number(x["kurtosis"].item(), ".1f") for x in trimmed.values())
    show.text(
        f"The methods' estimates run from {filtered.min():.1f} to {filtered.max():.1f} {unit}s, "
        f"and the middle half of them from {filtered.quantile(0.25):.1f} to "
        f"{filtered.quantile(0.75):.1f}. In the first row, kurtosis is {untrimmed} with every "
        f"change, {fixed} within the fixed limits, and {scaled} within the category's too."
    )
    if ours["high"] > 3 * ours["estimate"]:
        show.text(
            "The interval reaches far upwards. Kurtosis rests on a few large changes, and a sample "
            "like this one cannot say how rare they are."
        )
    show.answer(
        "Judged by how often regular prices change and how unequal the changes are, a shock to "
        f"money raises output for the equivalent of {stated(ours, '.1f')} {unit}s. With posted "
        f"prices it would be {number(effects.loc['posted', 'estimate'], '.1f')}.",
        {
            f"Effect of money ({unit}s)": ours["estimate"],
            "Largest effect over smallest, across methods": filtered.max() / filtered.min(),
        },
    )
else:
    show.answer("These data have too few changes of regular price to say.")

# %% [markdown] tags=["lesson"]
# ## The same frequency under each theory
#
# Now hold the frequency and mean size of changes at the data's, and vary the theory. We give each
# simulated economy a shock of `money_shock`. Its kurtosis is the theory's own, and not the data's,
# so its effect is to be compared with @eq-sufficient at that kurtosis. The simulations run in whole
# steps, which puts them a little below the formula.

# %% tags=["lesson"]
effort = 0.1 if quick else 1
often, size = facts[lead].loc[["frequency", "size"], "estimate"]
outputs = st.facts.money.responses(often / apart, size, money_shock, seed, effort)

# %% tags=["lesson"]
if known and len(outputs):
    totals = outputs.sum()
    formula = st.facts.money.sufficient_statistic(pd.Series(KURTOSIS), often / apart)
    show.figure(
        "money",
        basic.lines(
            100 * outputs.rename(columns=NAMES).iloc[: 3 + len(outputs) * 3 // 5],
            f"{unit.capitalize()}s since the shock",
            "Output (% of the shock)",
        ),
        f"Output after a shock of {100 * money_shock:g}%, in economies with the data's frequency "
        "and size of regular changes.",
        alt="Three falling lines of output against time, one for each theory.",
        source="simulated data",
        numbers=outputs.rename_axis("step"),
    )
    areas = [f"{totals[x]:.1f} for *{NAMES[x]}* (formula: {formula[x]:.1f})" for x in totals.index]
    show.text(f"The effect is the area under a line. In {unit}s, it is {listing(areas)}.")
    if totals.min() > 0:
        theory, method = totals.max() / totals.min(), filtered.max() / filtered.min()
        show.keep(least_theory_effect=totals.min(), most_theory_effect=totals.max())
        show.answer(
            f"The choice of theory moves that by a factor of {theory:.1f}, and the way of removing "
            f"sales by a factor of {method:.1f}.",
            {"Largest effect over smallest, across theories": theory},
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
by_shock = {
    f"{x:.0%}": st.facts.money.responses(0.05, 0.08, x, seed, effort).sum() for x in (0.02, 0.2)
}
show.table(
    "large-shock",
    pd.DataFrame(by_shock).T.rename(columns=NAMES).rename_axis("Shock"),
    "Effects in weeks. A shock wider than the band makes every menu-cost firm move at once.",
    formats=".1f",
    source="simulated data",
)
