# %% [markdown]
# # Counts from choices {#sec-counts}
#
# **How likely is a household to make each number of trips to a store, and can that be computed?**

# %%
import numpy as np
import pandas as pd
from scipy import stats

import stickiness as st
from stickiness.choice.model.probability import log_floored
from stickiness.plots import choice as plots
from stickiness.plots import choice_claw
from stickiness.report import count, listing, number, show

show.setup()

# %% tags=["parameters"]
# Parameters
claw_size = 1000
claw_steps = 10000
claw_alphas = [1, 10]
seed = 0
quick = False

# %%
computed = "computed from the model"  # the source of most exhibits here

# %% [markdown]
# ## Where and how often
#
# @sec-sales asked how much more a store sells at a lower price. Its records cannot say whether the
# buyers came from a rival, and that decides what a price rise costs them. For that we need a model
# of the household.
#
# We follow the slides of @burda2010, later published as @burda2012. One utility decides both where
# a household shops and how often. At each instant, store $j$ offers a fixed utility $V_j$ plus a
# fresh random shock. The shocks are standard Gumbel, which gives the *logit* model: store $j$ is
# the best for a share $\delta_j$ of the month. The best utility on offer is Gumbel too (their
# Lemma 1), shifted by a *location* $\mu$:
#
# $$\delta_j = \frac{e^{V_j}}{\sum_k e^{V_k}}, \qquad \mu = \log \sum_k e^{V_k}.
# $$ {#eq-share-location}
#
# The best utility is also the *intensity* of shopping: in a short time $\Delta$, the chance of a
# trip to the best store is that utility times $\Delta$. So the month's trips $y$ to a store are
# Poisson, with the integral of the intensity over its share as their mean. The authors replace the
# integral by $\delta\lambda$, where $\lambda = \max(0, \mu + \bar\varepsilon)$ and
# $\bar\varepsilon$ is the mean of one shock for each trip. Averaging over the shocks,
#
# $$f(y) = \mathrm{E}\left[ \frac{e^{-\delta\lambda} (\delta\lambda)^y}{y!} \right].$$ {#eq-count}

# %% tags=["lesson"]
utilities = np.array([5.0, 4.0, 3.0])
location = np.log(np.exp(utilities).sum())
share = np.exp(utilities[0] - location)
shocks = np.random.default_rng(seed).gumbel(size=(200_000, 2)).mean(axis=1)
by_hand = stats.poisson.pmf(2, share * np.maximum(0, location + shocks)).mean()
show.text(
    f"Take three stores with utilities {listing(map(number, utilities))}. Their exponentials are "
    f"{listing(map(number, np.exp(utilities)))}, so the first has a share of {share:.3f} and the "
    f"location is {location:.3f}. For the chance of two trips there, draw {len(shocks):,} pairs of "
    f"shocks and average the Poisson probability: {by_hand:.4f}. The formula that we derive below "
    f"gives {st.choice.finite_form(2, share, location):.4f}, with no simulation."
)

# %% [markdown] tags=["lesson"]
# ## Beside the usual models
#
# A Poisson count has a variance equal to its mean. The negative binomial mixes the Poisson over a
# gamma intensity, and has a free parameter for the extra variance [@hausman1984]. @eq-count is a
# mixed Poisson too, but its extra variance has no parameter, and the shocks average out as trips
# grow.

# %% tags=["lesson"]
counts = np.arange(100)
shapes, spreads = {}, []
for store_share, level in (0.3, 3.0), (0.7, 8.0):
    chances = st.choice.count_probability(counts, store_share, level)
    mean = chances @ counts
    spreads.append(chances @ (counts - mean) ** 2 / mean)
    shapes[f"δ = {store_share}, μ = {level:g}"] = pd.DataFrame(
        {
            "This model": chances,
            "Poisson": stats.poisson.pmf(counts, mean),
            "Negative binomial": stats.nbinom.pmf(counts, 2, 2 / (2 + mean)),
        }
    ).head(15)

