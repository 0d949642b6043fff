"""Parameters as users type them: in a file, on the command line, or in a chapter's cell.

The cell names each parameter that the chapter discusses. It takes the rest of a function's
keywords as one dict, such as `reading`, which the chapter passes on as `**reading`.
"""

import ast
import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args, get_origin

import yaml

from stickiness.checks import allowed
from stickiness.errors import InputError, unknown
from stickiness.parameters import DICTS, Parameters, within

FILE_PARAMETERS = ["data", "products", "stores", "trips"]
GROUPS = {name: within(name) for name in DICTS}
HEADING = "# Parameters"  # a kernel is not told a cell's tags. papermill's cell starts so too
# What a chapter must take along with its files, or it would read them wrongly or leak their names.
NEEDS = {"data": ["reading"], "trips": ["trip_reading", "anonymise"]}
COMPUTED = object()  # stands for a value that is not written out, such as a DataFrame


def reference() -> str:
    """Every parameter of either command, as a Markdown list."""
    return "\n".join(
        f"- `{name}` = `{json.dumps(field.default)}` ({allowed(field)}). {field.description}"
        for name, field in Parameters.model_fields.items()
    )


def gather(file: str | Path | None, pairs: Iterable[str]) -> dict[str, Any]:
    """Unchecked values from a parameter file, then from NAME=VALUE pairs, which win."""
    values = read_file(file) if file else {}
    values |= dict(split_pair(pair) for pair in pairs)
    return {name: _shaped(name, value) for name, value in values.items()}


def read_file(file: str | Path) -> dict[str, Any]:
    """A YAML or JSON file of `name: value` lines. Values stay text until their type is known."""
    try:
        values = yaml.load(Path(file).read_bytes(), _TextLoader) or {}
    except OSError as error:
        raise InputError(f"Cannot read the parameter file {file}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict):
        raise InputError(f"{file} must hold one `name: value` a line, such as `seed: 1`.")
    return values


class _TextLoader(yaml.BaseLoader):
    """PyYAML lets a repeated name's last value win, and a user may have meant the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        for name in names:
            if names.count(name) > 1:
                raise yaml.YAMLError(f"{name} is set twice. Keep one.")
        return super().construct_mapping(node, deep)


def split_pair(pair: str) -> tuple[str, str]:
    name, equals, value = pair.partition("=")
    if not equals:
        raise InputError(f"Write {pair!r} as NAME=VALUE.")
    return name.strip(), value.strip()


def _parts(kind: Any) -> list[Any]:
    """A type, and all that it is made of. What a mapping holds is never typed as one value."""
    inside = () if get_origin(kind) is Mapping else get_args(kind)
    return [kind, *(each for part in inside for each in _parts(part))]


def _shaped(name: str, value: Any) -> Any:
    """Typed text as None or a list, where the parameter takes one."""
    if name not in Parameters.model_fields or not isinstance(value, str):
        return value
    kind = Parameters.model_fields[name].annotation
    kinds = _parts(kind)
    if type(None) in kinds and value.lower() in ("", "none", "null", "~"):
        return None
    if any(get_origin(each) in (list, Sequence) for each in kinds):
        if name in FILE_PARAMETERS:
            return [value]
        return [item.strip(" '\"") for item in value.strip("[]").split(",") if item.strip()]
    return value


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
