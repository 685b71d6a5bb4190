"""Containers, every kind of store, and subclasses of SimPy's classes."""

import random
from collections import namedtuple

import simpy

Van = namedtuple("Van", "plate size")


class CountingEnvironment(simpy.Environment):
    steps = 0

    def step(self):
        super().step()
        self.steps += 1


class LoggedResource(simpy.Resource):
    def request(self):
        print("request with a queue of", len(self.queue))
        return super().request()


class Nap(simpy.Timeout):
    pass


def driver(env, number, size):
    van = yield vans.get(lambda van: van.size >= size)
    request = pumps[number % 2].request()
    yield request
    yield tank.get(30)
    yield Nap(env, random.uniform(1, 3))
    yield pumps[number % 2].release(request)
    yield parcels.put(f"parcel {number}")
    yield jobs.put(simpy.PriorityItem(-number, number))
    yield vans.put(van)
    totals["trips"] += 1


def tanker(env):
    for _ in range(3):
        yield env.timeout(4)
        yield tank.put(50)


def clerk(env):
    for _ in range(5):
        yield env.timeout(3)
        print(env.now, (yield parcels.get()), (yield jobs.get()).item, tank.level)


random.seed(2)
env = CountingEnvironment(initial_time=100)
tank = simpy.Container(env, capacity=100, init=40)
vans, parcels, jobs = simpy.FilterStore(env), simpy.Store(env, capacity=1), simpy.PriorityStore(env)
vans.items += [Van("A", 1), Van("B", 3)]
pumps = [LoggedResource(env), LoggedResource(env)]
totals = {"trips": 0}
for number in range(5):
    env.process(driver(env, number, number % 3))
env.process(tanker(env))
env.process(clerk(env))
env.run()
print(env.now, env.steps, totals, random.random())
