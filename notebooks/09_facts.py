# %% [markdown]
# # Facts about price changes {#sec-facts}
#
# **How often do prices change, and how much does the answer depend on the filter?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.panel import require
from stickiness.plots import basic
from stickiness.plots import regular as plots
from stickiness.regular import LABELS, METHODS, simulate_prices
from stickiness.regular.economies import NAMES
from stickiness.report import number, sampled, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
selecting = {}  # keywords of st.panel.select_series, such as {"min_coverage": 0.9}
regular_method = None
weight_by_revenue = False
kurtosis_trim = "scaled"
counting = {}  # other keywords of st.regular.price_facts, such as {"least_change": 0.01}
every = None
max_series = 2000
filtering = {}  # keywords of st.regular_prices, such as {"sale_threshold": 0.05}
rules = "default"
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
seed = 0

# %%
panel = st.read_prices(data, **reading)
sample = st.panel.select_series(panel, **selecting)
drawn = st.facts.draw_series(sample, max_series, seed)
calendar = st.panel.calendar_of(panel)
unit, per_year = calendar.noun, calendar.per_year

# %%
regular = {
    method: st.regular_prices(drawn, method, rules=rules, **dividing, **filtering)
    for method in METHODS
}
prices = {"posted": drawn.assign(regular_price=drawn["price"]), **regular}
lead = regular_method or "model"

# %% [markdown]
# ## Frequency and duration
#
# The *frequency* $f$ is the share of neighbouring prices that differ. If changes arrive at a
# constant rate, a price lasts on average
#
# $$d = -1 / \ln(1 - f),$$ {#eq-duration}
#
# which allows for several changes between two observations. One sale is two changes.

# %% tags=["lesson"]
toy = {"posted": [2, 2, 1, 2, 2, 2, 1, 2, 2, 3, 3], "regular": [2] * 9 + [3, 3]}
for name, series in toy.items():
    f = np.mean(np.diff(series) != 0)
    show.text(
        f"The invented {name} prices {', '.join(map(str, series))} have $f = {f:.1f}$ and "
        f"$d = {-1 / np.log(1 - f):.1f}$."
    )

# %% [markdown]
# ## Frequency and size
#
# No change is counted across a gap. Sizes are in log points. Kurtosis is measured after
# standardising the changes within each category, since a mixture of scales would look fat-tailed. A
# chain's stores tend to change a product's price together, so the intervals come from a bootstrap
# of whole products. With few products they are rough, and with fewer than five we give none.

# %%
settings = {"weight_by_revenue": weight_by_revenue, "kurtosis_trim": kurtosis_trim, **counting}
facts = pd.concat(
    {
        method: st.regular.fact_intervals(rows, "regular_price", **settings)
        for method, rows in prices.items()
    }
)
estimates = facts["estimate"].unstack(sort=False)

# %%
note = sampled(drawn, sample)
if weight_by_revenue:
    note += " Series are weighted by revenue."
names = {"frequency": "Frequency", "duration": f"Duration ({unit}s)", "size": "Mean size"}
names |= {"rises": "Rises", "below_1": "Under 1%", "below_2_5": "Under 2.5%", "below_5": "Under 5%"}
names |= {"kurtosis": "Kurtosis"}
show.table(
    "facts",
    estimates[list(names)].rename(index=LABELS, columns=names).rename_axis("Method"),
    f"Changes in posted prices, and in each method's regular prices.{note}",
    formats=dict.fromkeys(names.values(), ".1%") | {names["duration"]: ".1f", "Kurtosis": ".1f"},
    source=panel,
)
axes = {"duration": names["duration"], "size": "Mean size (log points)", "kurtosis": "Kurtosis"}
show.figure(
    "facts",
    plots.intervals({x: facts.xs(fact, level=1).rename(LABELS) for fact, x in axes.items()}),
    f"Three facts under each method, with 95% intervals.{note}",
    alt="Estimates and intervals of duration, size and kurtosis, one row a method.",
    source=panel,
)

