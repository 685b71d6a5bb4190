"""Compiling a small subset of Python to machine code. Nothing here knows about simulation.

The values are 64-bit integers, reals, truth values and the pointers of `primitives.py`. A variable keeps the
type that it is first given. A function is written out in place at each call, for the types of that call's
arguments, unless it is marked to stay apart. Tuples exist only while compiling, so a loop over `*values` is
unrolled. `raise` gives up the whole run.
"""
