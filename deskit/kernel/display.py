"""How a model or a result finds its picture, without importing the layers that draw.

The package's `__init__` says which module holds each view, and that module is imported on first use.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

VIEWS: dict[str, str] = {}
"""The module that holds each view, by the view's name."""


def view(name: str) -> Callable[..., Any]:
    """Return the function or widget class of that name."""
    return getattr(import_module(VIEWS[name]), name)  # type: ignore[no-any-return]
