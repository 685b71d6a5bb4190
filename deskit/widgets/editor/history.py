"""Undo and redo."""

from collections import deque

from deskit.widgets.editor.draft import Draft

_MOST_UNDONE = 500


class History:
    """A burst, such as the typing of one field, is undone as a whole."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.past: deque[Draft] = deque(maxlen=_MOST_UNDONE)
        self.future: list[Draft] = []
        self._burst: object = None

    def before(self, burst: object) -> Draft:
        """Return the draft as it was when this burst began."""
        return self.past[-1] if burst and burst == self._burst else self.draft

    def record(self, draft: Draft, burst: object = None) -> None:
        # Their text keeps 0 and 0.0 apart, which give a variable different types.
        if draft == self.draft and repr(draft) == repr(self.draft):
            return
        if not burst or burst != self._burst:
            self.past.append(self.draft)
        self.draft, self.future, self._burst = draft, [], burst

    def undo(self) -> None:
        if self.past:
            self.future.append(self.draft)
            self.draft, self._burst = self.past.pop(), None

    def redo(self) -> None:
        if self.future:
            self.past.append(self.draft)
            self.draft, self._burst = self.future.pop(), None
