"""Writing an exercise, checking an answer to it, and releasing it to students."""
