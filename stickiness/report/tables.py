"""A frame as a Markdown or LaTeX table, with the same digits in both."""

import re
from collections.abc import Mapping
from unicodedata import normalize

import numpy as np
import pandas as pd
from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from stickiness.report.prose import literal, number, stated
from stickiness.results import Estimate, Result

Formats = Mapping[str, str] | str | None  # one format for all columns, or one a column
# Digits that fit in the 345 points of a line of LaTeX's article class, in each size of type.
LINE = {"normalsize": 66, "small": 72, "footnotesize": 78, "scriptsize": 84}
PAGE = 92  # the same for a line of the report, in any of its formats
PADDING = 2  # of a column, in digits
_WORDED = r"([−+]?[\d.,∞]+%?|–)( \(.* to .*\))?"
_SIGNS = {ord("−"): "$-$", ord("|"): r"\textbar{}", ord('"'): r'\texttt{"}'}
_SIGNS |= {  # subscripts and superscripts, which pylatexenc lacks
    ord(sign): rf"\text{script}script{{{normalize('NFKC', sign).replace('−', '$-$')}}}"
    for script, signs in {"sub": "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₜ", "super": "⁰⁴⁵⁶⁷⁸⁹⁺⁻"}.items()
    for sign in signs
}
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[UnicodeToLatexConversionRule(RULE_DICT, _SIGNS), "defaults"],
    unknown_char_warning=False,
)


def labelled(result: Result) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A result as the page has it: its cells in words, and the numbers behind them.

    Both have the reader's labels. In the second, each end of an interval has a column of its own.
    """
    about, plain = result.about, pd.DataFrame(result)
    rows = list(plain.index.to_frame().itertuples(index=False))
    cells = {}
    for name in result.measures:
        values = plain.reindex(columns=[name, *result.ends(name)])
        usual = _common_format(plain[name]) if plain[name].dtype.kind == "f" else None
        specs = (about.spec(name, *row) or usual for row in rows)
        found = map(Estimate, *(values.iloc[:, i] for i in range(3)), specs)
        cells[name] = pd.Series(list(found), plain.index, object)
    table = pd.DataFrame(cells)
    if about.across and about.across in table.index.names:
        table = _pivoted(table, about.across)

    names = [about.label(name) for name in table.index.names]
    table = table.rename(index=about.label, columns=about.label).rename_axis(names)
    numbers = {}
    for name, column in table.items():
        numbers[name] = [cell.estimate for cell in column]
        if any(pd.notna(cell.low) for cell in column):
            numbers[f"{name} (low)"] = [cell.low for cell in column]
            numbers[f"{name} (high)"] = [cell.high for cell in column]
    return table.map(stated), pd.DataFrame(numbers, table.index)


def _pivoted(cells: pd.DataFrame, across: str) -> pd.DataFrame:
    """A column for each value of a level. Several measures become rows."""
    long = cells.iloc[:, 0] if cells.shape[1] == 1 and cells.index.nlevels > 1 else cells.stack()
    parts = {x: long.xs(x, level=across) for x in long.index.unique(across)}
    table = pd.concat(parts, axis=1, sort=False)
    return table.map(lambda cell: cell if isinstance(cell, Estimate) else Estimate(np.nan))


def markdown_table(frame: pd.DataFrame, formats: Formats = None) -> str:
    """A pipe table, with text escaped and numbers to the right."""
    columns, numeric = _columns(frame, formats), _numeric(frame)
    # Pandoc shares the page among the columns in proportion to their dashes.
    dashes = ["-" * round(width) for width in _widths(columns, PAGE)]
    rules = [f"{x}:" if right else f":{x}" for x, right in zip(dashes, numeric, strict=True)]
    header, *body = (list(map(literal, row)) for row in zip(*columns, strict=True))
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, rules, *body])


def latex_table(frame: pd.DataFrame, formats: Formats = None) -> str:
    """A `tabular` that needs only booktabs and pdfLaTeX, and fits the width of an A4 article.

    A wide table wraps its text and takes smaller type. One that is still too wide is split in two.
    """
    columns, numeric = _columns(frame, formats), _numeric(frame)
    if sum(max(map(len, column)) + PADDING + 1 for column in columns) <= LINE["normalsize"]:
        return _tabular(columns, ["r" if right else "l" for right in numeric], [""] * len(columns))
    least = _widths(columns, 0).sum()
    if least > LINE["scriptsize"] and len(columns) > 2:
        halves = np.array_split(range(1, len(columns)), 2)
        tables = [latex_table(frame.iloc[:, [0, *half]], formats) for half in halves]
        return "\\par\\medskip\\noindent\n".join(tables)
    size = next((size for size, room in LINE.items() if least <= room), "scriptsize")
    widths = _widths(columns, LINE[size])
    shares = np.floor(1000 * widths / widths.sum()) / 1000
    sides = [f"p{{\\dimexpr {share}\\linewidth-6pt}}" for share in shares]
    table = _tabular(columns, sides, ["\\raggedleft " if x else "\\raggedright " for x in numeric])
    return f"{{\\{size}\\setlength{{\\tabcolsep}}{{3pt}}%\n{table.strip()}}}\n"


def _widths(columns: list[list[str]], room: int) -> np.ndarray:
    """In digits: enough for any word or short cell, then for each interval, then for the rest.

    The first need is always met, so no `room` at all gives the least widths.
    """
    unbroken = [[*" ".join(x).split(), *(cell[:14] for cell in x[1:])] for x in columns]
    intervals = [[cell for cell in x[1:] if re.fullmatch(_WORDED, cell)] for x in columns]
    widths = np.zeros(len(columns))
    for texts in unbroken, intervals, columns:
        wish = np.clip([max(map(len, x), default=0) + PADDING for x in texts] - widths, 0.01, None)
        widths += wish * (np.clip((room - widths.sum()) / wish.sum(), 0, 1) if widths.any() else 1)
    return widths


def _tabular(columns: list[list[str]], sides: list[str], starts: list[str]) -> str:
    end = r" \tabularnewline" if any(starts) else r" \\"  # \raggedright takes over the usual one
    header, *body = (
        " & ".join(start + _latex(cell) for start, cell in zip(starts, row, strict=True)) + end
        for row in zip(*columns, strict=True)
    )
    lines = [rf"\begin{{tabular}}{{{''.join(sides)}}}", r"\toprule", header, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _latex(text: str) -> str:
    """Text as LaTeX. A script that pdfLaTeX lacks, such as Chinese, stays as it is for XeLaTeX."""
    escaped = _ENCODER.unicode_to_latex(" ".join(text.split()))
    # A bracket or a star that opens a row would be read as an option of the line before.
    return f"{{}}{escaped}" if escaped.startswith(("[", "*")) else escaped


def _numeric(frame: pd.DataFrame) -> list[bool]:
    """Which columns hold numbers, or numbers that are already in words."""
    return [
        values.dtype.kind in "iuf" or bool(values.astype(str).str.fullmatch(_WORDED).all())
        for _, values in frame.items()
    ]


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