# %% [markdown]
# ## Beside the published figures
#
# For all the categories of the Dominick's chain, @kehoe2010 report the figures in the first row
# below. We quote them at second hand, and they are approximate. A price is *temporary* when it is
# not the regular one. The last two columns are the two-state chain of @eichenbaum2011: the chance
# of staying at the regular price for another step, and of coming back to it.

# %%
temporary = {m: st.facts.reference.temporary_prices(rows) for m, rows in regular.items()}

# %%
lasts = estimates["duration"]
quoted = [3 * per_year / (365.25 / 7), 8 * per_year / 12, 0.25, 0.4]
beside = {"Quoted: all of Dominick's": [*quoted, np.nan, np.nan]}
for method in regular:
    beside[LABELS[method]] = [lasts["posted"], lasts[method], *temporary[method]]
spans = [f"Posted ({unit}s)", f"Regular ({unit}s)"]
shares = ["Time at temporary prices", "Units at temporary prices", "Stay", "Come back"]
show.table(
    "published",
    pd.DataFrame(beside, spans + shares).T.rename_axis("Method"),
    f"Durations and temporary prices. Those quoted are three weeks and eight months.{note}",
    formats=dict.fromkeys(spans, ".1f") | dict.fromkeys(shares, ".0%"),
    source=panel,
)

# %% [markdown]
# ## Age, season and category
#
# The *hazard* is the chance that a price changes, given how long it has lasted. We follow a price
# only from the change that set it, and stop, without counting a change, where it meets a gap or the
# end of the data. A filter leaves its mark here: one that works by quarters can only change at
# their ends. Pooling series also tilts the hazard down, since the prices that grow old belong to
# the stickier series.

# %%
hazards = {}
for method in dict.fromkeys(["posted", lead, "kehoe_midrigan", "v_shaped_b"]):
    with show.if_possible():
        hazards[method] = st.regular.hazard(prices[method], "regular_price")

# %%
curves = {LABELS[m]: 100 * each.loc[each["at_risk"] >= 30, "hazard"] for m, each in hazards.items()}
if any(len(curve) > 1 for curve in curves.values()):
    show.figure(
        "hazard",
        basic.lines(pd.DataFrame(curves).loc[: int(per_year)], f"Age ({unit}s)", "Hazard (%)"),
        "The hazard of a change, unweighted, at the ages up to a year that 30 or more prices "
        f"reach.{sampled(drawn, sample)}",
        alt="Lines of the hazard against the age of a price, for posted and regular prices.",
        source=panel,
    )

# %%
seasons = {}
with show.if_possible():
    for method, rows in prices.items():
        seasons[method] = st.regular.price_facts(rows, "regular_price", "quarter", **settings)
    margins = st.regular.inflation_margins(prices[lead], "regular_price", every=every)

# %%
if seasons:
    table = pd.DataFrame({LABELS[m]: each["frequency"] for m, each in seasons.items()}).T
    show.table(
        "seasons",
        table.add_prefix("Quarter ").rename_axis("Method"),
        f"Frequency of change, by quarter of the year.{note}",
        formats=".1%",
        source=panel,
    )

# %%
categories = {}
with show.if_possible():
    require(drawn, "category")
    for method, rows in prices.items():
        categories[method] = st.regular.price_facts(rows, "regular_price", "category", **settings)

# %%
by_category = pd.DataFrame({LABELS[m]: each["frequency"] for m, each in categories.items()})
if len(by_category) > 1:
    spread = by_category.quantile([0.1, 0.5, 0.9]).T.rename_axis("Method")
    show.table(
        "categories",
        spread.set_axis(["10th percentile", "Median", "90th percentile"], axis=1),
        f"Frequency of change across {len(by_category):,} categories.{note}",
        formats=".1%",
        source=panel,
    )
    largest = by_category.loc[drawn["category"].value_counts().index[:15]]
    show.figure(
        "categories",
        basic.bars(
            largest[[LABELS["posted"], LABELS[lead]]].rename_axis("Category"),
            f"Frequency of change, a {unit}",
            percent=True,
        ),
        f"The categories with the most prices.{note}",
        alt="Bars of the frequency of posted and regular changes in each category.",
        source=panel,
    )
