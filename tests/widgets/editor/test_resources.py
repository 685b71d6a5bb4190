from deskit import Arrivals, Editor, Exit, Line, Process, Queue, Resource
from tests.widgets.editor.harness import flagged, item, send, type_into, words


def clinic(staff, door, **more):
    parts = [
        Arrivals(gaps=1),
        Queue(patience=5, impatient_to=door),
        Process(time=2, needs={staff: 1}),
        Exit(),
        Exit(door),
    ]
    return Line("clinic", parts, resources=[Resource(staff, **more)], watch=f"{staff}.busy")


def test_a_resource_is_declared_edited_and_renamed_and_impatience_is_drawn():
    editor = Editor(clinic("nurse", "home"))
    assert [shape["title"] for shape in editor._frame["shapes"] if shape["isDashed"]] == [
        "Link queue -> home"
    ]
    send(editor, "delete", key=item(editor, "Resource nurse"))
    assert flagged(editor) == {"Process process": "problem"}
    send(editor, "select", key=item(editor, "Process process"))
    assert "Add resource nurse" in words(editor, "form")
    send(editor, "declare", key="resources nurse")
    type_into(editor, "Resource nurse", "units", "2")
    type_into(editor, "Resource nurse", "name", "doctor")
    type_into(editor, "Exit home", "name", "away")
    assert editor.model == clinic("doctor", "away", units=2)
