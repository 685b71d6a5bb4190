"""`help()` on each public name of the engine explains every argument, and its examples are true."""

import doctest
import inspect
import re

import pytest

import deskit

NAMES = (
    "Arrivals Bag Congruential Edge Entry EventGraph Exit Line ModelError Path Process Queue Script "
    "SimulationError Vertex check limits load"
)


@pytest.mark.parametrize("name", NAMES.split())
def test_help(name):
    thing = getattr(deskit, name)
    if name != "limits" and not name.endswith("Error"):
        explained = re.findall(r"^ +(\w+):", thing.__doc__, re.MULTILINE)
        assert set(inspect.signature(thing).parameters) <= set(explained)
    assert ">>>" in thing.__doc__
    members = inspect.getmembers(thing, inspect.isroutine) if name in ("EventGraph", "Line") else []
    for documented in [thing, *(member for key, member in members if key[0] != "_")]:
        examples = doctest.DocTestParser().get_doctest(inspect.getdoc(documented), {}, name, None, 0)
        assert not doctest.DocTestRunner().run(examples).failed
