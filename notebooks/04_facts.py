# %% [markdown]
# # Facts about price changes {#sec-facts}
#
# **How often do prices change, by how much, and how long does one last?**

# %%
import numpy as np

import stickiness as st
from stickiness.paper import findings
from stickiness.report import compare, number, show, stated

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
every = None  # or "month", "year", …
kurtosis_trim = "scaled"
pool_stores = False
counting = {}  # keywords of st.regular.price_facts, such as {"weight_by_revenue": True}
regular_method = None
filtering = {}  # keywords of st.regular_prices, such as {"sale_threshold": 0.05}
rules = "default"
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
seed = 0

# %%
panel = st.read_prices(data, pool_stores=pool_stores, **reading)
regular = st.regular_prices(panel, regular_method, seed=seed, rules=rules, **dividing, **filtering)
both = ["price", "regular_price"]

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
# so they are not separate evidence. Nor are products quite, since they share a calendar, with its
# busy and quiet months. The 95% intervals, in brackets, therefore come from a two-way *jackknife*:
# we leave out each product in turn, then each span of about four months, and see how far the
# estimate moves [@mackinnon2023; @cameron2011]. With fewer than five products there are none. No
# interval allows for what holds throughout the data, such as one market's long rise or fall. Where
# regular prices come from the joint model, we average over several *paths* that it finds plausible,
# and widen the intervals by their disagreement.

# %%
with show.if_possible("No series has prices at two neighbouring times, so these data cannot say."):
    facts = st.regular.fact_intervals(regular, both, kurtosis_trim=kurtosis_trim, **counting)
    shown = facts.only("frequency", "duration", "size", "rises", "below_2_5", "kurtosis")
    show.table("facts", shown)
    posted, usual = facts.pick("posted", "frequency"), facts.pick("regular", "frequency")
    unit, duration = facts.about.unit, facts.pick("regular", "duration")
    show.answer(
        f"Posted prices change in {number(posted)} of {unit}s, and regular prices in "
        f"{stated(usual)}. The rest is sales and other short-lived moves.",
        {"Frequency of posted changes": posted, "Frequency of regular changes": usual},
    )
    show.keep(unit=unit, method=regular.attrs["regular_method"], duration=duration)
    show.keep(posted_frequency=posted, regular_frequency=usual)
    rate = facts.pick("regular", "inflation")
    market = compare(rate.estimate, 0, "rising", "falling", "flat")
    show.text(
        f"Regular prices moved by {number(rate)} a {unit} on average, so these are the facts of "
        f"one market, {market} on the whole. They need not hold where inflation is different."
    )

# %%
with show.if_possible():
    bridged = st.regular.price_facts(regular, "regular_price", **counting | {"across_gaps": True})
    changes, hidden = number(bridged.pick("changes")), number(bridged.pick("gap_changes"))
    show.text(
        f"Of {changes} regular changes, {hidden} fall in a series' own gaps, and count only if we "
        f"compare prices across gaps. The frequency is then {number(bridged.pick('frequency'))} "
        f"a {bridged.about.unit}."
    )

# %% [markdown] tags=["exercise"]
# **1.** What does a little noise in unit values do to the frequency and the kurtosis of changes?
# Does `least_change` undo it? Put the facts of the changes of 2.5% or more in `large`.

# %% tags=["solution"]
shop = st.regular.simulate_prices(pricing="menu_cost", sales="none", spikes=0, noisy=0.2, seed=seed)
noisy = st.regular.price_facts(shop, ["true_regular", "price"])
large = st.regular.price_facts(shop, "price", least_change=0.025)  # answer
table = noisy.only("frequency", "kurtosis").rename({"true_regular": "Without noise"})
show.table("noise", table, "A menu-cost economy, with errors of up to 1% in a fifth of weeks.")
show.text(
    f"The many tiny changes raise both. Without them, the frequency is "
    f"{number(large.pick('frequency'))} a week and kurtosis is {number(large.pick('kurtosis'))}."
)

# %% [markdown]
# ## Over time
#
# Rises and cuts can move in opposite directions and leave the total flat, so we follow them apart.
# We also compare the last year with the first, or the two halves of a span under two years. The
# interval for one period is about that period, shocks and all, so it is the comparison's that says
# whether the difference is more than chance.

# %%
with show.if_possible():
    yearly = st.regular.price_facts(
        regular, "regular_price", every="year", intervals=True, **counting
    )
    show.table("by-year", yearly.only("frequency", "size", "inflation", "pairs"))

# %%
with show.if_possible():
    over_time = st.regular.price_facts(
        regular,
        both,
        every=every or "auto",
        intervals=True,
        kurtosis_trim=kurtosis_trim,
        **counting,
    )
    show.figure("over-time", over_time)

# %%
with show.if_possible():
    table = st.robustness(regular, kurtosis_trim=kurtosis_trim, **counting)
    show.text(findings.evidence(table, "trend"))
    show.answer(*findings.answer(table, "trend"))

# %%
if "category" in regular:
    show.text("## Across categories")
    with show.if_possible():
        categories = st.regular.price_facts(
            regular, both, by="category", intervals=True, kurtosis_trim=kurtosis_trim, **counting
        )
        show.figure("categories", categories, "How often prices change in the largest categories.")

# %% [markdown]
# ## How long does a price last?
#
# A *spell* is the life of one price, from the change that sets it to the change that ends it. Long
# spells are the ones most likely to be cut short by the end of the data, so the spells that we see
# whole are too short on average. The *Kaplan–Meier* mean also uses the unfinished ones, for as long
# as they were seen. Both still need to see a spell begin, so they say nothing of prices that never
# change, and are too short where those are common. The last column measures the reference
# prices of @sec-periods in the same way. That chapter gives the median period, which tends to be
# shorter, because a few long spells pull a mean up.

# %%
with show.if_possible():
    periods = st.regular_prices(panel, "periods", rules=rules, **dividing)
    prices = regular.assign(Periods=periods["regular_price"])
    lasting = st.regular.durations(prices, ["price", "regular_price", "Periods"], **counting)
    show.table("lasting", lasting)

# %%
with show.if_possible():
    series = st.regular.price_facts(regular, "regular_price", by="series", **counting)
    still = (series["frequency"].dropna() == 0).mean()
    show.text(f"The share of series whose regular price never changes is {still:.0%}.")
    show.keep(never_changing=still)

# %% [markdown] tags=["exercise"]
# **2.** Half of a shop's products change price in 2% of weeks, and half in 50%. What duration does
# the overall frequency imply, and what is the mean of the two kinds' own durations? Put the two
# in `implied` and `mean`.

# %% tags=["solution"]
two = np.array([0.02, 0.5])
implied = -1 / np.log(1 - two.mean())  # answer
mean = np.mean(-1 / np.log(1 - two))  # answer
show.text(
    f"They are {implied:.1f} and {mean:.1f} weeks. "
    "The overall frequency mostly counts the flexible products, since they make most changes."
)

# %% [markdown]
# ## How much does the method matter?
#
# Nobody observes the regular price unless the seller states it, so we measure its life under
# each method of @sec-regular (@fig-robustness). For comparison, @eichenbaum2011 report that prices
# at a large American retailer change about once in two weeks, and that their quarterly mode lasts
# about a year.

# %%
with show.if_possible():
    table = st.robustness(regular, kurtosis_trim=kurtosis_trim, **counting)
    show.text(findings.evidence(table, "duration"))
    show.answer(*findings.answer(table, "duration"))
