"""Marking the notebooks that a class has handed in."""
