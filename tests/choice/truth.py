"""A simulation's true values, and the same panel under others."""

from dataclasses import replace

import numpy as np

from stickiness import choice


def true(simulation, name):
    return choice.summary(simulation, name)["mean"]


def coefficients(simulation):
    """Each household's w."""
    return simulation.states()[0].w


def with_coefficients(simulation, w):
    draws, own = simulation.draws.copy(deep=True), w - coefficients(simulation)
    beta, theta = np.hsplit(own, [len(simulation.design.covariates)])
    draws["households/beta"] = draws["households/beta"] + beta
    draws["households/theta"] = draws["households/theta"] + theta
    return replace(simulation, draws=draws)
