# %% [markdown]
# # Clusters {#sec-clusters}
#
# **Which prices move together, and which are alike in how sticky they are?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.periods import RULES
from stickiness.plots import basic
from stickiness.plots import clusters as plots
from stickiness.plots.periods import gallery
from stickiness.report import count, number, sampled, show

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
sample = st.panel.select_series(panel, **selecting)
drawn = st.facts.draw_series(sample, max_series, seed)
unit = st.panel.calendar_of(panel).noun

# %% [markdown] tags=["lesson"]
# ## Two patterns, by hand
#
# Let three series follow a trend and two follow a cycle, each with a little noise. The principal
# components of their z-scores (@sec-primer) are the few time paths that the series share. Following
# @hua2017, each series joins the component that lies nearest to it.

# %% tags=["lesson"]
weeks = np.arange(40)
trend, cycle = weeks / 12, 1.4 * np.cos(2 * np.pi * (weeks - 19.5) / 10)
toy = np.array([trend] * 3 + [cycle] * 2) + np.random.default_rng(0).normal(0, 0.1, (5, 40))
z = (toy - toy.mean(axis=1, keepdims=True)) / toy.std(axis=1, keepdims=True)
_, lengths, paths = np.linalg.svd(z, full_matrices=False)
nearest = np.abs(z @ paths[:2].T).argmax(axis=1) + 1
show.text(
    f"Two components hold {(lengths[:2] ** 2).sum() / (lengths**2).sum():.0%} of the variance of "
    f"these invented series, which join components {', '.join(map(str, nearest))}."
)

# %% [markdown]
# ## By principal component
#
# We keep the fewest components that hold `variance_share` of the variance, and each series joins
# the nearest. They need a full matrix, so a gap takes the series' last value, or its mean before
# the first. Correlations use observed values only. A grouping that fits shows as blocks along the
# diagonal of the correlation matrix.
#
# Groups made from the correlations are bound to look tight on the same data. So we also form them
# on the first half of the calendar and measure them on the second, where they have no such
# advantage over the data's own categories and products.

# %%
comovements = {}
for column in ("price", "cost"):
    with show.if_possible():
        comovements[column] = st.clusters.comovement(drawn, column, variance_share)

# %%
note = sampled(drawn, sample)
names = {
    "groups": "Groups",
    "within": "Within",
    "between": "Between",
    "within_later": "Within, second half",
    "between_later": "Between, second half",
}
for column, found in comovements.items():
    held = (
        f"It takes {count(found.n_components, 'principal component')} to hold {variance_share:.0%} "
        f"of the variance in the {column}s of {len(found.groups):,} series."
    )
    show.text(f"{held} The first holds {found.variance_shares[0]:.0%}.")
    show.figure(
        f"{column}-groups",
        plots.groupings(found),
        f"Correlations of {column}s, with the series sorted by each grouping in turn.{note}",
        alt=f"Heat maps of the matrix of {column} correlations, one for each grouping.",
        thesis={"price": "5.15", "cost": "5.16"}[column],
        source=panel,
    )
    show.table(
        f"{column}-groups",
        found.cohesion.rename(columns=names).rename_axis("Grouped by"),
        f"Mean correlation of {column}s within and between groups.{note}",
        formats=dict.fromkeys(list(names.values())[1:], ".2f"),
        source=panel,
    )
    if column == "price":
        show.answer(held, {"Principal components of prices": found.n_components})

# %% [markdown]
# ## By stickiness
#
# The thesis also places each series by two measures from @sec-stickiness: how much its reference
# price varies, and the norm of its periods' entropy rates. It sees two clusters, divided at an
# entropy norm of 6. We divide where the variance within the two groups is least. Any spread of
# values can be divided so, and @sec-thesis asks whether the division means anything.

# %%
fits = {
    title: st.analyze(panel, rules=name, **selecting, **dividing) for name, title in RULES.items()
}
clustered = {}
with show.if_possible():
    clustered = {name: st.clusters.stickiness_clusters(fit.series) for name, fit in fits.items()}

# %%
if clustered:
    show.figure(
        "stickiness-clusters",
        plots.stickiness(clustered, dict(zip(fits, ["log points", "z-scores"], strict=True))),
        "Series by the variation of their reference price and by their entropy norm.",
        alt="Two scatter plots, one for each set of rules, with a stickier and a looser cluster.",
        thesis="5.17",
        source=panel,
    )
    profiles = pd.concat(
        map(st.clusters.profile, clustered.values()), keys=clustered, names=["Rules"]
    )
    show.table(
        "stickiness-clusters",
        profiles,
        "The clusters: their sizes and their medians.",
        source=panel,
    )
    ours, theirs = (series["cluster"].to_numpy() for series in clustered.values())
    show.answer(
        f"Divided by entropy, {(ours == 'stickier').mean():.0%} of series fall in the stickier "
        f"cluster; the thesis's rules put {(ours == theirs).mean():.0%} of series on the same "
        "side.",
        {"Share of series in the stickier cluster": (ours == "stickier").mean()},
    )
    members = st.clusters.typical_members(clustered["Default rules"]).iterrows()
    panels = {row.cluster.capitalize(): fits["Default rules"].rows_of(row) for _, row in members}
    show.figure(
        "cluster-examples",
        gallery(panels, unit),
        "The series nearest to each cluster's median entropy norm, under the default rules.",
        alt="Two price series over time, one from each cluster, with their reference prices.",
        thesis="5.18",
        single_series=True,
        source=panel,
    )

# %%
if "price" not in comovements and not clustered:
    show.answer("These data have too few varying series to say.")

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** How many components would it take if the series had nothing in common? Try 200 series of
# independent noise over 100 weeks.

# %% tags=["solution"]
noise = np.random.default_rng(seed).normal(size=(200, 100))
needed = st.clusters.nearest_component(noise, variance_share)[2]
show.text(
    f"It takes {needed}. There can be no more components than times, however many series there "
    "are, so a count that is small beside the number of series proves little."
)

# %% [markdown] tags=["exercise"]
# **2.** Draw the share of price variance that each further component adds.

# %% tags=["solution"]
if "price" in comovements:
    shares = comovements["price"].variance_shares
    scree = pd.DataFrame({"Share": 100 * shares[:30]}).rename(lambda row: row + 1)
    show.figure(
        "scree",
        basic.lines(scree, "Component", "Variance held (%)"),
        f"The first holds {number(shares[0], '.0%')}.",
        alt="A falling line of the variance share against the number of the component.",
        source=panel,
    )
