# %% [markdown]
# # Who shops where {#sec-stores}
#
# **How do households differ in their response to price, and does it pay to let the data say?**

# %%
import numpy as np
import pandas as pd
from scipy import special, stats

import stickiness as st
from stickiness.choice.posterior.summaries import covers, peaks
from stickiness.files import EXAMPLES
from stickiness.paper import shoppers
from stickiness.paper.shoppers import caveat, scores_table, side_by_side, stores_table, with_set
from stickiness.plots import choice as plots
from stickiness.report import count, listing, literal, number, show

show.setup()

# %% tags=["parameters"]
# Parameters
trips = None  # a path, a list of paths or a DataFrame. None: a simulated panel
trip_reading = {}  # keywords of st.choice.read_trips, such as {"most_stores": 4}
anonymise = False
likelihood = "joint"
held_out = 0.25
chains = 4
warmup = 120
draws = 300
max_draws = 5000
class_mean_sd = 3
class_sd = 0.5
alpha_shape = 2
alpha_rate = 2
fitting = {}  # other keywords of st.choice.fit, such as {"prior_sd": 5}
seed = 0
quick = False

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
evidence = st.choice.count_probability(visits, np.exp(utility - location), location).prod(
    axis=(1, 2)
)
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
# $(m, \Omega)$ form a class. That is the *flexible* model; the *normal* model has one class. Under
# $G_0$, $m$ is normal with s.d. `class_mean_sd`, and $\Omega$ is inverse Wishart with mean
# `class_sd`². $\gamma$ and $b_\theta$ have wide normal priors, $\alpha$ a gamma prior, and
# $\Sigma_\theta$ one in the manner of @huang2013. The authors' Theorem 2 says that with enough data
# the posterior closes in on the true law of tastes.
#
# We draw from the posterior by Markov chains, each of which repeats five blocks:
#
# 1. Given the households, draw classes [@neal2000], $\alpha$ [@escobar1995], means and covariances.
# 2. Add, remove and reshape classes, with the households' tastes summed out.
# 3. Draw each household's $\beta_i$ and $\theta_i$ together, by a Hamiltonian step.
# 4. Move $\gamma$ and all the means, carrying the households along.
# 5. Stretch each normal law, and its households with it.
#
# The authors have blocks 1 and 3, with $\beta_i$, $\theta_i$ and $\gamma$ drawn in turn. They also
# draw the shares from a logit of their own, as `likelihood = "separate"` does; by default one set
# of coefficients drives both shares and trips. The chains stop when they agree on every variable:
# $\hat{R}$, which compares the spread across chains with that within, is at most 1.01, and the
# draws are worth hundreds of independent ones [@vehtari2021]. A *90% set* holds the middle 90% of
# them.
#
# ## The panel

# %%
if trips is None:
    truth = shoppers.houston(held_out, seed, quick)
    panel, source = truth.trips, "simulated data"
else:
    truth, source = None, "your trips"
    panel = st.choice.read_trips(trips, **trip_reading)
    if anonymise:
        hidden, _ = st.choice.anonymise_trips(panel)
        panel = st.choice.read_trips(hidden)

# %% tags=["slow"]
model = {
    "likelihood": likelihood,
    "chains": chains,
    "warmup": warmup,
    "draws": draws,
    "max_draws": max_draws,
    "class_mean_sd": class_mean_sd,
    "class_sd": class_sd,
    "alpha_shape": alpha_shape,
    "alpha_rate": alpha_rate,
    **fitting,
}
if quick:
    model = shoppers.short_chains(model)
fits = {
    kind.capitalize(): st.choice.fit(panel, seed, progress=False, tastes=kind, **model)
    for kind in ("flexible", "normal")
}
main, warning = fits["Flexible"], caveat(*fits.values())
design, known = main.design, truth.truth if truth else {}
period, shortened = design.period, shoppers.SHORTENED if quick else ""

# %%
if truth:
    show.text(
        "The authors' Houston panel is proprietary, so we first simulate one of its shape and see "
        f"what the model recovers. We plant {len(truth.modes)} kinds of shopper, with price "
        f"coefficients near {listing(map(number, truth.modes))}. Prices vary more than real "
        "baskets do, so that two years can tell the kinds apart."
    )
show.table(
    "trip-stores",
    stores_table(panel),
    f"Means by store, for {count(len(design.households), 'household')} over "
    f"{count(panel['time'].nunique(), period)}. Trips and spending are per household and {period}"
    f"{', in simulated dollars' if truth else ''}. " + " ".join(panel.attrs.get("notes", [])),
    formats={"No trip": ".0%"},
    source=source,
)
show.text("\n".join(f"- *{name} model.* {fit.status}" for name, fit in fits.items()) + shortened)

