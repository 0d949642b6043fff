"""Every argument is written in its function's signature, and checked against it."""

import inspect
import re
from types import ModuleType

import pytest

import stickiness as st
from stickiness import parameters
from stickiness.parameters import Parameters


def public_functions():
    modules = [st, *(x for name in dir(st) if isinstance(x := getattr(st, name), ModuleType))]
    members = ((module, getattr(module, name)) for module in modules for name in dir(module))
    return {
        x.__name__: x
        for module, x in members
        if inspect.isfunction(x)
        and x.__module__.startswith(module.__name__)
        and not x.__name__.startswith("_")
    }


def test_no_public_function_hides_its_keywords():
    passing_on = {"options_for", "described", "cached", "cached_with"}
    passing_on |= {"estimate", "every_method", "scoreboard"}  # whose slips are tested below
    for name, function in public_functions().items():
        kinds = [x.kind for x in inspect.signature(function).parameters.values()]
        assert inspect.Parameter.VAR_KEYWORD not in kinds or name in passing_on, name
    assert "a dip of fewer" in st.analyze.__doc__


def test_a_function_has_the_declared_default_of_each_parameter():
    seen = set()
    for name, function in public_functions().items():
        for argument in inspect.signature(function).parameters.values():
            alias = getattr(parameters, argument.name.title().replace("_", ""), None)
            if argument.annotation is alias and argument.default is not argument.empty:
                given = Parameters.parse({argument.name: argument.default})
                assert given.model_dump() == Parameters().model_dump(), (name, argument.name)
                seen.add(argument.name)
    assert len(seen) > 50


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda p: st.analyze(p, shortest_perod=4), "Did you mean 'shortest_period'?"),
        (lambda p: st.periods.estimate(p, max_mode=4), "Did you mean 'max_modes'?"),
        (lambda p: st.regular.every_method(p, max_modes=0), "at least 1 and at most 20; got 0."),
        (lambda p: st.regular.scoreboard(p, "price", rule="thesis"), "Did you mean 'rules'?"),
        (lambda p: st.analyze(p, shortest_period=1), "at least 2 and at most 104; got 1."),
        (lambda p: st.analyze(p, "thesis"), "too many positional arguments"),
        (lambda p: st.analyze("prices.csv"), "panel must be a DataFrame; got 'prices.csv'."),
        (lambda p: st.regular_prices(p, "Closing"), "Did you mean 'closing'?"),
        (lambda p: st.regular.price_facts(p, by=p["product"]), "by must be text or a list"),
        (lambda p: st.regular.hazard(p, bins="auto"), "bins must be a whole number"),
        (lambda p: st.indices.index_table(p, "Jevons"), "Did you mean 'jevons'?"),
        (lambda p: st.costs.pass_through(p, level=95), "above 0 and below 1; got 95."),
        (lambda p: st.price_index(p, "geks_jevons", 13), "chained must be true or false; got 13."),
    ],
)
def test_a_slip_gets_one_line(call, words):
    with pytest.raises(st.InputError) as error:
        call(st.regular.simulate_prices(products=2, weeks=20))
    assert words in str(error.value) and "\n" not in str(error.value)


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
