"""The benchmark models, written for other simulators.

Each module has some of `mm1`, `jobshop`, `line` and `emergency`, which take the time to run to and return
one figure: the mean number waiting for the first two, and the mean time in the system for the others.
But for cimba, they draw the very numbers that deskit does, so their answers must match.
"""

from random import Random

ARRIVAL_RATE, SERVICE_RATE = 0.9, 1.0

MACHINES = (3, 2, 4, 3, 1)
JOB_GAP = 0.25
# For each type of job, its tasks: a machine group and a mean time.
ROUTES = (
    ((2, 0.5), (0, 0.6), (1, 0.85), (4, 0.5)),
    ((3, 1.1), (0, 0.8), (2, 0.75)),
    ((1, 1.2), (4, 0.25), (0, 0.7), (3, 0.9), (2, 1.0)),
)

PART_GAP, WORK_TIME, BUFFER = 1.5, 1.0, 2

# The emergency department, in minutes: arrivals in a minute for each hour, and nurses for each shift.
RATES = (0.08, 0.07, 0.06, 0.05, 0.05, 0.05, 0.06, 0.08, 0.12, 0.15, 0.17, 0.18)
RATES += (0.17, 0.16, 0.15, 0.15, 0.15, 0.15, 0.16, 0.15, 0.13, 0.11, 0.10, 0.09)
NURSES, SHIFT = (2, 5, 4), 480.0
SHARE_URGENT, MEAN_TREATMENT, MEAN_PATIENCE = 0.2, 22.0, 120.0


def uniforms(stream):
    """The numbers of deskit's stream of that name, for seed 1."""
    return Random(f"1/0/{stream}").random
