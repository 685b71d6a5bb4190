"""The plots that widgets redraw as SVG."""
