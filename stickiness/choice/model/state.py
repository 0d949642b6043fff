"""What a fit and a simulation share, so that whatever reads a fit's draws can read the truth."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stickiness.choice.model.design import Design, Rows
from stickiness.choice.model.shares import shares
from stickiness.parameters import Parameters

SHARE_BLOCK = "share_"  # starts the names of the shares' own coefficients


class State(NamedTuple):
    """One value of the parameters: γ, each household's w, and its w for shares if drawn apart."""

    gamma: np.ndarray
    w: np.ndarray
    share_w: np.ndarray | None = None

    def choices(self, rows: Rows, counts: bool) -> tuple[np.ndarray, np.ndarray]:
        """log δ for each row, and μ for each month."""
        log_shares, locations = shares(rows, self.w, counts)
        if self.share_w is not None:
            log_shares = shares(rows, self.share_w, counts=False)[0]
        return log_shares, locations


class Model(ABC):
    """Draws of the parameters for a panel of `trips`. The truth is a single draw."""

    trips: pd.DataFrame
    design: Design
    converged: bool

    @property
    @abstractmethod
    def variables(self) -> Mapping[str, Any]:
        """Each variable's draws, by name."""

    @abstractmethod
    def states(self, most: int = 400) -> Iterator[State]:
        """At most `most` draws."""

    @abstractmethod
    def labelled_draws(self, name: str) -> tuple[np.ndarray, pd.Index]:
        """One variable as chain × draw × entry, and the entries' names."""


def designs_for(trips: pd.DataFrame, options: Parameters, plain: bool = False) -> dict[str, Design]:
    """The shares' own block, if they have one, and then under "" the model itself."""
    apart = {SHARE_BLOCK: False} if options.likelihood == "separate" else {}
    blocks = apart | {"": options.likelihood != "choice"}
    return {block: Design(trips, options, counts, plain) for block, counts in blocks.items()}
