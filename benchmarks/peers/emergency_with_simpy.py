"""The library's emergency department in SimPy, on deskit's own random numbers.

`emergency` takes the time to run to, and returns the mean time in the system.
"""

from itertools import cycle
from math import log

import simpy

from benchmarks.peers import uniforms
from benchmarks.peers.with_simpy import Level

PATIENT_RATES = (
    0.08, 0.07, 0.06, 0.05, 0.05, 0.05, 0.06, 0.08, 0.12, 0.15, 0.17, 0.18,
    0.17, 0.16, 0.15, 0.15, 0.15, 0.15, 0.16, 0.15, 0.13, 0.11, 0.10, 0.09,
)  # fmt: skip
NURSES, SHIFT = (2, 5, 4), 480
SHARE_URGENT, MEAN_TREATMENT, MEAN_PATIENCE = 0.2, 22.0, 120.0


class Rostered(simpy.PriorityResource):
    """SimPy has no shifts, so this changes its capacity. Work in hand is finished."""

    def set_capacity(self, capacity):
        self._capacity = capacity
        # SimPy grants one request for each trigger.
        for _ in range(capacity):
            self._trigger_put(None)


def emergency(until):
    env = simpy.Environment()
    nurses, waiting, busy, total, count = Rostered(env, NURSES[0]), Level(env), Level(env), 0.0, 0
    gap, kind, triage, patience, treatment = map(
        uniforms, ("arrivals", "class", "triage", "waiting", "treatment")
    )

    def patient(is_urgent):
        nonlocal total, count
        born = env.now
        with nurses.request(priority=1) as turn:
            yield turn
            busy.add(1)
            yield env.timeout(3 + 4 * triage())
            busy.add(-1)
        waiting.add(1)
        with nurses.request(priority=0 if is_urgent else 2) as turn:
            yield turn if is_urgent else turn | env.timeout(-MEAN_PATIENCE * log(patience()))
            waiting.add(-1)
            if not turn.triggered:
                return
            busy.add(1)
            yield env.timeout(-MEAN_TREATMENT * log(treatment()))
            busy.add(-1)
        total, count = total + env.now - born, count + 1

    def source():
        rates = PATIENT_RATES
        while True:
            needed, time, hour = -log(gap()), env.now, int(env.now // 60)
            while (expected := rates[hour % 24] * (60 * (hour + 1) - time)) <= needed:
                needed, time, hour = needed - expected, 60 * (hour + 1), hour + 1
            yield env.timeout(time + needed / rates[hour % 24] - env.now)
            env.process(patient(kind() < SHARE_URGENT))

    def shifts():
        for on_duty in cycle(NURSES):
            nurses.set_capacity(on_duty)
            yield env.timeout(SHIFT)

    env.process(source())
    env.process(shifts())
    env.run(until)
    return total / count
