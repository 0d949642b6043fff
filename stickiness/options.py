"""The base of every group of parameters: declared once, checked once."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.fields import FieldInfo

from stickiness.errors import InputError, unknown

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


class Options(BaseModel):
    """Declare each parameter as `name: type = Field(default, ge=…, description=…)`."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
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
            if fault["type"] == "value_error":  # raised by one of the group's own validators
                raise InputError(str(fault["ctx"]["error"])) from None
            name = str(fault["loc"][0])
            wanted = allowed(cls.model_fields[name])
            raise InputError(f"{name} must be {wanted}; got {values[name]!r}.") from None

    def of(self, group: type["Options"]) -> dict[str, Any]:
        """The values that belong to `group`, as keyword arguments."""
        return {name: getattr(self, name) for name in group.model_fields}


def takes[F: Callable[..., Any]](group: type[Options]) -> Callable[[F], F]:
    """Show a function's `**options` to `?` and Tab as the keywords of `group`, with meanings."""

    def document(function: F) -> F:
        signature = inspect.signature(function)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        fields = {n: f for n, f in group.model_fields.items() if n not in signature.parameters}
        keyword = inspect.Parameter.KEYWORD_ONLY
        added = [
            inspect.Parameter(name, keyword, default=field.default, annotation=field.annotation)
            for name, field in fields.items()
        ]
        meanings = [
            textwrap.fill(f"{name} ({allowed(f)}): {f.description}", 96, subsequent_indent="    ")
            for name, f in group.model_fields.items()
        ]
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Keywords:", *meanings])
        function.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
        return function

    return document


def allowed(field: FieldInfo) -> str:
    """A parameter's type and range, in words."""
    return _in_words(field.annotation) + _limits(field)


def _in_words(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return allowed(FieldInfo.from_annotation(kind))
    if origin is Literal:
        return "one of " + ", ".join(map(str, parts))
    if origin in (Union, UnionType):
        return " or ".join(_in_words(part) for part in parts if part is not NoneType)
    if origin in (list, tuple):
        return f"a list (each {_in_words(parts[0])})"
    return "name: value pairs" if origin is dict else _KINDS.get(kind, "text")


def _limits(field: FieldInfo) -> str:
    limits = [
        f"{words} {getattr(rule, bound):,}"
        for rule in field.metadata
        for bound, words in _BOUNDS.items()
        if hasattr(rule, bound)
    ]
    return f", {' and '.join(limits)}" if limits else ""
