"""The matplotlib figures that students keep."""
