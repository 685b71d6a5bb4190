"""The layout that courses teach: a Model runs its own environment, and a Trial loops over runs."""

import random

import simpy


class Settings:
    gap = 5
    visit = 6
    length = 60


class Patient:
    def __init__(self, number):
        self.id = number
        self.wait = 0


class Model:
    def __init__(self, run_number):
        self.env = simpy.Environment()
        self.nurse = simpy.Resource(self.env, capacity=1)
        self.run_number = run_number
        self.arrived = 0
        self.waits = []

    def arrivals(self):
        while True:
            self.arrived += 1
            self.env.process(self.attend(Patient(self.arrived)))
            yield self.env.timeout(random.expovariate(1 / Settings.gap))

    def attend(self, patient):
        came = self.env.now
        with self.nurse.request() as turn:
            yield turn
            patient.wait = self.env.now - came
            self.waits.append(patient.wait)
            print(f"Run {self.run_number}: patient {patient.id} waited {patient.wait:.2f}")
            yield self.env.timeout(random.expovariate(1 / Settings.visit))

    def run(self):
        self.env.process(self.arrivals())
        self.env.run(until=Settings.length)
        return sum(self.waits) / len(self.waits)


class Trial:
    def run_trial(self):
        return [Model(number).run() for number in (1, 2, 3)]


random.seed(3)
print(Trial().run_trial(), random.random())
