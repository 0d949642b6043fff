"""Score every method against simulated truth, and against a retailer's flags."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from stickiness.errors import NotEnoughData
from stickiness.parameters import Parameters
from stickiness.periods.statistics import ROUNDING
from stickiness.regular.economies import KURTOSIS
from stickiness.regular.facts.frequency import price_facts
from stickiness.regular.joint.learning import learn_rates
from stickiness.regular.labels import lead_method
from stickiness.regular.methods import find_regular
from stickiness.regular.names import LABELS
from stickiness.regular.prices import index_prices
from stickiness.regular.scores import (
    SCORES,
    WRONG,
    count_errors,
    price_scores,
    score_flags,
    scoreboard,
)
from stickiness.regular.simulate import simulate_prices
from stickiness.report.prose import listing, number, verdict
from stickiness.results import Result, described

KINDS = ["none", "short", "long", "periodic", "most"]  # of sale, on the scoreboard
SHELF = {"spikes": 0, "noisy": 0}
WORLDS: dict[str, dict[str, Any]] = {  # harder ones, each like some real seller's prices
    "Few sales": {"sales": "few", "weeks": 52, "frequency": 0.05, "undone": 0.35, **SHELF},
    "Unit values": {"sales": "random", "weeks": 104, "midweek": 0.5, "coupons": 0.4, **SHELF},
    "Noisy unit values": {"weeks": 104, "midweek": 0.5, "coupons": 0.4, "scatter": 0.015, **SHELF},
    "Frequent changes": {"weeks": 104, "frequency": 0.5, "size": 0.04, **SHELF},
    "Inflation": {"pricing": "rising", "weeks": 104, "frequency": 0.6, "size": 0.01, **SHELF},
}
# Sales that are barely deeper than noise, which leave the model in doubt.
MURKY: dict[str, Any] = {"shallowest": 0.03, "deepest": 0.06, "noise": 0.02, "noisy": 1}
WINDOWS = "regular_window", [5, 7, 9, 11, 13, 17, 21, 27, 35]
SETTINGS: dict[str, tuple[str, list[Any]]] = {  # what each filter may tune
    **dict.fromkeys(["closing", "v_shaped_a", "v_shaped_b", "kehoe_midrigan"], WINDOWS),
    **dict.fromkeys(["chahrour", "quarterly_mode"], WINDOWS),
    "stevens": ("break_level", [0.001, 0.01, 0.05, 0.2]),
    "periods": ("shortest_period", [6, 8, 11, 13, 17]),
}


def simulated_scores(products: int, stores: int, seed: int) -> pd.DataFrame:
    """The scores of `score_prices`, by method, pricing and kind of sale.

    Each filter has the `setting` with the fewest wrong weeks on these very data.
    """
    panels = {}
    for place, (pricing, sales) in enumerate(product(KURTOSIS, KINDS)):
        design: dict[str, Any] = {"pricing": pricing, "sales": sales}
        panel = simulate_prices(seed=100 * seed + place, products=products, stores=stores, **design)
        # The last two digits of a product number its case.
        panels[pricing, sales] = panel.assign(product=panel["product"].astype(int) * 100 + place)
    index, _ = board = index_prices(pd.concat(panels.values()))
    truth, case = index.values("true_regular"), index.keys["product"].to_numpy() % 100

    def run(method: str, prices: tuple[Any, Any], **setting: Any) -> np.ndarray:
        settings = Parameters.parse({"regular_method": method, **setting})
        return find_regular(*prices, settings, None)["regular_price"]

    def scored(regular: np.ndarray, setting: float) -> pd.DataFrame:
        table = price_scores(*count_errors(index, regular, truth, case))
        return pd.DataFrame(table, pd.MultiIndex.from_tuples(panels)).assign(setting=setting)

    joint = [run("model", index_prices(panel)) for panel in panels.values()]
    scores = {"model": scored(np.concatenate(joint), np.nan)}
    for method, (name, values) in SETTINGS.items():
        tries = (scored(run(method, board, **{name: value}), value) for value in values)
        scores[method] = min(tries, key=lambda each: each["wrong"].mean())
    return pd.concat(scores, names=["method", "pricing", "sales"]).drop(columns="too_high")


def by_kind_of_sale(products: int, seed: int) -> Result:
    """`simulated_scores` of independent series, with a row a method and the best first."""
    scores = simulated_scores(products, 1, seed)
    table = scores["wrong"].groupby(["method", "sales"]).mean().unstack()[KINDS]
    table = table.join(scores.groupby("method").mean()).sort_values("wrong")
    winners = scores["wrong"].unstack("method").idxmin(axis=1)
    labels = {kind: (kind.capitalize(), ".1%") for kind in KINDS}
    labels |= {"wrong": ("All", ".1%"), "setting": ("Setting", ".3g")}
    title = (
        f"Wrong weeks by kind of sale, with {products} series in each of {len(winners)} cases. "
        "Changes is the frequency of regular changes over the true one."
    )
    details = {"winners": winners, "hardest": table[KINDS].mean().idxmax()}
    return described(table, "simulated data", title, {**SCORES, **labels}, details=details)


def world_scores(products: int, seed: int) -> Result:
    """The `scoreboard` in each of the `WORLDS`, with every method at its defaults."""
    boards = {}
    for name, design in WORLDS.items():
        panel = simulate_prices(products=products, seed=seed, **design).drop(columns="sale")
        boards[name] = scoreboard(panel, "true_regular")
    title = f"Wrong weeks in harder worlds, of {products} series each."
    return described(pd.concat(boards, names=["world"]), panel, title, SCORES, across="world")


def rivals(worlds: Result) -> str:
    """Where `world_scores` tell the joint model from the best other method."""
    best = worlds.drop("model", level="method").groupby("world", sort=False).head(1)
    verdicts: dict[str, list[str]] = {}
    for world, method in best.index:
        gap = best.pick(world, "gap")
        words = verdict(gap, "leads", "trails", "cannot be told from")
        verdicts.setdefault(words, []).append(f"*{world}* ({LABELS[method]})")
    return " ".join(
        f"The joint model {words} the best other method in {listing(names)}."
        for words, names in verdicts.items()
    )


def calibration(found: pd.DataFrame) -> Result:
    """In five bands of `sale_probability`: the rows, their mean probability and share of sales."""
    edges = np.linspace(0, 1, 6)
    names = [f"{low:.0%} to {low + 0.2:.0%}" for low in edges[:-1]]
    band = pd.cut(found["sale_probability"], edges, labels=names, include_lowest=True)
    columns = {"rows": ("sale", "size"), "stated": ("sale_probability", "mean")}
    table = found.groupby(band.astype(str).rename("Band")).agg(**columns, actual=("sale", "mean"))
    title = "The joint model's probabilities of a sale, against how often there was one."
    labels: Any = {"rows": "{Unit}s", "stated": ("Stated", ".1%"), "actual": ("Were sales", ".1%")}
    return described(table, found, title, labels)


def learned_rates(panel: pd.DataFrame) -> Result:
    """What the joint model learns from a panel."""
    rates = learn_rates(panel).summary().rename_axis("rate").to_frame("percent")
    labels: Any = {"rate": "What the model learned, a {unit}", "percent": ("Per cent", ".1f")}
    return described(rates, panel, "The joint model's rates.", labels)


def over_all_steps(model: pd.DataFrame) -> str:
    """Why the model's rate of change outside sales is not its frequency of regular changes."""
    facts = price_facts(model, "regular_price")
    if facts["frequency"].isna().all():
        raise NotEnoughData("No series has two prices in a row.")
    return (
        "The first row is not the frequency of regular changes (@sec-facts), since it holds only "
        f"outside sales. The model takes {model['on_sale'].mean():.0%} of prices for sales, and "
        "learns other chances of a change within them and as they end. Over all steps, its regular "
        f"price changes in {number(facts['frequency'].item(), '.1%')}."
    )


