"""Machine code for long runs. It needs llvmlite, and everything works without it.

    typed tree ── printer ── a small subset of Python ── compiler/ ── LLVM ── machine code
                                  runtime/ is written in the same subset

`changeover` decides when compiling repays its cost. `machine` copies a run into memory that the code can
use, and copies it back. The code never explains a failure: it gives up, and Python takes the failing step.
"""
