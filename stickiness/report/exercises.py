"""From a solution cell to a student's starter code, and the check of what the student writes.

A statement whose first line ends in `# answer` is the student's to write. The check runs the
solution beside the student's own variables, so it holds for any parameters and data.
"""

import ast
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython import get_ipython

from stickiness.errors import InputError

MARK = "# answer"
CHECKS = "checks"  # a handout's folder of solutions, which are compressed to be out of sight
TOLERANCE = 0.005


def starter(solution: str, name: str) -> str:
    """The solution with its answers blank, and with a check in place of what follows them."""
    lines, answers = solution.splitlines(), _answers(solution)
    if not answers:
        return "# Your answer"
    last = max(statement.lineno for statement in answers.values())
    afterwards = [statement for statement in _work(solution) if statement.lineno > last]
    for statement in [*_work(solution, shown=True), *answers.values(), *afterwards]:
        span = slice(statement.lineno - 1, statement.end_lineno)
        lines[span] = ["" for _ in lines[span]]
    for variable, statement in answers.items():
        lines[statement.lineno - 1] = f"{variable} = ...  # your code"
    return "\n".join([*filter(None, lines), f'check("{name}", {", ".join(answers)})'])


def check(name: str, *given: Any) -> None:
    """Say whether the answers to an exercise are right, to within half a per cent."""
    file = Path(CHECKS, name)
    if not file.is_file():
        raise InputError(f"{file} is missing. Keep the notebook in the handout's folder.")
    solution = zlib.decompress(file.read_bytes()).decode()
    answers = dict(zip(_answers(solution), given, strict=True))
    if blank := [variable for variable, value in answers.items() if value is ...]:
        return print(f"Not answered yet: {', '.join(blank)}.")
    right = dict(get_ipython().user_ns)  # with frames of its own, since it may add a column
    right |= {key: x.copy(deep=False) for key, x in right.items() if isinstance(x, pd.DataFrame)}
    exec(compile(ast.Module(_work(solution), []), name, "exec"), right)
    return print(*(f"{x}: {_mark(answers[x], eval(x, right))}" for x in answers), sep="\n")


def _mark(given: Any, right: Any) -> str:
    try:
        ours, theirs = _numbers(right), _numbers(given)
    except (TypeError, ValueError):
        return "not yet. It should hold numbers."
    if ours.shape != theirs.shape:
        return f"not yet. It should have {ours.size:,} values in all, and has {theirs.size:,}."
    wrong = ~np.isclose(theirs, ours, rtol=TOLERANCE, atol=1e-9, equal_nan=True)
    if wrong.any():
        return f"not yet. Wrong values: {wrong.sum():,} of {wrong.size:,}."
    return "right."


def _numbers(value: Any) -> np.ndarray:
    if isinstance(value, dict):
        return np.concatenate([_numbers(each) for each in value.values()])
    if isinstance(value, pd.DataFrame):
        value = value.select_dtypes(["number", "bool"])
    return np.asarray(value, float).ravel()


def _answers(solution: str) -> dict[str, ast.stmt]:
    """Each marked assignment, by what it assigns to."""
    lines = solution.splitlines()
    return {
        ast.unparse(statement.targets[0]): statement
        for statement in _work(solution)
        if isinstance(statement, ast.Assign) and lines[statement.lineno - 1].endswith(MARK)
    }


def _work(solution: str, shown: bool = False) -> list[ast.stmt]:
    """The statements that compute, or else those that show, and so would give the answer away."""
    return [x for x in ast.parse(solution).body if ("show." in ast.unparse(x)) == shown]
