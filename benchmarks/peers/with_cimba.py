"""cimba, which compiles its models. As in its own M/M/1, each machine is a process that serves a queue.

It has its own generator, so its answers can agree with the others only to within sampling error.
"""

import cimba as cb

from benchmarks.peers import (
    ARRIVAL_RATE,
    BUFFER,
    JOB_GAP,
    MACHINES,
    MEAN_PATIENCE,
    MEAN_TREATMENT,
    NURSES,
    PART_GAP,
    RATES,
    ROUTES,
    SERVICE_RATE,
    SHARE_URGENT,
    SHIFT,
    WORK_TIME,
)

# The routes end to end, with a group of -1 after each.
GROUP = tuple(group for route in ROUTES for group, _ in (*route, (-1, 0.0)))
MEAN = tuple(mean for route in ROUTES for _, mean in (*route, (-1, 0.0)))
GROUP_OF_MACHINE = tuple(group for group, count in enumerate(MACHINES) for _ in range(count))
BUSIEST = max(RATES)


class Queue(cb.Model):
    waiting: cb.Container
    answer: cb.Output[float]

    @cb.process
    def arrivals(self):
        while True:
            cb.hold(cb.random.exponential(1 / ARRIVAL_RATE))
            self.waiting.put(1)

    @cb.process
    def server(self):
        while True:
            self.waiting.get(1)
            cb.hold(cb.random.exponential(1 / SERVICE_RATE))

    @cb.on_end
    def measure(self):
        self.answer = self.waiting.mean_level()


class Group(cb.Model):
    tasks: cb.Store[int]
    waiting: cb.Container


class Shop(cb.Model):
    groups: list[Group]
    started: int = 0
    answer: cb.Output[float]

    def __init__(self):
        super().__init__()
        self.groups = [Group() for _ in MACHINES]

    @cb.process
    def arrivals(self):
        while True:
            u = cb.random.uniform()
            task = 5 * (u > 0.3) + 4 * (u > 0.8)
            self.groups[GROUP[task]].tasks.put(task)
            self.groups[GROUP[task]].waiting.put(1)
            cb.hold(cb.random.exponential(JOB_GAP))

    @cb.process(copies=sum(MACHINES))
    def machine(self):
        group = self.groups[GROUP_OF_MACHINE[self.started]]
        self.started += 1
        while True:
            task = group.tasks.get()
            group.waiting.get(1)
            cb.hold(cb.random.exponential(MEAN[task] / 2) + cb.random.exponential(MEAN[task] / 2))
            if GROUP[task + 1] >= 0:
                self.groups[GROUP[task + 1]].tasks.put(task + 1)
                self.groups[GROUP[task + 1]].waiting.put(1)

    @cb.on_end
    def measure(self):
        self.answer = 0.0
        for group in range(5):
            self.answer += self.groups[group].waiting.mean_level()


class TwoStations(cb.Model):
    waiting: cb.Store[float]
    buffer: cb.Store[float] = cb.Store(capacity=BUFFER)
    times: cb.Dataset
    answer: cb.Output[float]

    @cb.process
    def arrivals(self):
        while True:
            cb.hold(cb.random.exponential(PART_GAP))
            self.waiting.put(cb.now())

    @cb.process
    def first(self):
        while True:
            born = self.waiting.get()
            cb.hold(cb.random.exponential(WORK_TIME))
            self.buffer.put(born)

    @cb.process
    def second(self):
        while True:
            born = self.buffer.get()
            cb.hold(cb.random.exponential(WORK_TIME))
            self.times.record(cb.now() - born)

    @cb.on_end
    def measure(self):
        self.answer = self.times.sample_mean()


class Emergency(cb.Model):
    """A patient who has given up is dropped only when a nurse looks for one, which saves cimba an event."""

    work: cb.Container
    door: cb.Store[float]
    urgent: cb.Store[float]
    others: cb.Store[float]
    deadlines: cb.Store[float]
    at_the_door: int = 0
    urgent_waiting: int = 0
    started: int = 0
    times: cb.Dataset
    answer: cb.Output[float]

    @cb.process
    def arrivals(self):
        while True:
            gap = cb.random.exponential(1 / BUSIEST)
            while cb.random.uniform() * BUSIEST > RATES[int((cb.now() + gap) / 60) % 24]:
                gap += cb.random.exponential(1 / BUSIEST)
            cb.hold(gap)
            self.door.put(cb.now())
            self.at_the_door += 1
            self.work.put(1)

    @cb.process(copies=max(NURSES))
    def nurse(self):
        number = self.started
        self.started += 1
        while True:
            self.work.get(1)
            if number >= NURSES[int(cb.now() / SHIFT) % 3]:
                self.work.put(1)
                cb.hold(SHIFT - cb.now() % SHIFT)
            elif self.at_the_door and not self.urgent_waiting:
                self.at_the_door -= 1
                born = self.door.get()
                cb.hold(3 + 4 * cb.random.uniform())
                if cb.random.uniform() < SHARE_URGENT:
                    self.urgent.put(born)
                    self.urgent_waiting += 1
                else:
                    self.others.put(born)
                    self.deadlines.put(cb.now() + cb.random.exponential(MEAN_PATIENCE))
                self.work.put(1)
            else:
                is_urgent = self.urgent_waiting > 0
                self.urgent_waiting -= is_urgent
                born = self.urgent.get() if is_urgent else self.others.get()
                if is_urgent or self.deadlines.get() > cb.now():
                    cb.hold(cb.random.exponential(MEAN_TREATMENT))
                    self.times.record(cb.now() - born)

    @cb.on_end
    def measure(self):
        self.answer = self.times.sample_mean()


def answer(model, until):
    experiment = cb.Experiment(model, window=cb.Window(duration=until), seed=1)
    return float(experiment.run(workers=1, on_failure="raise")[model].answer.values.ravel()[0])


def mm1(until):
    return answer(Queue(), until)


def jobshop(until):
    return answer(Shop(), until)


def line(until):
    return answer(TwoStations(), until)


def emergency(until):
    return answer(Emergency(), until)
