"""Shared by the tests of each exercise."""

from functools import cache
from pathlib import Path

from deskit.grading.authoring.loaded_exercise import load_exercise

FOLDER = Path(__file__).parents[2] / "exercises"
MASTERS = sorted((FOLDER / "solutions").glob("*.ipynb"))


@cache
def master(number):
    """Its `namespace` holds the starters and the solutions."""
    return load_exercise(next(path for path in MASTERS if path.name.startswith(number)))


def assert_judged(exercise, question, right, wrong):
    """`wrong` pairs each answer with words that its feedback must have. No two get the same feedback."""
    task = exercise.tasks[str(question)]
    if task.kind in ("graph", "line"):
        assert len(wrong) >= 3
        assert any(answer != task.solution for answer in right)
    for answer in right:
        mark = exercise.judge(question, answer, seed=5)
        assert mark.score == mark.points, str(mark)
    feedback = set()
    for answer, words in wrong:
        mark = exercise.judge(question, answer, seed=5)
        # The student must see the fault too, and not only the marker.
        seen = [part for part in mark.failures if not part.hidden]
        assert mark.score < mark.points, f"{words}: {mark}"
        assert any(words in " ".join([part.message, *part.advice]) for part in seen), f"{words}: {mark}"
        feedback.add(str(mark))
    assert len(feedback) == len(wrong)
