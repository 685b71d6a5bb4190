import heapq
import statistics

import numpy as np
from pytest import approx
from scipy import stats

from deskit import Vertex, compare, confidence_interval, replicate
from tests.exercises.harness import assert_judged, master

ROUTES = [
    [(2, 0.5), (0, 0.6), (1, 0.85), (4, 0.5)],
    [(3, 1.1), (0, 0.8), (2, 0.75)],
    [(1, 1.2), (4, 0.25), (0, 0.7), (3, 0.9), (2, 1.0)],
]


def jobs_waiting(machines, hours, seed):
    """The job shop without deskit. Each task is booked, as it comes, on the machine that is free first."""
    generator = np.random.default_rng(seed)
    most = int(8 * hours)
    arrivals = np.cumsum([0, *generator.exponential(0.2, most - 1)]).tolist()
    kinds = generator.choice(3, most, p=[0.3, 0.5, 0.2]).tolist()
    sizes = generator.gamma(2, 0.5, (most, 5)).tolist()
    free, waited = [[0.0] * count for count in machines], 0.0
    future = [(time, job, 0) for job, time in enumerate(arrivals)]
    while future[0][0] < hours:
        time, job, stop = heapq.heappop(future)
        group, mean = ROUTES[kinds[job]][stop]
        start = max(time, free[group][0])
        end = start + mean * sizes[job][stop]
        heapq.heapreplace(free[group], end)
        waited += min(start, hours) - time
        if stop + 1 < len(ROUTES[kinds[job]]):
            heapq.heappush(future, (end, job, stop + 1))
    return waited / hours


def by_scipy(values, level=0.95):
    low, high = stats.ttest_1samp(values, 0).confidence_interval(level)
    return (low + high) / 2, (high - low) / 2


def test_11_an_interval_by_hand():
    def scaled(factor):
        return lambda values, level: (np.mean(values), by_scipy(values, level)[1] * factor(len(values)))

    wrong = [
        (
            lambda v, level: (np.mean(v), stats.norm.ppf((1 + level) / 2) * stats.sem(v)),
            "normal distribution",
        ),
        (lambda v, level: (np.mean(v), stats.t.ppf(level, len(v) - 1) * stats.sem(v)), "two tails"),
        (lambda v, level: (np.mean(v), stats.t.ppf((1 + level) / 2, len(v)) * stats.sem(v)), "and not n"),
        (lambda v, level: by_scipy(v), "not always 95%"),
        (scaled(lambda n: (1 - 1 / n) ** 0.5), "ddof=1"),
        (scaled(lambda n: n**0.5), "spread of single values"),
        (scaled(lambda n: 2), "whole width"),
        (lambda v, level: np.mean(v), "Return the mean and the half-width"),
    ]
    assert_judged(master("11"), 1, [by_scipy], wrong)
    assert by_scipy([1, 2, 3]) == approx((2, 2.484), abs=5e-4)


def test_11_how_many_runs():
    right = {"absolute": 90, "relative": 250, "half_width": 0.6}
    with_shrinking_t = {"absolute": 71, "relative": 191, "half_width": 0.52}
    wrong = [
        ({**right, "absolute": 30}, "square the ratio"),
        ({**right, "absolute": 80}, "how many more"),
        ({**right, "relative": 4000}, "5% of the mean"),
        ({**right, "half_width": 0.06}, "square root of 100"),
        ({**right, "relative": None}, "not filled this part in"),
    ]
    assert_judged(master("11"), 2, [right, with_shrinking_t], wrong)


def test_11_real_coverage():
    paper, right = master("11"), {}
    for name, truth in [("bills", 100), ("waits", 4)]:
        samples = np.array([paper.namespace[name](seed) for seed in range(10_000, 14_000)])
        assert samples.mean() == approx(truth, rel=0.05)
        right[name] = np.mean(stats.ttest_1samp(samples, truth, axis=1).pvalue > 0.05)
    wrong = [
        ({"bills": 0.95, "waits": 0.95}, "what the intervals promise"),
        ({**right, "waits": 1 - right["waits"]}, "share that miss"),
        ({**right, "bills": 0.75}, "what 1.96 gives"),
        ({**right, "bills": 83}, "not a percentage"),
        ({**right, "bills": 1.0}, "its own mean"),
    ]
    assert_judged(paper, 3, [right], wrong)


def test_11_know_when_to_stop():
    def rule(multiplier=lambda n: stats.t.ppf(0.975, n - 1), least=10, shift=0):
        def runs_needed(results, target):
            sizes = range(least, len(results) + 1)
            enough = (n for n in sizes if multiplier(n) * np.std(results[:n], ddof=1) <= target * n**0.5)
            return next((n + shift for n in enough), 0)

        return runs_needed

    def by_pilot(results, target):
        return np.ceil(10 * (by_scipy(results[:10])[1] / target) ** 2)

    wrong = [
        (rule(least=2), "agree by luck"),
        (rule(lambda n: 1.96), "uses 1.96"),
        (rule(lambda n: 1), "and not one"),
        (rule(lambda n: 2 * stats.t.ppf(0.975, n - 1)), "whole width"),
        (rule(shift=-1), "one out"),
        (by_pilot, "first 10 runs' spread"),
    ]
    assert_judged(master("11"), 4, [rule()], wrong)


def test_11_mend_the_report():
    def ends(mean, width):
        return mean - width, mean + width

    def by_days(days):
        return ends(*by_scipy([statistics.fmean(day) for day in days]))

    def pooled(days):
        return ends(*by_scipy(np.ravel(days)))

    wrong = [
        (pooled, "not separate observations"),
        (lambda days: ends(np.mean(days), 2.2 * np.mean(days, axis=1).std()), "too wide"),
        (lambda days: ends(np.mean(days), 1.96 * stats.sem(np.mean(days, axis=1))), "a little too narrow"),
        (lambda days: by_scipy(np.mean(days, axis=1)), "the low end"),
    ]
    assert_judged(master("11"), 5, [by_days], wrong)
    assert all(master("11").judge(5, pooled, seed).score == 0 for seed in range(3))


