"""Ranked lists that span many blocks, against a plain Python list."""

from random import Random

import pytest

from deskit.language import blocks
from deskit.language.containers import Array
from deskit.language.lists import RankedList
from deskit.language.types import ArrayType, ListType


@pytest.fixture(autouse=True)
def short_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 2)


@pytest.mark.parametrize("seed", range(5))
def test_put_and_take_agree_with_a_stable_sort(seed):
    random, expected = Random(seed), []
    ranked = RankedList("L", ListType("ranked", ("due", "job"), (int, int)))
    for _ in range(600):
        if random.random() < 0.6 or not expected:
            ranked.put(*(entry := (random.randrange(10), random.randrange(20))))
            expected = sorted([*expected, entry], key=lambda entry: entry[0])
        elif random.random() < 0.5:
            assert ranked.take() == expected.pop(0)
        else:
            jobs = [job for _, job in expected]
            job = random.choice(jobs)
            assert ranked.count((1, job)) == jobs.count(job)
            assert ranked.take((1, job)) == expected.pop(jobs.index(job))
        if random.random() < 0.05:
            ranked.restore(ranked.save())
        assert (ranked.plain(), len(ranked)) == (expected, len(expected))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "orders", [["increasing"], ["decreasing"], ["fifo", "lifo", "increasing", "decreasing"]]
)
def test_stow_and_fetch_agree_with_a_list_for_each_group(orders, seed):
    random, groups = Random(seed), [[], [], []]
    ranked = RankedList("L", ListType("ranked", ("group", "a", "b"), (int, int, int)))
    array, ranks = Array("E", ArrayType(int, (2,)), [0, 0]), Array("R", ArrayType(int, (3,)), [1, 0, 1])
    for _ in range(600):
        group, entry = random.randrange(3), (random.randrange(8), random.randrange(8))
        members, (array[0], array[1]) = groups[group], entry
        if random.random() < 0.55:
            order = random.choice(orders)
            place, sign = (
                0 if order == "lifo" else len(members),
                {"increasing": 1, "decreasing": -1}.get(order, 0),
            )
            while place and sign * members[place - 1][ranks[group]] > sign * entry[ranks[group]]:
                place -= 1
            members.insert(place, entry)
            ranked.stow(group, array, order, ranks if sign else None)
        else:
            which = random.choice(["first", "last", "key"])
            places = [at for at, member in enumerate(members) if which != "key" or member[0] == entry[0]]
            assert ranked.fetch(group, array, which) == bool(places)
            assert tuple(array.cells) == (members.pop(places[-(which == "last")]) if places else entry)
        assert ranked.plain() == [(group, *member) for group in range(3) for member in groups[group]]
