# %% [markdown] tags=["detail"]
# # Does the thesis hold? {#sec-thesis}
#
# **Which of the thesis's findings belong to the prices, and which to its rules?**

# %%
import pandas as pd

import stickiness as st
from stickiness.paper import examples, period_tables, recovery, robustness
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
size = 100 if quick else 1000  # series in a simulation or a sweep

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
ours, theirs = beside.loc["Periods with a mode (%)", list(fits)]
show.text(
    f"On the same prices, {theirs:.0f}% of periods have a mode by the thesis's rules and "
    f"{ours:.0f}% by the default ones."
    + (" So the rarity of modes belongs to the rules." if ours > max(50, 3 * theirs) else "")
)

# %%
with show.if_possible():
    found = st.clusters.comovement(drawn, "price", variance_share)
    show.text(
        "The thesis also needs 102 principal components for 95% of the variance of prices. We need "
        f"{found.n_components} for {variance_share:.0%}, among {len(found.groups):,} series."
    )

# %% [markdown]
# ## Four hard cases
#
# The thesis names four kinds of series that trouble its model. We pick the nearest of each kind by
# rule. *Trend* has the largest correlation of price with time. *Noise* has the most distinct
# prices, after allowing for trend. *Swings* has the most changes for each distinct price. And *too
# many periods* is where the thesis's rules find the most periods beyond the default's.

# %%
cases = examples.hard_cases(thesis, default)
panels = {
    f"{case}: {name.lower()}": fit.rows_of(row)
    for case, row in cases.iterrows()
    for name, fit in fits.items()
}
show.figure(
    "hard-cases",
    plots.gallery(panels, unit),
    "The hard cases, under the default rules on the left and the thesis's on the right.",
    alt="Pairs of price series that show the periods found by each set of rules.",
    thesis="5.3",
    single_series=True,
    source=panel,
)
ours, theirs = (fit.series["n_periods"] for fit in fits.values())
show.text(
    "Over all series, the thesis's rules find more periods than the default ones in "
    f"{(theirs > ours).mean():.0%}, and fewer in {(theirs < ours).mean():.0%}."
)

# %% [markdown] tags=["lesson"]
# ## When the truth is known
#
# Real data cannot say which rules are right, and simulations can. Take first the plainest case, a
# price that is 2.00 for 20 weeks and then 2.20 for 40. It has two periods, and nothing in either is
# uncertain.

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
# three moves of 5 to 15%, at least 8 weeks apart. *All* has steps, sales of varying depth, a little
# noise and 5% of weeks missing. *Mostly on sale* has steps, 2% noise, and a sale in three
# weeks of four. A step is found if a period starts within 3 weeks of it, and a reference price is
# right if it is within 1% of the truth.
#
# The thesis does not give its penalty $\gamma$, so it would be unfair to judge it at a value of
# ours. We try five from 0.05 to 1, and show the one that most often gets the number of periods
# right. The default rules are not tuned here, but they were designed against cases like the first
# five. @sec-regular tries them on simulators of another kind.

# %% tags=["lesson"]
trials = recovery.recovery(size // 5, seed, **settings)
by_penalty = trials.drop("default", level="Rules")
best = by_penalty["Right count"].groupby("Rules").mean().idxmax()
scores = trials.query("Rules in ['default', @best]").rename({best: "thesis"})

# %% tags=["lesson"]
show.table(
    "recovery",
    scores,
    f"Recovery of known periods and modes, in per cent, from {size // 5} series of each kind. The "
    f"thesis's rules have γ = {best:g}, and the table's file has every value.",
    formats=".0f",
    source="simulated data",
    numbers=trials,
)
counted = scores.loc["Steps, sales", "Right count"]
most_steps = by_penalty.loc["Steps, sales", "Steps found"].max()
wrong = 100 - scores["Reference right"].unstack()
worst = wrong["default"].idxmax()
show.text(
    f"A right count need not mean right breaks. With steps and sales, no γ finds more than "
    f"{most_steps:.0f}% of the steps, where the default rules find "
    f"{scores.loc[('Steps, sales', 'default'), 'Steps found']:.0f}%. But our rules fail too. In "
    f"the case *{worst}*, their reference price is wrong in {wrong.loc[worst, 'default']:.0f}% of "
    f"weeks, and the thesis's in {wrong.loc[worst, 'thesis']:.0f}%. Once sales fill most weeks, "
    "the commonest price need not be the regular one."
)
show.answer(
    "On simulated prices with steps and sales, the thesis's rules at their best get the number of "
    f"periods right in {counted['thesis']:.0f}% of series, and ours in {counted['default']:.0f}%.",
    {"Simulated steps found by the thesis's rules (%)": most_steps},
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
    numbers=moved,
)
spans = moved.loc[moved["Parameter"] == "γ"]
gates = moved.loc[moved["Parameter"] == "KL threshold", "With modes (%)"]
show.text(
    f"The median period runs from {number(spans[median].min())} to {number(spans[median].max())} "
    f"{unit}s as γ goes from {number(spans['Value'].min())} to {number(spans['Value'].max())}, and "
    f"the share of periods with modes from {gates.min():.0f}% to {gates.max():.0f}% with the "
    "threshold. Neither figure means much without its parameter."
)
show.answer(
    f"Here the thesis's median period is anything from {number(spans[median].min())} to "
    f"{number(spans[median].max())} {unit}s, depending on a penalty that it does not report."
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
if "Simulated placebo" in tests:
    apart = tests["Simulated placebo"]["Separation"].iloc[0]
    if apart > 0.8:
        show.text(
            f"The placebo has one kind of series, yet splits with a separation of {apart:.2f}."
        )
if "Our data" in tests and tests["Our data"].notna().all(axis=None):
    fill, measured = tests["Our data"]["Agreement"].iloc[1:]
    artefact = fill > 0.8 and measured < 0.2
    show.keep(clusters_from_fill=artefact and tests["Our data"]["Separation"].iloc[0] > 0.8)
    show.text(
        f"The filled rates alone give the thesis's clusters with an agreement of "
        f"{number(fill, '.2f')}, and measured rates with one of {number(measured, '.2f')}."
    )
    show.answer(
        "Its two clusters of products come from the way it fills in missing values, and vanish "
        "when those are measured."
        if artefact
        else "The way it fills in missing values does not by itself explain its two clusters.",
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
