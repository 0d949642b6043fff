# %% [markdown]
# # A draw {#sec-draw}
#
# **What is twice the seed?**

# %%
import os
import signal
import time

from stickiness.report import show
from stickiness.results import Estimate

# %% tags=["parameters"]
# Parameters
seed = 0

# %%
if seed == 13:
    raise RuntimeError("an unlucky seed")
if seed == 14:  # as if the user pressed Ctrl-C in the build that started this kernel
    os.kill(int(os.environ["BUILD"]), signal.SIGINT)
    time.sleep(60)
show.answer(
    f"It is {2 * seed}.", {"Twice the seed": Estimate(2 * seed, seed, 3 * seed, ".1f", "weeks")}
)
