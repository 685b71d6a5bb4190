"""Lowering a line to the typed tree, for long runs.

`specialiser.py` reads the source of `rules/`, works out all that is fixed for one line, and leaves the rest
as a tree. `layout.py` says which variable or array holds each changing field, and `fast_runs.py` moves a
run's state there and back.
"""
