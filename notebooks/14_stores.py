# %% [markdown]
# # Who shops where {#sec-stores}
#
# **How do households differ in their response to price, and does it pay to let the data say?**

# %%
import numpy as np
import pandas as pd
from scipy import special, stats

import stickiness as st
from stickiness.choice.posterior.summaries import covers, heading, peaks, readable
from stickiness.files import EXAMPLES
from stickiness.paper import shoppers
from stickiness.paper.shoppers import caveat, scores_table, stores_table
from stickiness.plots import choice as plots
from stickiness.report import compare, count, listing, literal, number, show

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
# A household has two stores. In three months the first is 10% dearer than the second, the same,
# and 10% cheaper. It makes 3, 4 and 6 trips there, and 6, 5 and 4 to the other. Suppose that both
# store effects are 8. The likelihood of its price coefficient is a product of six
# probabilities from @sec-counts. Multiply it by what we believe about households in general: that
# they come in two kinds, or that they follow one normal with the same mean and variance.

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
# $X$ holds log price, log distance and their product, with each log centred. $Z$ holds the
# household's traits and their products with log price. The store effects $\theta_i$ are normal with
# mean $b_\theta$ and covariance $\Sigma_\theta$. In the *flexible* model $\beta_i$ follows a
# Dirichlet-process mixture of normals, whose concentration $\alpha$ is drawn as in @escobar1995.
# In the *normal* model it follows one normal. A household whose indicators are all zero has the
# price coefficient in $\beta_i$; for others, $\gamma$ shifts it.
#
# The common level of a household's store effects counts trips, while their differences are log
# odds. So the prior on $\Sigma_\theta$ learns a scale for each, in the manner of @huang2013.
#
# By default one set of coefficients drives both the shares and the number of trips. That gives one
# coherent posterior, and it is a restriction: @burda2012 draw the shares from a logit with
# coefficients of its own, as `likelihood = "separate"` does. Distance is fixed for a household and
# store, so only the normal law of $\theta_i$ tells its effect from the store's.
#
# A fit runs until $\hat{R} \le 1.01$ with 400 effective draws [@vehtari2021] for $\gamma$,
# $b_\theta$ and the mean of $\beta$, or until `max_draws`.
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
shortened = shoppers.SHORTENED if quick else ""

# %%
if truth:
    show.text(
        "The authors' Houston panel is proprietary, so we simulate one of its shape and see what "
        f"the model recovers. We plant {len(truth.modes)} kinds of shopper, with price "
        f"coefficients near {listing(map(number, truth.modes))}. Prices vary more than real "
        "baskets do, so that two years can tell the kinds apart. No number from this panel "
        "describes real shoppers."
    )
show.table(
    "trip-stores",
    stores_table(panel),
    f"Means by store, for {count(len(design.households), 'household')} over "
    f"{count(panel['time'].nunique(), 'month')}. Trips and spending are per household and month. "
    + " ".join(panel.attrs.get("notes", [])),
    formats={"No trip": ".0%"},
    source=source,
)
show.text(
    "\n".join(f"- *{name} model.* {fit.status}" for name, fit in fits.items())
    + f"\n\nThe covariates are {listing(map(literal, design.covariates))}.{shortened}"
)

# %% [markdown]
# ## Traits
#
# A trait that is the same at every store drops out of a logit. Here it is identified, since it
# moves the number of trips.

# %%
if design.terms:
    gammas = {name: fit.summary("gamma") for name, fit in fits.items()}
    show.figure(
        "gamma",
        plots.intervals(gammas, "Coefficient γ, with its 90% set", known.get("gamma")),
        f"Effects of traits on utility and on the price coefficient.{warning}",
        alt="Posterior means and intervals of each demographic coefficient under the two models.",
        source=source,
    )
    for name, summary in gammas.items():
        show.table(
            f"gamma-{name.lower()}",
            readable(summary, "Term", known.get("gamma")),
            f"The posterior of $\\gamma$ in the {name.lower()} model.{caveat(fits[name])}",
            formats=".2f",
            source=source,
        )

# %%
effects, true_effects = {}, None
with show.if_possible():
    effects = {name: st.choice.marginal_effects(fit) for name, fit in fits.items()}
    true_effects = st.choice.marginal_effects(truth)["mean"] if truth else None

# %%
for name, summary in effects.items():
    show.table(
        f"marginal-{name.lower()}",
        readable(summary, "Trait", true_effects),
        f"Marginal effects on expected trips a month in the {name.lower()} model, at the "
        f"prices that households face.{caveat(fits[name])}",
        formats=".2f",
        source=source,
    )

