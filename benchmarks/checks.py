"""How long a check in a notebook takes to answer: python -m benchmarks.checks [EXERCISE]...

Each question's visible checks judge its solution, which goes through all of them. The peer is a fixed piece
of plain Python, timed in the same run, which shows how quick the machine is.
"""

import sys
import time
from functools import partial
from pathlib import Path

from deskit.grading.authoring.exercise import STUDENTS_SEED
from deskit.grading.authoring.loaded_exercise import load_exercise

MASTERS = Path(__file__).parent.parent / "exercises" / "solutions"
TARGET_SECONDS = 5


def seconds(action) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def main(numbers: list[str]) -> None:
    times = {}
    for path in sorted(MASTERS.glob("*.ipynb")):
        if not numbers or path.name[:2] in numbers:
            for task in load_exercise(path).tasks.values():
                judge = partial(task.judge, lambda task=task: task.solution, STUDENTS_SEED)
                times[f"{path.stem}, question {task.number}"] = seconds(judge)
    peer = seconds(lambda: sum(number * number for number in range(10**7)))
    print(f"{len(times)} questions. The target is {TARGET_SECONDS} s. The peer takes {peer:.2f} s.")
    for name in sorted(times, key=times.get, reverse=True)[:5]:
        print(f"{times[name]:5.2f} s, {times[name] / peer:4.1f} times the peer: {name}")


if __name__ == "__main__":
    main(sys.argv[1:])
