"""The one look of every figure."""

from collections.abc import Callable, Sequence
from functools import wraps
from io import BytesIO
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator
from PIL import Image

# seaborn's colours for the colour-blind
PALETTE = ["#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc"]
PALETTE += ["#ca9161", "#fbafe4", "#949494", "#ece133", "#56b4e9"]
BLUE, ORANGE, _, RED, PURPLE = PALETTE[:5]
GREY, INK = "#9a9a9a", "#222222"
DASHES = ["-", "--", "-.", ":"]  # lines differ in more than colour
DIVERGING = LinearSegmentedColormap.from_list("diverging", ["#2369bd", "#faf5f4", "#a9373b"])
WIDTH = 7.0  # inches: the text block of the PDF

# Fonts for product names in Chinese, Japanese or Korean, used where one is installed.
_CJK = [
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "Droid Sans Fallback"),  # Linux
    *("Hiragino Sans GB", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic"),  # macOS, Windows
]

STYLE: dict[Any, Any] = {
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor"], ".15"),
    **dict.fromkeys(["xtick.color", "ytick.color"], ".15"),
    **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize"], 9.6),
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 8.8),
    **dict.fromkeys(["axes.linewidth", "xtick.major.width", "ytick.major.width"], 1),
    **dict.fromkeys(["lines.markersize", "xtick.major.size", "ytick.major.size"], 4.8),
    "lines.linewidth": 1.2,
    "lines.solid_capstyle": "round",
    "patch.edgecolor": "white",
    "patch.force_edgecolor": True,
    "patch.linewidth": 0.8,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "date.converter": "concise",
    "font.family": ["DejaVu Sans", *sorted(set(_CJK) & set(get_font_names()))],
    "legend.frameon": False,
}


def themed[**P](draw: Callable[P, Figure]) -> Callable[P, Figure]:
    """Draw under the theme, and leave the user's own matplotlib settings alone."""

    @wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> Figure:
        with mpl.rc_context(STYLE):
            return draw(*args, **kwargs)

    return wrapper


def canvas(rows: int = 1, columns: int = 1, height: float = 2.8, **subplots: Any) -> Any:
    """A page-wide figure and its axes, as from `plt.subplots`, but unknown to pyplot."""
    figure = _InlineFigure(figsize=(WIDTH, height), dpi=150, layout="constrained")
    return figure, figure.subplots(rows, columns, **subplots)


def grid(count: int, across: int, height: float, **shared: Any) -> tuple[Figure, list[Axes]]:
    """So many panels, in rows of at most `across` that are each `height` inches high."""
    rows = -(-count // across)
    figure, axes = canvas(rows, -(-count // rows), 0.7 + height * rows, squeeze=False, **shared)
    for ax in axes.flat[count:]:
        ax.remove()
    return figure, list(axes.flat[:count])


def ticks(ax: Axes, along: pd.Index) -> None:
    """Along the bottom: whole numbers, or a few dates with their years, which need no label."""
    if isinstance(along, pd.DatetimeIndex):
        dates = AutoDateLocator(minticks=2, maxticks=6)
        formats = ["%Y", "%b\n%Y", *["%d %b\n%Y"] * 4]
        ax.xaxis.set_major_locator(dates)
        ax.xaxis.set_major_formatter(
            ConciseDateFormatter(dates, formats=formats, zero_formats=formats, show_offset=False)
        )
        ax.set_xlabel("")
    elif along.dtype.kind == "i":
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))


def shared_legend(figure: Figure, first: Sequence[str] = (), columns: int = 5) -> None:
    """One legend above all the panels, in place of their own. Labels in `first` lead it."""
    handles: dict[str, Any] = {}
    for ax in figure.axes:
        handles |= {name: art for art, name in zip(*ax.get_legend_handles_labels(), strict=True)}
        if legend := ax.get_legend():
            legend.remove()
    names = [name for name in dict.fromkeys([*first, *handles]) if name in handles]
    if len(names) > 1:
        figure.legend(
            handles=[handles[n] for n in names], loc="outside upper center", ncols=columns
        )


def label(text: object, width: int = 40) -> str:
    """A user's text for a title, tick or legend: shortened, and never read as mathematics."""
    words = " ".join(str(text).split())
    return (words if len(words) <= width else words[: width - 1] + "…").replace("$", r"\$")


def png(figure: Figure) -> bytes:
    """The figure as a PNG file, in 256 colours, which halves its size."""
    with mpl.rc_context(STYLE):  # ticks are made when the figure is drawn
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    picture = Image.frombytes("RGBA", size, pixels).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(buffer := BytesIO(), "png")
    return buffer.getvalue()


class _InlineFigure(Figure):
    """Shows itself in a notebook without pyplot's backend."""

    def _repr_png_(self) -> bytes:
        return png(self)
