# %% [markdown]
# # How prices are set {#sec-setting}
#
# **Does a price change because its time has come, or because it is wrong?**

# %%
import numpy as np
import pandas as pd

import stickiness as st
from stickiness.paper import theories
from stickiness.paper.estimates import path_count, side_by_side, stated, verdict
from stickiness.plots.facts import Curves, band, bands
from stickiness.regular import simulate_prices
from stickiness.report import count, listing, number, show, so_many

show.setup()

# %% tags=["parameters"]
# Parameters
data = "orange-juice"  # or a path, a list of paths or a DataFrame
reading = {}  # keywords of st.read_prices, such as {"columns": {"price": "PRC"}}
counting = {}  # keywords of st.regular.price_facts, such as {"weight_by_revenue": True}
regular_method = None
filtering = {}  # keywords of st.regular_prices, such as {"sale_threshold": 0.05}
rules = "default"
dividing = {}  # other keywords of st.analyze, such as {"max_modes": 3}
selecting = {}  # keywords of st.panel.select_series, such as {"pool_stores": True}
seed = 0
quick = False

# %%
panel = st.read_prices(data, **reading)
everything = st.panel.select_series(panel, **selecting | {"min_coverage": 0, "min_prices": 1})
calendar = st.panel.calendar_of(panel)
unit = calendar.noun

# %%
lead = regular_method or st.regular.lead_method(everything).method
finding = {"rules": rules, **dividing, **filtering}
regular = st.regular_prices(everything, lead, **finding)
paths = None
if lead == "model":  # the model is unsure where prices changed, so we average over its draws
    paths = st.regular.draw_paths(everything, path_count(everything, quick), seed)
keywords = {"column": "regular_price", "paths": paths, "intervals": True, **counting}

# %% [markdown]
# There are three classic theories. A *Calvo* firm may change its price only when a random chance
# comes. A *Taylor* firm changes it at fixed intervals. A firm with a *menu cost* pays to change it,
# and does so when the price has become wrong enough. They can all give the same frequency of
# change, so we need other marks to tell them apart. All the marks here are of regular prices.
#
# ## The age of a price
#
# The *hazard* is the chance that a price changes now, given that it has lasted until now. By age,
# Calvo's is flat and Taylor's is a spike. A menu cost's rises at first, since a new price is right.

# %% [markdown] tags=["lesson"]
# Of 100 new prices, let 20 change in their first week and 16 in their second. The hazard is 20/100
# and then 16/80, which is flat. Now mix 50 prices that have a hazard of 40% with 50 that never
# change. The hazard is 20/100 and then 12/80. It falls, though no single price's does.

# %% [markdown]
# Mixing flexible and sticky series tilts the hazard down, because the prices that grow old are the
# sticky ones. So we also sort prices into two halves, by how often their series had changed before.

# %%
ages = {}
with show.if_possible():
    ages["All"] = st.regular.hazard(regular, bins=6, **keywords)
    halves = st.regular.hazard(regular, bins=6, frequency_groups=2, **keywords)
    for half, table in halves.groupby("frequency_group"):
        ages[{1: "Stickier half", 2: "More flexible half"}[half]] = table.droplevel(0)
marks = theories.marks(regular, paths, **counting)
likeliest = marks if paths is None else theories.marks(regular, **counting)

