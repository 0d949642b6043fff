# %% [markdown]
# # Clusters {#sec-clusters}
#
# **Which prices move together, and which are alike in how sticky they are?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.paper import examples, groups
from stickiness.plots.basic import lines
from stickiness.report import count, number, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
selecting = {}  # keywords of st.panel.select_series, such as {"min_coverage": 0.9}
variance_share = 0.95
max_series = 2000
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
seed = 0

# %%
panel = st.read_prices(data, **reading)
drawn = st.facts.draw_series(st.panel.select_series(panel, **selecting), max_series, seed)
default = st.analyze(panel, **selecting, **dividing)
thesis = st.analyze(panel, rules="thesis", **selecting, **dividing)

# %% [markdown]
# ## Do series move together?
#
# Series that move together are not separate pieces of evidence, which is why our intervals leave
# out whole products. We correlate each pair of series over the times that they share.

# %%
with show.if_possible():
    pairs = groups.correlations(drawn, variance_share)
    show.figure("correlations", pairs, thesis="3.9, 3.11" if "cost" in drawn else "3.9")
    show.text(groups.mean_correlations(pairs))

# %% [markdown] tags=["lesson"]
# ## Two patterns, by hand
#
# Take five invented series over six weeks. Three rise steadily, and two go up and down. The
# *principal components* of their z-scores (@sec-components) are the few paths over time from which
# all five can nearly be rebuilt. Following @hua2017, each series joins the nearest component.

# %% tags=["lesson"]
rising = {"a": [1, 2, 3, 4, 5, 6], "b": [2, 2, 3, 4, 5, 5], "c": [3, 4, 4, 5, 5, 6]}
swinging = {"d": [2, 5, 2, 2, 5, 2], "e": [3, 5, 2, 3, 6, 2]}
toy = pd.DataFrame(rising | swinging, range(1, 7)).T.add_prefix("Week ").rename_axis("Series")
nearest, shares, _ = st.clusters.nearest_component(toy, 0.9)
show.table("patterns", toy.assign(Component=nearest), "Five invented series of prices.")
show.text(f"Two components hold {shares[:2].sum():.0%} of the variance, and find the two kinds.")

# %% [markdown]
# ## By principal component
#
# We keep the fewest components that hold `variance_share` of the variance, and each series joins
# the nearest. They need a full matrix, so a gap takes the series' last value, or its mean before
# the first. Correlations use observed values only. A grouping that fits shows as blocks along the
# diagonal of the correlation matrix. We shuffle the series within each group, so that the order of
# the file can make no block of its own.
#
# Groups made from the correlations are bound to look tight on the same data. So we also form them
# on the first half of the calendar and measure them on the second, where they have no such
# advantage over the data's own categories and products. The thesis finds that components group
# prices better than categories do. The better grouping has the wider margin of correlation within
# its groups over that between them.

# %%
with show.if_possible():
    table = groups.groupings(drawn, variance_share)
    caption = "Correlations between series, sorted by each grouping. Squares mark its groups."
    show.figure("groups", table, caption, thesis="5.15, 5.16" if "cost" in drawn else "5.15")
    show.table("groups-later", table)
    prices = st.clusters.comovement(drawn, "price", variance_share)
    show.answer(
        f"It takes {count(prices.n_components, 'principal component')} to hold "
        f"{variance_share:.0%} of the variance in the prices of {len(prices.groups):,} series.",
        {"Principal components of prices": prices.n_components},
    )

# %% [markdown] tags=["exercise"]
# **1.** How many components would it take if the series had nothing in common? Try 200 series of
# independent noise over 100 weeks, and put the number in `needed`.

# %% tags=["solution"]
noise = np.random.default_rng(seed).normal(size=(200, 100))
needed = st.clusters.nearest_component(noise, variance_share)[2]  # answer
show.text(
    f"It takes {needed}. There can be no more components than times, however many series there "
    "are, so a count that is small beside the number of series proves little."
)

# %% [markdown] tags=["exercise"]
# **2.** Draw the share of price variance that each further component adds. Put it in `added`.

# %% tags=["solution"]
wide = drawn.pivot(index=list(drawn.filter(["product", "store"])), columns="time", values="price")
added = st.clusters.nearest_component(wide)[1]  # answer
scree = pd.DataFrame({"Share": 100 * added[:30]}).rename(lambda row: row + 1)
figure, alt = lines(scree, "Component", "Variance held (%)"), "A falling line of variance shares."
show.figure("scree", figure, f"The first component of our prices holds {added[0]:.0%}.", alt)

# %% [markdown]
# ## By stickiness
#
# The thesis also places each series by two measures from @sec-stickiness: how much its reference
# price varies, and the norm of its periods' entropy rates. It sees two clusters, divided at an
# entropy norm of 6. We divide where the variance within the two groups is least. Any spread of
# values can be divided so, and @sec-thesis asks whether the division means anything.

# %%
with show.if_possible("These data have too few varying series to divide them by stickiness."):
    split = groups.by_stickiness(default, thesis)
    show.figure("stickiness-clusters", split, thesis="5.17")
    ours, theirs = split.pick("default"), split.pick("thesis")
    show.text(
        f"The stickier cluster holds {number(ours)} of series under the default rules, and "
        f"{number(theirs)} under the thesis's. The two agree on the cluster of "
        f"{number(split.pick('default', 'agree'))} of series, where unrelated divisions of those "
        f"sizes would agree on {number(split.pick('default', 'chance'))}."
    )
    show.answer(
        f"Divided in two by how predictable their prices are, {number(ours)} of series fall in the "
        f"stickier group, or {number(theirs)} under the thesis's rules.",
        {"Share of series in the stickier cluster": ours},
    )
    show.figure("cluster-examples", examples.of_each_cluster(default), thesis="5.18")
