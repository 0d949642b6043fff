# %% [markdown]
# # Who shops where {#sec-stores}
#
# **How do households differ in their response to price, and does it pay to let the data say?**

# %% tags=["parameters"]
likelihood = "joint"
held_out = 0.25
chains = 4
warmup = 200
draws = 300
max_draws = 3000
class_mean_sd = 3
class_sd = 0.5
alpha_shape = 2
alpha_rate = 2

# %%
import numpy as np
import pandas as pd
from scipy import special, stats

from stickiness import choice
from stickiness.choice.chapters import (
    caveat,
    fitted,
    journey_trips,
    scores_table,
    shortened,
    stores_table,
    studied,
)
from stickiness.choice.options import ChoiceOptions, ModelOptions
from stickiness.choice.posterior.summaries import covers, heading, peaks, readable
from stickiness.files import EXAMPLES
from stickiness.plots import choice as plots
from stickiness.report.chapter import Chapter
from stickiness.report.prose import compare, count, listing, literal, number

chapter = Chapter(globals(), ChoiceOptions)

# %% [markdown]
# ## One household, by hand
#
# A household has two stores. In three months the first is 10% dearer than the second, the same,
# and 10% cheaper. It makes 3, 4 and 6 trips there, and 6, 5 and 4 to the other. Suppose that both
# store effects are 8. The likelihood of its price coefficient is a product of six
# probabilities from @sec-counts. Multiply it by what we believe about households in general: that
# they come in two kinds, or that they follow one normal with the same mean and variance.

# %%
grid = np.linspace(-15, 5, 201)
log_prices = np.array([[0.1, 0], [0, 0], [-0.1, 0]])
visits = np.array([[3, 6], [4, 5], [6, 4]])