# %%
if "young" in marks.index:
    curves = {name: band(table, "hazard", "mean_age") for name, table in ages.items()}
    axes = f"Age of the price ({unit}s)", f"Hazard, a {unit}"
    show.figure(
        "hazard",
        bands(
            Curves({"All": curves.pop("All")}, *axes, "All prices"),
            Curves(curves, axes[0], "", "By the series' earlier frequency"),
            sharey=True,
        ),
        "The hazard of a change in the regular price by its age, with 95% intervals. Each point "
        "pools about equally many prices, where ties allow.",
        alt="Lines of the hazard against the age of a price, for all prices and for two halves.",
        source=panel,
        numbers=pd.concat(ages, names=["prices"]),
    )
    young = marks.loc["young"]
    slope = verdict(young, "falls with age", "rises with age", "has no clear slope", null=1)
    show.text(
        f"The younger half of prices change {stated(young, '.2f')} times as often as the average, "
        f"so the hazard {slope}. Read the youngest ages with care: a price that is soon replaced "
        "is hard to tell from a sale."
    )
    ends = [
        f"from {number(each['estimate'].iloc[0], '.1%')} to "
        f"{number(each['estimate'].iloc[-1], '.1%')} in the {name.lower()}"
        for name, each in curves.items()
    ]
    show.text(f"From the youngest prices to the oldest, it goes {listing(ends)}.")
    if paths is not None and "young" in likeliest.index:
        show.text(
            "These figures average over paths of the regular price that the model finds plausible. "
            f"Its one best path alone would give {stated(likeliest.loc['young'], '.2f')}."
        )
    show.answer(
        f"The hazard, or chance that a regular price changes, {slope}.",
        {"Hazard of younger prices over the mean": young["estimate"]},
    )

# %% [markdown]
# ## How far a price is out of line
#
# We cannot see the price that a firm would like, but its rivals and its costs give hints. A price's
# *gap* is how far it stands above the same product in other stores [@campbell2007], or above its
# own cost, less the distance that has been usual for it so far. Under a menu cost, the hazard
# against last step's gap is a V: prices far out of line, either way, are the ones that move.
# Calvo's is flat. Taylor's bends a little, because old prices have drifted furthest.

# %% [markdown] tags=["lesson"]
# A store usually charges 5% more than its rivals. They raise their prices by 8% and it does not, so
# it now charges 3% less. Its gap is −8%.

# %%
gaps = {}
for against, needed in {"rivals": "store", "cost": "cost"}.items():
    if needed in regular:
        with show.if_possible():
            gaps[against] = st.regular.gap_hazard(regular, against=against, bins=7, **keywords)
moves = None
if "cost" in regular:
    with show.if_possible():
        moves = st.facts.reference.moves_with_cost(everything)

# %%
varied = {name: table for name, table in gaps.items() if len(table) > 2 and table["hazard"].any()}
if varied:
    kinds = {"All changes": "hazard", "Rises": "hazard_up", "Cuts": "hazard_down"}
    panels = [
        Curves(
            {name: band(table.eval("gap = 100 * gap"), x, "gap") for name, x in kinds.items()},
            f"Gap from {against} (%)",
            f"Hazard, a {unit}",
        )
        for against, table in varied.items()
    ]
    show.figure(
        "gap-hazard",
        bands(*panels, sharey=True),
        f"The hazard of a change in the regular price by its gap one {unit} before, with 95% "
        "intervals. Each point pools about equally many prices, where ties allow.",
        alt="Lines of the hazard of any change, of a rise and of a cut, against the gap.",
        source=panel,
        numbers=pd.concat(varied, names=["against"]),
    )
    against, table = next(iter(varied.items()))
    lowest, highest = (table.iloc[end] for end in (0, -1))
    if lowest["hazard"] > 0 and highest["hazard"] > 0:
        show.text(
            f"When the prices furthest below their usual distance from {against} move, "
            f"{lowest['hazard_up'] / lowest['hazard']:.0%} go up. Of those furthest above it, "
            f"{highest['hazard_up'] / highest['hazard']:.0%} do. Every theory has a change close "
            "the gap, so it is the line for all changes that tells them apart."
        )
else:
    show.text("These data have no rival stores or costs against which a gap opens.")
if "cheap" in marks.index:
    low, high = marks.loc["cheap"], marks.loc["dear"]
    show.answer(
        f"A price well below its rivals' changes {stated(low, '.2f')} times as often as the "
        f"average, and one well above them {stated(high, '.2f')} times.",
        {"Hazard at the widest gaps over the mean": (low["estimate"] + high["estimate"]) / 2},
    )
