import random
import re
from pathlib import Path

import pytest

import deskit
from deskit import Arrivals, Edge, Editor, EventGraph, Exit, Line, ModelError, Process, Queue, Vertex, load
from deskit.widgets.editor.draft import from_text, to_text
from deskit.widgets.editor.kinds import NODES, tables_of, typed_parameters
from deskit.widgets.editor.values import text_of, value_of
from tests.widgets.editor.harness import flagged, item, send, type_into, words

LIBRARY = sorted(path.stem for path in (Path(deskit.__file__).parent / "library").glob("*.toml"))


def built(source):
    return eval(source, {name: getattr(deskit, name) for name in deskit.__all__})


def comes_out_unchanged(model):
    editor = Editor(model)
    assert editor.model is model
    send(editor, "move", places={1: [-300, 7]})
    assert editor.model == model == built(editor.source)
    assert next(iter(editor.model.positions.values())) == (-300, 7)
    assert Editor(drawing=to_text(editor._controller.draft, "")).model == model
    return editor


@pytest.mark.parametrize("name", LIBRARY)
def test_a_model_comes_out_unchanged_and_each_field_reads_back_as_it_is_shown(name):
    for each in comes_out_unchanged(load(name))._controller.draft.items:
        for field, parameter in typed_parameters(each.kind).items():
            if (value := each.fields.get(field)) is not None:
                read = value_of(text_of(value, parameter), parameter)
                assert repr(value) in (repr(read), repr([read]))


def test_sigmas_own_models_come_out_unchanged(shared):
    comes_out_unchanged(load(shared / "sigma" / "Gas_Station.mod"))


def test_each_problem_shows_on_its_part_in_the_constructors_words():
    editor = Editor(load("carwash"))
    type_into(editor, "Vertex LEAVE", "changes", "S++")
    type_into(editor, "Edge ENTER -> START", "when", "Z > 0")
    type_into(editor, "Edge START -> LEAVE", "cancel", "every match")
    assert flagged(editor) == dict.fromkeys(
        ["Vertex LEAVE", "Edge ENTER -> START", "Edge START -> LEAVE"], "problem"
    )
    with pytest.raises(ModelError) as typed:
        load("carwash").change_edge("ENTER", "START", when="Z > 0")
    assert str(typed.value) in repr(editor)
    type_into(editor, "Setting mean_wash", "value", "5,5")
    assert len(flagged(editor)) == 3
    assert "Setting mean_wash" in words(editor, "remarks")
    assert 'Vertex("LEAVE", "S++"' in editor.source
    assert 'cancel="all"' in editor.source
    with pytest.raises(ModelError, match="The drawing is not finished"):
        editor.model  # noqa: B018
    assert "not finished" in send(editor, "step")
    for _ in range(4):
        send(editor, "undo")
    assert editor.model == load("carwash")


def test_the_checkers_warnings_show_on_their_parts():
    editor = Editor(load("carwash"))
    send(editor, "add", kind="vertex", at=[0, 300])
    assert flagged(editor) == {"Vertex EVENT": "warning"}
    assert "EVENT can never occur" in words(editor, "form")


def test_a_component_with_no_link_does_not_lead_to_the_next_in_the_list():
    editor = Editor(Line("shop", [Arrivals(gaps=1), Queue(), Exit()]))
    send(editor, "delete", key=item(editor, "Link queue -> exit"))
    assert flagged(editor) == {"Queue queue": "problem"}
    assert "nothing can leave it" in send(editor, "join", key=3, target=2)
    send(editor, "join", key=2, target=3)
    assert "already leads" in send(editor, "join", key=2, target=3)
    assert editor.model.components[1] == Queue()


def test_a_name_changes_everywhere_and_captures_nothing_on_its_way():
    def model(name, first):
        changes = f"{name} += exponential(mean=2, stream='mean'); S = {name}  # mean"
        return EventGraph(
            "m",
            state={name: 0.0, "S": 0.0},
            vertices=[Vertex(first, changes, description="mean")],
            edges=[Edge(first, first, 1, when=f"{name}>S")],
            watch=name,
            notes={name: "mean"},
            stop={"vertex": first, "condition": f"{name} > 9"},
        )

    editor = Editor(model("mean", "A"))
    type_into(editor, "Variable mean", "name", "", "S", "SU")
    type_into(editor, "Variable SU", "name", "S")
    assert "already taken" in repr(editor)
    send(editor, "type", name="3 name", text="SUM", visit="later")
    type_into(editor, "Vertex A", "name", "", "GO")
    assert editor.model == model("SUM", "GO")


