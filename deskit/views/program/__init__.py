"""The views of a SimPy program."""
