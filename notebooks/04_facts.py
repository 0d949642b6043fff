# %% [markdown]
# # Facts about price changes {#sec-facts}
#
# **How often do prices change, by how much, and how long does one last?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.paper.estimates import median_stretch, path_count, side_by_side, stated, verdict
from stickiness.paper.examples import median_series
from stickiness.plots import regular as plots
from stickiness.plots.facts import Curves, band, bands, intervals
from stickiness.regular import LABELS, METHODS, simulate_prices
from stickiness.report import count, literal, show
from stickiness.sums.cells import usual_period

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
every = None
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
# Each kind of price, as keywords of the functions below.
kinds = {"Posted": {"column": "price"}, "Regular": {"column": "regular_price", "paths": paths}}
measuring = {"kurtosis_trim": kurtosis_trim, **counting}

# %% [markdown]
# ## Frequency and size
#
# The *posted* price is the one on the shelf. The *regular* price is the one that would be there if
# no sale were on. The *frequency* $f$ is the share of neighbouring prices in a series that differ.
# If changes arrive at a constant rate, a price lasts on average
#
# $$d = -1 / \ln(1 - f),$$ {#eq-duration}
#
# its *implied duration*. The *size* of a change is the absolute difference in log price, which is
# nearly its size in per cent. *Kurtosis* says how unequal the sizes are: it is 1 if all are alike,
# 3 if changes are normally distributed, and more if many small ones mix with a few large ones.

# %% tags=["lesson"]
toy = {"posted": [2, 2, 1, 2, 2, 2, 1, 2, 2, 3, 3], "regular": [2] * 9 + [3, 3]}
for name, series in toy.items():
    changes, pairs = np.count_nonzero(np.diff(series)), len(series) - 1
    show.text(
        f"The invented {name} prices {', '.join(map(str, series))} change in {changes} of {pairs} "
        f"pairs, so $f = {changes / pairs:.1f}$ and $d = {-1 / np.log(1 - changes / pairs):.1f}$."
    )

# %% [markdown]
# We count every series, however short. A chain's stores tend to change a product's price together,
# so they are not separate evidence. The 95% intervals, in brackets, therefore come from a
# *jackknife*: we leave out each product in turn, and see how far the estimate moves
# [@mackinnon2023]. With fewer than five products there are none. Where regular prices come from the
# joint model, we average over several *paths* that it finds plausible, and widen the intervals by
# their disagreement.

# %%
facts = {k: st.regular.fact_intervals(regular, **x, **measuring) for k, x in kinds.items()}
counted = st.regular.price_facts(regular, **kinds["Regular"], **measuring).iloc[0]
bridging = measuring | {"across_gaps": True}
bridged = st.regular.price_facts(regular, **kinds["Regular"], **bridging).iloc[0]

# %%
note = f" Regular prices: {LABELS[lead]}."
if paths is not None:
    note = f" Regular prices: {paths.shape[1]} paths drawn from the joint model."
if counting.get("weight_by_revenue"):
    note += " Series are weighted by revenue."
rows = {
    "frequency": (f"Frequency, a {unit}", ".1%"),
    "duration": (f"Implied duration ({unit}s)", ".1f"),
    "size": ("Mean size", ".1%"),
    "rises": ("Share of changes that are rises", ".0%"),
    "below_2_5": ("Share of changes under 2.5%", ".0%"),
    "kurtosis": ("Kurtosis", ".1f"),
}
show.table(
    "facts",
    side_by_side(facts, rows, "Fact"),
    f"Changes in posted and in regular prices.{note}",
    source=panel,
    numbers=pd.concat(facts, names=["price", "fact"]),
)
posted, usual = (each.loc["frequency"] for each in facts.values())
if posted["estimate"] > 0:
    show.text(
        f"Regular prices change {usual['estimate'] / posted['estimate']:.0%} as often as posted "
        "ones. The rest is sales and other short-lived moves."
    )
if counted["gap_changes"] >= 1 and counted["pairs"] > 0 and not counting.get("across_gaps"):
    show.text(
        f"A series' own gaps hide {count(round(counted['gap_changes']), 'regular change')}, beside "
        f"the {counted['changes']:,.0f} counted. Comparing prices across gaps would take the "
        f"frequency from {counted['frequency']:.2%} to {bridged['frequency']:.2%}."
    )
