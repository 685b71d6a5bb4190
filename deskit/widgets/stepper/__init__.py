"""The stepper."""

from deskit.widgets.stepper.widget import Stepper

__all__ = ["Stepper"]
