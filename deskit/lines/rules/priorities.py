"""The order of a line's events at a tie, lowest first."""

from deskit.kernel.future import DEFAULT_PRIORITY

# Shifts and failures go first, so that no work starts at the very moment when it would have to stop.
CALENDAR = 0
# A place is freed before it is wanted, and before anyone gives up on it.
COMPLETION = 1
TIME_OUT = 3
ARRIVAL = DEFAULT_PRIORITY