# %% [markdown]
# ## Traits and stores
#
# A trait is the same at every store, so choices alone cannot show its effect on utility. Counts
# can, since it moves the number of trips.

# %%
if design.terms:
    gammas = {name: fit.summary("gamma") for name, fit in fits.items()}
    effects = {name: st.choice.marginal_effects(fit) for name, fit in fits.items() if design.counts}

# %%
if design.terms:
    show.figure(
        "gamma",
        plots.intervals(gammas, "Coefficient γ, with its 90% set", known.get("gamma")),
        f"Effects of traits on utility and on the price coefficient.{warning}",
        alt="Posterior means and intervals of each demographic coefficient under the two models.",
        source=source,
        numbers=pd.concat(gammas, names=["model"]),
    )
    widths = {name: each["high"] - each["low"] for name, each in gammas.items()}
    ratio = (widths["Flexible"] / widths["Normal"]).filter(like="price × ").median()
    show.text(
        f"For effects on the price coefficient, the flexible model's sets are typically "
        f"{ratio:.0%} as wide as the normal model's."
    )
if design.terms and design.counts:
    true_effects = st.choice.marginal_effects(truth)["mean"] if truth else None
    show.table(
        "marginal",
        side_by_side(effects, "Trait", true_effects),
        f"Effect of each trait on expected trips a {period}, with its 90% set.{warning}",
        formats=".2f",
        source=source,
        numbers=pd.concat(effects, names=["model"]),
    )
    strongest = effects["Flexible"]["mean"].abs().idxmax()
    show.text(
        f"The trait with the largest effect is *{literal(strongest)}*, at "
        f"{number(effects['Flexible'].loc[strongest, 'mean'], '+.1f')} trips a {period}."
    )

# %%
store_means, covariance = main.summary("theta_mean"), main.summary("theta_covariance")
variances = covariance.query("store == other_store").droplevel("other_store")

# %%
table = side_by_side({"Mean effect": store_means}, "Store", known.get("theta_mean"))
table["Variance"] = variances.apply(with_set, axis=1)
if truth:
    table["Its truth"] = known["theta_covariance"][
        [(name, name) for name in table.index]
    ].to_numpy()
show.table(
    "store-effects",
    table,
    "Store effects in the flexible model, with 90% sets. The table's file has all of "
    f"$\\Sigma_\\theta$.{caveat(main)}",
    formats=".2f",
    source=source,
    numbers=pd.concat([store_means.reset_index(), covariance.reset_index()], ignore_index=True),
)
if truth and likelihood == "joint":
    errors = store_means["mean"] - known["theta_mean"]
    show.text(
        f"The sets hold the true mean for {covers(store_means, known['theta_mean']).sum()} of "
        f"{len(errors)} stores. They tend to hit or miss together, since the stores share one "
        f"level: the errors here all lie between {number(errors.min(), '.2f')} and "
        f"{number(errors.max(), '.2f')}. {shoppers.COVERAGE}"
    )
else:
    show.text(f"At equal prices, {literal(store_means['mean'].idxmax())} has the largest effect.")

# %% [markdown]
# ## Tastes
#
# As the authors do, we pool the posterior draws of every household's $\beta_i$. Each household's
# own trips pull on its draws, so even the normal model's density need not be normal.

# %%
modes = peaks(main.density("price"))
means = {name: fit.summary("beta_mean").loc["price"] for name, fit in fits.items()}
test = st.choice.hausman(main, fits["Normal"]).loc["Hausman"]

# %%
true_tastes = known["beta"].unstack() if truth else None
show.figure(
    "tastes",
    plots.tastes(fits, true_tastes),
    f"Densities of the households' coefficients $\\beta_i$.{warning}",
    alt="For each coefficient, its density under the flexible and the normal model.",
    source=source,
    numbers=pd.concat(
        {name: fit.summary("beta_mean") for name, fit in fits.items()}, names=["model"]
    ),
)
show.text(
    f"The mean price coefficient is {with_set(means['Flexible'])} with flexible tastes and "
    f"{with_set(means['Normal'])} with normal ones. A test of equal means [@hausman1978] "
    f"{'rejects' if test.p_value < 0.05 else 'does not reject'} at 5% ($p$ = "
    f"{number(test.p_value, '.2f')}); the authors report a strong rejection on their data. A "
    "normal law can have the right mean and the wrong shape, so this is no test of shape."
)
planted = f", where we planted {listing(number(m, '.1f') for m in truth.modes)}" if truth else ""
show.answer(
    f"In {'a simulated' if truth else 'this'} panel, flexible tastes show "
    f"{count(len(modes), 'peak')} in the response to price, at "
    f"{listing(number(m, '.1f') for m in modes)}{planted}.{warning}{shortened}",
    {
        "Mean price coefficient": means["Flexible"]["mean"],
        "Peaks in the price coefficient": len(modes),
    },
)
if len(design.covariates) > 1:
    show.figure(
        "taste-pairs",
        plots.taste_pairs(main, true_tastes),
        "Joint densities of $\\beta_i$ in the flexible model, at 5, 25, 50 and 80% of the peak. "
        f"Separate islands are kinds of shopper.{caveat(main)}",
        alt="Contours of the joint density for each pair of coefficients.",
        source=source,
    )
