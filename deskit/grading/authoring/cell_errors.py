"""Noticing that a student's answer cell ended in an error, so that its check can say so."""

import sys
from typing import Any

from deskit.grading.authoring.answers import error_text
from deskit.grading.authoring.notebooks import parse_notebook

_errors: dict[str, str] = {}


def watch_answer_cells() -> None:
    """Start to note errors, if this is a notebook. Calling it again does no harm."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and _note not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _note)


def error_in_answer(question: str) -> str:
    """The error that ended the latest run of the question's answer cell, or "" if it finished."""
    return _errors.get(question, "")


def _note(result: Any) -> None:
    if result is None:
        return
    cell = {"cell_type": "code", "source": result.info.raw_cell}
    if question := parse_notebook({"cells": [cell]}).cells[0].answers:
        error = result.error_before_exec or result.error_in_exec
        _errors[question] = error_text(error) if error else ""
