# %% [markdown]
# # Facts about price changes {#sec-facts}
#
# **How often do prices change, and how much does the answer depend on the filter?**

# %% tags=["parameters"]
regular_method = None
weight_by_revenue = False
fact_draws = 500
max_series = 2000

# %%
import numpy as np
import pandas as pd

from stickiness.facts import reference
from stickiness.facts.options import FactOptions
from stickiness.panel import calendar_of
from stickiness.panel.series import require
from stickiness.plots import basic
from stickiness.plots import regular as plots
from stickiness.regular import (
    LABELS,
    fact_intervals,
    hazard,
    price_facts,
    simulate_prices,
)
from stickiness.regular.economies import NAMES
from stickiness.report.chapter import Chapter
from stickiness.report.prose import number, sampled

chapter = Chapter(globals())
unit, drawn, settings = chapter.unit, chapter.drawn, chapter.options(FactOptions)
per_year = calendar_of(chapter.panel).per_year
lead = regular_method or "model"
prices = {"posted": drawn.assign(regular_price=drawn["price"]), **chapter.regular}
shown = list(dict.fromkeys(["posted", lead, "kehoe_midrigan", "v_shaped_b"]))
note = sampled(drawn, chapter.sample) + " Series are weighted by revenue." * weight_by_revenue

# %% [markdown]
# ## A frequency, by hand
#
# The *frequency* $f$ is the share of neighbouring prices that differ. If changes arrive at a
# constant rate, a price lasts on average
#
# $$d = -1 / \ln(1 - f),$$ {#eq-duration}
#
# which allows for several changes between two observations. One sale is two changes.

