"""Printing a program as one quick loop, for long runs. Start reading at `writer.py`.

The loop handles only the usual case. If anything in it fails, its work is undone and the readable
Python takes the same steps, so every error has one source.
"""
