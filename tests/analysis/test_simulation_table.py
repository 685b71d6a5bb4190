"""The simulation table, against Rossetti's hand trace: arrivals at 3, 11, 13, 14, 17, 19, 21 and 27."""

import pytest

from deskit import Arrivals, Exit, Line, ModelError, Process, Queue, Script, load, run
from tests.helpers import graph, text_of, ticker

SERVICES = [4, 4, 4, 3, 2, 4, 3, 2]
GRAPH = load("mm1").with_streams(arrivals=Script([3, 8, 2, 1, 3, 2, 2, 6], then="never"), service=SERVICES)
LINE = Line(
    "Desk",
    [Arrivals(times=[3, 11, 13, 14, 17, 19, 21, 27]), Queue(), Process(time="exponential(1)"), Exit()],
    streams={"process": SERVICES},
    watch=["queue.count", "process.count"],
)


def by_heading(table, row):
    return dict(zip(table.columns, table.rows[row], strict=True))


def test_a_graph_has_a_row_for_each_step_from_before_the_first():
    table = run(GRAPH, until=31).simulation_table()
    assert table.rows[0][:7] == [0, 0, "", 0, 1, [], [("RUN", 0)]]
    assert by_heading(table, 9) == {
        "step": 9, "clock": 15, "event": "LEAVE", "Q": 2, "S": 1, "ARRIVED": [13, 14],
        "future events": [("START", 15), ("ENTER", 17)],
        "area of Q": 3, "area of S": 7, "count of wait": 2, "total of wait": 0,
    }  # fmt: skip
    assert (by_heading(table, -1)["area of Q"], by_heading(table, -1)["area of S"]) == (28, 31 - 24)


def test_a_line_lists_who_is_where():
    table = run(LINE, until=31).simulation_table(instants=True)
    assert table.frame()["clock"].tolist() == [0, 3, 7, 11, 13, 14, 15, 17, 19, 21, 22, 24, 27, 28, 31]
    row = by_heading(table, 8)
    assert (row["event"], row["in queue"], row["in process"]) == (
        "process.done(3), arrivals.arrive",
        [5, 6],
        [4],
    )
    assert row["future events"] == [("arrivals.arrive", 21), ("process.done(4)", 22)]
    last = by_heading(table, -1)
    assert (last["area of queue.count"], last["area of process.count"], last["total of queue.wait"]) == (
        28,
        24,
        28,
    )


def test_the_totals_run_on_to_the_end_and_start_after_the_warm_up():
    table = run(GRAPH, until=16, warmup=13.5).simulation_table(["clock", "event", "area of Q + 1 - S"])
    assert table.rows[-1] == [16, "end of run", 0.5 * 2 + 1 * 3 + 1 * 2]
    assert table.rows[5][2] == 0


def test_a_part_of_a_long_run_has_the_totals_of_all_before_it():
    result = run(ticker("N += 1; tally('x', 2)", {"N": 0}), steps=100_000)
    table = result.simulation_table(first=90_000)
    assert table.rows[0] == [
        90_000,
        89_999,
        "TICK",
        90_000,
        [("TICK", 90_000)],
        89_999 * 45_000,
        90_000,
        180_000,
    ]
    assert len(table.rows) == 51
    assert "Steps 90,000 to 90,050 of 100,000" in repr(table)


def test_what_is_left_out_is_named_and_can_be_asked_for():
    result = run(load("jobshop"), steps=20)
    assert (
        "Left out as scratch or too large: TASK, G, R, LAST, I, QUE, ROUTE, MTIME."
        in result.simulation_table().note
    )
    assert result.simulation_table(["I"]).rows[5] == [3]


@pytest.mark.parametrize(
    ("options", "words"),
    [({"columns": "future event"}, "Did you mean future events"), ({"first": 99}, "the run took 25"),
     ({"first": 5, "last": 4}, "The last step"), ({"columns": []}, "at least one")],
)  # fmt: skip
def test_a_bad_request_is_explained(options, words):
    with pytest.raises(ModelError, match=words):
        run(GRAPH).simulation_table(**options)


def test_names_stay_text_and_a_blank_table_gives_nothing_away():
    table = run(graph({"<b>$x$": "step = 7"}, state={"step": 0})).simulation_table()
    assert by_heading(table, 1)["step (variable)"] == 7
    assert "&lt;b&gt;$x$" in table._repr_html_()
    assert table.blank().rows[1] == [1, *[None] * 5]
    assert "7" not in repr(table.blank()) + text_of(table.blank()._repr_html_().partition("</style>")[2])


def test_banks_dump_trucks():
    times = {"loading": [10, 5, 5, 10, 15, 10, 10], "weighing": [12, 12, 12, 16, 12, 16]}
    result = run(load("dump_trucks").with_streams(times, travel=[60, 100, 40, 40, 80]), until=76)
    table = result.simulation_table(["clock", "area of L", "area of W"], instants=True)
    assert [row[0] for row in table.rows] == [0, 5, 10, 12, 20, 24, 25, 36, 52, 64, 72, 76]
    assert table.rows[-1] == [76, 49, 76]


def test_each_list_of_an_array_has_a_column_even_late_in_a_run():
    result = run(load("bank").with_settings(tellers=4), steps=800)
    row = by_heading(result.simulation_table(first=700), 20)
    assert [len(row[f"LINE[{k}]"]) for k in range(4)] == [n - 1 for n in row["N"]]
