# %% [markdown]
# # Counts from choices {#sec-counts}
#
# **How likely is a household to make each number of trips to a store, and can that be computed?**

# %%
import numpy as np
from scipy import stats

import stickiness as st
from stickiness.paper import shoppers
from stickiness.report import listing, number, show

show.setup()

# %% tags=["parameters"]
# Parameters
seed = 0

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

# %% [markdown] tags=["exercise"]
# **1.** Add 1 to every utility. What happens to the share, the location and the expected trips to
# the first store (`after`)? Could store choices alone reveal the change?

# %% tags=["solution"]
tried = np.arange(100)
before = st.choice.count_probability(tried, share, location) @ tried
after = st.choice.count_probability(tried, share, location + 1) @ tried  # answer
show.text(
    f"The share stays at {share:.3f} and the location rises by 1. Expected trips go from "
    f"{before:.2f} to {after:.2f}. Choices show only the shares, so it takes counts to find the "
    "level of utility, and with it the effects of traits that are the same at every store."
)

# %% [markdown] tags=["lesson"]
# ## Beside the usual models
#
# A Poisson count has a variance equal to its mean. The negative binomial mixes the Poisson over a
# gamma intensity, and has a free parameter for the extra variance [@hausman1984]. @eq-count is a
# mixed Poisson too, but its extra variance has no parameter, and the shocks average out as trips
# grow.

# %% tags=["lesson"]
trips_made = np.arange(40)
chances = st.choice.count_probability(trips_made, 0.7, 8)
mean = chances @ trips_made
show.text(
    f"At a share of 0.7 and a location of 8, the mean is {mean:.1f} trips and the variance only "
    f"{chances @ (trips_made - mean) ** 2 / mean:.2f} times that. So in a panel the model must owe "
    "most of its dispersion to differences between households, the subject of @sec-stores."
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
# that the series converges. We find that it has a finite sum. With $n = \max(y, 1)$ shocks and
# $a = 1 + \delta/n$, put $c_1 = \mu - \psi(a)$ and $c_w = \zeta(w, a) / n^{w-1}$, where $\psi$ is
# the digamma function and $\zeta$ is Hurwitz's zeta. Then
#
# $$f(y) = \delta^y e^{-\delta\mu} \, \Gamma(a)^n \, m_y, \qquad m_0 = 1, \quad
# m_p = \frac{1}{p} \sum_{w=1}^{p} c_w m_{p-w}.$$ {#eq-finite-form}
#
# @sec-proof proves it. This takes $y$ steps, and all its terms are positive once $\mu > \psi(a)$.
# The series' terms alternate in sign, and a computer keeps only about 16 digits of each.

# %%
series, exact = st.choice.moment_series(12, 0.9, 20, 300), st.choice.finite_form(12, 0.9, 20)
show.text(
    f"With $y = 12$, $\\delta = 0.9$ and $\\mu = 20$ they grow huge and cancel: after 300 terms "
    f"the series has settled on {series:.4f}, where the sum is {exact:.4f}."
)
show.answer(
    "It can. The authors' infinite series has an exact finite sum. The series can lose its digits "
    f"to rounding; for 12 trips it settles {abs(series / exact - 1):.0%} away from that sum."
)

# %% tags=["lesson"]
digits = shoppers.series_digits((2, 0.3, 4), (1, 0.9, 8), (12, 0.9, 20))
show.figure("series-error", digits)
show.text(
    "With one trip and a large share the series is merely slow: it takes "
    f"{(digits.iloc[:, 1] > 3).idxmax()} terms to get three digits right."
)

# %% [markdown] tags=["exercise"]
# **2.** How many terms (`needed`) give the series three correct digits at $y = 1$ and $\mu = 8$, as
# the share grows?

# %% tags=["solution"]
digits = shoppers.series_digits((1, 0.1, 8), (1, 0.3, 8), (1, 0.5, 8), (1, 0.7, 8), (1, 0.9, 8))
needed = (digits > 3).idxmax()  # answer
show.text(
    f"To the next five, it needs {listing(map(number, needed))}, at shares of 0.1, 0.3 and so on. "
    "With one shock the terms shrink only as fast as powers of the share."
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
show.text(
    "The floor matters for households that seldom shop. For one trip at δ = 0.5 and μ = −1, the "
    f"finite form gives a “probability” of {number(st.choice.finite_form(1, 0.5, -1), '.2f')}, and "
    f"the repairs {st.choice.count_probability(1, 0.5, -1):.3f}. At μ = 8 the two are "
    f"{st.choice.finite_form(1, 0.5, 8):.4f} and {st.choice.count_probability(1, 0.5, 8):.4f}."
)
