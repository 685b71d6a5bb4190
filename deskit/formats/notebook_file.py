"""Notebooks that an instructor writes, read and written through nbformat."""

from pathlib import Path
from typing import Any

from deskit.formats.files import read_text
from deskit.kernel.errors import ModelError, located, shortened

LARGEST_NOTEBOOK_BYTES = 100_000_000


def open_notebook(path: Path) -> Any:
    # It takes seconds to import, and a student's kernel needs only the limit above.
    import nbformat

    with located(str(path)):
        text, invalid = read_text(path, LARGEST_NOTEBOOK_BYTES), dict[str, Any]()
        try:
            notebook = nbformat.reads(text, as_version=4, capture_validation_error=invalid)  # type: ignore[no-untyped-call]
            if invalid:
                raise invalid["ValidationError"]
        except (ValueError, nbformat.ValidationError, AttributeError, TypeError, RecursionError) as error:
            raise ModelError(
                f"this is not a notebook: {shortened(str(error).splitlines()[0], 200)}"
            ) from None
    return notebook


def notebook_text(notebook: Any) -> str:
    import nbformat

    return nbformat.writes(notebook) + "\n"  # type: ignore[no-untyped-call,no-any-return]
