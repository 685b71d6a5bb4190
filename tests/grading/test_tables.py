"""Marking a simulation table. Parcels arrive at 2, 5 and 6, and the first two need 5 and 4 minutes."""

from copy import deepcopy

import pandas as pd
import pytest

from deskit import load, run
from deskit.grading.authoring.answers import decode, encode
from deskit.grading.authoring.questions import Task

COLUMNS = ["clock", "event", "Q", "future events", "area of Q"]
TABLE = run(load("counter"), until=7).simulation_table(COLUMNS, instants=True)
STARTER = TABLE.blank().rows
BY_HAND = [
    [0, "RUN", 0, [("ENTER", 2)], 0],
    [2, "enter, start", 0, "(LEAVE, 7) (ENTER, 5)", 0],
    [5, "ENTER", "1", [(6, "ENTER"), (7.0, "LEAVE")], 0],
    [6, "Enter", 2, "LEAVE at 7; ENTER at 20", 1.004],
    [7, ["LEAVE", "START"], 1, {"LEAVE": 11, "ENTER": 20}, 3],
]


def marked(answer, table=TABLE, starter=STARTER):
    task = Task("1", "By hand", 20, "rows", "table", starter)
    task.check = lambda rows, check: check.table(rows, table, "The table", starter=starter)
    return task.judge(lambda: decode(encode(answer)), seed=1)


def changed(*cells):
    rows = deepcopy(BY_HAND)
    for row, column, value in cells:
        rows[row][column] = value
    return rows


@pytest.mark.parametrize(
    "answer",
    [BY_HAND, pd.DataFrame(BY_HAND, columns=COLUMNS), [dict(zip(COLUMNS, r, strict=True)) for r in BY_HAND]],
)
def test_a_right_table_passes_in_any_reasonable_form(answer):
    assert marked(answer).score == 20


@pytest.mark.parametrize(
    ("row", "column", "value"),
    [
        (1, 0, 2.1), (1, 1, "START, ENTER"), (1, 1, "ENTER"), (2, 1, "ARRIVE"), (2, 2, None),
        (2, 2, "1 or 2"),
        (2, 3, "ENTER 7, LEAVE 6"), (2, 3, [("ENTER", 6)]), (2, 3, "ENTER 6, ENTER 6"), (2, 3, [6, 7]),
        (2, 3, "ENTER 6, LEAVE 7, START 5"), (1, 4, ""), (4, 4, -3),
    ],
)  # fmt: skip
def test_one_wrong_cell_costs_its_share_and_is_named(row, column, value):
    mark = marked(changed((row, column, value)))
    assert mark.score == 19
    assert f"first wrong cell is in row {row + 1}, under `{COLUMNS[column]}`" in mark.failures[0].message


def test_only_the_first_is_named_and_its_value_is_not_given_away():
    mark = marked(changed((4, 3, "LEAVE 12, ENTER 20"), (4, 4, 9)))
    assert (mark.score, len(mark.failures)) == (18, 1)
    assert "`future events`" in mark.failures[0].message
    assert "11" not in mark.failures[0].message


def test_the_starter_earns_nothing_and_a_table_must_end_where_the_run_does():
    assert not marked(STARTER).answered
    assert marked([*STARTER[:-1], [0] + [None] * 4]).score == 0
    assert "stops after row 3" in marked(BY_HAND[:3]).failures[0].message
    assert "should end after row 5" in marked([*BY_HAND, BY_HAND[-1]]).failures[0].message
    assert "Row 1 must be a list of 5 cells" in marked([[0, "RUN"]]).failures[0].message


@pytest.mark.parametrize("name", ["line", "jobshop", "mm1"])
def test_every_models_own_table_passes(name):
    table = run(load(name), steps=45).simulation_table()
    assert marked(table.rows, table, None).score == 20


def test_arguments_may_be_left_out_but_not_be_wrong():
    table = run(load("line"), until=85).simulation_table("event")
    assert table.rows[2] == ["process.done(1)"]
    scores = [
        marked([*table.rows[:2], [event], *table.rows[3:]], table, None).score
        for event in ("process.done", "process.done(2)")
    ]
    assert scores[0] == 20 > scores[1]
