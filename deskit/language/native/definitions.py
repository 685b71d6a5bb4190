"""Where the compiler finds the source of each function, and what stands in for Python's built-ins."""

import ast
import inspect
import math
import re
import statistics
import sys
from functools import cache
from typing import Any

from deskit.kernel import variates
from deskit.language.native.compiler.expressions import Definition
from deskit.language.native.compiler.module import functions_in
from deskit.language.native.compiler.primitives import from_python
from deskit.language.native.runtime import arithmetic

_SHORT_VARIATES = ("uniform", "exponential", "erlang", "bernoulli")
_QUANTILE = "_normal_dist_inv_cdf"

LIKE_PYTHON: dict[object, Any] = {
    ast.Div: arithmetic.divide,
    ast.FloorDiv: arithmetic.floor_divide,
    ast.Mod: arithmetic.modulo,
    ast.Pow: arithmetic.power,
    abs: arithmetic.absolute,
    int: arithmetic.integer,
    max: arithmetic.greatest,
    min: arithmetic.least,
    round: arithmetic.rounded,
    **{
        getattr(math, name): getattr(arithmetic, name)
        for name in ("ceil", "cos", "exp", "fabs", "floor", "lgamma", "log", "log1p", "sin", "sqrt", "tan")
    },
}


@cache
def define(function: Any) -> Definition:
    if function is _standard_normal_quantile:
        names = {"quantile": _normal_quantile()}
        return Definition(functions_in(sys.modules[__name__])[function.__name__], names, {})
    module = sys.modules[function.__module__]
    syntax = functions_in(module)[function.__qualname__]
    if module is variates:
        placing = "in place" if syntax.name in _SHORT_VARIATES else "apart"
        substitutes = LIKE_PYTHON | {variates.normal_quantile: _standard_normal_quantile}
        return Definition(syntax, vars(module), substitutes, placing)
    return Definition(syntax, vars(module), {}, getattr(function, "placing", "in place"))


quantile = getattr(statistics, _QUANTILE)


def _standard_normal_quantile(p: float) -> float:
    return quantile(p, 0.0, 1.0)  # type: ignore[no-any-return]


@from_python(quantile)
def _called_in_python(p: float, mean: float, sd: float) -> float:
    raise NotImplementedError


def _normal_quantile() -> Any:
    """The standard library has this function twice, in C and in Python, and the second can be compiled.

    On a machine whose C compiler fuses multiplying and adding, the two differ, so the first is called.
    """
    source = re.search(rf"^def {_QUANTILE}\(.*?(?=^\S)", inspect.getsource(statistics), re.S | re.M)
    if source:
        names = {"fabs": math.fabs, "log": math.log, "sqrt": math.sqrt}
        exec(source[0], found := dict[str, Any](names))
        samples = [*(k / 101 for k in range(1, 101)), *(0.7**k for k in range(1, 101))]
        if all(found[_QUANTILE](p, 0.0, 1.0) == quantile(p, 0.0, 1.0) for p in samples):
            (syntax,) = ast.parse(source[0]).body
            assert isinstance(syntax, ast.FunctionDef)
            syntax.returns = ast.Name("float", ast.Load())
            return Definition(syntax, names, LIKE_PYTHON, "apart")
    return _called_in_python
