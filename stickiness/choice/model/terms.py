"""Which further columns of a panel enter the model, and as what."""

import pandas as pd

from stickiness.errors import InputError, unknown
from stickiness.panel.trips import KNOWN, numbers, refuse
from stickiness.parameters import Parameters

MOST_LEVELS = 12  # of a trait given as text


def roles(trips: pd.DataFrame, options: Parameters) -> tuple[list[str], list[str], str]:
    """The covariates and traits that are named or safe, and a sentence on any columns left out.

    One that varies within a household may be an outcome, such as units bought, and a number may be
    a weight or a code. So unless they are named, only fixed indicators and short lists of words are
    used, as traits.
    """
    covariates = options.covariates or []
    named = [*covariates, *(options.demographics or [])]
    others = [x for x in trips if x not in KNOWN or (x == "regular_price" and x in named)]
    for name in named:
        if name not in others:
            raise unknown("column", name, others)
    fixed = trips.groupby("household")[others].nunique().max() <= 1
    rest = [name for name in others if name not in named and trips[name].nunique() > 1]
    demographics = options.demographics
    if demographics is None:
        demographics = [name for name in rest if fixed[name] and _is_plain_trait(trips[name])]
    for name in covariates + demographics:
        refuse(trips[name].isna(), f"{name} is missing", "Fill it in or drop the column.")
        if pd.api.types.is_numeric_dtype(trips[name]):
            numbers(trips, name)
        elif name in covariates or trips[name].nunique() > MOST_LEVELS:
            raise InputError(
                f"{name} is text, and not a household trait with at most {MOST_LEVELS} values. "
                "Code it as numbers, or leave it out."
            )
        if name in demographics and not fixed[name]:
            raise InputError(f"{name} changes within a household. List it under `covariates`.")
    chosen = {False: options.covariates is not None, True: options.demographics is not None}
    unused = [name for name in rest if name not in demographics and not chosen[fixed[name]]]
    left_out = (
        f"Columns not used: {', '.join(map(str, unused))}. Name one in `covariates` or "
        "`demographics` if it is a cause of trips, and no outcome, weight or code."
    )
    return covariates, demographics, left_out if unused else ""


def has_discounts(trips: pd.DataFrame, covariates: list[str]) -> bool:
    """Whether the gap from a regular price varies, and the user has not modelled it already."""
    if "regular_price" not in trips or {"regular_price", "discount"} & set(covariates):
        return False
    if (trips["price"] / trips["regular_price"]).std() < 1e-9:
        return False
    if trips.groupby("store")["regular_price"].nunique().max() == 1:
        raise InputError(
            "No store's regular_price ever changes, so it has no effect to estimate. Drop that "
            "column, to fit one coefficient to the price."
        )
    return True


def coded(traits: pd.DataFrame) -> pd.DataFrame:
    """Traits as numbers. Text becomes an indicator for each value but the commonest."""
    columns = {}
    for name, values in traits.items():
        if pd.api.types.is_numeric_dtype(values):
            columns[name] = values
        else:
            text = values.astype(str)
            levels = sorted(set(text) - {text.mode()[0]})
            columns |= {f"{name}: {level}": text == level for level in levels}
    return pd.DataFrame(columns, traits.index, dtype=float)


def _is_plain_trait(values: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(values):
        return bool(values.isin([0, 1]).all())
    return values.dtype.kind == "O" and values.notna().all() and values.nunique() <= MOST_LEVELS
