"""Pick a series, move the parameters, and see its periods, modes and regular prices redraw."""

from typing import Any

import ipywidgets as widgets
import pandas as pd
from matplotlib.figure import Figure

from stickiness.errors import InputError
from stickiness.panel.series import index_series, series_name
from stickiness.periods import estimate
from stickiness.periods.options import RULES, PeriodOptions
from stickiness.plots.basic import shared_legend
from stickiness.plots.periods import ORDERS, draw_series
from stickiness.plots.regular import draw_regular
from stickiness.plots.theme import canvas, png, themed
from stickiness.regular.joint.model import learn_rates
from stickiness.regular.methods import regular_prices
from stickiness.regular.options import LABELS, METHODS

# The useful part of each parameter's range, and its step.
SLIDERS: dict[str, dict[str, tuple[float, float, float]]] = {
    "default": {
        "shortest_period": (2, 26, 1),
        "break_penalty": (0.5, 30, 0.5),
        "price_tolerance": (0, 0.1, 0.005),
    },
    "thesis": {
        "period_penalty": (0, 2, 0.05),
        "kl_threshold": (0, 3, 0.1),
        "mode_radius": (0.05, 3, 0.05),
    },
}


def explore(panel: pd.DataFrame) -> widgets.VBox:
    """The explorer of a panel, for JupyterLab."""
    index, rates = index_series(panel), learn_rates(panel)
    firsts = index.rows.take(index.offsets[:-1])
    products = firsts.drop_duplicates("product").drop(columns="store", errors="ignore")
    names = [(series_name(row), row["product"]) for _, row in products.iterrows()]
    product, store = widgets.Dropdown(options=names), widgets.Dropdown()
    controls = {
        "product": product,
        "store": store,
        "rules": widgets.Dropdown(options=[(title, name) for name, title in RULES.items()]),
        "regular_method": widgets.Dropdown(options=[(LABELS[name], name) for name in METHODS]),
        "regular_window": widgets.IntSlider(13, min=2, max=53),
        "mode_weight": widgets.FloatSlider(PeriodOptions().mode_weight, min=0.05, max=1, step=0.05),
    }
    for name, (low, high, step) in (SLIDERS["default"] | SLIDERS["thesis"]).items():
        kind = widgets.IntSlider if step == 1 else widgets.FloatSlider
        controls[name] = kind(getattr(PeriodOptions(), name), min=low, max=high, step=step)
    picture, status = widgets.Image(format="png", width=900), widgets.Label()

    def list_stores(_: object = None) -> None:
        stores = firsts.loc[firsts["product"] == product.value].get("store", ["all"])
        store.options, store.index = list(stores), 0

    def redraw(_: object = None) -> None:
        chosen: dict[str, Any] = {name: control.value for name, control in controls.items()}
        for rules, sliders in SLIDERS.items():
            for name in sliders:
                controls[name].disabled = rules != chosen["rules"]
        no_window = chosen["regular_method"] in ("model", "stevens", "periods")
        controls["regular_window"].disabled = no_window
        own = index.rows[index.rows["product"] == chosen.pop("product")]
        wanted = chosen.pop("store")
        try:
            regular = regular_prices(own, rates=rates, **chosen)  # its other stores are evidence
            regular = regular[regular["store"] == wanted] if "store" in own else regular
            fit = estimate(regular, **{k: v for k, v in chosen.items() if "regular" not in k})
        except InputError as error:
            status.value = str(error)
            return
        picture.value = png(_both(fit.prices, regular, index.calendar.noun))
        changes = regular["regular_price"].diff().abs().gt(0).sum()
        status.value = f"Periods: {len(fit.periods)}. Changes of regular price: {changes}."

    list_stores()
    product.observe(list_stores, "value")
    for name, control in controls.items():
        control.description, control.style.description_width = name, "9em"
        control.layout.width = "26em"
        if control.has_trait("continuous_update"):
            control.continuous_update = False
        control.observe(redraw, "value")
    redraw()
    box = widgets.Box(list(controls.values()), layout={"flex_flow": "row wrap"})
    return widgets.VBox([box, status, picture])


@themed
def _both(prices: pd.DataFrame, regular: pd.DataFrame, unit: str) -> Figure:
    figure, (top, bottom) = canvas(2, height=4.2, sharex=True)
    draw_series(top, prices, unit)
    draw_regular(bottom, regular, unit)
    top.label_outer()
    shared_legend(figure, first=ORDERS, columns=4)
    return figure
