# %% [markdown]
# # Does the thesis hold? {#sec-thesis}
#
# **Which of the thesis's findings belong to the prices, and which to its rules?**

# %%
import pandas as pd

import stickiness as st
from stickiness.paper import period_tables, recovery, robustness
from stickiness.paper.recovery import stepped_prices
from stickiness.periods import RULES
from stickiness.plots import periods as plots
from stickiness.report import number, sampled, show

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
selecting = {}  # keywords of st.panel.select_series, such as {"min_coverage": 0.9}
period_penalty = 0.15
kl_threshold = 1.2
mode_weight = 0.1
mode_radius = 0.5
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
variance_share = 0.95
max_series = 2000
seed = 0
quick = False

# %%
panel = st.read_prices(data, **reading)
sample = st.panel.select_series(panel, **selecting)
drawn = st.facts.draw_series(sample, max_series, seed)
calendar = st.panel.calendar_of(panel)
unit, per_year = calendar.noun, calendar.per_year
size = 50 if quick else 1000  # series in a simulation or a sweep

# %%
settings = {
    "period_penalty": period_penalty,
    "kl_threshold": kl_threshold,
    "mode_weight": mode_weight,
    "mode_radius": mode_radius,
    **dividing,
}
fits = {
    title: st.analyze(panel, rules=name, **selecting, **settings) for name, title in RULES.items()
}
default, thesis = fits.values()

# %% [markdown]
# ## Its findings and ours
#
# The data differ. @hua2017 studies about 18,500 products of one retailer, each pooled over stores
# and complete over some 180 weeks. A gap between its figure and ours under its rules may therefore
# come from the data. A gap between our two columns can come only from the rules.

# %%
quoted = {
    f"Median duration ({unit}s)": f"{27 * per_year / (365.25 / 7):.0f}",
    "Periods of a year or more (%)": "nearly 15",
    "Periods with a mode (%)": "11.2",
    "Of those, one or two modes (%)": "most",
    "Reference price varies less than the mean (% of series where they differ)": "on the whole",
    "Entropy norm above 6 (% of series)": "about half",
}
beside = pd.DataFrame({"Quoted from the thesis": quoted})
for name, fit in fits.items():
    steadier = period_tables.reference_is_steadier(fit).drop("same")
    beside[name] = [
        fit.periods["duration"].median(),
        period_tables.durations(fit)["A year or more (%)"],
        *period_tables.modes(fit).iloc[:2],
        100 * (steadier / steadier.sum())["less"],
        100 * (fit.series["entropy_norm"] > 6).mean(),
    ]
show.table(
    "thesis", beside.rename_axis("Finding"), "The thesis beside this run.", ".1f", source=panel
)

# %%
with show.if_possible():
    found = st.clusters.comovement(drawn, "price", variance_share)
    show.text(
        "The thesis also needs 102 principal components for 95% of the variance of prices. We need "
        f"{found.n_components} for {variance_share:.0%}, among {len(found.groups):,} series."
    )

# %% [markdown] tags=["lesson"]
# ## When the truth is known
#
# Real data cannot say which rules are right, and simulations can. Take first the plainest case, a
# price that steps once and otherwise stands still.

# %% tags=["lesson"]
step = pd.DataFrame({"product": "a", "time": range(1, 61), "price": [2.0] * 20 + [2.2] * 40})
step = step.assign(calendar="week")
ours, theirs = (st.analyze(step, rules=name).periods for name in ("default", "thesis"))
show.text(
    f"The default rules find {len(ours)} periods in this invented series, with a mean entropy rate "
    f"of {ours['entropy_rate'].mean():.1f} bits. The thesis's find {len(theirs)}, with "
    f"{theirs['entropy_rate'].mean():.1f} bits."
)

# %% [markdown] tags=["lesson"]
# Now simulate series of 180 weeks. *Noise* is a flat price with 3% normal noise. *Sales* take 20 to
# 30% off, start in 12% of weeks and go on with probability 0.45, at one depth a series. *Steps* are
# three moves of 5 to 15%, at least 8 weeks apart. The last case has steps, sales of varying depth,
# a little noise and 5% of weeks missing. A step is found if a period starts within 3 weeks of it,
# and a reference price is right if it is within 1% of the truth.
#
# The default rules were designed against cases like these, so the table shows that they do what
# they were built for. @sec-regular tries them on simulators of another kind.

# %% tags=["lesson"]
scores = recovery.recovery(size, seed, **settings)

