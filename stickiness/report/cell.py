"""A chapter's parameters cell: what it may hold, and what a build puts in it.

The cell names each parameter that the chapter discusses. It takes the rest of a function's
keywords as one dict, such as `reading`, which the chapter passes on as `**reading`.
"""

import ast
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from stickiness.errors import InputError, unknown
from stickiness.parameters import DICTS, Parameters, within
from stickiness.report.parameters import FILE_PARAMETERS

GROUPS = {name: within(name) for name in DICTS}
HEADING = "# Parameters"  # a kernel is not told a cell's tags. papermill's cell starts so too
# What a chapter must take along with its files, or it would read them wrongly or leak their names.
NEEDS = {"data": ["reading"], "trips": ["trip_reading", "anonymise"]}
COMPUTED = object()  # stands for a value that is not written out, such as a DataFrame


def assignments(code: str) -> dict[str, Any]:
    """The names that a cell assigns, with their values."""
    values = {}
    with suppress(SyntaxError):  # running the cell reports it
        for line in ast.parse(code).body:
            if isinstance(line, ast.Assign):
                name = ast.unparse(line.targets[0])
                values[name] = COMPUTED
                with suppress(ValueError, TypeError):
                    values[name] = ast.literal_eval(line.value)
    return {name: value for name, value in values.items() if name.isidentifier()}


def _check_values(cell: Mapping[str, Any]) -> None:
    """Refuse a misspelt name, or a value out of range, with the remedy."""
    for name in cell:
        if name not in GROUPS and name not in Parameters.model_fields:
            raise unknown("parameter", name, [*Parameters.model_fields, *GROUPS])
    written = {name: value for name, value in cell.items() if value is not COMPUTED}
    for group in GROUPS:
        keywords = written.pop(group, {})
        if not isinstance(keywords, dict):
            raise InputError(f"{group} must be a dict of parameters; got {keywords!r}.")
        for name in keywords:
            if name in cell:
                raise InputError(f"{name} has a line of its own. Take it out of {group}.")
            if name in Parameters.model_fields and name not in GROUPS[group]:
                raise InputError(f"{group} cannot hold {name}, only {', '.join(GROUPS[group])}.")
        written |= keywords
    Parameters.parse({name: x for name, x in written.items() if name not in FILE_PARAMETERS})


def check_cell(code: str, history: Sequence[str]) -> None:
    """Check a cell that a kernel is about to run, after the cells in `history`.

    A parameter such as `columns` that is added to the parameters cell would do nothing, as no call
    takes it. That shows when a cell first passes `**reading` without it.
    """
    if code.startswith(HEADING):
        return _check_values(assignments(code))
    latest = next((cell for cell in reversed(history) if cell.startswith(HEADING)), "")
    others = "\n".join(cell for cell in [*history, code] if not cell.startswith(HEADING))
    for group in re.findall(rf"\*\*({'|'.join(DICTS)})\b", code):
        for name in sorted(assignments(latest).keys() & GROUPS[group]):
            if not re.search(rf"(?<![.\w]){name}\b(?!=[^=])", others):  # other than as a keyword
                raise InputError(f'No call takes {name}. Write it as {group} = {{"{name}": …}}.')
    return None


def check_chapter(name: str, cell: Mapping[str, Any], run: Mapping[str, Any]) -> None:
    """Refuse a parameters cell that is wrong, and say where the run overrules an edited one."""
    try:
        _check_values(cell)
    except InputError as error:
        raise InputError(f"In the parameters cell of chapter {name}: {error}") from None
    defaults, taken = Parameters().model_dump(mode="json"), parameters_in(cell)
    for needed in (each for files in NEEDS if files in cell for each in NEEDS[files]):
        if lost := [x for x in parameters_in([needed]) if x not in taken and run[x] != defaults[x]]:
            remedy = f"Add {needed} to its parameters cell, and pass it on."
            raise InputError(f"{lost[0]} would not reach chapter {name}. {remedy}")
    for each, value in cell.items():
        usual = [{}] if each in GROUPS else [defaults[each], run[each], None]
        if value not in usual and [value] not in usual:
            print(f"Chapter {name} sets {each}, but a build takes it from -p or a parameter file.")


def parameters_in(cell: Iterable[str]) -> list[str]:
    """Every parameter that reaches a chapter through a cell with these names."""
    return sorted({each for name in cell for each in GROUPS.get(name, [name])})


def filled(cell: Collection[str], run: Mapping[str, Any]) -> dict[str, Any]:
    """The value of each of a cell's names in a run. A dict gets what has no line of its own."""
    values: dict[str, Any] = {}
    for name in cell:
        if name in GROUPS:
            values[name] = {each: run[each] for each in GROUPS[name] if each not in cell}
        elif name in FILE_PARAMETERS:
            values[name] = run[name] or None  # unlike an empty list, None is told from a DataFrame
        else:
            values[name] = run[name]
    return values
