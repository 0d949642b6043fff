# %% [markdown]
# # More on shoppers {#sec-shoppers}
#
# **What lies behind the model of store choice, and can it learn a shape?**

# %%
import stickiness as st
from stickiness.paper import shoppers
from stickiness.report import literal, number, show, stated

show.setup()

# %% tags=["parameters"]
# Parameters
trips = None  # a path, a list of paths or a DataFrame. None: a simulated panel
trip_reading = {}  # keywords of st.choice.read_trips, such as {"most_stores": 4}
fitting = {}  # keywords of st.choice.fit, such as {"likelihood": "separate"}
anonymise = False
held_out = 0.25
rise_store = ""
claw_size = 1000
claw_steps = 2500
claw_alphas = [1, 10]
seed = 0
quick = False

# %%
panel, truth, raiser = shoppers.panel(
    trips, trip_reading, anonymise, held_out, seed, quick, rise_store
)
sampling = shoppers.sampling(fitting, truth, quick)
mixture = st.choice.fit(panel, seed, progress=False, **sampling)
normal = st.choice.fit(panel, seed, progress=False, tastes="normal", **sampling)
fits = {"Flexible": mixture, "Normal": normal}

# %% [markdown] tags=["lesson"]
# ## A proof of the finite form {#sec-proof}
#
# Leave out the floor, so that $\lambda = \mu + \bar\varepsilon$. A standard Gumbel shock has
# $\mathrm{E}[e^{s\varepsilon}] = \Gamma(1 - s)$ for $s < 1$. The $n$ shocks are independent, so
#
# $$M(s) = \mathrm{E}[e^{s\lambda}] = e^{s\mu} \, \Gamma(1 - s/n)^n, \qquad s < n.$$
#
# $M$ is finite near $-\delta$, so we may differentiate under the expectation there:
# $\mathrm{E}[\lambda^y e^{-\delta\lambda}] = M^{(y)}(-\delta)$. @eq-count is then
# $f(y) = \delta^y M(-\delta) \, m_y$, where $m_p$ is the coefficient of $u^p$ in
# $R(u) = M(u - \delta) / M(-\delta)$. With $a = 1 + \delta/n$ we have
# $M(-\delta) = e^{-\delta\mu} \, \Gamma(a)^n$, and
#
# $$\log R(u) = u\mu + n \log \frac{\Gamma(a - u/n)}{\Gamma(a)}
# = \sum_{w=1}^{\infty} \frac{c_w}{w} u^w,$$
#
# by Taylor's series
#
# $$\log \Gamma(a - x) = \log \Gamma(a) - \psi(a) \, x + \sum_{w \ge 2} \zeta(w, a) \, x^w / w.$$
#
# Now $R' = R \cdot (\log R)'$. Comparing the coefficients
# of $u^{p-1}$ gives $p \, m_p = \sum_{w=1}^{p} c_w m_{p-w}$, and $m_0 = R(0) = 1$. That is
# @eq-finite-form. ∎
#
# The authors' @eq-moment-series is the Taylor series of $M^{(y)}$ about zero, taken at $-\delta$.
# The nearest pole of $M$ is at $n$. So the series has the same sum whenever $\delta < n$, and is
# slow when $\delta$ is near $n = 1$.

# %% [markdown]
# ## Prices and trips {#sec-trips}
#
# Like the authors, we show the panel of @sec-stores by its stores' price indices and trip counts.

# %%
prices, visits = shoppers.by_store(panel)
show.figure("store-prices", prices)
show.figure("trip-counts", visits)

# %% [markdown]
# ## Priors and chains {#sec-sampler}
#
# Under $G_0$ in @eq-store-model, $m$ is normal and $\Omega$ is inverse Wishart. $\gamma$ and
# $b_\theta$ have wide normal priors, $\alpha$ a gamma prior, and $\Sigma_\theta$ one in the manner
# of @huang2013; `fitting` sets their scales. The authors' Theorem 2 says that with enough data the
# posterior closes in on the true law of tastes. We draw from it by Markov chains, each of which
# repeats five blocks:
#
# 1. Given the households, draw classes [@neal2000], $\alpha$ [@escobar1995], means and covariances.
# 2. Add, remove and reshape classes, with the households' tastes summed out.
# 3. Draw each household's $\beta_i$ and $\theta_i$ together, by a Hamiltonian step.
# 4. Move $\gamma$ and all the means, carrying the households along.
# 5. Stretch each normal law, and its households with it.
#
# The authors have blocks 1 and 3, with $\beta_i$, $\theta_i$ and $\gamma$ drawn in turn. The chains
# stop when they agree on every variable: $\hat{R}$, which compares the spread across chains with
# that within, is at most 1.01, and the draws are worth hundreds of independent ones [@vehtari2021].