# %% [markdown]
# ## Stores
#
# The mean effects $b_\theta$ rank the stores. Their common level sets the number of trips, so a
# positive covariance in $\Sigma_\theta$ partly says that some households shop more everywhere.

# %%
store_means = main.summary("theta_mean")
show.table(
    "store-effects",
    readable(store_means, "Store", known.get("theta_mean")),
    f"Mean store effects $b_\\theta$ in the flexible model.{caveat(main)}",
    formats=".2f",
    source=source,
)
covariances = main.summary("theta_covariance").query("store <= other_store")
part = " (its first 55 entries)" if len(covariances) > 55 else ""
show.table(
    "store-covariance",
    readable(covariances.head(55), "Stores", known.get("theta_covariance")),
    "The covariance $\\Sigma_\\theta$ of store effects"
    f"{part}. The stopping rule does not watch it; "
    f"its largest $\\hat{{R}}$ is {covariances['r_hat'].max():.2f}.{caveat(main)}",
    formats=".2f",
    source=source,
)
if likelihood == "separate":
    apart = main.summary().filter(like="share_", axis=0).rename(lambda x: x.replace("share_", ""))
    caption = f"The coefficients that drive the shares.{caveat(main)}"
    show.table("share-block", readable(apart, "Term"), caption, formats=".2f", source=source)

# %% [markdown]
# ## Tastes
#
# As the authors do, we pool the posterior draws of every household's $\beta_i$. Each household's
# own trips pull on its draws, so even the normal model's density need not be normal.

# %%
true_tastes = known["beta"].unstack() if truth else None
show.figure(
    "tastes",
    plots.tastes(fits, true_tastes),
    f"Densities of the households' coefficients $\\beta_i$.{warning}",
    alt="For each coefficient, its density under the flexible and the normal model.",
    source=source,
)
with show.if_possible():
    show.figure(
        "taste-pairs",
        plots.taste_pairs(main, true_tastes),
        f"Joint densities of $\\beta_i$ in the flexible model, at 5, 25, 50 and 80% of the peak."
        f"{caveat(main)}",
        alt="Contours of the joint density for each pair of coefficients.",
        source=source,
    )
means = pd.concat({name: fit.summary("beta_mean") for name, fit in fits.items()}).swaplevel()
true_means = known["beta_mean"].reindex(means.index, level=0) if truth else None
show.table(
    "taste-means",
    readable(means, "Coefficient", true_means),
    f"The population's mean of $\\beta$.{warning}",
    formats=".2f",
    source=source,
)
modes = peaks(main.density("price"))
planted = f", where we planted {listing(number(m, '.1f') for m in truth.modes)}" if truth else ""
show.answer(
    f"In {'a simulated panel' if truth else 'the panel'} of "
    f"{count(len(design.households), 'household')}, the flexible model finds "
    f"{count(len(modes), 'peak')} in the response to price, at "
    f"{listing(number(m, '.1f') for m in modes)}{planted}.{warning}{shortened}",
    {
        "Mean price coefficient": means.loc[("price", "Flexible"), "mean"],
        "Peaks in the price coefficient": len(modes),
    },
)

# %%
test = st.choice.hausman(main, fits["Normal"])

# %%
strict, loose = test.loc["Hausman"], test.loc["Conservative"]
show.text(
    f"A test that the two models have the same mean [@hausman1978] gives {strict.statistic:.1f} on "
    f"{count(strict.freedom, 'degree')} of freedom ($p$ = {number(strict.p_value, '.3f')}), so it "
    f"{'rejects' if strict.p_value < 0.05 else 'does not reject'} at 5%. The authors report a "
    "strong rejection on their data. The test divides by the difference of two covariances, which "
    f"can be near zero; with their sum instead, $p$ = {number(loose.p_value, '.3f')}. A normal law "
    f"can have the right mean and the wrong shape, so this is no test of shape.{warning}"
)
show.figure(
    "taste-classes",
    plots.classes(main),
    "The concentration $\\alpha$, the number of classes and their sizes. The number of classes "
    f"changes slowly, and has {main.summary('classes')['ess'].iloc[0]:,.0f} effective draws."
    f"{caveat(main)}",
    alt="A histogram of the concentration, and bar charts of the number and sizes of classes.",
    source=source,
)
if truth and likelihood == "joint":
    hits = pd.concat(
        [covers(main.summary(name), known[name]) for name in ("gamma", "theta_mean", "beta_mean")]
    )
    show.text(
        f"The flexible model's 90% sets hold the truth for {hits.sum()} of the {len(hits)} entries "
        "of $\\gamma$, $b_\\theta$ and the mean of $\\beta$, and for "
        f"{covers(main.summary('beta'), known['beta']).mean():.0%} of the households' own "
        f"coefficients.{caveat(main)}"
    )

