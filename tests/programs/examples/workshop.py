"""Interrupts, conditions, priorities, pre-emption, `yield from`, failures and callbacks."""

import random

import simpy
from simpy.util import start_delayed


class Loud:
    """Watching must never call these, since each would change the run."""

    def __repr__(self):
        print("repr", random.random())
        return "loud"

    @property
    def name(self):
        print("name", random.random())


class Press:
    def __init__(self, env, name, fitter):
        self.env, self.name, self.made = env, name, 0
        self.working = env.process(self.work(fitter))
        env.process(self.wear())

    def work(self, fitter):
        while True:
            try:
                yield self.env.timeout(random.uniform(2, 4))
                self.made += 1
            except simpy.Interrupt as fault:
                print(self.env.now, self.name, fault.cause)
                yield from self.mend(fitter)

    def mend(self, fitter):
        with fitter.request(priority=1) as call:
            yield call
            yield self.env.timeout(2)

    def wear(self):
        for _ in range(2):
            yield self.env.timeout(random.uniform(7, 9))
            self.working.interrupt("jam")


def paperwork(env, fitter, noise):
    for _ in range(4):
        with fitter.request(priority=2) as turn:
            try:
                yield turn
                yield env.timeout(5)
            except simpy.Interrupt as stop:
                print(env.now, "put off since", stop.cause.usage_since)


def caller(env, number, desk):
    with desk.request(priority=-number) as turn:
        answered = yield turn | env.timeout(3)
        print(env.now, number, turn in answered)
        if turn in answered:
            yield env.timeout(1) & env.timeout(random.uniform(1, 3))
    return number


def risky(env):
    yield env.timeout(1)
    raise KeyError("lost")


def foreman(env):
    calls = [env.process(caller(env, number, desk)) for number in range(4)]
    print(list((yield env.any_of(calls)).values()), list((yield env.all_of(calls)).values()))
    try:
        yield env.process(risky(env))
    except KeyError as error:
        print("caught", error)
    bell.succeed("ring")
    alarm.fail(OSError("fire"))


def listener(env):
    print((yield bell))
    try:
        yield alarm
    except OSError:
        print(env.now, "left")


random.seed(1)
env = simpy.Environment()
fitter, desk = simpy.PreemptiveResource(env), simpy.PriorityResource(env)
bell, alarm = env.event(), env.event()
bell.callbacks.append(lambda event: print("callback", event.value))
presses = [Press(env, f"Press {number}", fitter) for number in (1, 2)]
env.process(paperwork(env, fitter, Loud()))
start_delayed(env, foreman(env), 2)
env.process(listener(env))
env.run(until=10)
print("break", [press.made for press in presses])
env.run(until=env.timeout(20))
print([press.made for press in presses], random.random())
