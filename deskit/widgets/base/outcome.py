"""What went wrong in a move. Jupyter hides the errors of a widget's callback, so a panel must show them."""

from collections.abc import Callable

from markupsafe import Markup

from deskit.kernel.errors import DeskitError, warnings_to
from deskit.views.markup import bold, joined, tag


class Outcome:
    def __init__(self) -> None:
        self.error = ""
        self.warnings: list[str] = []
        self.bug: Exception | None = None
        """An exception that is deskit's own fault. `deskit validate` raises it."""
        self.was_interrupted = False

    def attempt(self, move: Callable[[], object]) -> None:
        """Make the move, and keep its warnings and its error."""
        try:
            with warnings_to(self.warnings.append):
                move()
        except DeskitError as error:
            self.error = str(error)
        except KeyboardInterrupt:
            self.was_interrupted = True
        except Exception as error:
            self.error, self.bug = f"deskit itself failed, which is a bug: {error!r}", error

    def alerts(self, problem: str = "") -> Markup:
        """Return what there is to show. `problem` stands in for the error where there was none."""
        return joined(
            [
                alert(self.error or problem),
                *(tag("p", bold("Warning: "), warning, role="alert") for warning in self.warnings),
                tag("p", "Interrupted.") if self.was_interrupted else "",
            ]
        )


def alert(problem: str) -> Markup:
    return tag("p", bold("⚠ "), problem, role="alert") if problem else Markup()
