"""`help()` on a public name gives each of its arguments, and an example that works."""

import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

import deskit

PUBLIC = {name: getattr(deskit, name) for name in deskit.__all__}
CALLED = {
    name: thing
    for name, thing in PUBLIC.items()
    if callable(thing) and not (inspect.isclass(thing) and issubclass(thing, Exception))
}


def arguments(thing):
    function = thing.__init__ if inspect.isclass(thing) else thing
    return [name for name in inspect.signature(function).parameters if name != "self" and name[0] != "_"]


@pytest.mark.parametrize("name", PUBLIC)
def test_it_has_a_docstring_of_its_own(name):
    assert (PUBLIC[name].__doc__ or "").strip()


@pytest.mark.parametrize("name", CALLED)
def test_it_names_each_argument_and_has_an_example(name):
    prose, prompt, _ = CALLED[name].__doc__.partition(">>>")
    assert [word for word in arguments(CALLED[name]) if not re.search(rf"\b{word}\b", prose)] == []
    assert prompt, "It has no example."


PACKAGE = Path(deskit.__file__).parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if re.search(r">>> (?!.*\+SKIP|from |import )", path.read_text("utf-8"))
]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_give_what_they_show(module):
    results = doctest.testmod(
        import_module(module), optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    )
    assert results.attempted
    assert not results.failed
