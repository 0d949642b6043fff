"""Parameters as users type them: in a file, or on the command line."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args, get_origin

import yaml

from stickiness.checks import allowed
from stickiness.errors import InputError
from stickiness.parameters import Parameters

FILE_PARAMETERS = ["data", "products", "stores", "trips"]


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
