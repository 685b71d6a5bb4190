"""The units in which clock times and durations can be given as numbers."""

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError

SECONDS_IN = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400}

ASK_FOR_A_UNIT = "Say what to count it in, with unit='seconds', 'minutes', 'hours' or 'days'."


def seconds_in(unit: object) -> int:
    """Return the length of a unit, which may be named in the singular."""
    name = unit.strip().lower().removesuffix("s") + "s" if isinstance(unit, str) else ""
    if name not in SECONDS_IN:
        raise ModelError(f"unit must be one of {', '.join(SECONDS_IN)}, but it is {frozen.describe(unit)}.")
    return SECONDS_IN[name]