show.figure(
    "taste-classes",
    plots.classes(main),
    f"The concentration $\\alpha$, the number of classes and their sizes.{caveat(main)}",
    alt="A histogram of the concentration, and bar charts of the number and sizes of classes.",
    source=source,
)
sizes = main.summary("class_sizes")["mean"] / len(design.households)
show.text(
    f"There are {main.summary('classes')['mean'].item():.1f} classes on average, of which "
    f"{(sizes > 0.05).sum()} hold over 5% of the households."
)

# %% [markdown]
# ## Predicting later trips
#
# A model's *score* is the mean log probability that it gives to trips that it was not fitted to.
# Poisson and negative binomial regressions on the same terms cannot tell one household from another
# with the same traits. So a third rival also knows the household's mean trips to each store so far.

# %%
scores = None
with show.if_possible():
    if truth:  # a simulation just runs on, and needs no second fit
        early, late, models = panel, truth.later, fits
    else:
        early, late = st.choice.split_months(panel, held_out)
        models = {
            name: st.choice.fit(early, seed, progress=False, tastes=name.lower(), **model)
            for name in fits
        }
    baselines = st.choice.fit_baselines(early, **model) if design.counts else {}
    scores = st.choice.held_out_scores(models | baselines, late)

# %%
if scores is not None:
    doubt = caveat(*models.values())
    show.table(
        "held-out",
        scores_table(scores),
        f"Score per household and {period}, in {count(late['time'].nunique(), f'later {period}')}. "
        f"Higher is better. Standard errors are clustered by household.{doubt}",
        formats=".4f",
        source=source,
    )
    show.answer(
        f"They predict later trips {shoppers.verdict(scores, 'Normal')} normal tastes "
        f"({shoppers.gain(scores, 'Normal')}).{'' if warning else doubt}",
        {"Held-out gain of flexible over normal tastes": -scores.loc["Normal", "gap"]},
    )
if scores is not None and design.counts and not truth:
    check = st.choice.predictive_check(models | baselines, late)
    show.figure(
        "held-out-counts",
        plots.predicted_counts(check, period),
        f"Counts in the later {period}s, seen and predicted.{doubt}",
        alt="Bars of the observed share of each count, with each model's prediction.",
        source=source,
    )
    show.text(
        f"The flexible model expects no trip in {check.loc[0, 'Flexible']:.0%} of rows, against "
        f"{check.loc[0, 'Observed']:.0%} seen."
    )

# %% tags=["lesson"]
if truth:
    purchases = st.choice.margarine(shoppers.BRANDS, shoppers.FEWEST_PURCHASES)
    first, last = st.choice.split_months(purchases, held_out, by_household=True)
    choices = shoppers.example_model(model, "choice")
    brands = {
        name: st.choice.fit(first, seed, progress=False, tastes=name.lower(), **choices)
        for name in fits
    }
    brand_scores = st.choice.held_out_scores(brands, last)

# %% tags=["lesson"]
if truth:
    brand_doubt = caveat(*brands.values())
    show.text(
        "## Real households: margarine\n\n"
        "A simulation is kind to the model that made it. @allenby1991 followed real households' "
        f"purchases of margarine. We take the {shoppers.BRANDS} best-selling brands as the stores, "
        f"and the {len(brands['Flexible'].design.households)} households that bought them at least "
        f"{shoppers.FEWEST_PURCHASES} times. There are no dates, so we model only the shares "
        f'(`likelihood = "choice"`). We fit {first["trips"].sum():,} purchases and score each '
        f"household's last ones in the file, {last['trips'].sum():,} in all."
    )
    show.figure(
        "margarine-tastes",
        plots.tastes(brands),
        f"The density of real households' price coefficients.{brand_doubt}",
        alt="The density of the price coefficient under flexible and normal tastes.",
        source=shoppers.MARGARINE,
        numbers=pd.concat(
            {k: fit.summary("beta_quantiles") for k, fit in brands.items()}, names=["model"]
        ),
    )
    tops, lean = peaks(brands["Flexible"].density()), shoppers.lopsidedness(brands["Flexible"])
    side = "care little about price" if lean["mean"] > 0 else "care most about price"
    sure = "so the lean is clear" if lean["low"] * lean["high"] > 0 else "so the lean is uncertain"
    show.text(
        f"Flexible tastes have {count(len(tops), 'peak')}, at "
        f"{listing(number(top, '.1f') for top in tops)}, and the longer tail is of households that "
        f"{side}. The upper tail's length less the lower's is {with_set(lean, '.1f')}, {sure}. How "
        "sharp a peak can be is set partly by `class_sd`."
    )
    if not brand_doubt:
        show.keep(margarine=shoppers.verdict(brand_scores, "Normal"))
    show.answer(
        "On real purchases of margarine, flexible tastes predict "
        f"{shoppers.verdict(brand_scores, 'Normal')} normal ones "
        f"({shoppers.gain(brand_scores, 'Normal')}).{brand_doubt}",
        {"Held-out gain of flexible tastes on margarine": -brand_scores.loc["Normal", "gap"]},
    )

