"""What runs inside a notebook's kernel, after its last cell."""

from typing import Any

from ipywidgets import Button, widget_serialization

from deskit.kernel.errors import SimulationError

SHOWS_ERROR = "shows-error"
_MOST_CHOICES = 10


def operate(model_ids: list[str], shows_error: bool) -> None:
    for model_id in model_ids:
        _operate(widget_serialization["from_json"](f"IPY_MODEL_{model_id}", None), shows_error)


def _operate(widget: Any, shows_error: bool) -> None:
    for control in getattr(widget, "kwargs_widgets", ()):
        _move(control)
    if isinstance(widget, Button):
        widget.click()
    elif hasattr(widget, "_operate"):
        try:
            widget._operate()
        except SimulationError as error:
            if not shows_error:
                raise SimulationError(f"{error} If that is meant, tag the cell {SHOWS_ERROR}.") from None
    for child in getattr(widget, "children", ()):
        _operate(child, shows_error)


def _move(control: Any) -> None:
    """Take one of an `@interact`'s controls to its ends or through its choices, and then back."""
    trait, first = "value", getattr(control, "value", None)
    positions: list[Any] = []
    if isinstance(first, bool):
        positions = [not first]
    elif isinstance(getattr(control, "index", None), int):
        trait, first = "index", control.index
        positions = list(range(len(control.options)))[:_MOST_CHOICES]
    elif isinstance(first, int | float) and hasattr(control, "min"):
        # A logarithmic slider's ends are exponents.
        base = getattr(control, "base", None)
        positions = [base**end if base else end for end in (control.min, control.max)]
    for position in [*positions, first] if positions else []:
        setattr(control, trait, position)
