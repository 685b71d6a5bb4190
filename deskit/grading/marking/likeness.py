"""Pairs of submissions whose answers are unusually alike. They are for a person to judge, and change no mark.

An answer is cut into overlapping runs of a few words or symbols. The lines that came with the exercise are
already gone, and a run that much of the class has is dropped, so what is left is what is unusual about it.
"""

import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import ceil
from typing import NamedTuple

from deskit.grading.gradebooks.names import words
from deskit.grading.marking.marksheets import Marksheet

_RUN_LENGTH = 5
_LEAST_SHARED_RUNS = 12
_LEAST_SHARE = 0.6
_MOST_HOLDERS = 10
_TOKEN = re.compile(r"#.*|\w+|\S")
_BOUND_NAME = re.compile(
    r"(?:^[ \t]*|\bfor |\bdef |\bas |\blambda )([\w, ]{1,200}?)(?:\(([\w, ]*)\))? ?(?:=(?!=)|in\b|:)",
    re.MULTILINE,
)

Run = tuple[str, ...]


class AlikePair(NamedTuple):
    exercise: str
    first: str
    second: str
    questions: list[str]
    share: float
    """Of the unusual runs in the shorter answers to those questions, the share that the other student has."""
    shared_runs: int


def alike_pairs(sheets: Sequence[Marksheet]) -> list[AlikePair]:
    """The pairs with the most in common come first."""
    answers: defaultdict[tuple[str, str], dict[str, set[Run]]] = defaultdict(dict)
    for sheet in sheets:
        for question, tokens in _token_lists(sheet):
            runs = zip(*(tokens[start:] for start in range(_RUN_LENGTH)), strict=False)
            answers[sheet.exercise, question].setdefault(sheet.student, set()).update(runs)
    found = defaultdict(list)
    for (exercise, question), by_student in answers.items():
        for first, second, shared, possible in _alike_answers(by_student):
            found[exercise, first, second].append((question, shared, possible))
    pairs = []
    for who, matches in found.items():
        questions, shares, possibles = zip(*matches, strict=True)
        pairs.append(AlikePair(*who, list(questions), sum(shares) / sum(possibles), sum(shares)))
    return sorted(pairs, key=lambda pair: (-pair.shared_runs, pair))


def _alike_answers(by_student: dict[str, set[Run]]) -> Iterator[tuple[str, str, int, int]]:
    holders = defaultdict(list)
    for student, runs in sorted(by_student.items()):
        for run in runs:
            holders[run].append(student)
    size = len(by_student)
    most = 2 if size < 6 else min(_MOST_HOLDERS, max(3, ceil(size / 5)))
    unusual = [students for students in holders.values() if len(students) <= most]
    counts = Counter(student for students in unusual for student in students)
    shared = Counter(pair for students in unusual for pair in combinations(students, 2))
    for (first, second), count in shared.items():
        possible = min(counts[first], counts[second])
        if count >= max(_LEAST_SHARED_RUNS, _LEAST_SHARE * possible):
            yield first, second, count, possible


def _token_lists(sheet: Marksheet) -> Iterator[tuple[str, list[str]]]:
    for question, code in sheet.code.items():
        yield question, _code_tokens(code)
    for question, answer in sheet.written.items():
        for block in answer.blocks:
            if block.kind in ("text", "code"):
                yield question, words(block.content) if block.kind == "text" else _code_tokens(block.content)


def _code_tokens(code: str) -> list[str]:
    """Renaming variables, changing quotes or spacing, and adding comments all leave these the same."""
    bound = {
        name for found in _BOUND_NAME.findall(code) for name in re.findall(r"[^\W\d]\w*", " ".join(found))
    }
    bound -= set(keyword.kwlist)
    tokens = _TOKEN.findall(code.replace("'", '"'))
    return ["name" if token in bound else token for token in tokens if not token.startswith("#")]
