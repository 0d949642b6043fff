"""Numbers and users' text as Markdown."""

import re
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from stickiness.results import Estimate

# What can start markup in Pandoc's Markdown or Quarto's shortcodes. Dashes and dots only do so in
# runs, and a list marker only at the start of a line.
_MARKUP = re.compile(r"""[\\`*_{}\[\]<>|$@#&~^!"':]|-(?=-)|(?<=-)-|\.(?=\.)|^[-+](?= )""")


def literal(text: object) -> str:
    """Escape `text`, so that Markdown shows it exactly as it is."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))


def number(value: Any, spec: str | None = None) -> str:
    """A value as plain text. Without `spec`, a fraction keeps three significant digits."""
    if isinstance(value, Estimate):
        return number(value.estimate, spec or value.spec)
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    if not isinstance(value, Real):
        return str(value)
    if spec is None:
        whole = isinstance(value, Integral) or 100 <= abs(float(value)) < 1e12
        spec = ",.0f" if whole else ".3g"
    return re.sub(r"^-(?=[0.,]*%?$)", "", format(value, spec)).replace("-", "−").replace("inf", "∞")


def stated(found: Estimate, spec: str | None = None) -> str:
    """'5.4% (4.6% to 6.3%)', from what `Result.pick` gives."""
    value, low, high = (number(x, spec or found.spec) for x in found[:3])
    return f"{value} ({low} to {high})" if found.low < found.high else value


def verdict(found: Estimate, above: str, below: str, unclear: str, null: float = 0) -> str:
    """The words that an interval supports."""
    return above if found.low > null else below if found.high < null else unclear


def count(amount: float, noun: str, plural: str | None = None) -> str:
    """'1 week', '2 weeks'."""
    return f"{number(amount)} {noun if amount == 1 else plural or noun + 's'}"


def so_many(part: int, whole: int, noun: str) -> str:
    """'2 of the 3 cases', 'all 3 cases', 'none of the 3 cases'."""
    if part == whole > 1:
        return f"all {count(whole, noun)}"
    return f"{number(part) if part else 'none'} of the {count(whole, noun)}"


def listing(items: Iterable[str]) -> str:
    """'a, b and c'."""
    *first, last = list(items) or ["none"]
    return f"{', '.join(first)} and {last}" if first else last


def compare(a: float, b: float, more: str, less: str, same: str = "the same as") -> str:
    """The words that are true of `a` against `b`."""
    return same if np.isclose(a, b) else more if a > b else less


def sampled(drawn: pd.DataFrame, panel: pd.DataFrame) -> str:
    """A sentence for a caption if `drawn` holds only some of the panel's series."""
    from stickiness.panel.series import key_columns  # which loads numba

    if len(drawn) == len(panel):
        return ""
    return f" A seeded sample of {len(drawn.drop_duplicates(key_columns(drawn))):,} series."