if moves is not None and {"None", "Over 5%"} <= set(moves.index):
    show.text(
        "@eichenbaum2011 make a like test with the commonest price and cost of each quarter, and "
        "find that the price seldom moves unless the cost does. Here it moves in "
        f"{moves.loc['None', 'changed']:.0%} of the {moves.loc['None', 'quarters']:,} quarters "
        f"in which that cost stays within a band 1% wide, and in "
        f"{moves.loc['Over 5%', 'changed']:.0%} of those in which it moves by over 5%. "
        + (
            "So here prices often move on their own, or the recorded cost misses what moves them."
            if moves.loc["None", "changed"] > 0.25
            else "So here too a steady cost mostly means a steady price."
        )
    )

# %% [markdown]
# ## Habits
#
# The theories have each store price each product alone, to any cent. Real sellers may not.
# *Synchronisation*, by Fisher and Konieczny's index, is 0 if series change independently and 1 if
# they always change at once. *Uniform pricing* is the share of pairs of stores that charge the
# same for a product. A price is *seasonal* if its monthly changes repeat those of the year before.

# %%
habits, endings, seasonal = {}, None, None
with show.if_possible():
    habits |= dict(st.regular.synchronisation(regular, "regular_price", paths=paths).iterrows())
if "store" in regular:
    with show.if_possible():
        habits |= dict(
            band(st.regular.uniform_pricing(regular, "regular_price"), "same").iterrows()
        )
with show.if_possible():
    endings = st.regular.price_endings(regular)
with show.if_possible():
    periods = st.analyze(panel, rules=rules, **selecting, **dividing).prices
    seasonal = st.regular.seasonal_products(periods, "reference_price")

# %%
measured = dict(habits)
if endings is not None:
    for fact in "share", "duration":
        measured |= {" ".join([fact, *key]): row for key, row in band(endings, fact).iterrows()}
rows = {
    "across_stores": ("Synchronisation across a product's stores", ".2f"),
    "within_store": ("Synchronisation across a store's products", ".2f"),
    "all": ("Pairs of stores with the same price", ".0%"),
    "within_chains": ("The same, within a chain", ".0%"),
    "between_chains": ("The same, between chains", ".0%"),
    "share regular 9": ("Regular prices that end in 9", ".0%"),
    "share sale 9": ("Sale prices that end in 9", ".0%"),
    "duration regular 9": (
        f"{unit.capitalize()}s that a regular price lasts, if it ends in 9",
        ".1f",
    ),
    "duration regular other": ("The same, with any other ending", ".1f"),
}
rows = {name: row for name, row in rows.items() if name in measured}
if rows:
    table = pd.DataFrame(measured).T
    show.table(
        "habits",
        side_by_side({"Estimate": table}, rows, "Habit"),
        "Habits of price setting, with 95% intervals.",
        source=panel,
        numbers=table.rename_axis("habit"),
    )
said = []
if "across_stores" in habits:
    together = habits["across_stores"]
    who = "mostly together" if together["estimate"] > 0.5 else "mostly apart"
    said.append(f"A product's stores change its regular price {who}.")
if "share regular 9" in measured:
    nines = measured["share regular 9"]["estimate"]
    said.append(f"By chance a tenth of prices would end in 9, and {nines:.0%} of regular ones do.")
if seasonal is not None:
    said.append(
        "@hua2017 suggests finding seasonal products from their periods. By the periods' reference "
        "prices, we find a season beyond chance in "
        f"{so_many(seasonal['seasonal'].sum(), len(seasonal), 'product')}, "
        f"on a median of {number(seasonal['repeats'].median())} repeated months."
    )
show.text(" ".join(said))
if not {"young", "cheap"} & set(marks.index):
    show.answer("These data have too few changes of regular price to say.")

# %% [markdown] tags=["lesson"]
# ## Which theory do the data resemble?
#
# Removing sales blurs these marks, so it would be unfair to hold the data against pure theory. We
# simulate each theory with about the data's frequency and size, add sales and noise, and measure
# the marks from posted prices as we did in the data. Each simulated store prices alone and to any
# cent, so the simulations have no uniform prices, favoured endings or seasons.

