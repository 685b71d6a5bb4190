"""Sending an editor what the browser would."""

from itertools import count

from tests.helpers import text_of

_visits = count()


def send(editor, action, **message):
    editor._try({"action": action, **message})
    return editor._outcome.error


def item(editor, title):
    draft = editor._controller.draft
    return next(each.id for each in draft.items if draft.title(each) == title)


def type_into(editor, title, field, *texts):
    """Each text is what the field holds after one more key."""
    name, visit = f"{item(editor, title)} {field}", next(_visits)
    for text in texts:
        send(editor, "type", name=name, text=text, visit=visit)


def words(editor, slot):
    return text_of(editor._frame["slots"][slot])


def flagged(editor):
    return {shape["title"]: shape["severity"] for shape in editor._frame["shapes"] if shape["severity"]}
