# %% [markdown]
# # Who shops where {#sec-stores}
#
# **How do households differ in their response to price, and does it pay to let the data say?**

# %%
import numpy as np
import pandas as pd
from scipy import special, stats

import stickiness as st
from stickiness.paper import shoppers
from stickiness.report import listing, number, show, stated

show.setup()

# %% tags=["parameters"]
# Parameters
trips = None  # a path, a list of paths or a DataFrame. None: a simulated panel
trip_reading = {}  # keywords of st.choice.read_trips, such as {"most_stores": 4}
fitting = {}  # keywords of st.choice.fit, such as {"likelihood": "separate"}
anonymise = False
held_out = 0.25
seed = 0
quick = False

# %% tags=["slow"]
panel, truth, _ = shoppers.panel(trips, trip_reading, anonymise, held_out, seed, quick)
sampling = shoppers.sampling(fitting, truth, quick)
mixture = st.choice.fit(panel, seed, progress=False, **sampling)
normal = st.choice.fit(panel, seed, progress=False, tastes="normal", **sampling)
fits = {"Flexible": mixture, "Normal": normal}

# %% [markdown] tags=["lesson"]
# ## One household, by hand
#
# A household's *price coefficient* is the change in a store's utility for each unit of log price:
# at $-5$, a 10% rise takes off about 0.5. Suppose that a household has two stores, each with a
# utility of 8 at equal prices. In three months the first is 10% dearer than the second, the same,
# and 10% cheaper. The household makes 3, 4 and 6 trips there, and 6, 5 and 4 to the other.
#
# The *likelihood* of a coefficient is the product of the six probabilities from @sec-counts. The
# *prior* is what we believe about households in general, and the *posterior* is proportional to
# their product. We try two priors with one mean and variance: two kinds of household, near $-7$ and
# $-2$, or one normal.

# %% tags=["lesson"]
grid = np.linspace(-15, 5, 201)
log_prices = np.array([[0.1, 0], [0, 0], [-0.1, 0]])
visits = np.array([[3, 6], [4, 5], [6, 4]])

utility = 8 + grid[:, None, None] * log_prices
location = special.logsumexp(utility, axis=2, keepdims=True)
chances = st.choice.count_probability(visits, np.exp(utility - location), location)
evidence = chances.prod(axis=(1, 2))
priors = {
    "Two kinds": stats.norm.pdf(grid, -7, 0.5) + stats.norm.pdf(grid, -2, 0.5),
    "One normal": stats.norm.pdf(grid, -4.5, np.hypot(2.5, 0.5)),
}
beliefs = pd.DataFrame(priors, grid).mul(evidence, axis=0)
beliefs /= beliefs.sum()
sensitive = beliefs.loc[grid < -4.5, "Two kinds"].sum()
show.text(
    f"The likelihood peaks at {number(grid[evidence.argmax()], '.1f')}. With two kinds, the "
    f"household is of the sensitive kind with probability {sensitive:.2f}. Its posterior "
    f"mean is {number(grid @ beliefs['Two kinds'], '.1f')}, against "
    f"{number(grid @ beliefs['One normal'], '.1f')} under one normal. The full model learns the "
    "prior too, from all the other households."
)

# %% [markdown] tags=["exercise"]
# **1.** Suppose that the same three months came round eight times. How much does the prior matter
# now? Find the two posterior `means`.

# %% tags=["solution"]
longer = pd.DataFrame(priors, grid).mul((evidence / evidence.max()) ** 8, axis=0)
means = grid @ (longer / longer.sum())  # answer
show.text(
    f"They are {number(means.iloc[0], '.1f')} with two kinds and {number(means.iloc[1], '.1f')} "
    "with one normal. The normal prior now gives way to the likelihood. The two kinds do not, as "
    "they leave little room between them: a sharp prior helps only if it is right."
)

# %% [markdown]
# ## The model
#
# Household $i$'s utility of store $j$ in month $t$ is
#
# $$V_{itj} = \gamma' Z_{itj} + \beta_i' X_{itj} + \theta_{ij}.$$ {#eq-store-utility}
#
# $X$ holds log price, log distance and their product, each log less its mean. A store's price is
# that of a fixed basket: the authors weight 15 categories, from bread to yoghurt, and so does our
# simulation. $Z$ holds the household's *traits*, such as having children, and their products with
# log price. The *store effect* $\theta_{ij}$ is whatever else it likes about the store. Then
#
# $$\begin{aligned}
# y_{itj} &\sim P(y \mid \delta_{itj}, \mu_{it}), &
# \theta_i &\sim N(b_\theta, \Sigma_\theta), \\
# \beta_i &\sim N(m_i, \Omega_i), &
# (m_i, \Omega_i) &\sim G, \quad G \sim \mathrm{DP}(\alpha, G_0).
# \end{aligned}$$ {#eq-store-model}
#
# We call $\beta_i$ the household's *tastes*. $G$ is discrete, so households that draw the same
# $(m, \Omega)$ form a class. That is the *flexible* model; the *normal* model has one class.
# @sec-sampler gives the priors, and says how we draw from the posterior. A *90% set* holds the
# middle 90% of the draws.
#
# **What is identified.** Shares show only the differences between stores' utilities. Counts show
# their level, and so the effects of traits (@sec-traits). The price coefficient is learnt as prices
# move from month to month. Distance never moves, so only the normal law of $\theta_i$ tells its
# coefficient from a liking for the store. The authors let utility drive the intensity through
# factors $\omega$, which they leave unidentified, and draw the shares from a logit of their own. By
# default we set $\omega = 1$, so that one set of coefficients drives both shares and trips. That is
# a restriction, and @sec-separate shows how to test it.
#
# ## Tastes

