"""The small subset of Python that models are written in. Start reading at `tree.py`.

A model's text is never run as written. It is checked into a typed tree, from which all code is printed.
"""
