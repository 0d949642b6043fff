"""Every parameter, in the one namespace that files, the command line and notebooks share."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import yaml
from pydantic import Field

from stickiness.choice.options import ChoiceOptions, ClawOptions, WelfareOptions
from stickiness.errors import InputError
from stickiness.facts.options import (
    DrawOptions,
    FactOptions,
    MoneyOptions,
    RidgeOptions,
    TimeOptions,
)
from stickiness.files.archive.options import ArchiveOptions, BatchOptions
from stickiness.files.options import ReadOptions
from stickiness.options import Options, allowed
from stickiness.panel.options import SampleOptions
from stickiness.periods.options import PeriodOptions
from stickiness.regular.options import RegularOptions


class RunOptions(Options):
    data: list[str] = Field(
        ["orange-juice"], min_length=1, description="Price files, globs or an example's name."
    )
    seed: int = Field(0, ge=0, lt=2**31, description="Seed of every random draw.")
    quick: bool = Field(False, description="Shorter chains and smaller simulations, for a class.")
    edition: Literal["standard", "full", "brief"] = Field(
        "standard",
        description="brief: only results on your data. full: also simulated shoppers.",
    )
    max_series: int = Field(
        2000, ge=2, le=10_000, description="Most series in a correlation, component or regression."
    )


class Parameters(
    WelfareOptions,
    ClawOptions,
    ChoiceOptions,
    MoneyOptions,
    DrawOptions,
    TimeOptions,
    FactOptions,
    RegularOptions,
    RidgeOptions,
    PeriodOptions,
    SampleOptions,
    ReadOptions,
    RunOptions,
):
    """The parameters of the report."""


class AnalyzeParameters(BatchOptions, ReadOptions):
    """The parameters of `stickiness analyze`."""


class AllParameters(ArchiveOptions, Parameters):
    """What a parameter file may hold: one file serves every command."""


FILE_PARAMETERS = ["data", "products", "stores", "trips"]


def reference() -> str:
    """Every parameter of either command, as a Markdown list."""
    return "\n".join(
        f"- `{name}` = `{json.dumps(field.default)}` ({allowed(field)}). {field.description}"
        for name, field in AllParameters.model_fields.items()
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


def _shaped(name: str, value: Any) -> Any:
    """Typed text as None or a list, where the parameter takes one."""
    if name not in AllParameters.model_fields or not isinstance(value, str):
        return value
    kind = AllParameters.model_fields[name].annotation
    kinds = [kind, *get_args(kind)]
    if type(None) in kinds and value.lower() in ("", "none", "null", "~"):
        return None
    if any(get_origin(each) in (list, tuple) for each in kinds):
        if name in FILE_PARAMETERS:
            return [value]
        return [item.strip(" '\"") for item in value.strip("[]").split(",") if item.strip()]
    return value