# %% tags=["lesson"]
facts = st.regular.price_facts(regular, "regular_price", paths=paths, **counting).iloc[0]
simulated, simulated_marks = {}, {}
if facts["frequency"] > 0:
    for name, shelf in theories.economies(facts, calendar, seed, quick).items():
        if lead == "model":
            found, drawn = shelf, st.regular.draw_paths(shelf, 3, seed)
        else:
            stating = shelf.assign(stated_regular=shelf["true_regular"])
            found, drawn = st.regular_prices(stating, lead), None
        simulated_marks[name] = theories.marks(found, drawn)
        shape = {"column": "regular_price", "paths": drawn, "intervals": True}
        simulated[name] = {
            "age": st.regular.hazard(found, bins=8, **shape),
            "gap": st.regular.gap_hazard(found, bins=7, **shape).eval("gap = 100 * gap"),
        }

# %% tags=["lesson"]
if simulated:
    by_age = {name: band(x["age"], "hazard", "mean_age") for name, x in simulated.items()}
    by_gap = {name: band(x["gap"], "hazard", "gap") for name, x in simulated.items()}
    show.figure(
        "theory-hazards",
        bands(
            Curves(by_age, "Age of the price (weeks)", "Hazard, a week"),
            Curves(by_gap, "Gap from rivals (%)", "Hazard, a week"),
        ),
        "The two hazards under each theory, estimated from posted prices with sales.",
        alt="Hazards by age and by gap, with a line for each of three theories.",
        source="simulated data",
        numbers=pd.concat({name: pd.concat(x) for name, x in simulated.items()}).rename_axis(
            ["theory", "by", "bin"]
        ),
    )
    rows = {name: row for name, row in theories.MARKS.items() if name in marks.index}
    points = {name: each.assign(low=np.nan) for name, each in simulated_marks.items()}
    show.table(
        "marks",
        side_by_side({"The data": marks} | points, rows, "Mark"),
        "The marks in the data, with 95% intervals, and in three simulated economies.",
        source=panel,
        numbers=pd.concat({"data": marks} | simulated_marks, names=["prices", "mark"]),
    )
    distances = theories.distances(marks, simulated_marks).dropna()
    if len(distances):
        held, nearest = (distances <= 1).sum(), distances.max().idxmin()
        show.keep(nearest_theory=nearest, marks_matched=held[nearest], marks=len(distances))
        show.text(
            f"Leaving synchronisation aside, we can test {count(len(distances), 'mark')}. The "
            f"data's intervals hold {listing(f'{n} for *{name}*' for name, n in held.items())}. "
            "Measured so that 1 is the end of an interval, the worst miss is "
            f"{listing(f'{x:.1f} for *{name}*' for name, x in distances.max().items())}."
        )
        show.answer(
            f"Of the three classic theories, the data are nearest to the *{nearest}* model, which "
            f"matches {held[nearest]} of {count(len(distances), 'mark')} that we test."
        )

# %% [markdown] tags=["exercise"]
# ## Exercises
#
# **1.** Simulate Calvo firms with sales, and find the hazard against the gap from *posted* prices.
# Why does it look like a menu cost's?

# %% tags=["solution"]
calvo = simulate_prices(products=20, stores=8, together=0, common=0.8, seed=seed)
tilted = st.regular.gap_hazard(calvo, bins=7)["hazard"]
show.text(
    f"From the lowest gap to the highest it is {listing(f'{x:.0%}' for x in tilted)}. A price far "
    "below its rivals' is on sale, and a sale soon ends."
)

# %% [markdown] tags=["exercise"]
# **2.** Half of a chain's stores follow head office, and the rest price alone. Is the index of
# synchronisation a half?

# %% tags=["solution"]
half = simulate_prices(products=20, stores=10, together=0.5, seed=seed)
index = st.regular.synchronisation(half, "true_regular").loc["across_stores", "estimate"]
show.text(
    f"Nearly: it is {index:.2f}. Its square is the share of pairs of stores that move together, "
    "and 10 of the 45 pairs do."
)