# %% [markdown]
# ## Predicting later months
#
# We score each model by the log probability that it gives to a household's trips in months that it
# was not fitted to. The Poisson and negative binomial regressions have the same terms, but cannot
# tell one household from another with the same traits. So a third rival also knows the household's
# mean trips to each store so far.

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
        f"Log predictive probability per household and month, in "
        f"{count(late['time'].nunique(), 'later month')}. Higher is better. Standard errors are "
        f"clustered by household.{doubt}",
        formats=".4f",
        source=source,
    )
    gain, error = -scores.loc["Normal", "gap"], scores.loc["Normal", "gap_error"]
    verdict = compare(gain, 0, "better than", "worse than", "as well as")
    show.answer(
        f"It predicts later months {verdict} the normal model, by {abs(gain):.4f} in log "
        f"probability a month (standard error {error:.4f}).{'' if warning else doubt}",
        {"Held-out gain of flexible over normal tastes": gain},
    )
    with show.if_possible():
        show.figure(
            "held-out-counts",
            plots.predicted_counts(st.choice.predictive_check(models | baselines, late)),
            f"Counts in the later months, seen and predicted.{doubt}",
            alt="Bars of the observed share of each count, with each model's prediction.",
            source=source,
        )

# %% [markdown] tags=["lesson"]
# ## Complete Journey
#
# A simulation is kind to the model that made it. The Complete Journey panel follows households at
# one retailer for a year. We name each household's first, second and third store from its first
# three months and use only the months after, so that the outcome does not define the choice set.
# There are no distances, and one retailer's stores charge much the same, so the price coefficient
# is weakly identified. Where a store's price index rests on few purchases, it is also noisy. Such
# prices cannot reveal the shape of tastes, so here we fit the normal model.

# %% tags=["lesson"]
if truth:
    households = shoppers.first_households(st.choice.complete_journey(), quick)
    first, last = st.choice.split_months(households, held_out)
    own_terms = {"covariates": None, "demographics": None, "flexible": [], "likelihood": "joint"}
    journey = st.choice.fit(first, seed, progress=False, tastes="normal", **model | own_terms)
    rivals = {"Normal": journey} | st.choice.fit_baselines(first)
    journey_scores = st.choice.held_out_scores(rivals, last)
    check = st.choice.predictive_check(rivals, last)

# %% tags=["lesson"]
if truth:
    credit = EXAMPLES["complete-journey"]
    show.table(
        "journey",
        readable(journey.summary().droplevel(0), "Term"),
        f"The normal model for {count(len(journey.design.households), 'household')} over "
        f"{count(first['time'].nunique(), 'month')}: the mean of $\\beta$, then $\\gamma$ and "
        f"$b_\\theta$. Log prices have a standard deviation of {np.log(first['price']).std():.3f}. "
        f"{journey.status}",
        formats=".2f",
        source=credit,
    )
    show.table(
        "journey-held-out",
        scores_table(journey_scores),
        f"Log predictive probability per household and month, in the last "
        f"{count(last['time'].nunique(), 'month')}.{caveat(journey)}",
        formats=".3f",
        source=credit,
    )
    show.figure(
        "journey-counts",
        plots.predicted_counts(check),
        f"Counts in those months, seen and predicted.{caveat(journey)}",
        alt="Bars of the observed share of each count, with each model's prediction.",
        source=credit,
    )
    show.text(
        f"The best score here is that of the model labelled *{journey_scores['score'].idxmax()}*. "
        f"The normal model expects no trip in {check.loc[0, 'Normal']:.0%} of rows, against "
        f"{check.loc[0, 'Observed']:.0%} seen. It holds each household's tastes fixed over the "
        "year, and has little room for dispersion from month to month."
    )
else:
    show.text("*Left out.* This example runs when the report is given no trips of its own.")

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
widths = pd.Series({name: (each["high"] - each["low"]).mean() for name, each in own.items()})
show.table(
    "taste-widths",
    widths.rename_axis(heading("Model", *own.values())).to_frame("Mean width"),
    f"Width of the 90% set for a household's price coefficient.{warning}",
    source=source,
)
