"""Drawing a model with the mouse."""

from deskit.widgets.editor.widget import Editor

__all__ = ["Editor"]
