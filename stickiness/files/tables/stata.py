"""Stata files, whose columns hold codes that may have labels."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from pandas.errors import CategoricalConversionWarning

ROWS = 1_000_000  # read at a time


def stata_chunks(path: Path) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Runs of rows: their codes, which serve as numbers and flags, and their labels, as names."""
    with pd.read_stata(path, chunksize=ROWS, convert_categoricals=False) as chunks:
        labelled = [name for name in chunks.variable_labels() if _names_its_codes(path, name)]
        with pd.read_stata(path, chunksize=ROWS, columns=labelled) as labels:
            for codes in chunks:
                yield codes, _next(labels) if labelled else codes[[]]


def _names_its_codes(path: Path, column: str) -> bool:
    """Whether each code has a label of its own. Labels that repeat would merge products."""
    with pd.read_stata(path, chunksize=ROWS, columns=[column]) as chunks:
        try:
            return _next(chunks)[column].dtype == "category"
        except (ValueError, StopIteration):
            return False


def _next(chunks: Iterator[pd.DataFrame]) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=CategoricalConversionWarning):
        return next(chunks)
