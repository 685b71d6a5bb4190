"""Two steppers side by side."""

from deskit.widgets.comparison.widget import Comparison

__all__ = ["Comparison"]
