"""Public functions show their keywords to `?`, Tab and type checkers, from one declaration.

Run this file to rewrite stickiness/keywords.py after a change to a group of options.
"""

import inspect
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType, NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

import pytest

import stickiness as st
from stickiness.options import Options

ROOT = Path(__file__).parents[1]
TYPES = ROOT / "stickiness" / "keywords.py"
HEAD = '''"""The groups of options, as type checkers read them. `make keywords` writes this file."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal, TypedDict
'''
PATHS = {"products", "stores"}


def groups():
    """Each group that a function takes, after the groups that it is made of."""
    found = {}
    for path in sorted(TYPES.parent.rglob("*.py")):
        for name in re.findall(r"^ *@takes\((\w+)\)", path.read_text("utf-8"), re.M):
            module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
            lineage = getattr(module, name).__mro__
            found |= dict.fromkeys(reversed(lineage[: lineage.index(Options)]))
    return found


def spelt(kind):
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return spelt(parts[0])
    if origin is Literal:
        return f"Literal{list(parts)}"
    if origin in (Union, UnionType):
        return " | ".join(map(spelt, parts))
    if origin is tuple:
        return f"tuple[{', '.join(map(spelt, parts))}]"
    if origin in (list, dict):
        return f"{'Sequence' if origin is list else 'Mapping'}[{', '.join(map(spelt, parts))}]"
    return "None" if kind is NoneType else kind.__name__


def typed_dict(group):
    bases = [x.__name__ for x in group.__bases__ if x is not Options] or ["TypedDict"]
    lines = [f"class {group.__name__}({', '.join(bases)}, total=False):"]
    for name in inspect.get_annotations(group):
        kind = spelt(group.model_fields[name].annotation)
        if name in PATHS and "str" in kind:
            kind = f"PathLike | {kind}"
        lines.append(f"    {name}: {kind}")
    return "\n".join(lines if lines[1:] else [*lines, "    pass"])


def source():
    code = "\n\n".join([HEAD, *map(typed_dict, groups())])
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", TYPES]
    return subprocess.check_output(command, input=code, encoding="utf-8")


def public_functions():
    modules = [st, *(x for name in dir(st) if isinstance(x := getattr(st, name), ModuleType))]
    lazy = [module for module in modules if Path(module.__file__).with_suffix(".pyi").exists()]
    members = (getattr(module, name) for module in lazy for name in dir(module))
    return {x.__name__: x for x in members if inspect.isfunction(x)}


def test_the_types_are_those_of_the_declarations():
    assert TYPES.read_text("utf-8") == source(), "Run `make keywords`."


def test_no_public_function_hides_its_keywords():
    for name, function in public_functions().items():
        kinds = [x.kind for x in inspect.signature(function).parameters.values()]
        assert inspect.Parameter.VAR_KEYWORD not in kinds and function.__doc__, name
    assert inspect.signature(st.analyze).parameters["shortest_period"].default == 8
    assert "a dip of fewer" in st.analyze.__doc__
    assert {"fit", "simulate", "elasticities"} <= set(dir(st.choice))


def test_mypy_checks_a_users_keywords():
    api = pytest.importorskip("mypy.api")
    calls = [
        'panel = st.read_prices("x.csv", frequency="quarter", keep=["brand"])',
        "st.analyze(panel, shortest_period=4)",
        "st.analyze(panel, shortest_perod=4)",
        'st.choice.fit(panel, chains="four")',
    ]
    program = "\n".join(["import stickiness as st", *calls])
    report = api.run(["--config-file=", "--follow-imports=silent", "-c", program])[0]
    assert re.findall(r":(\d+): error", report) == ["4", "5"]


if __name__ == "__main__":
    TYPES.write_text(source(), "utf-8")