# %% tags=["lesson"]
if truth:
    households = shoppers.first_households(st.choice.complete_journey(), quick)
    journey_early, journey_late = st.choice.split_months(households, held_out)
    counts = shoppers.example_model(model, "joint")
    journey = st.choice.fit(journey_early, seed, progress=False, tastes="normal", **counts)
    rivals = {"Normal": journey} | st.choice.fit_baselines(journey_early)
    journey_scores = st.choice.held_out_scores(rivals, journey_late)
    journey_counts = st.choice.predictive_check(rivals, journey_late)

# %% tags=["lesson"]
if truth:
    credit, rival = EXAMPLES["complete-journey"], "Negative binomial with history"
    show.text(
        "## When prices cannot tell\n\n"
        f"Complete Journey follows {len(journey.design.households)} households among the stores of "
        "one retailer. We name each household's three main stores from its first three months and "
        "use only the months after, so that the outcome does not define the choice. To see a shape "
        "in tastes, one household's trips must pin down its coefficient to well within the spread "
        "across households. @tbl-price-evidence asks whether they do."
    )
    normals = {
        "Simulated": fits["Normal"],
        "Margarine": brands["Normal"],
        "Complete Journey": journey,
    }
    learnt = pd.DataFrame({name: shoppers.price_evidence(fit) for name, fit in normals.items()}).T
    show.table(
        "price-evidence",
        learnt.rename_axis("Panel"),
        "What one household's trips say about its price coefficient, under normal tastes. Log "
        "prices are measured within a household and store. The last column is the share of the "
        f"variance of tastes that the trips reveal.{caveat(*normals.values())}",
        formats=dict.fromkeys(learnt, ".2f") | {"Share learnt": ".0%"},
        source=f"simulated data; margarine; {credit}",
    )
    gaps = np.diff(truth.modes).min() / learnt["Error for one household"]
    show.text(
        f"Households' own estimates show two peaks only if kinds lie two errors apart. Ours would "
        f"lie {gaps['Simulated']:.1f} errors apart in the simulation, {gaps['Margarine']:.1f} for "
        f"margarine and {gaps['Complete Journey']:.1f} in Complete Journey, where we therefore fit "
        "only normal tastes. They predict later months "
        f"{shoppers.verdict(journey_scores, rival)} the negative binomial with history "
        f"({shoppers.gain(journey_scores, rival)})."
    )
    show.figure(
        "journey-counts",
        plots.predicted_counts(journey_counts),
        f"Counts in the later months, seen and predicted.{caveat(journey)}",
        alt="Bars of the observed share of each count, with each model's prediction.",
        source=credit,
        numbers=journey_counts,
    )
    show.text(
        f"The model expects no trip in {journey_counts.loc[0, 'Normal']:.0%} of rows, against "
        f"{journey_counts.loc[0, 'Observed']:.0%} seen. It holds each household's habits fixed, "
        "and has little room for swings from month to month."
    )

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** In the example by hand, suppose that the same three months came round eight times. How
# much does the prior matter now?

# %% tags=["solution"]
longer = pd.DataFrame(priors, grid).mul((evidence / evidence.max()) ** 8, axis=0)
two, one = grid @ (longer / longer.sum())
show.text(
    f"The posterior means are {number(two, '.1f')} with two kinds and {number(one, '.1f')} with "
    "one normal. The normal prior now gives way to the likelihood. The two kinds do not, as they "
    "leave little room between them: a sharp prior helps only if it is right."
)

# %% [markdown] tags=["exercise"]
# **2.** How sure is each model of a household's price coefficient? Compare the mean width of the
# 90% sets.

# %% tags=["solution"]
own = {name: fit.summary("beta").xs("price", level=1) for name, fit in fits.items()}
flexible_width, normal_width = ((each["high"] - each["low"]).mean() for each in own.values())
show.text(
    f"They are {flexible_width:.2f} wide with flexible tastes, and {normal_width:.2f} with normal "
    f"ones.{warning}"
)
