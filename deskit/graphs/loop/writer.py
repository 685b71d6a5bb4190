"""Writing the loop: take out the state, run events until there is cause to stop, and put the state back."""

import ast
import math
from collections.abc import Callable, Mapping, Sequence
from heapq import heappop, heappush, heappushpop
from sys import intern
from typing import Any, NamedTuple, NoReturn

from deskit.graphs.loop.branches import Branch, TooTangled, indented
from deskit.graphs.loop.nonnegative import Signs
from deskit.graphs.loop.paths import Path
from deskit.graphs.loop.rewriting import TALLIES, Rewriter, reads
from deskit.graphs.translation import Program
from deskit.kernel.errors import EventError, ModelError
from deskit.language import runtime
from deskit.language.expressions import Translator, Use
from deskit.language.types import ArrayType, ListType
from deskit.language.workspace import compiled

# The loop tries each vertex's name in turn, which stops paying at about this many.
_MOST_VERTICES = 150


def give_up() -> NoReturn:
    raise EventError("the vertices' own functions will say what is wrong")


def within(subscript: int, size: int) -> int:
    return subscript if 0 <= subscript < size else give_up()


_HELPERS = {
    **{
        function.__name__: function
        for function in (give_up, within, heappop, heappush, heappushpop, intern, range)
    },
    "ln": math.log,
    "NOTHING": (math.inf, 0, 0, "", (), 0),
}
_OWN_NAMES = (
    "_ args clock delay draw elapsed entry event future heap instant last_step loop mean names newest "
    "occurrence paths priority step tiebreak time until values"
)


class Purpose(NamedTuple):
    """What a loop must look out for. Each different one has its own loop."""

    watch: tuple[str, ...]
    vertex: str | None = None
    condition: str | None = None


class Loop(NamedTuple):
    source: str
    function: Callable[..., None]
    growth: int
    """The most entries that one step can add to any list."""
    calls: int
    """The most `*` calls that one step can make."""
    cancels: bool


def write_loop(
    program: Program, ties: str, invariants: Sequence[str], purpose: Purpose, counts: Mapping[str, int]
) -> Loop | None:
    """None for a model that is too large or too deeply nested to gain from one."""
    if len(program.vertices) > _MOST_VERTICES:
        return None
    try:
        return _Writer(program, ties, invariants, purpose, counts).loop()
    except (RecursionError, ModelError):
        return None


