"""A frame as a Markdown or LaTeX table, with the same digits in both."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from tabulate import tabulate

from stickiness.report.prose import literal, number

Formats = Mapping[str, str] | str | None  # one format for all columns, or one a column


def markdown_table(frame: pd.DataFrame, formats: Formats = None) -> str:
    """A pipe table, with text escaped and numbers to the right."""
    columns, rules = _columns(frame, formats), []
    for (name, *cells), right in zip(columns, _numeric(frame), strict=True):
        # Pandoc shares the page among the columns in proportion to their dashes.
        longest_word = max(map(len, name.split()), default=0)
        dashes = "-" * (max(longest_word, *(min(len(cell), 36) for cell in cells), 3) + 3)
        rules.append(f"{dashes}:" if right else f":{dashes}")
    header, *body = ([literal(cell) for cell in row] for row in zip(*columns, strict=True))
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, rules, *body])


def latex_table(frame: pd.DataFrame, formats: Formats = None) -> str:
    """A booktabs `tabular`, with text escaped. Greek letters need XeLaTeX or LuaLaTeX."""
    header, *body = zip(*_columns(frame, formats), strict=True)
    sides = ["right" if right else "left" for right in _numeric(frame)]
    table = tabulate(body, header, "latex_booktabs", disable_numparse=True, colalign=sides)
    return table.replace("−", "$-$") + "\n"


def _numeric(frame: pd.DataFrame) -> list[bool]:
    return [dtype.kind in "iuf" for dtype in frame.dtypes]


def _columns(frame: pd.DataFrame, formats: Formats) -> list[list[str]]:
    """Each column as text, its name first."""
    columns = []
    for name, values in frame.items():
        spec = formats.get(str(name)) if isinstance(formats, Mapping) else formats
        if spec is None and values.dtype.kind == "f":
            spec = _common_format(values)
        columns.append([str(name), *(number(value, spec) for value in values)])
    return columns


def _common_format(values: pd.Series) -> str | None:
    """Decimals that line up, unless the column mixes very different sizes."""
    sizes = values[np.isfinite(values) & (values != 0)].abs()
    if (sizes == sizes.round()).all() and not (sizes > 1e12).any():
        return ",.0f"
    if sizes.max() > 100 * max(sizes.quantile(0.25), 0.1) or not 1e-3 < sizes.max() < 1e12:
        return None
    return f",.{max(0, 2 - int(np.floor(np.log10(sizes.max()))))}f"
