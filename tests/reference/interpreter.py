"""docs/semantics.md, done in the plainest way: a sorted list, and Python's own `eval` of the model's text.

It shares no code with deskit, and reads only a model's public attributes. It checks nothing, and is slow.
"""

import ast
import math
from collections import Counter, defaultdict
from functools import cache
from random import Random
from statistics import NormalDist

MODULUS = 2**31 - 1
MULTIPLIERS = {"sigma": 16807, "law": 630360016}


def inverted(masses, u):
    """The first value at which the masses add up to u."""
    total = 0
    return next(value for value, mass in masses if (total := total + mass) >= u)


VARIATES = {
    "random": lambda u: u(),
    "uniform": lambda u, low, high: low + (high - low) * u(),
    "exponential": lambda u, mean: -mean * math.log(u()),
    "erlang": lambda u, k, mean: -(mean / k) * math.log(math.prod(u() for _ in range(k))),
    "normal": lambda u, mean, sd: mean + sd * NormalDist().inv_cdf(u()),
    "poisson": lambda u, m: inverted(((k, m**k / math.factorial(k) / math.exp(m)) for k in range(99)), u()),
    "discrete": lambda u, values, masses: inverted(zip(values, masses, strict=True), u()),
}


class Grid(list):
    """An array with two subscripts."""

    def __getitem__(self, at):
        return self[at[0]][at[1]] if isinstance(at, tuple) else super().__getitem__(at)

    def __setitem__(self, at, value):
        self[at[0]][at[1]] = value


class Records(list):
    def __init__(self, order, fields):
        self.order, self.fields = order, list(fields)

    def put(self, *entry):
        self.insert(0 if self.order == "lifo" else len(self), entry)
        if self.order == "ranked":
            self.sort(key=lambda entry: entry[0])

    def matching(self, **where):
        return [
            at for at, e in enumerate(self) if all(e[self.fields.index(f)] == v for f, v in where.items())
        ]

    def take(self, which=0, **where):
        entry = self.pop(self.matching(**where)[which])
        return entry if len(entry) > 1 else entry[0]


def array(make, rows, columns=None):
    return (
        [make() for _ in range(rows)] if columns is None else Grid(array(make, columns) for _ in range(rows))
    )


def lists(order):
    return lambda *size, **fields: (
        array(lambda: Records(order, fields), *size) if size else Records(order, fields)
    )


@cache
def code(text, mode):
    """A draw with no stream is given the one named after its text."""
    tree = ast.parse(str(text), mode=mode)
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and call.func.id in VARIATES and not call.keywords:
            call.keywords = [ast.keyword("stream", ast.Constant(ast.unparse(call)))]
    return compile(ast.fix_missing_locations(tree), "<model>", mode)


class Interpreter:
    def __init__(self, model, seed=None, uniforms=None):
        """`uniforms` gives functions to draw from in place of some streams."""
        self.model, self.seed, self.uniforms = model, seed or model.seed, dict(uniforms or {})
        self.future, self.scheduled, self.steps = [], 0, 0
        self.tallies, self.read, self.shared = defaultdict(list), Counter(), self.seed
        self.names = {
            **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "floor", "ceil", "inf", "pi")},
            **{name: self.variate(formula) for name, formula in VARIATES.items()},
            **{order: lists(order) for order in ("fifo", "lifo", "ranked")},
            "integers": lambda *shape: array(int, *shape),
            "reals": lambda *shape: array(float, *shape),
            "put": Records.put,
            "take": Records.take,
            "take_last": lambda records, **where: records.take(-1, **where),
            "argmin": lambda values: min(range(len(values)), key=lambda at: values[at]),
            "argmax": lambda values: min(range(len(values)), key=lambda at: -values[at]),
            "count": lambda records, **where: len(records.matching(**where)),
            "tally": self.tally,
            "read": self.next_of,
            "clock": 0.0,
            **model.settings,
            **model.data,
        }
        for name, first in model.state.items():
            value = self.value(first) if isinstance(first, str) else first
            self.names[name] = list(value) if isinstance(value, tuple) else value
        self.schedule(model.vertices[0].name, [self.value(text) for text in model.start], 0, 5)

    def value(self, text):
        return eval(code(text, "eval"), self.names)

    def tally(self, name, value):
        for each in [name] if isinstance(name, str) else [name[0], f"{name[0]}[{name[1]}]"]:
            self.tallies[each].append(value)

    def next_of(self, data):
        self.read[id(data)] += 1
        return data[self.read[id(data)] - 1]

    def variate(self, formula):
        def draw(*parameters, stream):
            name = stream if isinstance(stream, str) else f"{stream[0]}{list(stream[1:])}"
            if name not in self.uniforms:
                self.uniforms[name] = (
                    self.congruential if self.model.generator else Random(f"{self.seed}/0/{name}").random
                )
            return formula(self.uniforms[name], *parameters)

        return draw

    def congruential(self):
        self.shared = z = MULTIPLIERS[self.model.generator] * self.shared % MODULUS
        return z / MODULUS if self.model.generator == "sigma" else (z // 128 | 1) / 2**24

    def schedule(self, vertex, args, delay, priority):
        self.scheduled += 1
        tie = self.scheduled if self.model.ties == "fifo" else -self.scheduled
        self.future = sorted([*self.future, (self.names["clock"] + delay, priority, tie, vertex, args)])

    def occur(self, name, args):
        vertex = self.model.vertex(name)
        for parameter, value in zip(vertex.params, args, strict=True):
            self.names["__argument"] = value
            exec(code(f"{parameter} = __argument", "exec"), self.names)
        exec(code(vertex.changes, "exec"), self.names)
        temporaries = {key: value for key, value in self.names.items() if key.startswith("_")}
        edges = [edge for edge in self.model.edges if edge.source == name and self.value(edge.when or 1)]
        for edge in edges:
            given = [self.value(text) for text in edge.args]
            if edge.cancel:
                matches = [e for e in self.future if e[3] == edge.target and given in ([], e[4])]
                self.future = [
                    e for e in self.future if e not in (matches if edge.cancel == "all" else matches[:1])
                ]
            elif edge.delay == "*":
                self.occur(edge.target, given)
                self.names.update(temporaries)
            else:
                self.schedule(edge.target, given, self.value(edge.delay), self.value(edge.priority))

    def run(self, until=math.inf, steps=math.inf):
        while self.future and self.future[0][0] <= until and self.steps < steps:
            self.names["clock"], _, _, vertex, args = self.future.pop(0)
            self.occur(vertex, args)
            self.steps += 1
        return self

    @property
    def state(self):
        return {name: self.names[name] for name in self.model.state}
