"""Placing boxes and arrows. A layout is given sizes and never text, so it does not depend on fonts."""

from collections.abc import Sequence

from deskit.views.layout.shapes import Arrow, Box, Layout, Point, Route

__all__ = ["MOST_ARROWS", "MOST_BOXES", "Arrow", "Box", "Layout", "Point", "Route", "lay_out"]

# Past these a picture cannot be followed.
MOST_BOXES, MOST_ARROWS = 80, 240


def lay_out(boxes: Sequence[Box], arrows: Sequence[Arrow], width: float) -> Layout:
    """Keep the boxes' own positions if any has one. Otherwise arrange them in rows of about that width."""
    from deskit.views.layout import layered, positioned

    if any(box.position for box in boxes):
        return positioned.lay_out(boxes, arrows)
    return layered.lay_out(boxes, arrows, width)
