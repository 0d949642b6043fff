"""The sentences of the chapter on how prices are set that depend on what it finds."""

import pandas as pd

from stickiness.errors import NotEnoughData
from stickiness.report import number, so_many, stated, verdict
from stickiness.results import Result


def slope(facts: Result) -> str:
    old = facts.pick("hazard_slope")
    shape = verdict(old, "rises with age", "falls with age", "has no clear slope", null=1)
    return (
        f"The older half of regular prices change {stated(old)} times as often as the average, so "
        f"by this method the hazard, or chance of a change, {shape}."
    )


def directions(gaps: Result) -> str:
    rises = (gaps["hazard_up"] / gaps["hazard"]).iloc[[0, -1]]
    if len(gaps) < 3 or rises.hasnans:
        return ""
    return (
        f"When the prices furthest below their usual distance from {gaps.about.details['guide']} "
        f"move, {rises.iloc[0]:.0%} go up. Of those furthest above it, {rises.iloc[1]:.0%} do. "
        "Every theory has a change close the gap, so it is the line for all changes that tells "
        "them apart."
    )


def steady_costs(moves: pd.DataFrame) -> str:
    if not {"None", "Over 5%"} <= set(moves.index):
        raise NotEnoughData("Costs need both to stay put in some quarters and to move in others.")
    steady, moving = moves.loc["None"], moves.loc["Over 5%"]
    outcome = "So here too a steady cost mostly means a steady price."
    if steady["changed"] > 0.25:
        outcome = "So here prices often move alone, or the recorded cost misses what moves them."
    return (
        "@eichenbaum2011 make a like test with the commonest price and cost of each quarter, and "
        "find that the price seldom moves unless the cost does. Here it moves in "
        f"{steady['changed']:.0%} of the {steady['quarters']:,.0f} quarters in which that cost "
        f"stays within a band 1% wide, and in {moving['changed']:.0%} of those in which it moves "
        f"by over 5%. {outcome}"
    )


def seasons(products: Result) -> str:
    found = so_many(products["seasonal"].sum(), len(products), "product")
    return (
        "@hua2017 suggests finding seasonal products from their periods. By the periods' reference "
        f"prices, we find a season beyond chance in {found}, on a median of "
        f"{number(products['repeats'].median())} repeated months."
    )
