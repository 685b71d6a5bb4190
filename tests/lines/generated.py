"""Seeded lines: plain ones of the first kinds of component, and ones that use everything."""

from random import Random

from deskit import (
    Arrivals,
    Assemble,
    Assign,
    Bag,
    Batch,
    Entry,
    Exit,
    Line,
    Path,
    Process,
    Queue,
    Release,
    Resource,
    Seize,
    Separate,
)

INF = float("inf")
TIMES = [0, 1, 1, 2, "exponential(1)", "exponential(1, stream='shared')", "kind", "exit.count % 3"]
ROOM = [1, 1, 2, 3]
PATTERNS = [
    {"counts": [3, 0, 9], "block": 8},
    {"counts": [3, 9], "block": 8, "spacing": "random"},
    {"rate": [1, 0, 0.5], "block": 20},
    {"rate": "0.3 + 0.3 * sin(clock)", "peak": 0.7, "until": 70},
    {"times": [0, 4, 4, 9.5, 30]},
]
NEW_PATTERNS = [
    {"counts": [1, 0, 2], "block": 5, "repeat": True, "size": "randint(0, 2)"},
    {"rate": [0.4, 0, 0.01], "block": 3, "repeat": True},
    {"times": [0, 4], "block": 9, "repeat": True, "size": 3, "limit": 40},
]


def plain_line(seed):
    return _line(Random(seed), is_plain=True)


def rich_line(seed):
    return _line(Random(seed), is_plain=False)


def _line(random, is_plain):
    pick = random.choice
    names = [*(f"c{n}" for n in range(random.randint(1, 6))), "exit"]

    def links(first, allowed):
        to = list(dict.fromkeys([first, *random.choices(allowed, k=pick([0, 0, 1, 2]))]))
        rules = ["first open", "round robin", [1 / len(to)] * len(to), f"(number + kind) % {len(to)}"]
        return {"to": to, "split": pick(rules if is_plain else [*rules, "first open", "shortest"])}

    second = pick(PATTERNS if is_plain else PATTERNS + NEW_PATTERNS)
    components = [
        Arrivals("a", gaps=pick([1, 2, "exponential(1.2)"]), changes="kind = number % 3", to="c0"),
        Arrivals("b", **second, **links(pick(names), names)),
    ]
    for n, name in enumerate(names[:-1]):
        kinds = [Entry, Queue, Queue, Process, Process, Path, Bag]
        kind = pick(
            kinds if is_plain else [*kinds, Queue, Process, Process, Batch, Separate, Assign, Seize, Assemble]
        )
        # Only a component that takes time may lead backwards.
        options = links(names[n + 1], names if kind in (Process, Path, Bag) else names[n + 1 :])
        if kind is Queue:
            capacity = pick([0, 1, 2, INF, INF])
            options |= pick(
                [{}, {}, {"order": "lifo"}, {"order": "ranked", "rank": pick(["kind", "random()"])}]
            )
            options |= {"capacity": capacity, "transit": pick([0, 0, pick(TIMES)]) if capacity else 0}
            if not is_plain and pick([True, False]):
                options |= {
                    "patience": pick([2, "exponential(3)"]),
                    "impatient_to": pick([None, pick(names)]),
                }
        elif kind is Process:
            options |= {"time": pick(TIMES), "places": pick(ROOM), "stacked": pick([True, False, False])}
            options |= {"changes": "kind = (kind + 1) % 4"}
            if not is_plain and pick([True, True, False]):
                options |= {
                    "needs": pick(["r", "s", {"r": 2}, {"r": 1, "s": 1}]),
                    "places": pick([None, None, 2]),
                }
                options |= {"priority": pick([0, 1, "kind"]), "preempts": pick([True, False])}
        elif kind in (Path, Bag):
            options |= {"time": pick(TIMES), "capacity": pick(ROOM)}
        elif kind is Batch:
            options |= {"size": pick(ROOM), "longest_wait": pick([None, 1.5])}
        elif kind is Assign:
            options["changes"] = "_old = kind; kind = stock % 3; stock += _old + 1; tally('seen', _old)"
        elif kind is Assemble:
            components.insert(2, Arrivals(f"parts{n}", gaps=2, to=name))
        elif kind is Seize:
            needs, work = pick(["r", "s"]), {"needs": pick([None, "r", "s"]), "places": pick(ROOM)}
            components += [
                Seize(name, needs, priority=pick([0, "kind"])),
                Process(f"work{n}", pick(TIMES), **work),
            ]
            components.append(Release(f"free{n}", needs, **options))
            continue
        components.append(kind(name, **options))
    more = (
        {}
        if is_plain
        else {"resources": [_resource(random, "r"), _resource(random, "s")], "state": {"stock": 0}}
    )
    return Line(
        "Generated", [*components, Exit()], attributes={"kind": 0}, seed=random.randint(1, 99), **more
    )


def _resource(random, name):
    shifts = {
        "units": random.choice([[2, 0, 1], [1, 3]]),
        "block": 4,
        "interrupts": random.choice([True, False]),
    }
    failures = {"up": random.choice([5, "exponential(6)"]), "down": random.choice([0, 1, "exponential(2)"])}
    return Resource(name, **random.choice([{"units": 2}, shifts]), **random.choice([{}, failures]))