# %%
show.text(
    f"- *Flexible model.* {mixture.status} It has "
    f"{number(mixture.summary('classes').pick(), '.1f')} classes on average.\n"
    f"- *Normal model.* {normal.status}"
)

# %% [markdown] tags=["lesson"]
# ## Learning a shape: the claw {#sec-claw}
#
# In @sec-stores, households fall into *classes*, each with a normal law of tastes. The number of
# classes is not fixed: this is a Dirichlet-process mixture (@sec-dirichlet), whose *concentration*
# $\alpha$ sets how readily a new class opens.
# We sample it by Algorithm 7 of @neal2000, including a step that the slides omit, in which the only
# member of a class may leave it. Like the authors, we first try it on the claw of @marron1992, a
# standard normal with five spikes:
#
# $$\frac{1}{2} N(0, 1) + \frac{1}{10} \sum_{l=0}^{4} N\left(\frac{l}{2} - 1, \, 0.1^2\right).$$

# %% tags=["lesson"]
steps = min(claw_steps, 1000) if quick else claw_steps
claws, words = shoppers.claws(claw_alphas, claw_size, steps, seed)
show.figure("claw", claws)
show.text(f"{words} The claw has six components, which the number of classes does not estimate.")
peaks = len(shoppers.peaks(claws.iloc[:, 1]))
show.answer(
    f"Tried on a density with 5 peaks, the mixture behind flexible tastes finds {peaks}.",
    {"Peaks found in the claw density": peaks},
)

# %% [markdown] tags=["lesson"]
# ## A separate logit for the shares {#sec-separate}
#
# The authors draw the shares from a logit with coefficients of its own. The intensity is then that
# logit's utility times factors $\omega$, plus the effects of traits. Shares alone identify the
# logit, up to each household's level. If one $\omega$ applies to all of utility, counts identify
# it: as prices move the location $\mu$, a household's total trips move by $\omega$ times as much.
#
# The authors go further, and give the counts a whole set of coefficients, as
# `fitting = {"likelihood": "separate"}` does. Counts show a store's effect only through the sum
# over stores, so those chains often fail to converge. So we try the two steps alone, on a small
# simulation whose mean price coefficient is $-4.5$ and whose $\omega$ is 1.

# %% tags=["lesson"]
small = st.choice.simulate(100, 24, stores=2, traits=0, multimodal=False, seed=seed).trips
small = small.drop(columns="distance")
apart = shoppers.refit(normal, small, likelihood="choice", chains=2, **shoppers.NO_COLUMNS)
means = apart.summary("beta_mean")
show.text(
    f"The logit gives a mean price coefficient of {stated(means.pick('price'), '.2f')}, and the "
    f"counts then give ω = {stated(shoppers.omega(apart))}.{shoppers.caveat(means)}"
)

# %% [markdown]
# ## Traits and stores {#sec-traits}
#
# A trait is the same at every store, so choices alone cannot show its effect on utility. Counts
# can, since it moves the number of trips. In a simulated panel the effects are those that we
# planted: they test the method, and say nothing of real households.

# %%
with show.if_possible("These trips cannot show what traits do."):
    effects = st.choice.marginal_effects(fits | truth)
    show.figure("gamma", st.choice.summary(fits | truth, "gamma").only("mean"))
    show.table("marginal", effects.only("mean"))
    strongest = effects["mean"]["Flexible"].abs().idxmax()
    if not truth:
        show.answer(
            f"The trait with the largest effect is *{literal(strongest)}*, at "
            f"{stated(effects.pick('Flexible', strongest), '+.1f')} trips a {effects.about.unit}."
            f"{shoppers.caveat(effects)}"
        )

# %% [markdown]
# The stores share one level, so the sets of their means tend to hit or miss the truth together.
# Over 60 smaller panels in our benchmark, which this run does not repeat, they held it 90% of the
# time.

# %%
show.table("store-effects", st.choice.summary(fits | truth, "theta_mean").only("mean"))

# %% [markdown]
# ## The cost of a rise, by group {#sec-groups}
#
# Like the authors, we give the compensating variation of @sec-welfare for rises of 10, 20 and 30%,
# on each side of each trait. A group loses more if it spends more, favours the chain, or is slow to
# switch; other traits are not held fixed.

# %%
costs = st.choice.compensating_variation(fits | truth, raiser)
show.figure("compensation-groups", costs.only("mean"))