def best_filter(scores: Result) -> str:
    """The first method of a sorted table that is a fixed rule on prices alone."""
    return next(method for method in scores.index if method in SETTINGS)


def clear_gains(gains: Result) -> str:
    """Which rows of the scores of `clue_by_clue` differ from the first by more than chance."""
    up, down = ("worse", "better") if "wrong" in gains else ("better", "worse")
    clear = [f"{up} {name.lower()}" for name in gains.query("gap_low > 0").index]
    clear += [f"{down} {name.lower()}" for name in gains.query("gap_high < 0").index]
    if clear:
        return f"By more than chance, the model does {listing(clear)}."
    return "No clue makes a difference that these data can tell from chance."


def why_it_leads(regular: pd.DataFrame) -> str:
    """Which method gave these regular prices, and whether the data or the run chose it."""
    method, lead = regular.attrs["regular_method"], lead_method(regular)
    choice = "So" if method == lead.method else "But this run sets `regular_method`, so"
    return (
        f"{lead.reason} {choice} we lead with the method that the exhibits call "
        f"*{LABELS[method]}*. It takes {regular['on_sale'].mean():.0%} of prices for sales."
    )


def agreement(found: Mapping[str, pd.DataFrame]) -> float:
    """The share of prices on which the results of `every_method` all agree to within 2%."""
    levels = np.array([rows["regular_price"] for rows in found.values()])
    return (levels.max(axis=0) <= (1 + WRONG) * levels.min(axis=0)).mean()


def against_flags(found: Mapping[str, pd.DataFrame]) -> Result:
    """`score_flags` of `every_method`, the best first, with each filter at its best threshold."""
    tuned = {name: x if name == "model" else best_threshold(x) for name, x in found.items()}
    return score_flags(tuned).sort_values("matthews", ascending=False)


def best_threshold(found: pd.DataFrame) -> pd.DataFrame:
    """A filter's result with sales as over 0, 1 or 2% off, whichever best matches the flags."""
    discount = 1 - found["price"] / found["regular_price"]
    tries = {str(x): found.assign(on_sale=discount > x + 2 * ROUNDING) for x in (0, 0.01, 0.02)}
    return tries[str(score_flags(tries)["matthews"].idxmax())]