utility = 8 + grid[:, None, None] * log_prices
location = special.logsumexp(utility, axis=2, keepdims=True)
evidence = choice.count_probability(visits, np.exp(utility - location), location).prod(axis=(1, 2))
priors = {
    "Two kinds": stats.norm.pdf(grid, -7, 0.5) + stats.norm.pdf(grid, -2, 0.5),
    "One normal": stats.norm.pdf(grid, -4.5, np.hypot(2.5, 0.5)),
}
beliefs = pd.DataFrame(priors, grid).mul(evidence, axis=0)
beliefs /= beliefs.sum()
sensitive = beliefs.loc[grid < -4.5, "Two kinds"].sum()
chapter.say(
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
study = studied(chapter)
panel, truth, source = study.trips, study.truth, study.source
fits = fitted(chapter, panel)
main, warning = fits["Flexible"], caveat(*fits.values())
design, known = main.design, truth.truth if truth else {}

if truth:
    chapter.say(
        "The authors' Houston panel is proprietary, so we simulate one of its shape and see what "
        f"the model recovers. We plant {len(truth.modes)} kinds of shopper, with price "
        f"coefficients near {listing(map(number, truth.modes))}. Prices vary more than real "
        "baskets do, so that two years can tell the kinds apart. No number from this panel "
        "describes real shoppers."
    )
chapter.table(
    "trip-stores",
    stores_table(panel),
    f"Means by store, for {count(len(design.households), 'household')} over "
    f"{count(panel['time'].nunique(), 'month')}. Trips and spending are per household and month. "
    + " ".join(panel.attrs.get("notes", [])),
    formats={"No trip": ".0%"},
    source=source,
)
chapter.say(
    "\n".join(f"- *{name} model.* {fit.status}" for name, fit in fits.items())
    + f"\n\nThe covariates are {listing(map(literal, design.covariates))}.{shortened(chapter)}"
)

# %% [markdown]
# ## Traits
#
# A trait that is the same at every store drops out of a logit. Here it is identified, since it
# moves the number of trips.

# %%
if design.terms:
    gammas = {name: fit.summary("gamma") for name, fit in fits.items()}
    chapter.figure(
        "gamma",
        plots.intervals(gammas, "Coefficient γ, with its 90% set", known.get("gamma")),
        f"Effects of traits on utility and on the price coefficient.{warning}",
        alt="Posterior means and intervals of each demographic coefficient under the two models.",
        source=source,
    )
    for name, summary in gammas.items():
        chapter.table(
            f"gamma-{name.lower()}",
            readable(summary, "Term", known.get("gamma")),
            f"The posterior of $\\gamma$ in the {name.lower()} model.{caveat(fits[name])}",
            formats=".2f",
            source=source,
        )

with chapter.if_possible():
    for name, fit in fits.items():
        effects = choice.marginal_effects(fit)
        chapter.table(
            f"marginal-{name.lower()}",
            readable(effects, "Trait", choice.marginal_effects(truth)["mean"] if truth else None),
            f"Marginal effects on expected trips a month in the {name.lower()} model, at the "
            f"prices that households face.{caveat(fit)}",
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
chapter.table(
    "store-effects",
    readable(store_means, "Store", known.get("theta_mean")),
    f"Mean store effects $b_\\theta$ in the flexible model.{caveat(main)}",
    formats=".2f",
    source=source,
)
covariances = main.summary("theta_covariance").query("store <= other_store")
chapter.table(
    "store-covariance",
    readable(covariances.head(55), "Stores", known.get("theta_covariance")),
    "The covariance $\\Sigma_\\theta$ of store effects"
    f"{' (its first 55 entries)' * (len(covariances) > 55)}. The stopping rule does not watch it; "
    f"its largest $\\hat{{R}}$ is {covariances['r_hat'].max():.2f}.{caveat(main)}",
    formats=".2f",
    source=source,
)
if likelihood == "separate":
    apart = main.summary().filter(like="share_", axis=0).rename(lambda x: x.replace("share_", ""))
    caption = f"The coefficients that drive the shares.{caveat(main)}"
    chapter.table("share-block", readable(apart, "Term"), caption, formats=".2f", source=source)

# %% [markdown]
# ## Tastes
#
# As the authors do, we pool the posterior draws of every household's $\beta_i$. Each household's
# own trips pull on its draws, so even the normal model's density need not be normal.

# %%
true_tastes = known["beta"].unstack() if truth else None
chapter.figure(
    "tastes",
    plots.tastes(fits, true_tastes),
    f"Densities of the households' coefficients $\\beta_i$.{warning}",
    alt="For each coefficient, its density under the flexible and the normal model.",
    source=source,
)
with chapter.if_possible():
    chapter.figure(
        "taste-pairs",
        plots.taste_pairs(main, true_tastes),
        f"Joint densities of $\\beta_i$ in the flexible model, at 5, 25, 50 and 80% of the peak."
        f"{caveat(main)}",
        alt="Contours of the joint density for each pair of coefficients.",
        source=source,
    )
means = pd.concat({name: fit.summary("beta_mean") for name, fit in fits.items()}).swaplevel()
true_means = known["beta_mean"].reindex(means.index, level=0) if truth else None
chapter.table(
    "taste-means",
    readable(means, "Coefficient", true_means),
    f"The population's mean of $\\beta$.{warning}",
    formats=".2f",
    source=source,
)

test = choice.hausman(main, fits["Normal"])
strict, loose = test.loc["Hausman"], test.loc["Conservative"]
chapter.say(
    f"A test that the two models have the same mean [@hausman1978] gives {strict.statistic:.1f} on "
    f"{count(strict.freedom, 'degree')} of freedom ($p$ = {number(strict.p_value, '.3f')}), so it "
    f"{'rejects' if strict.p_value < 0.05 else 'does not reject'} at 5%. The authors report a "
    "strong rejection on their data. The test divides by the difference of two covariances, which "
    f"can be near zero; with their sum instead, $p$ = {number(loose.p_value, '.3f')}. A normal law "
    f"can have the right mean and the wrong shape, so this is no test of shape.{warning}"
)
chapter.figure(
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
    chapter.say(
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
verdict, headline = "", {}
with chapter.if_possible():
    early, late = study.split()
    models = fitted(chapter, early)
    doubt = caveat(*models.values())
    if design.counts:
        models |= choice.fit_baselines(early, **chapter.options(ModelOptions))
    scores = choice.held_out_scores(models, late)
    chapter.table(
        "held-out",
        scores_table(scores),
        f"Log predictive probability per household and month, in "
        f"{count(late['time'].nunique(), 'later month')}. Higher is better. Standard errors are "
        f"clustered by household.{doubt}",
        formats=".4f",
        source=source,
    )
    gain, error = -scores.loc["Normal", "gap"], scores.loc["Normal", "gap_error"]
    verdict = (
        f" It predicts later months {compare(gain, 0, 'better than', 'worse than', 'as well as')} "
        f"the normal model, by {abs(gain):.4f} in log probability a month (standard error "
        f"{error:.4f})."
    )
    headline["Held-out gain of flexible over normal tastes"] = gain
    warning = warning or doubt
    chapter.figure(
        "held-out-counts",
        plots.predicted_counts(choice.predictive_check(models, late)),
        f"Counts in the later months, seen and predicted.{doubt}",
        alt="Bars of the observed share of each count, with each model's prediction.",
        source=source,
    )

# %% [markdown]
# ## Complete Journey
#
# A simulation is kind to the model that made it. The Complete Journey panel follows households at
# one retailer for a year. We name each household's first, second and third store from its first
# three months and use only the months after, so that the outcome does not define the choice set.
# There are no distances, and one retailer's stores charge much the same, so the price coefficient
# is weakly identified. Where a store's price index rests on few purchases, it is also noisy. Such
# prices cannot reveal the shape of tastes, so here we fit the normal model.

# %%
if truth:
    credit = EXAMPLES["complete-journey"]
    first, last = choice.split_months(journey_trips(chapter), held_out)
    own_terms = {"covariates": None, "demographics": None, "flexible": [], "likelihood": "joint"}
    journey = fitted(chapter, first, ["normal"], **own_terms)["Normal"]
    chapter.table(
        "journey",
        readable(journey.summary().droplevel(0), "Term"),
        f"The normal model for {count(len(journey.design.households), 'household')} over "
        f"{count(first['time'].nunique(), 'month')}: the mean of $\\beta$, then $\\gamma$ and "
        f"$b_\\theta$. Log prices have a standard deviation of {np.log(first['price']).std():.3f}. "
        f"{journey.status}",
        formats=".2f",
        source=credit,
    )
    rivals = {"Normal": journey} | choice.fit_baselines(first)
    journey_scores = choice.held_out_scores(rivals, last)
    chapter.table(
        "journey-held-out",
        scores_table(journey_scores),
        f"Log predictive probability per household and month, in the last "
        f"{count(last['time'].nunique(), 'month')}.{caveat(journey)}",
        formats=".3f",
        source=credit,
    )
    check = choice.predictive_check(rivals, last)
    chapter.figure(
        "journey-counts",
        plots.predicted_counts(check),
        f"Counts in those months, seen and predicted.{caveat(journey)}",
        alt="Bars of the observed share of each count, with each model's prediction.",
        source=credit,
    )
    chapter.say(
        f"The best score here is that of the model labelled *{journey_scores['score'].idxmax()}*. "
        f"The normal model expects no trip in {check.loc[0, 'Normal']:.0%} of rows, against "
        f"{check.loc[0, 'Observed']:.0%} seen. It holds each household's tastes fixed over the "
        "year, and has little room for dispersion from month to month."
    )
else:
    chapter.say("*Left out.* This example runs when the report is given no trips of its own.")

# %%
modes = peaks(main.density("price"))
planted = f", where we planted {listing(number(m, '.1f') for m in truth.modes)}" if truth else ""
mean_price = means.loc[("price", "Flexible"), "mean"]
chapter.answer(
    f"In {'a simulated panel' if truth else 'the panel'} of "
    f"{count(len(design.households), 'household')}, the flexible model finds "
    f"{count(len(modes), 'peak')} in the response to price, at "
    f"{listing(number(m, '.1f') for m in modes)}{planted}.{verdict}{warning}{shortened(chapter)}",
    {"Mean price coefficient": mean_price, "Peaks in the price coefficient": len(modes)} | headline,
)

# %% [markdown]
# ## Exercises
#
# **1.** In the example by hand, suppose that the same three months came round eight times. How
# much does the prior matter now?

# %% tags=["solution"]
longer = pd.DataFrame(priors, grid).mul((evidence / evidence.max()) ** 8, axis=0)
two, one = grid @ (longer / longer.sum())
chapter.say(
    f"The posterior means are {number(two, '.1f')} with two kinds and {number(one, '.1f')} with "
    "one normal. The normal prior now gives way to the likelihood. The two kinds do not, as they "
    "leave little room between them: a sharp prior helps only if it is right."
)

# %% [markdown]
# **2.** How sure is each model of a household's price coefficient? Compare the mean width of the
# 90% sets.

# %% tags=["solution"]
own = {name: fit.summary("beta").xs("price", level=1) for name, fit in fits.items()}
widths = pd.Series({name: (each["high"] - each["low"]).mean() for name, each in own.items()})
chapter.table(
    "taste-widths",
    widths.rename_axis(heading("Model", *own.values())).to_frame("Mean width"),
    f"Width of the 90% set for a household's price coefficient.{warning}",
    source=source,
)
