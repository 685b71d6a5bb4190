"""What compiled models call, written in the subset that `compiler/` takes. Python never runs it.

Its integers wrap round and its pointers are not checked, so it must check whatever a model gives it. Each
function does just what its counterpart in Python does, to the last bit, or else gives up.
"""
