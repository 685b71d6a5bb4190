"""A panel's sliders and menus. They are ipywidgets' own, and each one picks from a list of values."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import TypeAlias

from ipywidgets import Dropdown, SelectionSlider
from markupsafe import Markup

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError
from deskit.views.markup import tag
from deskit.views.text import breakable

Control: TypeAlias = SelectionSlider | Dropdown

_MOST_CHOICES_TO_TRY = 10


def slider(values: Iterable[float], value: float, style: str = ".10g", on_release: bool = False) -> Control:
    """Return a slider that starts at `value`, whether or not that is one of the values."""
    options = [(format(each, style), each) for each in sorted({*values, value})]
    control = SelectionSlider(options=options, value=value, continuous_update=not on_release)
    # ipywidgets leaves the label empty in a slider that starts at its first position.
    control.label = options[control.index][0]
    return control


def bounded_slider(name: str, values: Sequence[float], value: object) -> Control:
    """Return a slider for the argument `name`, which must lie between the first and the last value."""
    is_whole = all(isinstance(each, int) for each in values)
    if not isinstance(value, Real) or not values[0] <= float(value) <= values[-1] or (is_whole and value % 1):
        what = "a whole number from" if is_whole else "from"
        raise ModelError(
            f"{name} must be {what} {values[0]:g} to {values[-1]:g}, but it is {frozen.describe(value)}."
        )
    return slider(values, int(float(value)) if is_whole else float(value))


def menu(name: str, choices: Sequence[str], value: object) -> Control:
    """Return a menu for the argument `name`, which must be one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise ModelError(f"{name} must be {' or '.join(choices)}, but it is {frozen.describe(value)}.")
    return Dropdown(options=choices, value=value)


def labelled(name: str, note: str = "", key: str = "") -> Markup:
    """Return the place on a page for the control with that name. `key` finds it, if the name does not."""
    place = tag("div", data_control=key or name, data_label=name)
    return tag("div", tag("span", breakable(name)), place, cls="dk-control", title=note or None)


def positions_to_try(control: Control) -> list[int]:
    """Return the positions to test a control in. The last is where it stands now."""
    count = len(control.options)
    others = (
        range(count)[:_MOST_CHOICES_TO_TRY]
        if isinstance(control, Dropdown)
        else [(control.index + 1) % count]
    )
    return [*others, control.index]
