"""Pick a series, move the parameters, and see its periods, modes and regular prices redraw."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from stickiness.errors import InputError, need_extra
from stickiness.panel.series import index_series, series_name
from stickiness.parameters import Parameters
from stickiness.periods import estimate
from stickiness.periods.rules import RULES
from stickiness.plots.series import ORDERS, draw_regular, draw_series
from stickiness.plots.theme import canvas, png, shared_legend, themed
from stickiness.regular.joint.learning import learn_rates
from stickiness.regular.methods import published_window, regular_prices
from stickiness.regular.names import LABELS, METHODS, options_for

need_extra("explorer", "The explorer", "ipywidgets")
import ipywidgets as widgets  # noqa: E402

# The useful part of each parameter's range, its step, and what moving it to the right does.
SLIDERS = {
    "shortest_period": (2, 26, 1, "longer sales"),
    "break_penalty": (0.5, 30, 0.5, "fewer periods"),
    "price_tolerance": (0, 0.1, 0.005, "wider modes"),
    "period_penalty": (0, 2, 0.05, "fewer periods"),
    "kl_threshold": (0, 3, 0.1, "rarer modes"),
    "mode_radius": (0.05, 3, 0.05, "wider modes"),
    "mode_weight": (0.05, 1, 0.05, "fewer modes"),
    "regular_window": (2, 53, 1, "longer sales"),
}


def explore(panel: pd.DataFrame) -> widgets.VBox:
    """The explorer of a panel, for JupyterLab."""
    return Explorer(panel).view


class Explorer:
    """`controls` are named for the parameters that they set. `regular` and `fit` are on show."""

    def __init__(self, panel: pd.DataFrame) -> None:
        self.index, self.rates = index_series(panel), learn_rates(panel)
        products = self.index.rows.drop_duplicates("product").drop(columns="store", errors="ignore")
        menus = {
            "product": [(series_name(row), row["product"]) for _, row in products.iterrows()],
            "store": [],
            "rules": [(title, name) for name, title in RULES.items()],
            "regular_method": [(LABELS[name], name) for name in METHODS],
        }
        self.controls = {name: widgets.Dropdown(options=menu) for name, menu in menus.items()}
        self.controls |= {name: _slider(name) for name in SLIDERS}
        self.boxes = {name: _labelled(name, control) for name, control in self.controls.items()}
        self.status = widgets.Label()
        self.picture = widgets.Image(format="png", layout={"width": "100%", "max_width": "900px"})
        grid = {"grid_template_columns": "repeat(auto-fill, minmax(145px, 1fr))"}
        controls = widgets.GridBox(list(self.boxes.values()), layout=grid)
        self.view = widgets.VBox([controls, self.status, self.picture])

        self.busy = False
        self._update("product")
        for name, control in self.controls.items():
            control.observe(lambda _, name=name: self._update(name), "value")

    def _update(self, moved: str) -> None:
        if self.busy:  # one control is setting another
            return
        product, store, window = (self.controls[x] for x in ["product", "store", "regular_window"])
        rows = self.index.rows[self.index.rows["product"] == product.value]
        usual = published_window(self.controls["regular_method"].value, self.index)
        self.busy = True
        try:
            if moved == "product":  # stay in this store if it sells the product
                before = store.value
                store.options = list(rows["store"].unique()) if "store" in rows else ["all"]
                store.value = before if before in store.options else store.options[0]
            if moved == "regular_method":
                window.max = max(window.max, 2 * usual)
                window.value = usual
            self._redraw(rows, is_usual=window.value == usual)
        except InputError as error:
            self.status.value = str(error)
        finally:
            self.busy = False

    def _redraw(self, product: pd.DataFrame, is_usual: bool) -> None:
        method, store = self.controls["regular_method"].value, self.controls["store"].value
        chosen: dict[str, Any] = {name: self.controls[name].value for name in [*SLIDERS, "rules"]}
        for_periods, for_regular = options_for("periods", **chosen), options_for(method, **chosen)
        for name in SLIDERS:
            used = name in for_periods or name in for_regular
            self.boxes[name].layout.display = "flex" if used else "none"
        if is_usual:
            for_regular.pop("regular_window", None)  # unset, a quarter is the calendar's
        if method == "model":
            for_regular["rates"] = self.rates
        regular = regular_prices(product, method, **for_regular)
        self.regular = regular[regular["store"] == store] if "store" in regular else regular
        self.fit = estimate(self.regular, **for_periods)
        self.picture.value = png(_both(self.fit.prices, self.regular, self.index.calendar.noun))
        changes = self.regular["regular_price"].diff().abs().gt(0).sum()
        self.status.value = f"Periods: {len(self.fit.periods)}. Regular changes: {changes}."


def _slider(name: str) -> widgets.Widget:
    low, high, step, _ = SLIDERS[name]
    kind = widgets.IntSlider if step == 1 else widgets.FloatSlider
    slider = kind(getattr(Parameters(), name, low), min=low, max=high, step=step)
    slider.continuous_update = False
    slider.readout_format = f".{len(str(step).partition('.')[2])}f"  # the step's decimals
    slider.tooltip = Parameters.model_fields[name].description
    return slider


def _labelled(name: str, control: widgets.Widget) -> widgets.VBox:
    """A control under its parameter's name and, for a slider, what raising it does."""
    effect = f"<br><small>Higher: {SLIDERS[name][-1]}</small>" if name in SLIDERS else ""
    title = widgets.HTML(f'<div style="line-height: 1.15"><b>{name}</b>{effect}</div>')
    control.layout.width = "auto"
    return widgets.VBox([title, control]).add_class(f"explorer-{name}")


@themed
def _both(prices: pd.DataFrame, regular: pd.DataFrame, unit: str) -> Figure:
    figure, (top, bottom) = canvas(2, height=3.3, sharex=True)
    draw_series(top, prices, unit)
    draw_regular(bottom, regular, unit)
    for ax in top, bottom:
        ax.set_ylabel("Price")
    top.label_outer()
    shared_legend(figure, first=ORDERS, columns=4)
    return figure