# %% tags=["lesson"]
show.table(
    "recovery",
    scores,
    f"Recovery of known periods and modes, in per cent, from {size} series of each kind.",
    formats=".0f",
    source="simulated data",
)
both = scores.loc["Steps, sales"]
show.answer(
    f"On simulated prices with steps and sales, the thesis's rules find "
    f"{both.loc['thesis', 'Steps found']:.0f}% of the steps, and "
    f"{number(both.loc['thesis', 'Breaks false'], '.0f')}% of their breaks are false; for the "
    f"default rules the figures are {both.loc['default', 'Steps found']:.0f}% and "
    f"{number(both.loc['default', 'Breaks false'], '.0f')}%.",
    {"Simulated steps found by the thesis's rules (%)": both.loc["thesis", "Steps found"]},
)

# %% [markdown]
# ## How much the parameters decide
#
# The thesis gives its KL threshold, but not $\gamma$, $\lambda$ or $\eta$. We move each in turn and
# hold the others at this run's values.

# %%
few = st.facts.draw_series(sample, size, seed)
moved = robustness.sensitivity(few, **settings)

# %%
median = f"Median {unit}s"
outcomes = [median, "With modes (%)", "Modes in each", "Their prices at one (%)"]
show.figure(
    "sensitivity",
    plots.sensitivity(moved, dict(zip(moved["Parameter"].unique(), outcomes, strict=True))),
    "Each parameter against the result that it bears on, under the thesis's rules. Rings mark this "
    f"run.{sampled(few, sample)}",
    alt="Four line charts of a result against a parameter.",
    source=panel,
)
show.table(
    "sensitivity",
    moved.drop(columns="This run"),
    f"Periods, and the periods that have modes, under the thesis's rules.{sampled(few, sample)}",
    source=panel,
)
spans = moved.loc[moved["Parameter"] == "γ"]
show.answer(
    f"On our data, the thesis's median period runs from {number(spans[median].min())} to "
    f"{number(spans[median].max())} {unit}s as γ goes from {number(spans['Value'].min())} to "
    f"{number(spans['Value'].max())}."
)

# %% [markdown]
# ## Are there two clusters?
#
# The thesis sees two kinds of product, divided by their entropy norm (@sec-clusters). But a period
# that fails the gate has its entropy rate filled (@sec-stickiness), with a small number if any
# other period of the series passed and a large one if none did. That alone could make two clusters.
#
# We keep the thesis's periods and form the clusters twice more: from the filled rates alone, with
# every measured rate set to zero, and from rates measured in every period, with no fill.
# *Agreement* with the thesis's clusters is the adjusted Rand index, 1 if they are the same and 0 if
# no more alike than chance. *Separation* is the share of variance between the two clusters. Cutting
# a single normal distribution in two gives $2 / \pi \approx 0.64$, so only a value well above that
# suggests two kinds.
#
# As a placebo we do the same on simulated series that all follow one process, and so have no
# clusters.

# %%
placebo = stepped_prices(size, sale_start=0.06, seed=seed)
samples = {
    "Our data": thesis,
    "Simulated placebo": st.periods.estimate(placebo, rules="thesis", **settings),
}
tests = {}
for name, fit in samples.items():
    with show.if_possible():
        tests[name] = robustness.fill_test(fit, **settings)

# %%
if tests:
    show.table(
        "fill-test",
        pd.concat(tests, names=["Series", "Entropy rates"]),
        "The thesis's clusters, with and without its fill rule.",
        formats=".2f",
        source=panel,
    )
if "Our data" in tests and tests["Our data"].notna().all(axis=None):
    fill, measured = tests["Our data"]["Agreement"].iloc[1:]
    show.answer(
        f"Its two clusters have an agreement of {number(fill, '.2f')}, out of 1, with clusters "
        f"made from its filled entropy rates alone, and of {number(measured, '.2f')} with clusters "
        "made from measured ones.",
        {"Agreement of the thesis's clusters with its fill rule": fill},
    )

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** The thesis pools stores. What does that do to a chain whose stores each hold their price
# for long spans, but change it in different weeks?

# %% tags=["solution"]
chain = stepped_prices(20, sale_start=0, seed=seed)
chain = chain.assign(store=chain["product"], product="a", quantity=1.0)
apart, pooled = (st.analyze(chain, pool_stores=choice).prices for choice in (False, True))
show.text(
    f"In this simulated chain a store's price changes in "
    f"{apart.groupby('store')['price'].diff().dropna().ne(0).mean():.0%} of weeks, and the pooled "
    f"price in {pooled['price'].diff().dropna().ne(0).mean():.0%}. An average hides rigidity."
)

# %% [markdown] tags=["exercise"]
# **2.** Find a simulation that defeats the default rules.

# %% tags=["solution"]
slow = stepped_prices(50, periods=1, sale_start=0.03, sale_continue=0.92, seed=seed)
show.text(
    "Let sales last 12 weeks on average. The default rules then find the one true period in "
    f"{recovery.score(st.analyze(slow), slow)['Right count']:.0f}% of simulated series. From "
    "prices alone, a long enough sale is a period."
)
