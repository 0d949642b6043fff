"""The unsupervised hidden Markov model that the thesis tries first (Hua 2017, §4.3.1)."""

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM

from stickiness.errors import NotEnoughData


def hidden_states(rows: pd.DataFrame, states: int = 3, seed: int = 0) -> pd.DataFrame:
    """One series' rows with a `state`, numbered from the dearest: Baum-Welch, then Viterbi.

    Any state may follow any other. Gaps are closed up, and prices are z-scored.
    """
    price = rows["price"].to_numpy(float)
    states = min(states, len(np.unique(price.round(9))), len(price) // 5)
    if states < 2:
        raise NotEnoughData("A hidden Markov model needs ten prices that are not all the same.")
    scores = ((price - price.mean()) / price.std())[:, None]
    # A little prior weight keeps a state that is seen only once from having no way out.
    model = GaussianHMM(
        states, n_iter=100, transmat_prior=1.01, init_params="mc", random_state=seed
    )
    model.startprob_, model.transmat_ = np.ones(states) / states, np.ones((states, states)) / states
    model.fit(scores)
    rank = np.argsort(np.argsort(-model.means_.ravel()))
    return rows.assign(state=1 + rank[model.predict(scores)])
