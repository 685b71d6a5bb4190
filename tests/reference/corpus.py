"""A fixed set of models, and what their seeded runs give. It uses only public names.

`python -m tests.reference.corpus` prints the digests that `tests/samples/seeded-results.json` froze.
Never change what a seed generates here: add new models under new names.
"""

import json
import re
from hashlib import sha256
from random import Random

from deskit import (
    Arrivals,
    Bag,
    Edge,
    EventGraph,
    Exit,
    Line,
    Path,
    Process,
    Queue,
    Script,
    SimulationError,
    Vertex,
    load,
    run,
)  # fmt: skip

LIBRARY = (
    "breakdowns cafe carwash counter inventory jobshop jobshop_blocking jobshop_loss jobshop_transient line "
    "mm1 mmck reneging tandem"
)
STATE = {
    "N": 0, "K": 0, "P": 0, "X": 0.0, "A": [0, 0, 0], "B": "integers(3, 2)", "E": "reals(2)",
    "L": "ranked(rank=float, value=int)", "F": "fifo(v=float)", "Z": "lifo(v=int)",
}  # fmt: skip
CHANGES = [
    "N += 1", "N += 1", "N -= 1", "K = (K + N) % 3", "X = uniform(0, 2)", "A[K] += P", "put(L, X, N)",
    "A[N % 3] = poisson(2, stream=('s', K))", "if len(L) > 0: X, P = take(L)", "tally('t', X)",
    "_t = N; N = K; K = _t % 3", "if N == 29: X = 1 / (N - 29)", "if N % 5 == 1: P = read(D)",
    "B[K, N % 2] += 1", "B[K][poisson(0.01)] += N * N", "put(F, clock)", "if len(F): X = clock - take(F)",
    "put(Z, N)", "if count(Z, v=N): P = take(Z, v=N)", "A[int(3 * random())] -= K",
    "if K == 1: N += 2\nelif K == 2 and X > 0.5: N -= 1\nelse: X = random()", "X = normal(1, 0.1) ** 2",
    "E[K % 2] = max(X, triangular(0, 1, 3), size) - min(A)",
    "X = weibull(2, 1) if N > 3 else lognormal(0, 1)",
    "P = discrete([1, 2, 4], [0.5, 0.3, 0.2]) + (not K)", "X = round(gamma(2, 1) + beta(2, 3), 2)",
    "X = empirical([1, 2, 5]) / sqrt(size)", "P = floor(X) or abs(-K)", "tally('u', 0 < K <= 1)",
]  # fmt: skip
CONDITIONS = ["", "", "", "N < 20", "K != 1", "K == 1", "random() < 0.7", "len(L) < 3 and A[K] >= 0", "not K"]
DELAYS = [
    0,
    0,
    1,
    2,
    "K",
    "size",
    "exponential(1)",
    "abs(X)",
    "uniform(1, 3)",
    "erlang(2, 1 + K)",
    "random()",
]
WATCH = ["N", "X", "A[1] + K", "len(F)", "sum(B)", "E[0]"]


class Dice(Random):
    def pick(self, choices):
        """Unlike `choice`, this rests on `random()` alone, which is the same in every version of Python."""
        return choices[int(self.random() * len(choices))]


def generated_graph(seed, changes=CHANGES, state=STATE):
    pick = Dice(seed).pick
    count = pick(range(2, 6))
    params = [[], *(pick([[], ["P"], ["P", "E[1]"]]) for _ in range(count - 1))]
    vertices = [
        Vertex(f"V{n}", [pick(changes) for _ in range(pick(range(5)))], params[n]) for n in range(count)
    ]
    edges = [Edge("V0", "V0", delay=1), Edge("V0", "V1", args=["N", "X"][: len(params[1])])]
    for _ in range(pick(range(1, 7))):
        source, target = pick(range(count)), pick(range(1, count))
        args = ["K", pick(["X", "random()"])][: len(params[target])]
        kind = pick(["schedule"] * 4 + ["call", "cancel"])
        if kind == "cancel":
            fields = {"cancel": pick([True, "all"])}
        elif kind == "call" and target > source:
            fields = {"delay": "*"}
        else:
            fields = {"delay": pick(DELAYS), "priority": pick([5, 5, 1, "K"])}
        edges.append(Edge(f"V{source}", f"V{target}", when=pick(CONDITIONS), args=args, **fields))
    model = EventGraph(
        f"Graph {seed}", {"size": 1.5}, state, vertices, edges, data={"D": list(range(2000))},
        ties=pick(["fifo", "lifo"]), seed=seed + 1, generator=pick([None, None, "sigma", "law"]),
        watch=list(dict.fromkeys(pick(WATCH) for _ in range(2))),
    )  # fmt: skip
    if any(edge.delay == "exponential(1)" for edge in edges) and pick([True, False]):
        return model.with_streams({"exponential(1)": Script([0.5, 1.5, 1], then=pick(["repeat", "never"]))})
    return model


def generated_line(seed):
    pick, parts = Dice(seed).pick, []
    times = [1, "exponential(0.8)", "uniform(0, 2) * weight", "0.5 + kind", "0.1 * p0.count + 0.3"]
    for n in range(count := pick(range(1, 5))):
        links = pick([{}, {}, {"split": [0.7, 0.3]}, {"split": "kind"}, {"split": "round robin"}])
        links = {**links, "to": [f"p{n + 1}", "out"]} if links and n < count - 1 else {}
        changes = pick(
            ["", "weight *= 1.1", "if kind: tally('heavy', clock - born)\nelse: kind = random() < 0.2"]
        )
        kinds = [
            Queue(f"p{n}", pick([1, 3, 50]), **links),
            Queue(f"p{n}", 5, order="ranked", rank="-weight", **links),
            Process(f"p{n}", pick(times), places=pick([1, 2]), changes=changes, **links),
            Process(f"p{n}", pick(times), **links),
            pick([Path, Bag])(f"p{n}", pick(times), capacity=2, **links),
        ]
        parts.append(pick(kinds))
    timing = pick([{"gaps": "exponential(1)"}, {"gaps": 1}, {"rate": "1 + sin(clock)", "peak": 2}])
    source = Arrivals("source", changes="kind = random() < 0.4; weight = uniform(1, 2)", **timing)
    attributes = {"kind": 0, "weight": 1.0}
    return Line(
        f"Line {seed}", [source, *parts, Exit("out")], attributes=attributes, watch="p0.count", seed=seed
    )


def models():
    found = {name: load(name) for name in LIBRARY.split()}
    found.update((f"graph {seed}", generated_graph(seed)) for seed in range(120))
    found.update((f"line {seed}", generated_line(seed)) for seed in range(30))
    return found


def outcome(model):
    """The first steps one by one, and the end of a run that is long enough to use the quick loop."""
    told = []
    try:
        told += run(model, steps=60).rows()
        result = run(model, steps=2500, replication=1, warmup=2.0)
        told += [
            result.steps,
            result.clock,
            dict(result.state),
            dict(result.occurrences),
            dict(result.tallies),
        ]
        told += map(result.statistics, result.watch)
    except SimulationError as error:
        told.append(str(error))
    return repr(told)


def digest(text):
    """Reals are cut to nine digits, since machines differ in the last bits of a logarithm."""
    rounded = re.sub(r"\d+\.\d+(e[+-]\d+)?", lambda real: f"{float(real[0]):.9g}", text)
    return sha256(rounded.encode()).hexdigest()[:10]


if __name__ == "__main__":
    print(json.dumps({name: digest(outcome(model)) for name, model in models().items()}, indent=0))
