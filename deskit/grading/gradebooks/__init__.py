"""Passing marks to Canvas, Moodle and Gradescope."""
