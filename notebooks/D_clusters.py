# %% [markdown] tags=["detail"]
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
from stickiness.report import compare, count, number, sampled, show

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
# Take five invented series over six weeks. Three rise steadily, and two go up and down. The
# *principal components* of their z-scores (@sec-primer) are the few paths over time from which all
# five can nearly be rebuilt. Following @hua2017, each series joins the component nearest to it.

# %% tags=["lesson"]
toy = pd.DataFrame(
    [
        [1, 2, 3, 4, 5, 6],
        [2, 2, 3, 4, 5, 5],
        [3, 4, 4, 5, 5, 6],
        [2, 5, 2, 2, 5, 2],
        [3, 5, 2, 3, 6, 2],
    ],
    pd.Index(list("abcde"), name="Series"),
    [f"Week {week}" for week in range(1, 7)],
)
nearest, shares, _ = st.clusters.nearest_component(toy.to_numpy(float), 0.9)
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
# advantage over the data's own categories and products.

# %%
comovements = {}
for column in ["price", "cost"] if "cost" in panel else ["price"]:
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
if comovements:
    show.figure(
        "groups",
        plots.groupings(comovements),
        f"Correlations between series, sorted by each grouping. Squares mark its groups.{note}",
        alt="Heat maps of the matrices of correlations, one for each grouping.",
        thesis="5.15, 5.16" if "cost" in comovements else "5.15",
        source=panel,
    )
for column, found in comovements.items():
    held = (
        f"It takes {count(found.n_components, 'principal component')} to hold {variance_share:.0%} "
        f"of the variance in the {column}s of {len(found.groups):,} series."
    )
    largest = found.groups["component"].value_counts(normalize=True).iloc[0]
    show.text(f"{held} The largest group by component has {largest:.0%} of the series.")
    if column == "price":
        show.answer(held, {"Principal components of prices": found.n_components})

# %%
if comovements:
    cohesion = {column.capitalize(): found.cohesion for column, found in comovements.items()}
    show.table(
        "groups-later",
        pd.concat(cohesion, names=["Of", "Grouped by"]).rename(columns=names),
        f"Mean correlation within and between groups.{note}",
        formats=dict.fromkeys(list(names.values())[1:], ".2f"),
        source=panel,
    )
    first = next(iter(comovements))
    margins = comovements[first].cohesion.eval("within_later - between_later").dropna()
    if len(margins) > 1 and "component" in margins:
        own = margins.index[0]
        outcome = compare(
            margins["component"], margins[own], "better than", "worse than", "as well as"
        )
        show.text(
            "The thesis finds that components group prices better than categories do. In the "
            f"second half here, components group {first}s {outcome} the {own} does: correlation "
            f"within groups exceeds that between them by {number(margins['component'], '.2f')}, "
            f"against {number(margins[own], '.2f')}."
        )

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
    ours, theirs = (series["cluster"].to_numpy() == "stickier" for series in clustered.values())
    chance = ours.mean() * theirs.mean() + (1 - ours.mean()) * (1 - theirs.mean())
    show.text(
        f"The stickier cluster holds {ours.mean():.0%} of series under the default rules, and "
        f"{theirs.mean():.0%} under the thesis's. The two agree on the cluster of "
        f"{(ours == theirs).mean():.0%} of series, where unrelated divisions of those sizes would "
        f"agree on {chance:.0%}."
    )
    show.answer(
        f"Divided in two by how predictable their prices are, {ours.mean():.0%} of series fall in "
        f"the stickier group, or {theirs.mean():.0%} under the thesis's rules.",
        {"Share of series in the stickier cluster": ours.mean()},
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
    added = comovements["price"].variance_shares
    scree = pd.DataFrame({"Share": 100 * added[:30]}).rename(lambda row: row + 1)
    show.figure(
        "scree",
        basic.lines(scree, "Component", "Variance held (%)"),
        f"The first holds {number(added[0], '.0%')}.",
        alt="A falling line of the variance share against the number of the component.",
        source=panel,
    )