# %% tags=["lesson"]
show.figure(
    "count-shapes",
    plots.curves(shapes, "Trips in a month", "Probability"),
    "Three distributions with one mean. The negative binomial's intensity has shape 2.",
    alt="Two panels of count probabilities, in which this model lies close to the Poisson.",
    source=computed,
)
show.text(
    f"The model's variance is {spreads[0]:.2f} and {spreads[1]:.2f} times its mean in these two "
    "cases. So in a panel it must owe most of its dispersion to differences between households, "
    "which are the subject of @sec-stores."
)

# %% [markdown]
# ## A series, and its exact sum
#
# The authors leave out the floor at zero and expand the exponential in @eq-count:
#
# $$f(y) = \sum_{r=0}^{\infty} \frac{(-1)^r}{y! \, r!} \, \delta^{y+r} \,
# \mathrm{E}[\lambda^{y+r}].$$ {#eq-moment-series}
#
# Their Theorem 1 builds each moment of $\lambda$ from the earlier ones, and their Lemma 2 shows
# that the series converges. We find that it has a finite sum. With $n$ shocks and
# $a = 1 + \delta/n$, put $c_1 = \mu - \psi(a)$ and $c_w = \zeta(w, a) / n^{w-1}$, where $\psi$ is
# the digamma function and $\zeta$ is Hurwitz's zeta. Then
#
# $$f(y) = \delta^y e^{-\delta\mu} \, \Gamma(a)^n \, m_y, \qquad m_0 = 1, \quad
# m_p = \frac{1}{p} \sum_{w=1}^{p} c_w m_{p-w}.$$ {#eq-finite-form}
#
# This takes $y$ steps, and all its terms are positive once $\mu > \psi(a)$. The series' terms
# alternate in sign, and a computer keeps only about 16 digits of each.

# %% tags=["lesson"]
cases = [(2, 0.3, 4.0), (1, 0.9, 8.0), (12, 0.9, 20.0)]
names = [f"y = {y}, δ = {delta}, μ = {mu:g}" for y, delta, mu in cases]
lengths = np.arange(5, 305, 5)
exact = st.choice.finite_form(*np.transpose(cases))
sums = pd.DataFrame(
    [st.choice.moment_series(*np.transpose(cases), n) for n in lengths], lengths, names
)
misses = (sums / exact - 1).abs().clip(lower=1e-16)
_, slow, cancelled = names

# %% tags=["lesson"]
show.figure(
    "series-error",
    plots.curves({"": misses}, "Terms of the series", "Relative error", yscale="log"),
    "Relative error of the series in double precision. Above 1 it has no correct digit.",
    alt="Three error curves: one falls quickly, one slowly, and one stalls while still large.",
    source=computed,
    numbers=sums.rename_axis("Terms"),
)
show.text(
    f"With one trip and a large share the series is merely slow: it takes "
    f"{(misses[slow] < 1e-3).idxmax()} terms to get three digits right. With {cancelled} its terms "
    f"grow huge and cancel. After {lengths[-1]} it has settled on {sums[cancelled].iloc[-1]:.4f}, "
    f"where the sum is {exact[2]:.4f}, and no further term removes that error."
)

# %% [markdown]
# ## From a formula to a probability
#
# Three repairs make @eq-count a likelihood.
#
# 1. **The floor.** Without it the intensity can be negative, and so can @eq-finite-form. We keep
#    it, and compute $f$ by inverting a Laplace transform along a path on which nothing cancels.
# 2. **Zeros.** The authors multiply over visited stores only, with no correction for the stores
#    left out. We count every store in the choice set, with $n = \max(y, 1)$.
# 3. **The total.** Since $n$ depends on $y$, the values of $f$ do not sum to one. We divide by
#    their sum, and call the result $P(y \mid \delta, \mu)$.

# %% tags=["lesson"]
levels = np.array([-1.0, 0.0, 1.0, 2.0, 4.0, 8.0])
floored = np.exp(log_floored(counts[:, None], np.array(0.5), levels))
repairs = {
    "Finite form": st.choice.finite_form(1, 0.5, levels),
    "With the floor": floored[1],
    "Sum over y": floored.sum(axis=0),
    "Probability": st.choice.count_probability(1, 0.5, levels),
}

