"""Numbers that are typed into a widget."""

import re
from contextlib import suppress
from math import isfinite

from deskit.kernel.errors import ModelError, shortened

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([, \xa0\u202f])\d{3}(\1\d{3})*(\.\d*)?")


def typed_number(text: str, what: str) -> float:
    """Return an int where the text is one, so that a long seed keeps every digit.

    Commas or spaces may separate thousands, as they do on the screen. Any other comma is refused.
    """
    digits = text.strip().replace("−", "-")
    if grouped := _THOUSANDS.fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    for kind in (int, float):
        with suppress(ValueError, OverflowError):
            if isfinite(number := kind(digits)):
                return number
    found = f"`{shortened(text, 30)}` is not" if text.strip() else "the box is empty"
    raise ModelError(f"{what} must be a number such as 12 or 0.5, and {found}.")
