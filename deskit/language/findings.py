"""What reading a model, without running it, finds to be wrong or doubtful."""

from dataclasses import dataclass
from textwrap import fill
from typing import Any, NamedTuple

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError


class Finding(NamedTuple):
    kind: str
    message: str


@dataclass(frozen=True)
class Findings:
    """A warning is probably a mistake. A hint is probably not, but is worth a look."""

    warnings: tuple[Finding, ...]
    hints: tuple[Finding, ...] = ()

    def __repr__(self) -> str:
        lines = [f"Warning: {finding.message}" for finding in self.warnings] or ["No warnings."]
        lines += [f"Hint: {finding.message}" for finding in self.hints]
        return "\n".join(fill(line, 105, subsequent_indent="    ") for line in lines)


def check(model: Any, condensing: str | None = None) -> Findings:
    """Read a model, without running it, for the mistakes that it can be seen to have.

    Args:
        model: An event graph or a line.
        condensing: The name of a vertex. Also warn of what could go wrong in condensing it.

    Returns:
        The `warnings` and the `hints`, each with a `kind` and a `message`.

    >>> from deskit import check, load
    >>> check(load("carwash"))
    No warnings.
    >>> check(load("carwash").add_vertex("DRY")).warnings[0].kind
    'unreachable'
    """
    if not hasattr(model, "findings"):
        raise ModelError(f"check reads a model, but got {frozen.describe(model)}.")
    return model.findings(condensing)  # type: ignore[no-any-return]