elif categories:
    show.text("The data have one category, so there is no spread across categories.")

# %% [markdown]
# ## Which modal prices are sales?
#
# @hua2017 conjectures that the later modes of a period are sale prices. We can now check, by
# setting each price's modal order (@sec-modes) against its regular price.

# %%
analysis = st.analyze(panel, rules=rules, **selecting, **dividing)
kinds = st.facts.reference.sales_by_mode(analysis.prices, prices[lead])

# %%
show.table(
    "modes-and-sales",
    kinds.rename_axis("Modal order"),
    f"What the prices of each modal order are, by the method *{LABELS[lead]}*. Above regular means "
    f"by over 2%.{sampled(drawn, sample)}",
    formats=".0%",
    source=panel,
)

# %% [markdown]
# ## Do reference prices move without reference costs?
#
# @eichenbaum2011 find that they seldom do. We follow them in taking the commonest price and the
# commonest cost of each quarter. A recorded cost may be an average over stock, which seldom repeats
# exactly, so we count costs in bands 1% wide.

# %%
moves = None
with show.if_possible():
    moves = st.facts.reference.moves_with_cost(drawn)

# %%
if moves is not None:
    show.table(
        "reference-costs",
        moves.set_axis(["Quarters", "Reference price changed"], axis=1).rename_axis(
            "Change in reference cost"
        ),
        f"Changes from one quarter to the next.{sampled(drawn, sample)}",
        formats={"Reference price changed": ".0%"},
        source=panel,
    )

# %%
often, duration = estimates["frequency"], estimates["duration"].drop("posted")
show.answer(
    f"Posted prices change in {number(often['posted'], '.0%')} of {unit}s, and regular prices, "
    f"by the method *{LABELS[lead]}*, in {number(often[lead], '.1%')}.",
    {
        "Frequency of posted changes": often["posted"],
        "Frequency of regular changes": often[lead],
    },
)
if np.isfinite(duration).all():
    show.answer(
        f"That is once in {number(duration[lead])} {unit}s; across the methods the figure runs "
        f"from {number(duration.min())} to {number(duration.max())}."
    )

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Sketch the hazard that each theory of @sec-regular implies. Then draw it from simulated
# regular prices.

# %% tags=["solution"]
theories = {
    name: simulate_prices(pricing=pricing, frequency=0.1, products=500, seed=seed)
    for pricing, name in NAMES.items()
}
curves = {
    name: 100 * st.regular.hazard(rows, "true_regular")["hazard"] for name, rows in theories.items()
}
show.figure(
    "theory-hazards",
    basic.lines(pd.DataFrame(curves).loc[:15], "Age (weeks)", "Hazard (%)"),
    "Calvo's is flat, Taylor's is a spike, and a menu cost's rises and levels off.",
    alt="Three hazard curves.",
    source="simulated data",
)

# %% [markdown] tags=["exercise"]
# **2.** What does a little noise in unit values do to the frequency and the kurtosis of changes?

# %% tags=["solution"]
plain = {"sales": "none", "spikes": 0, "pricing": "menu_cost", "seed": seed}
noisy = {
    f"{x:.0%}": st.regular.price_facts(simulate_prices(noisy=x, **plain)).iloc[0]
    for x in (0, 0.05, 0.2)
}
show.table(
    "noise",
    pd.DataFrame(noisy)
    .T[["frequency", "kurtosis"]]
    .rename(columns=names)
    .rename_axis("Noisy weeks"),
    "A menu-cost economy with errors of up to 1%. The many tiny changes raise both.",
    source="simulated data",
)
