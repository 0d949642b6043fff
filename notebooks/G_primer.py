# %% [markdown]
# # Three methods by example {#sec-primer}
#
# **How do hidden Markov models, Dirichlet processes and principal components work?**

# %%
import numpy as np
import pandas as pd
from sklearn.mixture import BayesianGaussianMixture

from stickiness.plots.basic import lines
from stickiness.report import show

show.setup()

# %% tags=["parameters"]
# Parameters
seed = 0

# %%
SIMULATED = " Source: simulated data."
show.answer(
    "A hidden Markov model infers states that persist. A Dirichlet process lets the number of "
    "groups grow with the data. Principal components find the few paths that many series share."
)

# %% [markdown]
# ## Hidden Markov models {#sec-hmm}
#
# A shop is in one of two states, *regular* or *on sale*, and we cannot see which. Each week it
# moves from state $j$ to state $k$ with probability $A_{jk}$. The price that we record is the
# state's own price plus noise, with density $f_k$. What was the state in week $t$?
#
# Summing over all $2^T$ paths is hopeless, but two recursions do the same in $T$ steps. The forward
# one gathers the evidence up to $t$, and the backward one the evidence after it:
#
# $$a_t(k) = f_k(p_t) \sum_j a_{t-1}(j) A_{jk}, \qquad
# b_t(j) = \sum_k A_{jk} \, f_k(p_{t+1}) \, b_{t+1}(k).$$ {#eq-forward-backward}
#
# The probability of state $k$ in week $t$, given every price, is proportional to
# $a_t(k) \, b_t(k)$.

# %% tags=["lesson"]
moves, levels, noise = np.array([[0.9, 0.1], [0.3, 0.7]]), np.array([3.0, 2.5]), 0.2
state = np.repeat([0, 1, 0, 1, 0], [10, 4, 12, 5, 9])
price = np.random.default_rng(seed).normal(levels[state], noise)
density = np.exp(-0.5 * ((price[:, None] - levels) / noise) ** 2)


def chance_of_sale(moves):
    forward, backward = density.copy(), np.ones_like(density)
    for t in range(1, len(price)):
        forward[t] = density[t] * (forward[t - 1] @ moves)
        backward[-1 - t] = moves @ (density[-t] * backward[-t])
    both = forward * backward
    return both[:, 1] / both.sum(axis=1)


guesses = pd.DataFrame(
    {
        "Truth": state,
        "From all weeks": chance_of_sale(moves),
        "From that week alone": density[:, 1] / density.sum(axis=1),
    }
)
title = "The hidden state, and its probability with and without the neighbouring weeks."
alt = "Three lines over forty weeks: the true state and two estimates of it."
show.figure("primer-hmm", lines(guesses, "Week", "Probability of a sale"), title + SIMULATED, alt)
errors = guesses.sub(state, axis=0).abs().mean()
show.text(
    f"The probability misses the truth by {errors.iloc[1]:.2f} on average when it draws on all "
    f"weeks, and by {errors.iloc[2]:.2f} when each week is judged alone."
)

# %% [markdown] tags=["exercise"]
# **1.** Set every entry of $A$ to one half. What do the neighbouring weeks add now? Put the new
# probabilities of a sale in `chances`.

# %% tags=["solution"]
chances = chance_of_sale(np.full((2, 2), 0.5))  # answer
gap = np.abs(chances - guesses["From that week alone"]).max()
show.text(f"The two estimates differ by at most {gap:.3f}: a state says nothing of the next.")

# %% [markdown]
# When the levels and $A$ are unknown, Baum–Welch estimation alternates between these probabilities
# and averages weighted by them. The model of @sec-periods adds one rule: a state, once left, never
# returns.
#
# ## Dirichlet processes {#sec-dirichlet}
#
# A mixture sorts observations into groups, and usually needs to be told how many. A Dirichlet
# process does not. Picture shoppers who arrive one at a time. Shopper $n + 1$ joins a group of size
# $n_k$ with probability $n_k / (n + \alpha)$, or starts a new one with probability
# $\alpha / (n + \alpha)$. Large groups attract more members, and the expected number of groups,
#
# $$\sum_{i=0}^{n-1} \frac{\alpha}{\alpha + i} \approx \alpha \log\left(1 + \frac{n}{\alpha}\right),
# $$ {#eq-groups}
#
# grows without limit, but slowly.

# %% tags=["lesson"]
rng = np.random.default_rng(seed)
arrivals = np.arange(500)
groups = pd.DataFrame(
    {f"α = {a}": np.cumsum(rng.random(len(arrivals)) < a / (a + arrivals)) for a in (1, 3, 10)},
    index=arrivals + 1,
)
title = "One draw of the number of groups, for three values of the concentration α."
alt = "Three rising staircases that flatten, one for each value of alpha."
show.figure("primer-dirichlet", lines(groups, "Shoppers", "Groups"), title + SIMULATED, alt)
few, _, many = groups.iloc[-1]
show.text(f"These 500 shoppers form {few} groups at α = 1, and {many} at α = 10.")