if counted["pairs"] > 0:
    show.answer(
        f"Posted prices change in {posted['estimate']:.1%} of {unit}s, and regular prices, which "
        f"leave out sales, in {stated(usual, '.1%')}.",
        {
            "Frequency of posted changes": posted["estimate"],
            "Frequency of regular changes": usual["estimate"],
        },
    )
else:
    show.answer("No series has prices at two neighbouring times, so these data cannot say.")

# %% [markdown]
# ## Over time
#
# Rises and cuts can move in opposite directions and leave the total flat, so we follow them apart.
# We also compare the last year with the first, or the two halves of a span under two years.

# %%
period = every or usual_period(calendar, len(times))
over_time = {
    kind: st.regular.price_facts(regular, **price, every=period, intervals=True, **measuring)
    for kind, price in kinds.items()
}
width = max(1, min(round(calendar.per_year), len(times) // 2))
early, late = regular["time"].isin(times[:width]), regular["time"].isin(times[-width:])
contrast = None
with show.if_possible():
    contrast = st.regular.compare_facts(
        regular, first=early, second=late, **kinds["Regular"], **measuring
    )

# %%
noun = st.panel.Calendar.named(period).noun
if len(over_time["Posted"]) > 1:
    directions = {"All changes": "", "Rises": "_up", "Cuts": "_down"}
    panels = [
        Curves(
            {name: band(table, fact + suffix) for name, suffix in directions.items()},
            "" if isinstance(times, pd.DatetimeIndex) else unit.capitalize(),
            ylabel,
            f"{kind} prices",
        )
        for fact, ylabel in {"frequency": f"Frequency, a {unit}", "size": "Mean size"}.items()
        for kind, table in over_time.items()
    ]
    show.figure(
        "over-time",
        bands(*panels),
        f"The frequency and size of changes in each {noun}, with 95% intervals.{note}",
        alt="Four panels of lines over time: frequency and size, for posted and regular prices.",
        source=panel,
        numbers=pd.concat(over_time, names=["price"]),
    )
if contrast is not None:
    often, large = contrast.loc["frequency"], contrast.loc["size"]
    outcome = verdict(often, "a clear rise", "a clear fall", "which chance could explain")
    if pd.isna(often["low"]):
        outcome = "with too few products to test the difference"
    show.answer(
        f"From the first {count(width, unit)} to the last, that went from {often['first']:.1%} to "
        f"{often['second']:.1%}, {outcome}.",
        {"Change in the frequency of regular changes": often["difference"]},
    )
    if pd.notna(large["difference"]):
        show.text(
            f"From the first {count(width, unit)} to the last, the frequency of regular changes "
            f"moved by {stated(100 * often, '.2f', 'difference')} percentage points, and their "
            f"mean size by {stated(100 * large, '.1f', 'difference')}."
        )

# %% [markdown]
# ## The margins of inflation
#
# *Inflation* here is the mean change in log price. With $f^+$ and $s^+$ for the frequency and size
# of rises, and $f^-$ and $s^-$ for those of cuts, it is exactly
#
# $$\pi = f^+ s^+ - f^- s^-.$$ {#eq-margins}
#
# So inflation can go up in three ways, or *margins*: more prices change, more of the changes are
# rises, or the changes are of another size. @klenow2008 call the first the extensive margin, and
# find that it explains little in American consumer prices. We give each margin its share of the
# variance of inflation: its covariance with inflation, over that variance. The shares add up to 1.

# %% [markdown] tags=["lesson"]
# Suppose that 6% of prices rise by 10% and 4% fall by 10%. Inflation is 0.6% − 0.4% = 0.2%. If
# instead 8% rise and 2% fall, it triples, though no more prices change, and none by more.

# %%
finer = every or usual_period(calendar, len(times), most=60)
margins = {}
with show.if_possible():
    for kind, price in kinds.items():
        margins[kind] = st.regular.margin_shares(regular, **price, every=finer, **counting)

# %%
if margins and margins["Regular"]["estimate"].notna().all():
    names = {
        "frequency": "How many prices change",
        "direction": "How many of those rise",
        "size": "The size of rises and of cuts",
        "rises": "Or, split another way: rises",
        "cuts": "And cuts",
    }
    show.table(
        "margins",
        side_by_side(margins, {name: (text, ".0%") for name, text in names.items()}, "Margin"),
        "Shares of the variance of inflation from one "
        f"{st.panel.Calendar.named(finer).noun} to another, for a basket of this many "
        f"products.{note}",
        source=panel,
        numbers=pd.concat(margins, names=["price"]),
    )
    largest = margins["Regular"]["estimate"].iloc[:3].idxmax()
    few = " With so few products, much of this variance would average out in a whole economy."
    show.text(
        f"For regular prices the largest of the three margins is {names[largest].lower()}, at "
        f"{stated(margins['Regular'].loc[largest], '.0%')}."
        f"{few if regular['product'].nunique() < 100 else ''}"
    )

# %%
categories = {}
if "category" in regular and regular["category"].nunique() > 1:
    for kind, price in kinds.items():
        categories[kind] = st.regular.price_facts(
            regular, by="category", **price, intervals=True, **measuring
        ).query("pairs > 0")

# %%
if categories and len(categories["Regular"]) > 1:
    ranked = categories["Regular"].nlargest(15, "pairs").sort_values("frequency")
    shown = {
        f"{kind} changes, a {unit}": band(table.loc[ranked.index], "frequency")
        for kind, table in categories.items()
    }
    total = len(categories["Regular"])
    which = "each category" if total == len(ranked) else f"the largest of {total:,} categories"
    show.text("## Across categories")
    show.figure(
        "categories",
        intervals(shown, percent=True),
        f"The frequency of change in {which}, with 95% intervals.{note}",
        alt="Estimates and intervals of the frequency of change, one row a category.",
        source=panel,
        numbers=pd.concat(categories, names=["price"]),
    )
    show.text(
        f"Among these, regular prices change least often in *{literal(ranked.index[0])}* "
        f"({ranked['frequency'].iloc[0]:.1%} of {unit}s), and most often in "
        f"*{literal(ranked.index[-1])}* ({ranked['frequency'].iloc[-1]:.1%})."
    )

# %% [markdown]
# ## How long does a price last?
#
# A *spell* is the life of one price, from the change that sets it to the change that ends it. Long
# spells are the ones most likely to be cut short by the end of the data, so the spells that we see
# whole are too short on average. The *Kaplan–Meier* mean also uses the unfinished ones, for as long
# as they were seen. Both still need to see a spell begin, so they say nothing of prices that never
# change, and are too short where those are common. A median is shorter than a mean, because a few
# long spells pull the mean up. The last column measures the reference prices of @sec-periods.

# %%
analysis = st.analyze(panel, rules=rules, **selecting, **dividing)
by_series = st.regular.price_facts(regular, "regular_price", "series", **counting)
still = (by_series["frequency"].dropna() == 0).mean()
lasting = {}
with show.if_possible():
    lasting = {k: st.regular.durations(regular, **x, **counting) for k, x in kinds.items()}
    lasting["Periods"] = st.regular.durations(analysis.prices, "reference_price")

# %%
if "Periods" in lasting:
    medians = {k: median_stretch(regular, x["column"], times) for k, x in kinds.items()}
    medians["Periods"] = analysis.periods["duration"].median()
    measures = {
        kind: pd.concat([table, pd.DataFrame({"estimate": medians[kind]}, ["median_stretch"])])
        for kind, table in lasting.items()
    }
    rows = {
        "mean_frequency": ("Implied by the overall frequency", ".1f"),
        "median_series": ("Implied, for the median series", ".1f"),
        "all_spells": ("Kaplan–Meier mean of spells seen to begin", ".1f"),
        "completed_spells": ("Mean of spells seen whole", ".1f"),
        "median_stretch": ("Median length as seen, whole or not", ".0f"),
    }
    show.table(
        "lasting",
        side_by_side(measures, rows, "Measure"),
        f"Five measures of how many {unit}s a price lasts.{note}"
        f"{'' if paths is None else ' The last row uses its best path.'}",
        source=panel,
        numbers=pd.concat(measures, names=["price", "measure"]),
    )
    if still >= 0.01:
        show.text(f"The regular price never changes in {still:.0%} of series.")
    implied = {kind: table.loc["mean_frequency", "estimate"] for kind, table in lasting.items()}
    if np.isfinite(list(implied.values())).all():
        show.text(
            f"The median period of @sec-periods, {count(medians['Periods'], unit)}, is in the last "
            f"row, and the implied duration of a regular price, {implied['Regular']:.1f}, is in "
            "the first. Measured alike, periods and regular prices last "
            f"{implied['Periods']:.1f} and {implied['Regular']:.1f} {unit}s by the first row, or "
            f"{medians['Periods']:.0f} and {medians['Regular']:.0f} by the last."
        )

# %% [markdown]
# ## How much does the method matter?
#
# Nobody observes the regular price unless the seller states it, so we measure its life under
# each method of @sec-regular.

# %%
methods = {lead: facts["Regular"]}
for method in (name for name in METHODS if name != lead):
    found = st.regular_prices(everything, method, **finding)
    methods[method] = st.regular.fact_intervals(found, "regular_price", **measuring)
by_method = pd.concat(methods, names=["method", "fact"])

# %%
lasts = by_method.xs("duration", level="fact")["estimate"]
if np.isfinite(lasts).all() and lasts.min() > 0:
    lives = by_method.xs("duration", level="fact").rename(LABELS)
    lives.loc["Sales left in"] = facts["Posted"].loc["duration"]
    private = panel.attrs["anonymised"]
    example = None if private else median_series(regular, by_series)
    left = "Left: a series whose regular price changes with the median frequency. Right: "
    show.figure(
        "facts-by-method",
        plots.lasting(lives, example, unit),
        f"{'The' if example is None else left + 'the'} implied duration of a price under each way "
        f"of removing sales, with 95% intervals. We lead with the first.",
        alt="Estimates and intervals of the duration of a price, one row a method.",
        source=panel,
        numbers=by_method,
    )
    show.keep(methods=len(lasts), shortest=lasts.min(), longest=lasts.max())
    if unit == "week":
        quarterly = methods["quarterly_mode"].loc["frequency", "estimate"]
        show.text(
            "For comparison, @eichenbaum2011 report that prices at a large American retailer "
            "change about once in two weeks, and that their quarterly mode lasts about a year. "
            f"Here posted prices change once in {1 / posted['estimate']:.1f} weeks, and the "
            f"quarterly mode once in {1 / quarterly:.0f}."
        )
    show.answer(
        f"A regular price lasts {lasts[lead]:.1f} {unit}s. Across {len(lasts)} ways of removing "
        f"sales, the figure runs from {lasts.min():.1f} to {lasts.max():.1f}."
    )
    typical = lasting["Regular"].loc["median_series", "estimate"]
    if typical > 2 * lasts[lead]:
        middle = f"lasts {typical:.0f} {unit}s" if np.isfinite(typical) else "never changes"
        show.answer(f"Flexible series make most of the changes: the median series' price {middle}.")

# %%
show.keep(
    unit=unit,
    method=lead,
    posted_frequency=posted,
    regular_frequency=usual,
    duration=facts["Regular"].loc["duration"],
    never_changing=still,
)

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Half of a shop's products change price in 2% of weeks, and half in 50%. What duration does
# the overall frequency imply, and what is the mean of the two kinds' own durations?

# %% tags=["solution"]
two = np.array([0.02, 0.5])
show.text(
    f"They are {-1 / np.log(1 - two.mean()):.1f} and {np.mean(-1 / np.log(1 - two)):.1f} weeks. "
    "The overall frequency mostly counts the flexible products, since they make most changes."
)

# %% [markdown] tags=["exercise"]
# **2.** What does a little noise in unit values do to the frequency and the kurtosis of changes?
# Does `least_change` undo it?

# %% tags=["solution"]
plain = {"sales": "none", "spikes": 0, "pricing": "menu_cost", "seed": seed}
clean, noisy = (simulate_prices(noisy=share, **plain) for share in (0, 0.2))
trials = {
    "No noise": st.regular.price_facts(clean),
    "Noise in a fifth of weeks": st.regular.price_facts(noisy),
    "The same, counting changes of 2.5% or more": st.regular.price_facts(noisy, least_change=0.025),
}
show.table(
    "noise",
    pd.concat(trials).droplevel(1)[["frequency", "kurtosis"]].rename(columns=str.capitalize),
    "A menu-cost economy with errors of up to 1%. The many tiny changes raise both.",
    source="simulated data",
)
