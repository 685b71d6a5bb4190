"""Looking up an event graph's parts, and the edits that make a new graph from it."""

from collections.abc import Mapping
from typing import Any, Self

from deskit.graphs.parts import PREEMPT, Edge, Vertex
from deskit.kernel.errors import ModelError, located, unknown_name
from deskit.language.model import BaseModel


class GraphEdits(BaseModel):
    vertices: tuple[Vertex, ...]
    edges: tuple[Edge, ...]
    state: Mapping[str, Any]

    def vertex(self, name: str) -> Vertex:
        """Return the `Vertex` of that name."""
        by_name = {vertex.name: vertex for vertex in self.vertices}
        if name not in by_name:
            raise unknown_name(f"No vertex is named {name}.", name, by_name)
        return by_name[name]

    def edge(self, source: str, target: str, which: int | None = None) -> Edge:
        """Return the `Edge` from source to target.

        `which` picks one of several edges between the two, counting from 0.
        """
        return self.edges[self._edge_position(source, target, which)]

    def add_vertex(self, vertex: Vertex | str, /, *more: Any, **fields: Any) -> Self:
        """Return a copy with one more vertex, given as a `Vertex` or as the arguments for one.

        >>> from deskit import load
        >>> load("carwash").add_vertex("CLOSE", "Q = 0").vertex("CLOSE")
        Vertex("CLOSE", "Q = 0")
        """
        added = vertex if isinstance(vertex, Vertex) and not more and not fields else None
        return self.replace(vertices=[*self.vertices, added or Vertex(vertex, *more, **fields)])  # type: ignore[arg-type]

    def change_vertex(self, vertex: str, /, **fields: Any) -> Self:
        """Return a copy in which the vertex has new values for some of `Vertex`'s arguments.

        Its edges follow a change of name.

        >>> from deskit import load
        >>> load("carwash").change_vertex("ENTER", changes="Q += 2").vertex("ENTER").changes
        'Q += 2'
        """
        old = self.vertex(vertex)
        new = old.replace(**fields)
        ends = {vertex: new.name}
        return self.replace(
            vertices=[new if other is old else other for other in self.vertices],
            positions=self.positions.renamed(vertex, new.name),
            stop={**self.stop, "vertex": new.name} if self.stop.get("vertex") == vertex else self.stop,
            edges=[
                edge.replace(
                    source=ends.get(edge.source, edge.source), target=ends.get(edge.target, edge.target)
                )
                for edge in self.edges
            ],
        )

    def remove_vertex(self, vertex: str) -> Self:
        """Return a copy without the vertex, and without the edges into and out of it."""
        old = self.vertex(vertex)
        return self.replace(
            vertices=[other for other in self.vertices if other is not old],
            edges=[edge for edge in self.edges if vertex not in (edge.source, edge.target)],
        )

    def add_edge(self, edge: Edge | str, /, *more: Any, **fields: Any) -> Self:
        """Return a copy with one more edge, given as an `Edge` or as the arguments for one.

        It acts after its source's other edges.

        >>> from deskit import load
        >>> load("carwash").add_edge("RUN", "LEAVE", delay=9).edges[-1]
        Edge("RUN", "LEAVE", delay=9)
        """
        added = edge if isinstance(edge, Edge) and not more and not fields else None
        return self.replace(edges=[*self.edges, added or Edge(edge, *more, **fields)])  # type: ignore[arg-type]

    def change_edge(self, source: str, target: str, /, which: int | None = None, **fields: Any) -> Self:
        """Return a copy in which the edge has new values for some of `Edge`'s arguments.

        `which` picks one of several edges between the two, counting from 0.

        >>> from deskit import load
        >>> load("carwash").change_edge("START", "LEAVE", delay=4).edge("START", "LEAVE").delay
        4
        """
        at = self._edge_position(source, target, which)
        return self.replace(edges=[*self.edges[:at], self.edges[at].replace(**fields), *self.edges[at + 1 :]])

    def remove_edge(self, source: str, target: str, which: int | None = None) -> Self:
        """Return a copy without the edge from source to target.

        `which` picks one of several edges between the two, counting from 0.
        """
        at = self._edge_position(source, target, which)
        return self.replace(edges=[*self.edges[:at], *self.edges[at + 1 :]])

    def preempt(self, source: str, target: str, which: int | None = None) -> Self:
        """Return a copy in which the edge's zero delay is `*`, whether or not that keeps the behaviour.

        `which` picks one of several edges between the two, counting from 0.
        """
        edge = self.edge(source, target, which)
        if edge.cancel or not (edge.is_immediate or edge.preempts):
            reason = "cancels an event" if edge.cancel else f"has the delay {edge.delay}"
            raise ModelError(f"Only a zero delay can become `*`, and the edge {edge.label} {reason}.")
        return self.change_edge(source, target, which, delay=PREEMPT)

    def add_variable(self, name: str, initial: Any = 0) -> Self:
        """Return a copy with one more variable. `initial` is any first value that `state` can hold."""
        if name in self.state:
            raise ModelError(f"There is already a variable named {name}. Use change_variable to change it.")
        return self.replace(state={**self.state, name: initial})

    def change_variable(self, name: str, initial: Any) -> Self:
        """Return a copy in which the variable has another first value, and so perhaps another type."""
        self._need_variable(name)
        return self.replace(state={**self.state, name: initial})

    def remove_variable(self, name: str) -> Self:
        """Return a copy without the variable. It is refused while anything but `watch` still uses it."""
        self._need_variable(name)
        with located(f"Cannot remove {name}"):
            return self.replace(
                state={key: value for key, value in self.state.items() if key != name},
                notes={key: note for key, note in self.notes.items() if key != name},
                watch=[text for text in self.watch if text != name],
            )

    def _need_variable(self, name: str) -> None:
        if name not in self.state:
            raise unknown_name(f"No variable is named {name}.", name, self.state)

    def _edge_position(self, source: str, target: str, which: int | None) -> int:
        self.vertex(source), self.vertex(target)
        found = [at for at, edge in enumerate(self.edges) if (edge.source, edge.target) == (source, target)]
        if not found:
            targets = ", ".join(edge.target for edge in self.edges if edge.source == source) or "nothing"
            raise ModelError(f"There is no edge {source} -> {target}. {source} leads to {targets}.")
        if which is None and len(found) == 1:
            return found[0]
        if which not in range(len(found)):
            raise ModelError(
                f"{len(found)} edge(s) go from {source} to {target}. "
                f"Pick one with which=, from 0 to {len(found) - 1}."
            )
        return found[which or 0]