class _Writer:
    def __init__(
        self,
        program: Program,
        ties: str,
        invariants: Sequence[str],
        purpose: Purpose,
        counts: Mapping[str, int],
    ) -> None:
        self._program, self._purpose = program, purpose
        definitions = [
            node for node in ast.parse(program.plain.source).body if isinstance(node, ast.FunctionDef)
        ]
        functions = dict(zip(program.plain.functions, definitions, strict=True))
        signs = Signs(program.scope, functions, program.start)
        self._rewriter = Rewriter(program.scope, signs, program.scripted, [*_HELPERS, *_OWN_NAMES.split()])
        watched = [self._observation(text) for text in purpose.watch]
        self._paths = [Path(position, node, self._rewriter) for position, node in enumerate(watched)]
        self._invariants = [self._observation(text, is_test=True) for text in invariants]
        self._conditions = (
            [] if purpose.condition is None else [self._observation(purpose.condition, is_test=True)]
        )
        self._cancels = any(edge.cancel for edge in program.edges)
        self._tallied: dict[str, str] = {}
        observations = (*watched, *self._invariants, *self._conditions)
        tallied = None if any(TALLIES in reads(node) for node in observations) else self._tallied
        self._branches: dict[str, Branch] = {}
        self._left_out: list[str] = []
        for vertex in _scheduled(program, counts):
            try:
                self._branches[vertex] = Branch(
                    vertex, functions, self._rewriter, tallied, 1 if ties == "fifo" else -1, self._cancels
                )
            except TooTangled:
                self._left_out.append(vertex)

    def _observation(self, text: str, is_test: bool = False) -> ast.expr:
        code = Translator(self._program.scope, Use.OBSERVATION).text(text)
        return ast.parse(code.text if is_test else code.plain().text, mode="eval").body

    def loop(self) -> Loop | None:
        if not self._branches:
            return None
        steps = [
            "for step in range(sim.steps + 1, last_step + 1):",
            *indented(self._take() + self._dispatch()),
        ]
        body = [*self._opening(), *steps, *self._closing()]
        source = "\n".join(["def loop(sim, names, last_step, until, occurrence, paths):", *indented(body)])
        names: dict[str, Any] = {"__builtins__": {}, **runtime.NAMES, **_HELPERS}
        exec(compiled(source, "<event graph loop>", "exec"), names)
        branches = self._branches.values()
        return Loop(
            source,
            names["loop"],
            max(b.growth for b in branches),
            max(len(b.vertices) for b in branches),
            self._cancels,
        )

    def _take(self) -> list[str]:
        if self._cancels:
            lines = ["entry = future.pop() if heap else NOTHING"]
        else:
            lines = ["entry = heappushpop(heap, newest) if newest else heappop(heap) if heap else NOTHING"]
        put_back = ["    newest, step = entry, step - 1", "    break"]
        lines.append("time, _, _, event, args, _ = entry")
        if self._left_out:
            lines += [f"if event in {tuple(self._left_out)!r}:", *put_back]
        passing = ["if time > until:", *put_back, *(["elapsed = time - clock"] if self._paths else [])]
        passing += [path.accumulation() for path in self._paths]
        passing += ["clock = time", "instant = step"]
        return [*lines, "if time > clock:", *indented(passing), "newest = None"]

    def _dispatch(self) -> list[str]:
        lines = []
        for position, (vertex, branch) in enumerate(self._branches.items()):
            if position == len(self._branches) - 1 and position:
                lines.append(f"else:  # {vertex}")
            else:
                lines.append(f"{'elif' if position else 'if'} event is {self._rewriter.event(vertex)}:")
            lines += indented(branch.lines + self._aftermath(branch))
        return lines

    def _aftermath(self, branch: Branch) -> list[str]:
        """Look again at whatever the branch may have changed."""
        rewriter = self._rewriter
        lines = [line for path in self._paths for line in path.update(branch)]
        stops = [ast.UnaryOp(ast.Not(), node) for node in self._invariants] + self._conditions
        tests = [rewriter.text(node) for node in stops if reads(node) & branch.writes]
        if self._purpose.vertex in branch.vertices:
            tests.append(f"{self._counter(str(self._purpose.vertex))} >= occurrence")
        return lines + [line for test in tests for line in (f"if {test}:", "    break")]

    def _counter(self, vertex: str) -> str:
        return self._rewriter.local(f"n_{vertex}", vertex)

    def _counted(self) -> list[str]:
        return list(dict.fromkeys(vertex for branch in self._branches.values() for vertex in branch.vertices))

    def _opening(self) -> list[str]:
        rewriter, paths = self._rewriter, [line for path in self._paths for line in path.opening()]
        lines = [
            "future, streams, clock, newest = sim.future, sim.streams, sim.clock, None",
            "heap, tiebreak, instant = future.heap, future.tiebreak, sim.steps + 1 - sim.steps_at_this_time",
        ]
        for name, local in rewriter.used.items():
            kind = rewriter.symbols[name].type
            is_queue = isinstance(kind, ListType) and kind.order != "ranked"
            part = ".cells" if isinstance(kind, ArrayType) else ".entries" if is_queue else ""
            lines.append(f"{local} = names[{name!r}]{part}")
        for (name, is_family), local in rewriter.uniforms.items():
            lines.append(f"{local} = streams.{'family' if is_family else 'uniforms'}({name!r})")
        lines += [f"{local} = intern({vertex!r})" for vertex, local in rewriter.events.items()]
        lines += [f"{self._counter(vertex)} = sim.occurrences[{vertex!r}]" for vertex in self._counted()]
        lines += [f"{local} = []" for local in self._tallied.values()]
        return [*lines, *paths, ""]

    def _closing(self) -> list[str]:
        lines = [
            "",
            "if newest and newest is not NOTHING:",
            "    future.push(newest)",
            "future.tiebreak, sim.clock = tiebreak, clock",
            "sim.steps, sim.steps_at_this_time = step, step + 1 - instant",
        ]
        for name, local in self._rewriter.used.items():
            symbol = self._rewriter.symbols[name]
            if symbol.role == "variable" and symbol.type in (int, float):
                lines.append(f"names[{name!r}] = {local}")
        lines += [f"sim.occurrences[{vertex!r}] = {self._counter(vertex)}" for vertex in self._counted()]
        lines += [path.closing() for path in self._paths]
        if self._tallied:
            lines.append("if clock >= sim.warmup:")
            lines += [f"    sim.tallies[{name!r}].extend({local})" for name, local in self._tallied.items()]
        return lines


def _scheduled(program: Program, counts: Mapping[str, int]) -> list[str]:
    """The vertices that can be on the list after the first step, with the most frequent so far first."""
    targets = [edge.target for edge in program.edges if not (edge.cancel or edge.preempts)]
    return sorted(dict.fromkeys(targets), key=lambda vertex: (-counts.get(vertex, 0), -targets.count(vertex)))
