import random
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import pytest

from deskit import library, load, run
from deskit.views.layout import Arrow, Box, lay_out
from deskit.views.layout.shapes import points_on
from deskit.views.scene import HALF_STAGE, STAGE
from deskit.views.scenes import scene_for
from deskit.views.text import text_width, wrapped
from tests.own_models import clinic, supermarket, tangle, transfer_line


def drawn(model):
    return ElementTree.fromstring(str(scene_for(model).picture(None, None)))


def random_graph(seed):
    chance = random.Random(seed)
    boxes = [Box(chance.randint(42, 150), chance.randint(42, 80), True) for _ in range(chance.randint(1, 20))]
    labels = [Box(chance.randint(20, 170), 13 * chance.randint(1, 4)) for _ in range(chance.randint(0, 40))]
    return boxes, [Arrow(*chance.choices(range(len(boxes)), k=2), label) for label in labels]


def is_inside(point, centre, box):
    across, down = (abs(p - c) / (size / 2 - 1) for p, c, size in zip(point, centre, box, strict=False))
    return across**2 + down**2 < 1 if box.is_ellipse else max(across, down) < 1


@pytest.mark.parametrize("seed", range(40))
def test_nothing_overlaps_and_no_arrow_crosses_a_label_or_a_box(seed):
    boxes, arrows = random_graph(seed)
    layout = lay_out(boxes, arrows, 900)
    things = [
        *zip(layout.centres, boxes, strict=True),
        *((r.label, a.label) for r, a in zip(layout.routes, arrows, strict=True)),
    ]
    for ((ax, ay), a), ((bx, by), b) in combinations(things, 2):
        assert abs(ax - bx) >= (a.width + b.width) / 2 or abs(ay - by) >= (a.height + b.height) / 2
    for route, arrow in zip(layout.routes, arrows, strict=True):
        points = list(points_on(route.curve, 12))
        assert all(0 <= x <= layout.width and 0 <= y <= layout.height for x, y in points)
        assert not any(is_inside(point, *thing) for thing in things for point in points)
        for point, end in ((route.curve[0], arrow.tail), (route.tip, arrow.head)):
            assert is_inside(
                point, layout.centres[end], Box(boxes[end].width + 4, boxes[end].height + 4, True)
            )


def test_a_long_chain_wraps_in_reading_order():
    layout = lay_out([Box(100, 40)] * 60, [Arrow(at, at + 1) for at in range(59)], 900)
    assert layout.width <= 900
    assert layout.centres == sorted(layout.centres, key=lambda centre: centre[::-1])


def test_positions_are_kept_and_the_rest_go_underneath():
    wash = load("carwash").replace(positions={"RUN": (0, 0), "ENTER": (0, 300), "START": (400, 300)})
    run_, enter, start, leave = (
        (float(e.get("cx")), float(e.get("cy"))) for e in drawn(wash).iter("ellipse")
    )
    assert (enter[0] - run_[0], enter[1] - run_[1], start[0] - enter[0]) == pytest.approx(
        (0, 300, 400), abs=0.01
    )
    assert leave[1] > start[1]
    assert scene_for(load("carwash")).size.height < 300


def test_boxes_at_nearly_one_position_are_drawn_apart():
    boxes = [Box(60, 40, position=point) for point in [(0, 0), (0, 0), (20, 0)]]
    for a, b in combinations(lay_out(boxes, [Arrow(0, 1), Arrow(0, 2)], 900).centres, 2):
        assert abs(a[0] - b[0]) >= 60 or abs(a[1] - b[1]) >= 40


@pytest.mark.parametrize(
    "model", [*map(load, library.names()), clinic(), supermarket(), transfer_line()], ids=lambda m: m.name
)
def test_a_model_needs_no_sideways_scrolling(model):
    assert scene_for(model).size.width <= STAGE.width + 5


def test_the_job_shop_and_a_short_line_are_seen_whole():
    assert scene_for(load("jobshop")).size.height <= STAGE.height
    width, height = scene_for(transfer_line(4), HALF_STAGE).size
    assert width <= HALF_STAGE.width and height <= HALF_STAGE.height


@pytest.mark.parametrize("model", [clinic(), tangle(15, 24)], ids=["clinic", "tangle"])
def test_names_and_conditions_are_written_in_full(model):
    written = [
        "".join(t.text for t in part.iter("text")).replace(" ", "") for part in drawn(model).findall("g")
    ]
    wanted = [*(edge.when for edge in model.edges), *(vertex.name for vertex in model.vertices)]
    assert all(text.replace(" ", "") in shown for text, shown in zip(wanted, written, strict=True))


@pytest.mark.parametrize("text", ["x" * 900, "待" * 90, " and ".join(["waiting_for_triage > 0"] * 30)])
def test_text_that_is_too_long_keeps_both_ends(text):
    lines = wrapped(f"A{text}Z", 100, 4)
    assert len(lines) == 4 and lines[0].startswith("A") and lines[-1].endswith("Z")
    assert max(map(text_width, lines)) <= 100 + text_width("… ")


def test_every_place_of_a_queue_is_drawn_or_none_is():
    def places(capacity):
        line = transfer_line(4).change_component("buffer_0", capacity=capacity)
        return sum(circle.get("class") == "place" for circle in drawn(line).iter("circle")) - 1

    assert [places(capacity) for capacity in (3, 8, 10, 40)] == [3, 8, 10, 0]


def test_the_gantt_chart_names_its_components():
    (legend,) = run(supermarket(), until=20).gantt().legends
    assert {"waiting_for_checkout", "self_service_checkout"} <= {
        text.get_text() for text in legend.get_texts()
    }


def test_a_question_loads_no_layout_and_no_compiled_package():
    program = "import sys, deskit; deskit.Question('?', answer=1); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {"deskit.views.layout.layered", "pandas", "scipy", "matplotlib"}
