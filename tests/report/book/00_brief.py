# %% [markdown]
# # The brief {#sec-brief}
#
# **What does it cost?**

# %%
import stickiness as st
from stickiness.report import show

# %% tags=["parameters"]
# Parameters
data = "orange-juice"
reading = {}

# %% [markdown]
# ## Dearest prices {#sec-dearest}
#
# @tbl-dearest has them, as in @hua2017. @sec-dearest is short (@sec-periods).

# %%
panel = st.read_prices(data, **reading)
dearest = panel.groupby("product")[["price"]].max()
show.table("dearest", dearest, "The dearest prices.", source=panel)
show.answer(f"At most {dearest['price'].max():.0f}.")
