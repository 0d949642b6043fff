# %% [markdown]
# # Data {#sec-data}
#
# **What is sold?**

# %% tags=["parameters"]
min_coverage = 0.8

# %%
from stickiness.panel.series import require
from stickiness.plots.basic import bars
from stickiness.report.chapter import Chapter
from stickiness.report.prose import literal

chapter = Chapter(globals())
means = chapter.sample.groupby("product")["price"].mean()
names = "; ".join(map(literal, means.index))
chapter.answer(f"We sell {names}.", {"Mean price": means.mean()})
chapter.table("means", means.to_frame(), f"Prices of {names}.")
chapter.figure("means", bars(means, "Price"), f"Bars for {names}.", alt="Bars.", single_series=True)
with chapter.if_possible():
    require(chapter.sample, "cost")