# %% tags=["lesson"]
show.table(
    "count-repairs",
    pd.DataFrame(repairs, pd.Index(levels.astype(int), name="Location μ")),
    "The chance of one trip to a store with a share of one half, at each stage of repair.",
    formats=dict.fromkeys(repairs, ".4f"),
    source=computed,
)
show.text(
    f"The floor matters for households that seldom shop: at μ = {number(levels[0])} the finite "
    f"form gives a “probability” of {number(repairs['Finite form'][0], '.2f')}. The last repair "
    f"changes these values by at most {np.abs(1 / repairs['Sum over y'] - 1).max():.0%}."
)

# %% [markdown] tags=["lesson"]
# ## Learning a shape: the claw
#
# In the next chapter, households fall into *classes*, each with a normal law of tastes. The number
# of classes is not fixed: this is a Dirichlet-process mixture (@sec-primer), whose *concentration*
# $\alpha$ sets how readily a new class opens.
# We sample it by Algorithm 7 of @neal2000, including a step that the slides omit, in which the only
# member of a class may leave it. Like the authors, we first try it on the claw of @marron1992, a
# standard normal with five spikes:
#
# $$\frac{1}{2} N(0, 1) + \frac{1}{10} \sum_{l=0}^{4} N\left(\frac{l}{2} - 1, \, 0.1^2\right).$$

# %% tags=["lesson"]
steps = min(claw_steps, 1000) if quick else claw_steps
claws = {f"α = {a:g}": st.choice.claw(a, claw_size, steps, seed) for a in claw_alphas}

# %% tags=["lesson"]
shortened = " The chains were shortened for a quick run." if steps < claw_steps else ""
show.figure(
    "claw",
    choice_claw.claw_estimates(claws),
    f"The claw, {claw_size:,} draws from it, and the estimate from {steps:,} steps (left); the "
    f"classes at the last step (right).{shortened}",
    alt="Estimated and true densities over a histogram, and class sizes against class means.",
    source="simulated data",
)
show.figure(
    "claw-classes",
    choice_claw.claw_classes(claws),
    f"The number of classes along the chain, and the mean sizes of the largest.{shortened}",
    alt="For each concentration, a trace of the number of classes and bars of their sizes.",
    source="simulated data",
)
show.text(
    " ".join(
        f"At {name} the estimate has {count(len(claw.peaks), 'peak')} and uses "
        f"{claw.classes[steps // 5 :].mean():.1f} classes on average, and it misplaces "
        f"{claw.error:.0%} of the probability."
        for name, claw in claws.items()
    )
    + " The claw has six components. The number of classes follows α, and does not estimate that."
)

# %% tags=["lesson"]
show.answer(
    "It can. The authors' infinite series has an exact finite sum. The series can lose its "
    f"digits to rounding; for {cases[2][0]} trips it settles {misses[cancelled].iloc[-1]:.0%} away "
    "from the true probability.",
    {"Peaks found in the claw density": len(next(iter(claws.values())).peaks)},
)

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Add 1 to every utility in the example by hand. What happens to the share, the location and
# the expected trips to the first store? Could store choices alone reveal the change?

# %% tags=["solution"]
before, after = st.choice.count_probability(counts, share, [[location], [location + 1]]) @ counts
show.text(
    f"The share stays at {share:.3f} and the location rises by 1. Expected trips go from "
    f"{before:.2f} to {after:.2f}. Choices show only the shares, so it takes counts to find the "
    "level of utility, and with it the effects of traits that are the same at every store."
)

# %% [markdown] tags=["exercise"]
# **2.** How many terms does the series need for three correct digits at $y = 1$ and $\mu = 8$, as
# the share grows?

# %% tags=["solution"]
tried, deltas = np.arange(5, 305, 5), np.array([0.1, 0.3, 0.5, 0.7, 0.9])
partial = np.array([st.choice.moment_series(1, deltas, 8, n) for n in tried])
good = np.abs(partial / st.choice.finite_form(1, deltas, 8) - 1) < 1e-3
needed = [f"{tried[row.argmax()]} at {delta}" for delta, row in zip(deltas, good.T, strict=True)]
show.text(
    f"To the next five, it needs {listing(needed)}. With one shock the terms shrink only as fast "
    "as powers of the share."
)