# %%
toy = {"posted": [2, 2, 1, 2, 2, 2, 1, 2, 2, 3, 3], "regular": [2] * 9 + [3, 3]}
for name, series in toy.items():
    f = np.mean(np.diff(series) != 0)
    chapter.say(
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
facts = pd.concat(
    {m: fact_intervals(x, "regular_price", chapter.seed, **settings) for m, x in prices.items()}
)
estimates = facts["estimate"].unstack(sort=False)
names = {"frequency": "Frequency", "duration": f"Duration ({unit}s)", "size": "Mean size"}
names |= {"rises": "Rises", "below_1": "Under 1%", "below_2_5": "Under 2.5%", "below_5": "Under 5%"}
names |= {"kurtosis": "Kurtosis"}
chapter.table(
    "facts",
    estimates[list(names)].rename(index=LABELS, columns=names).rename_axis("Method"),
    f"Changes in posted prices, and in each method's regular prices.{note}",
    formats=dict.fromkeys(names.values(), ".1%") | {names["duration"]: ".1f", "Kurtosis": ".1f"},
)
axes = {"duration": names["duration"], "size": "Mean size (log points)", "kurtosis": "Kurtosis"}
chapter.figure(
    "facts",
    plots.intervals({x: facts.xs(fact, level=1).rename(LABELS) for fact, x in axes.items()}),
    f"Three facts under each method, with 95% intervals.{note}",
    alt="Estimates and intervals of duration, size and kurtosis, one row a method.",
)

# %% [markdown]
# ## Beside the published figures
#
# For all the categories of the Dominick's chain, @kehoe2010 report the figures in the first row
# below. We quote them at second hand, and they are approximate. A price is *temporary* when it is
# not the regular one. The last two columns are the two-state chain of @eichenbaum2011: the chance
# of staying at the regular price for another step, and of coming back to it.

# %%
lasts = estimates["duration"]
quoted = [3 * per_year / (365.25 / 7), 8 * per_year / 12, 0.25, 0.4]
beside = {"Quoted: all of Dominick's": [*quoted, np.nan, np.nan]}
for method, rows in chapter.regular.items():
    beside[LABELS[method]] = [lasts["posted"], lasts[method], *reference.temporary_prices(rows)]
spans = [f"Posted ({unit}s)", f"Regular ({unit}s)"]
shares = ["Time at temporary prices", "Units at temporary prices", "Stay", "Come back"]
chapter.table(
    "published",
    pd.DataFrame(beside, spans + shares).T.rename_axis("Method"),
    f"Durations and temporary prices. Those quoted are three weeks and eight months.{note}",
    formats=dict.fromkeys(spans, ".1f") | dict.fromkeys(shares, ".0%"),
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
with chapter.if_possible():
    curves = {}
    for method in shown:
        with chapter.if_possible():
            curve = hazard(prices[method], "regular_price")
            curves[LABELS[method]] = 100 * curve.loc[curve["at_risk"] >= 30, "hazard"]
    if any(len(curve) > 1 for curve in curves.values()):
        chapter.figure(
            "hazard",
            basic.lines(pd.DataFrame(curves).loc[: int(per_year)], f"Age ({unit}s)", "Hazard (%)"),
            "The hazard of a change, unweighted, at the ages up to a year that 30 or more prices "
            f"reach.{sampled(drawn, chapter.sample)}",
            alt="Lines of the hazard against the age of a price, for posted and regular prices.",
        )

# %%
with chapter.if_possible():
    seasons = {m: price_facts(x, "regular_price", "quarter", **settings) for m, x in prices.items()}
    table = pd.DataFrame({LABELS[m]: each["frequency"] for m, each in seasons.items()}).T
    chapter.table(
        "seasons",
        table.add_prefix("Quarter ").rename_axis("Method"),
        f"Frequency of change, by quarter of the year.{note}",
        formats=".1%",
    )

# %%
with chapter.if_possible():
    require(drawn, "category")
    by_category = pd.DataFrame(
        {
            LABELS[method]: price_facts(rows, "regular_price", "category", **settings)["frequency"]
            for method, rows in prices.items()
        }
    )
    if len(by_category) > 1:
        spread = by_category.quantile([0.1, 0.5, 0.9]).T.rename_axis("Method")
        chapter.table(
            "categories",
            spread.set_axis(["10th percentile", "Median", "90th percentile"], axis=1),
            f"Frequency of change across {len(by_category):,} categories.{note}",
            formats=".1%",
        )
        largest = by_category.loc[drawn["category"].value_counts().index[:15]]
        chapter.figure(
            "categories",
            basic.bars(
                largest[[LABELS["posted"], LABELS[lead]]].rename_axis("Category"),
                f"Frequency of change, a {unit}",
                percent=True,
            ),
            f"The categories with the most prices.{note}",
            alt="Bars of the frequency of posted and regular changes in each category.",
        )
    else:
        chapter.say("The data have one category, so there is no spread across categories.")

# %% [markdown]
# ## Which modal prices are sales?
#
# @hua2017 conjectures that the later modes of a period are sale prices. We can now check, by
# setting each price's modal order (@sec-modes) against its regular price.

# %%
chapter.table(
    "modes-and-sales",
    reference.sales_by_mode(chapter.analysis().prices, prices[lead]).rename_axis("Modal order"),
    f"What the prices of each modal order are, by the method *{LABELS[lead]}*. Above regular means "
    f"by over 2%.{sampled(drawn, chapter.sample)}",
    formats=".0%",
)

# %% [markdown]
# ## Do reference prices move without reference costs?
#
# @eichenbaum2011 find that they seldom do. We follow them in taking the commonest price and the
# commonest cost of each quarter. A recorded cost may be an average over stock, which seldom repeats
# exactly, so we count costs in bands 1% wide.

# %%
with chapter.if_possible():
    moves = reference.moves_with_cost(drawn)
    chapter.table(
        "reference-costs",
        moves.set_axis(["Quarters", "Reference price changed"], axis=1).rename_axis(
            "Change in reference cost"
        ),
        f"Changes from one quarter to the next.{sampled(drawn, chapter.sample)}",
        formats={"Reference price changed": ".0%"},
    )

# %%
often, duration = estimates["frequency"], estimates["duration"].drop("posted")
findings = [
    f"Posted prices change in {number(often['posted'], '.0%')} of {unit}s, and regular prices, "
    f"by the method *{LABELS[lead]}*, in {number(often[lead], '.1%')}."
]
if np.isfinite(duration).all():
    findings.append(
        f"That is once in {number(duration[lead])} {unit}s; across the methods the figure runs "
        f"from {number(duration.min())} to {number(duration.max())}."
    )
headline = {
    "Frequency of posted changes": often["posted"],
    "Frequency of regular changes": often[lead],
}
chapter.answer(" ".join(findings), headline)

# %% [markdown]
# ## Exercises
#
# **1.** Sketch the hazard that each theory of @sec-regular implies. Then draw it from simulated
# regular prices.

# %% tags=["solution"]
theories = {
    name: simulate_prices(pricing=pricing, frequency=0.1, products=500, seed=chapter.seed)
    for pricing, name in NAMES.items()
}
curves = {name: 100 * hazard(rows, "true_regular")["hazard"] for name, rows in theories.items()}
chapter.figure(
    "theory-hazards",
    basic.lines(pd.DataFrame(curves).loc[:15], "Age (weeks)", "Hazard (%)"),
    "Calvo's is flat, Taylor's is a spike, and a menu cost's rises and levels off.",
    alt="Three hazard curves.",
    source="simulated data",
)

# %% [markdown]
# **2.** What does a little noise in unit values do to the frequency and the kurtosis of changes?

# %% tags=["solution"]
plain = {"sales": "none", "spikes": 0, "pricing": "menu_cost", "seed": chapter.seed}
noisy = {f"{x:.0%}": price_facts(simulate_prices(noisy=x, **plain)).iloc[0] for x in (0, 0.05, 0.2)}
chapter.table(
    "noise",
    pd.DataFrame(noisy)
    .T[["frequency", "kurtosis"]]
    .rename(columns=names)
    .rename_axis("Noisy weeks"),
    "A menu-cost economy with errors of up to 1%. The many tiny changes raise both.",
    source="simulated data",
)