def test_13_a_paired_interval():
    def by_test(old, new, test=stats.ttest_rel):
        low, high = test(new, old).confidence_interval()
        return (low + high) / 2, (high - low) / 2

    wrong = [
        (lambda old, new: by_test(new, old), "other way round"),
        (lambda old, new: by_test(old, new, stats.ttest_ind), "as independent"),
        (lambda old, new: (by_test(old, new)[0], by_scipy(old)[1] + by_scipy(new)[1]), "adds the two"),
        (lambda old, new: by_test(sorted(old), sorted(new)), "breaks up the pairs"),
        (lambda old, new: (by_test(old, new)[0], 1.96 * stats.sem(np.subtract(new, old))), "not 1.96"),
    ]
    assert_judged(master("13"), 1, [by_test], wrong)
    assert by_test([10, 20, 30], [9, 18, 27]) == approx((-2, 2.484), abs=5e-4)


def test_13_read_the_results():
    right = {"level": 0.9875, "better": "d, a", "worthwhile": ["A"]}
    wrong = [
        ({**right, "level": 0.95}, "one interval alone"),
        ({**right, "level": 0.99}, "control has no interval"),
        ({**right, "better": "ABD"}, "covers zero"),
        ({**right, "better": "A"}, "small difference counts"),
        ({**right, "worthwhile": "AB"}, "do not show it"),
        ({**right, "worthwhile": "AD"}, "less than 2 minutes"),
    ]
    assert_judged(master("13"), 2, [right, {**right, "better": "A and D"}], wrong)


def test_13_keep_the_designs_in_step():
    paper = master("13")
    clinic, solution = paper.namespace["clinic"], paper.namespace["in_step"]

    def visits(delay):
        return clinic.change_edge("START", "LEAVE", delay=delay)

    def entering(changes):
        return solution.replace(vertices=[Vertex("ENTER", changes), *solution.vertices[1:]])

    draw = "exponential(12, stream='service')"
    a_stream_each = visits("exponential(12, stream=('service', WHO))")
    on_arrival = solution.vertex("ENTER").changes
    one_stream = entering(on_arrival.replace("'service'", "'arrivals'"))
    overwritten = clinic.add_variable("NEED", 0.0).change_edge("START", "LEAVE", delay="NEED")
    overwritten = overwritten.change_vertex(
        "ENTER", changes=f"NEED = {draw}\n{clinic.vertex('ENTER').changes}"
    )
    wrong = [
        (entering(f"IN += 1\nif Q < chairs:\n    Q += 1\n    put(LINE, IN, {draw})"), "Draw for everyone"),
        (overwritten, "next arrival overwrites it"),
        (visits("exponential(12, stream='arrivals')"), "a stream of their own"),
        (visits(12), "changes the clinic"),
        (paper.namespace["depot"], "Keep the setting `chairs`"),
        (entering(f"IN += 1; Q += 1; put(LINE, IN, {draw})"), "rule about the chairs"),
    ]
    assert_judged(paper, 3, [a_stream_each, one_stream], wrong)


def test_13_a_policy():
    def policy(point, top):
        return {"reorder_point": point, "order_up_to": top}

    wrong = [
        (policy(25, 120), "reorders too late"),
        (policy(70, 120), "still has plenty"),
        (policy(50, 90), "too small"),
        (policy(50, 175), "shelves cost too much"),
        (policy(120, 50), "two whole numbers"),
    ]
    assert_judged(master("13"), 4, [policy(40, 110), policy(60, 140)], wrong)
    assert master("13").judge(4, policy(70, 120)).score == 2


def test_13_the_cost_formula_agrees_with_the_depot():
    namespace = master("13").namespace
    for point, top in [(50, 117), (20, 60)]:
        depot = namespace["depot"].with_settings(reorder_point=point, order_up_to=top)
        costs = replicate(depot, 10, until=610, warmup=10, watch="COST", workers=1)["COST"]
        assert namespace["_monthly_costs"](top)[top - point] in confidence_interval(costs, 0.99)


def test_13_the_recorded_savings_are_those_of_a_separate_program():
    designs = np.array([4, 3, 5, 5, 1]) + np.eye(6, 5, dtype=int)
    runs = np.array([[jobs_waiting(design, 80, seed) for design in designs] for seed in range(4000, 4200)])
    for group, saved in enumerate(master("13").namespace["_JOBS_SAVED"]):
        assert saved in confidence_interval(runs[:, 5] - runs[:, group], 0.999)


def test_13_which_machine():
    def advice(gain, width, group=0):
        return {"group": group, "low": gain - width, "high": gain + width}

    paper = master("13")
    designs = [paper.namespace["designs"][name] for name in ("nothing", 0)]
    jobs = compare(designs, 200, until=80, seed=9, watch="sum(Q)", workers=1)[1]
    saved, width = -400 * jobs.mean, 400 * jobs.half_width
    wrong = [
        (advice(2400, 100, group=4), "earn its rent"),
        (advice(300, 100, group=1), "little line to remove"),
        (advice(saved, width), "Subtract the rent"),
        (advice(-jobs.mean, jobs.half_width), "in jobs"),
        (advice(500 - saved, width), "change in cost"),
        (advice(-saved - 500, width), "Change the sign of the difference"),
        (advice(saved - 500, 3 * width), "square-root rule"),
        (advice(saved - 500, -width), "`low` the smaller"),
    ]
    assert_judged(paper, 5, [advice(saved - 500, width)], wrong)
