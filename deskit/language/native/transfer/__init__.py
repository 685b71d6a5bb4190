"""Copying a run into memory that machine code can use, and back.

Each part loads as it is made, and changes the engine only when it is told to `store`. So after a failure the
engine still stands where the machine code began.
"""