# %%
if truth:
    show.text(
        "The authors' Houston panel is proprietary, so we first simulate one of its shape "
        "(@sec-trips) and see what the model recovers. We plant kinds of shopper with price "
        f"coefficients near {listing(map(number, truth['Truth'].modes))}. Prices vary more than "
        "real baskets do, so that two years can tell the kinds apart."
    )

# %% [markdown]
# As the authors do, we pool the posterior draws of every household's $\beta_i$. Each household's
# own trips pull on its draws, so even the normal model's density need not be normal.

# %%
show.figure("tastes", st.choice.densities(fits | truth))
means, test = st.choice.summary(fits, "beta_mean"), st.choice.hausman(mixture, normal)
show.text(
    f"The mean price coefficient is {stated(means.pick('Flexible', 'price'), '.2f')} with flexible "
    f"tastes and {stated(means.pick('Normal', 'price'), '.2f')} with normal ones. A joint test "
    "that the two agree on the means of all the coefficients in $\\beta_i$ [@hausman1978] gives "
    f"$p$ = {number(test.pick('Hausman', 'p_value'))}; the authors report a strong rejection on "
    "their data. A normal law can have the right mean and the wrong shape, so this is no test of "
    "shape."
)
where = "a simulated panel" if truth else "this panel"
headlines = {
    "Mean price coefficient": means.pick("Flexible", "price"),
    "Peaks in the price coefficient": len(shoppers.peaks(mixture.density())),
}
show.answer(f"In {where}, {shoppers.shape(mixture)}.{shoppers.caveat(means)}", headlines)

# %% [markdown] tags=["exercise"]
# **2.** How sure is each model of a household's price coefficient? Compare the mean `widths` of the
# 90% sets.

# %% tags=["solution"]
own = st.choice.summary(fits, "beta").only("price")
widths = (own["high"] - own["low"]).groupby("model").mean()  # answer
show.text(f"Flexible sets are {widths['Flexible']:.2f} wide, and normal {widths['Normal']:.2f}.")

# %% [markdown]
# ## Predicting later trips
#
# A model's *score* is the mean log probability that it gives to trips that it was not fitted to.
# Poisson and negative binomial regressions on the same terms cannot tell one household from another
# with the same traits. So a third rival also knows the household's mean trips to each store so far.

# %%
with show.if_possible():
    scores = shoppers.forecast(fits, truth, held_out)
    show.table("held-out", scores.only("score", "gap", "gap_error"))
    gain, words = shoppers.gain(scores, "Normal")
    show.answer(
        f"Flexible tastes predict later trips {words} than normal ones: the gain in score is "
        f"{stated(gain)}.{shoppers.caveat(scores)}",
        {"Held-out gain of flexible over normal tastes": gain},
    )

# %% [markdown]
# ## Regular prices and discounts {#sec-discounts}
#
# A simulation is kind to the model that made it, so we turn to households' purchases.
# Complete Journey follows 2,469 households among the stores of one retailer, and we use the 801
# whose traits are known. Its publishers disagree on whether it is real or simulated, so we rest no
# claim about real shoppers on it alone. We name each household's three main stores from its first
# three months and use only the months after, so that the outcome does not define the choice.
#
# These data state the regular price (@sec-regular). So we split a store's log price into the log of
# its regular price and its discount, and give each a coefficient. If households care only for what
# they pay, the first two rows of @tbl-discounts are equal.

# %%
early, late = shoppers.journey(held_out, quick)
journey = shoppers.refit(normal, early, likelihood="joint", **shoppers.NO_COLUMNS)
responses = shoppers.discounts(journey)
show.table("discounts", responses)
odd = " The discount's has the wrong sign."
show.answer(
    "In Complete Journey, a cut in the regular price has a coefficient of "
    f"{stated(responses.pick('Regular price'))} and a discount one of "
    f"{stated(responses.pick('Discount'))}, but its prices cannot show cause."
    f"{odd if responses.pick('Discount').estimate < 0 else ''}{shoppers.caveat(responses)}",
    {"Response to a discount less that to a regular cut": responses.pick("Difference")},
)
scores = st.choice.held_out_scores({"Normal": journey} | st.choice.fit_baselines(early), late)
gain, words = shoppers.gain(scores, "Negative binomial with history")
show.text(
    f"Households' own trips reveal {shoppers.learnt(journey):.0%} of the variance of their tastes, "
    f"against {shoppers.learnt(normal):.0%} in our main panel. The rest comes from the prior, so "
    f"here we fit only normal tastes. They predict later months {words} than a negative binomial "
    f"that knows each household's history: the gain is {stated(gain)}. ({journey.status})"
)

# %% [markdown]
# Both coefficients are associations. A store's prices are monthly indices of what was bought there,
# so they move with the mix of goods, and a month in which shoppers hunt for deals shows a deeper
# discount, whatever was on the shelf. The retailer's promotions may follow the seasons as trips do,
# and we see no rival and no distance. To find what a discount causes would take posted prices, and
# variation that demand did not cause.
