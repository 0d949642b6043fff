"""The settings of a fit: the shared parameters, and the law of tastes."""

from typing import Annotated, Literal

from pydantic import Field

from stickiness.parameters import Parameters

type Tastes = Annotated[
    Literal["flexible", "normal"],
    Field(description="Law of β: a Dirichlet-process mixture, or one normal."),
]


class FitOptions(Parameters):
    tastes: str = "flexible"