# %% [markdown] tags=["exercise"]
# **2.** With $\alpha = 1$, how many groups do you expect among 500 shoppers, and among 50,000? Put
# the two in `expected`.

# %% tags=["solution"]
expected = np.array([(1 / (1 + np.arange(n))).sum() for n in (500, 50_000)])  # answer
show.text(f"By @eq-groups, {expected[0]:.1f} and {expected[1]:.1f}.")

# %% [markdown]
# ### Breaking a stick
#
# The same process can be told by the groups' shares of a very large crowd. Take a stick of length
# 1. Break off a random fraction $v_1$ for the first group, then a fraction $v_2$ of what is left
# for the second, and so on:
#
# $$w_k = v_k \prod_{j<k} (1 - v_j), \qquad v_k \sim \text{Beta}(1, \alpha).$$ {#eq-stick}
#
# If the fractions are 0.5, 0.6 and 0.5, the shares are 0.5, 0.3 and 0.1, and 0.1 is left for all
# the other groups. A small $\alpha$ breaks off large pieces, so that a few groups take nearly all.
#
# That is the prior. Give each group a mean and a variance of its own, and the data decide how many
# are used. The groups are prices in @sec-modes, and households' tastes in @sec-stores.
#
# ### Variational inference {#sec-variational}
#
# The posterior has no formula, since it sums over every way to sort the observations into groups.
# @sec-stores draws from it by simulation, which is exact in the long run, and slow. With thousands
# of periods to fit, @sec-modes instead looks for a simple distribution $q$ that is close to it
# [@blei2006]. Under $q$ the stick stops after a few pieces, and the unknowns $u$ (fractions,
# groups' parameters and memberships) are independent. For any $q$, the log probability of the
# prices is
#
# $$\log p(\text{prices}) = \mathrm{E}_q \left[ \log \frac{p(\text{prices}, u)}{q(u)} \right]
# + \mathrm{KL}(q \parallel \text{posterior}).$$ {#eq-variational}
#
# The left side is fixed, and the last term is the divergence of $q$ from the posterior. So raising
# the first term, which we can compute, brings $q$ closer. We do it by turns: share each price among
# the groups by how well they explain it, then update each group from its share. The result is a
# local optimum, and tends to be too sure of itself.

# %% tags=["lesson"]
rng = np.random.default_rng(seed)
prices = np.concatenate([rng.normal(3, 0.03, 75), rng.normal(2.5, 0.03, 25)])
mixture = BayesianGaussianMixture(n_components=6, max_iter=1000, random_state=seed)
mixture.fit(prices[:, None])
pieces = pd.DataFrame({"Weight": mixture.weights_, "Mean": mixture.means_[:, 0]})
pieces = pieces.sort_values("Weight", ascending=False).set_axis(range(1, 7))
title = "Six groups, fitted to 75 prices near 3.00 and 25 near 2.50."
show.table("primer-mixture", pieces.round(2).T.rename_axis("Group"), title + SIMULATED)
show.text(
    f"We offered six groups, and the largest two take {pieces['Weight'].iloc[:2].sum():.0%} of the "
    "weight. We never said how many there were."
)

# %% [markdown]
# ## Principal components {#sec-components}
#
# Hundreds of series may be driven by a few common forces, such as a harvest or a season. To find
# them, put the series' z-scores in the rows of a matrix $Z$. Its singular value decomposition,
#
# $$Z = \sum_k d_k \, u_k v_k^\top,$$ {#eq-svd}
#
# writes every series as a blend of the same time paths $v_k$, the principal components. They are
# uncorrelated, and the $k$th holds the share $d_k^2 / \sum_j d_j^2$ of the variance. No other $k$
# paths hold more than the first $k$.

# %% [markdown] tags=["lesson"]
# Below, 30 series share one seasonal path under as much noise.

# %% tags=["lesson"]
season = np.sqrt(2) * np.sin(2 * np.pi * np.arange(104) / 52)
series = season + np.random.default_rng(seed).normal(size=(30, len(season)))
z = (series - series.mean(axis=1, keepdims=True)) / series.std(axis=1, keepdims=True)
u, d, v = np.linalg.svd(z, full_matrices=False)
component = v[0] * np.sign(u[:, 0].sum()) * np.sqrt(len(season))  # its sign and scale are free
paths = pd.DataFrame({"First component": component, "Shared path": season, "One series": z[0]})
title = f"The first component holds {d[0] ** 2 / (d**2).sum():.0%} of the variance."
alt = "A noisy series, the sine wave beneath it, and the first component, which follows it."
show.figure("primer-components", lines(paths, "Week", "Z-score"), title + SIMULATED, alt)
likeness = paths.corr()["Shared path"]
show.text(
    f"One series has a correlation of {likeness['One series']:.2f} with the shared path. The first "
    f"component averages the noise away, and has one of {likeness['First component']:.2f}."
)