def test_a_components_figures_and_tallies_follow_its_name():
    def line(name):
        parts = [Arrivals(gaps=1), Queue(name), Process(time=f"1 + {name}.count * queue"), Exit()]
        return Line("shop", parts, attributes={"queue": 1}, watch=f"mean('{name}.wait')")

    editor = Editor(line("first"))
    type_into(editor, "Queue first", "name", "queue", "second")
    assert editor.model == line("second")


def test_copies_keep_the_edges_between_them_and_edges_can_be_reordered():
    editor = Editor(load("carwash"))
    send(editor, "copy", ids=[item(editor, "Vertex START"), item(editor, "Vertex LEAVE")])
    assert [edge.label for edge in editor.model.edges[5:]] == ["START2 -> LEAVE2", "LEAVE2 -> START2"]
    send(editor, "delete")
    assert editor.model == load("carwash")
    send(editor, "earlier", key=item(editor, "Edge ENTER -> START"))
    send(editor, "first", key=item(editor, "Vertex ENTER"))
    assert [edge.target for edge in editor.model.edges[1:3]] == ["START", "ENTER"]
    assert editor.model.vertices[0].name == "ENTER"


def test_condensing_starring_and_a_capacity_each_get_a_verdict_and_can_be_undone():
    wash = load("carwash")
    editor = Editor(wash)
    assert "has a delay" in send(editor, "condense", key=item(editor, "Vertex LEAVE"))
    send(editor, "condense", key=item(editor, "Vertex START"))
    assert "Condensed START: alike." in words(editor, "verdict")
    assert editor.model == wash.condense("START")
    send(editor, "undo")
    assert (editor.model, words(editor, "verdict")) == (wash, "")
    send(editor, "star", key=item(editor, "Edge LEAVE -> START"))
    send(editor, "accept")
    assert (editor.model, words(editor, "verdict")) == (wash.preempt("LEAVE", "START"), "")

    editor = Editor(load("line"))
    send(editor, "compare", key=item(editor, "Queue queue"), text="1")
    assert "capacity of queue to 1: different." in words(editor, "verdict")
    send(editor, "difference")
    assert repr(editor._inner).startswith("Side by side")


def test_stepping_uses_the_drawings_positions():
    editor = Editor(load("carwash"))
    send(editor, "move", places={1: [10, 400]})
    send(editor, "step")
    stepper = editor._inner
    assert stepper.model.positions["RUN"] == (10, 400)
    send(editor, "edit")
    assert (editor._inner, stepper.comm) == (None, None)


@pytest.mark.parametrize("kind", NODES)
def test_no_run_of_edits_breaks_the_editor_or_its_kept_drawing(kind):
    texts = [
        "",
        "Q",
        "1",
        "-1",
        "*",
        "[1, 2]",
        "[]",
        "{a: 1}",
        "(",
        "a, b",
        "inf",
        "'<i>\n",
        "if",
        "x.count",
        "{1}",
    ]
    chance, editor = random.Random(3), Editor()
    send(editor, "add", kind=next(iter(NODES[kind])), at=[0, 0])
    for _ in range(150):
        draft = editor._controller.draft
        one, nodes = chance.choice(draft.items), [node.id for node in draft.nodes] or [1]
        field = chance.choice([*typed_parameters(one.kind)] or [""])
        moves = [
            ("add", {"kind": chance.choice([*NODES[kind]]), "at": [chance.randrange(900), 50]}),
            ("join", {"key": chance.choice(nodes), "target": chance.choice(nodes)}),
            ("add_row", {"key": chance.choice(tables_of(draft.kind))}),
            *((action, {"key": one.id}) for action in ("select", "delete")),
            (chance.choice(["undo", "redo", "copy", "tidy"]), {}),
            *[("type", {"name": f"{one.id} {field}", "text": chance.choice(texts)})] * (6 if field else 0),
        ]
        action, message = chance.choice(moves)
        send(editor, action, **message)
        draft = editor._controller.draft
        assert from_text(to_text(draft, ""))[0] == draft
        compile(editor.source, "source", "eval")
        assert not any("<i>" in html for html in editor._frame["slots"].values())


def test_what_is_not_a_model_is_refused():
    with pytest.raises(ModelError, match=r'Editor\(load\("carwash"\)\)'):
        Editor("carwash")


def test_a_missing_name_is_declared_as_its_use_suggests():
    editor = Editor()
    send(editor, "add", kind="vertex", at=[0, 0])
    type_into(editor, "Vertex RUN", "changes", "A[K, min(0, 1)] = int(read(TIMES)); put(LINE, clock)")
    for _ in range(4):
        send(
            editor, "declare", key=re.search(r'"declare" data-key="(.*?)"', editor._frame["slots"]["form"])[1]
        )
    assert dict(editor.model.state) == {"A": "integers(10, 10)", "K": 0, "LINE": "fifo(value=float)"}
    assert list(editor.model.data) == ["TIMES"]
