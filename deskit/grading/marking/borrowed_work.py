"""Flagging work that answers another student's variant. A flag is for the instructor, and changes no mark."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from math import isclose
from typing import Any

from deskit.grading.authoring.personal_copies import VariantList
from deskit.grading.marking.marksheets import Marksheet

_MOST_CHANCE_MATCHES = 3


def flag_borrowed_work(sheets: Sequence[Marksheet], variants: VariantList) -> None:
    right: defaultdict[tuple[str, str], list[tuple[int, Any]]] = defaultdict(list)
    for sheet in (sheet for sheet in sheets if sheet.variant):
        for mark in sheet.marks:
            texts = [sheet.solutions.get(mark.question)]
            if mark.score == mark.points:
                texts.append(sheet.answers.get(mark.question))
            right[sheet.exercise, mark.question] += [(sheet.variant, _data(t)) for t in set(texts) if t]
    for sheet in (sheet for sheet in sheets if sheet.marks):

        def whose(variant: int, exercise: str = sheet.exercise) -> str:
            return " and ".join(variants.holders_of(exercise, variant)) or "someone else"

        if sheet.stated_variant and sheet.stated_variant != sheet.variant:
            sheet.flags.append(f"It is the copy that was made for {whose(sheet.stated_variant)}.")
        elif sheet.variant and not sheet.stated_variant:
            sheet.flags.append("It is the standard copy, and was marked on this student's own numbers.")
        for variant, questions in _variants_answered(sheet, right).items():
            sheet.flags.append(
                f"Its answer to question {' and '.join(questions)} is wrong, "
                f"but fits the problem of {whose(variant)}."
            )


def _variants_answered(
    sheet: Marksheet, right: dict[tuple[str, str], list[tuple[int, Any]]]
) -> dict[int, list[str]]:
    """The other variants that the most of the wrong answers fit, unless so many do that it may be chance."""
    fits = defaultdict(list)
    for mark in sheet.marks:
        if mark.answered and mark.score != mark.points and mark.question in sheet.answers:
            answer = _data(sheet.answers[mark.question])
            matching = {
                variant for variant, other in right[sheet.exercise, mark.question] if _is_near(answer, other)
            }
            if sheet.variant not in matching:
                for variant in matching:
                    fits[variant].append(mark.question)
    most = max(map(len, fits.values()), default=0)
    best = {variant: questions for variant, questions in sorted(fits.items()) if len(questions) == most}
    return best if len(best) <= _MOST_CHANCE_MATCHES else {}


def _data(text: str) -> Any:
    """An answer as it crossed from the kernel, in which a model is text."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def _is_near(answer: Any, other: Any) -> bool:
    """A decimal may have been rounded to two places, or to three figures."""
    if isinstance(answer, dict) and isinstance(other, dict):
        return _is_near(list(answer.items()), list(other.items()))
    if isinstance(answer, list | tuple) and isinstance(other, list | tuple):
        return len(answer) == len(other) and all(map(_is_near, answer, other))
    if isinstance(answer, float) and isinstance(other, float) and not answer.is_integer():
        return isclose(answer, other, rel_tol=1e-3) or answer == round(other, 2)
    return bool(answer == other)
