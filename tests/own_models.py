"""Models as a student might write them for a project: larger than the library's, and with long names."""

import random

from deskit import Arrivals, Edge, EventGraph, Exit, Line, Process, Queue, Vertex


def clinic():
    """15 vertices and 11 variables, with names that differ only at the end."""
    stages = {
        "PATIENT_REGISTRATION": ("patients_waiting_for_registration", "registration_clerks_available"),
        "NURSE_TRIAGE_ASSESSMENT": ("patients_waiting_for_triage", "triage_nurses_available"),
        "DOCTOR_CONSULTATION": ("patients_waiting_for_doctor", "doctors_available"),
        "RADIOLOGY_EXAMINATION": ("patients_waiting_for_radiology", "radiographers_available"),
    }
    vertices = [Vertex("CLINIC_OPENS"), Vertex("PATIENT_ARRIVES", "patients_arrived_in_total += 1")]
    edges = [
        Edge("CLINIC_OPENS", "PATIENT_ARRIVES"),
        Edge("PATIENT_ARRIVES", "PATIENT_ARRIVES", "exponential(5)"),
    ]
    before = "PATIENT_ARRIVES"
    for stage, (waiting, free) in stages.items():
        queue, start, end = (f"{stage}_{part}" for part in ("QUEUE", "START", "END"))
        vertices += [
            Vertex(queue, f"{waiting} += 1"),
            Vertex(start, f"{waiting} -= 1; {free} -= 1"),
            Vertex(end, f"{free} += 1"),
        ]
        edges += [
            Edge(before, queue),
            Edge(queue, start, when=f"{free} > 0", priority=1),
            Edge(start, end, f"uniform(2, 7, stream='{stage}')"),
            Edge(end, start, when=f"{waiting} > 0", priority=1),
        ]
        before = end
    vertices.append(
        Vertex("PATIENT_DISCHARGED", "patients_discharged_in_total += 1; time_of_last_discharge = clock")
    )
    state = {
        **{waiting: 0 for waiting, _ in stages.values()},
        **{free: 1 for _, free in stages.values()},
        "patients_arrived_in_total": 0,
        "patients_discharged_in_total": 0,
        "time_of_last_discharge": 0.0,
    }
    return EventGraph(
        "Outpatient clinic", None, state, vertices, [*edges, Edge(before, "PATIENT_DISCHARGED")]
    )


def tangle(vertices, extra_edges, seed=1):
    """A ring that the run goes round, and edges at random whose long conditions differ only at the end."""
    names, chance = [f"WORK_STATION_{number}_DONE" for number in range(vertices)], random.Random(seed)
    ring = [Edge(name, names[(at + 1) % vertices], 1) for at, name in enumerate(names)]
    condition = "items_in_progress > 100 and items_in_progress < {}"
    extra = [Edge(*chance.choices(names, k=2), 2, when=condition.format(n)) for n in range(extra_edges)]
    return EventGraph(
        "Tangle",
        None,
        {"items_in_progress": 0},
        [Vertex(n, "items_in_progress += 1") for n in names],
        ring + extra,
    )


def supermarket():
    lanes = [
        "express_checkout_lane",
        "regular_checkout_lane",
        "self_service_checkout",
        "customer_service_desk",
    ]
    return Line(
        "Supermarket",
        [
            Arrivals("customers_arriving", gaps=1),
            Queue("waiting_for_checkout", capacity=8, to=lanes),
            *(Process(lane, time=7, to="leaving_the_shop") for lane in lanes),
            Exit("leaving_the_shop"),
        ],
    )


def transfer_line(components=30):
    middle = [
        Process(f"machining_station_{at}", time=1.5) if at % 2 else Queue(f"buffer_{at}", capacity=3)
        for at in range(components - 2)
    ]
    return Line("Transfer line", [Arrivals("raw_material", gaps=2), *middle, Exit("finished_goods")])
