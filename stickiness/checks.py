"""Check arguments against their annotations, and word any mistake as one line."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from functools import cache, wraps
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, TypeAliasType, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, ValidationError, create_model
from pydantic.fields import FieldInfo

from stickiness.errors import InputError, unknown

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


class Options(BaseModel):
    """Named values that have been checked."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        arbitrary_types_allowed=True,
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Check `values`. An unknown name gets the nearest match, and a bad value its range."""
        for name in values:
            if name not in cls.model_fields:
                raise unknown("parameter", name, cls.model_fields)
        try:
            return cls(**values)
        except ValidationError as error:
            fault = error.errors()[0]
            if fault["type"] == "value_error":  # raised by one of our own validators
                raise InputError(str(fault["ctx"]["error"])) from None
            name = str(fault["loc"][0])
            if fault["type"] == "missing":
                raise InputError(f"{name} is required.") from None
            raise _mistake(name, cls.model_fields[name], values[name], fault["input"]) from None

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """Those of a checked function's `locals()` that are ours, to hand on as one object.

        `trips` names files in a parameter file, but is the panel itself in a function.
        """
        ours = {name: arguments[name] for name in cls.model_fields if name in arguments}
        ours.pop("trips", None)
        lists = {name: list(x) for name, x in ours.items() if isinstance(x, tuple)}
        return cls.model_construct(None, **ours | lists)

    def taken_by(self, function: Callable[..., Any]) -> dict[str, Any]:
        """The values that `function` takes, as its keywords."""
        arguments = inspect.signature(function).parameters.values()
        names = [each.name for each in arguments if each.kind == each.KEYWORD_ONLY]
        return {name: getattr(self, name) for name in names if name in type(self).model_fields}


def checked[F: Callable[..., Any]](function: F) -> F:
    """Check each argument of a public function, and add their meanings to its help."""
    signature = inspect.signature(function)
    fields = {name: _field(argument) for name, argument in signature.parameters.items()}

    @cache  # on the first call, since importing must be quick
    def model() -> type[Options]:
        return create_model(function.__name__, __base__=Options, **fields)

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - fields.keys():
            raise unknown("parameter", name, fields)
        try:
            bound = signature.bind(*args, **keywords)
        except TypeError as error:
            usage = f"{function.__name__}({', '.join(fields)})"
            raise InputError(f"{usage}: {error}. Give the later ones by name.") from None
        values = model().parse(bound.arguments)
        bound.arguments.update({name: getattr(values, name) for name in bound.arguments})
        return function(*bound.args, **bound.kwargs)

    call.__doc__ = "\n\n".join([inspect.getdoc(function) or "", *_meanings(fields)])
    return call  # type: ignore[return-value]


def allowed(field: FieldInfo) -> str:
    """A parameter's type and range, in words."""
    limits = [
        f"{words} {getattr(rule, bound):,}"
        for rule in field.metadata
        for bound, words in _BOUNDS.items()
        if hasattr(rule, bound)
    ]
    return _in_words(field.annotation) + (f", {' and '.join(limits)}" if limits else "")


def declared(alias: TypeAliasType) -> Any:
    """An alias's type, with the meaning that the docstring below it gives."""
    meaning = _docstrings(str(alias.__module__)).get(alias.__name__)
    return Annotated[alias.__value__, Field(description=meaning)] if meaning else alias.__value__


@cache
def _docstrings(module: str) -> dict[str, str]:
    lines = pairwise(ast.parse(inspect.getsource(sys.modules[module])).body)
    return {
        alias.name.id: " ".join(ast.literal_eval(below.value).split())
        for alias, below in lines
        if isinstance(alias, ast.TypeAlias) and isinstance(below, ast.Expr)
    }


def _field(argument: inspect.Parameter) -> Any:
    """An argument as pydantic declares a field. The function fills in its own default."""
    kind = argument.annotation
    kind = declared(kind) if isinstance(kind, TypeAliasType) else kind
    if any(isinstance(each, SkipValidation) for each in get_args(kind)):  # type: ignore[misc]
        kind = Any
    return (tuple[kind, ...] if argument.kind == argument.VAR_POSITIONAL else kind), None  # type: ignore[valid-type]


def _meanings(fields: Mapping[str, Any]) -> list[str]:
    described = {name: FieldInfo.from_annotation(kind) for name, (kind, _) in fields.items()}
    lines = [
        textwrap.fill(f"{name} ({allowed(field)}): {field.description}", 96, subsequent_indent="  ")
        for name, field in described.items()
        if field.description
    ]
    return ["\n".join(["Parameters:", *lines])] if lines else []


def _mistake(name: str, field: FieldInfo, value: Any, faulty_part: Any) -> InputError:
    shown = repr(value)
    if "\n" in shown or len(shown) > 80:
        shown = f"a {type(value).__name__}"
    nearest = get_close_matches(str(faulty_part)[:40].lower(), _words(field.annotation), n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"{name} must be {allowed(field)}; got {shown}.{hint}")


def _words(kind: Any) -> list[str]:
    """The choices of every `Literal` within a type."""
    return [kind] if isinstance(kind, str) else [x for part in get_args(kind) for x in _words(part)]


def _in_words(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if isinstance(kind, TypeAliasType):
        return _in_words(kind.__value__)
    if origin is Annotated:
        return allowed(FieldInfo.from_annotation(kind))
    if origin is Literal:
        return "one of " + ", ".join(map(str, parts))
    if origin in (Union, UnionType):
        return " or ".join(dict.fromkeys(_in_words(x) for x in parts if x is not NoneType))
    if origin in (list, tuple, Sequence):
        return f"a list (each {_in_words(parts[0])})"
    if origin in (dict, Mapping):
        return "name: value pairs"
    name = getattr(kind, "__name__", "value")
    return _KINDS.get(kind, "text" if name == "PathLike" else f"a {name}")
