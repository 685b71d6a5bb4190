"""Stepping SimPy programs. A program cannot be put back as it was, so each step is recorded as it runs."""
