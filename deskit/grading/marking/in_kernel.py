"""What runs inside a student's kernel while it is being marked.

The marker trusts nothing from here but data.
"""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from deskit.grading.authoring.answers import AnswerFailed, Unanswered, call_as_data, encode

MOST_MEMORY_BYTES = 4 * 2**30
LARGEST_FILE_BYTES = 200 * 2**20

_kept: dict[str, Any] = {}
_functions: dict[str, Callable[..., object]] = {}
_mailbox: list[Path] = []


def is_marking() -> bool:
    return bool(_mailbox)


def begin(mailbox: str, shell: Any) -> None:
    """Set the limits, and turn off all output, which nobody will read."""
    _mailbox.append(Path(mailbox))
    if sys.platform != "win32":
        import resource

        for limit, most in (
            (resource.RLIMIT_AS, MOST_MEMORY_BYTES),
            (resource.RLIMIT_FSIZE, LARGEST_FILE_BYTES),
        ):
            with suppress(ValueError, OSError):
                resource.setrlimit(limit, (most, most))
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8", errors="replace")  # noqa: SIM115
    shell.display_formatter.format = lambda *_arguments, **_options: ({}, {})


def keep(question: str, answer: Any) -> None:
    """A check cell only notes the answer as it stands, since a later question may reuse the variable."""
    _kept[question] = _exported(question, answer)


def export(question: str, variable: str, namespace: dict[str, Any], from_check: bool) -> None:
    kept = _kept.get(question) if from_check else None
    _post(kept or _exported(question, namespace.get(variable)))


def call(question: str) -> None:
    _post(_attempt(lambda: call_as_data(_functions[question], _mailbox[0].read_text(encoding="utf-8"))))


def _exported(question: str, answer: Any) -> dict[str, str]:
    if callable(answer):
        _functions[question] = answer
        return {"function": ""}
    return _attempt(lambda: encode(answer))


def _attempt(produce: Callable[[], str]) -> dict[str, str]:
    try:
        return {"data": produce()}
    except Unanswered:
        return {"data": "null"}
    except AnswerFailed as failure:
        return {"failed": str(failure)}


def _post(message: dict[str, str]) -> None:
    _mailbox[0].write_text(json.dumps(message), encoding="utf-8")
