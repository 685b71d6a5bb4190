"""Finding a student's written answers in a saved notebook. No code is run for them."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from deskit.grading.authoring.loaded_exercise import LoadedExercise
from deskit.grading.authoring.marks import Mark
from deskit.grading.authoring.notebooks import (
    HIDDEN,
    SOLUTION,
    WRITE_HERE,
    Cell,
    Notebook,
    answer_heading,
    without_written_heading,
)
from deskit.grading.authoring.questions import Task
from deskit.grading.authoring.variants import filled_in
from deskit.grading.marking.marksheets import Block, WrittenAnswer

_LARGEST_BLOCK = 5_000_000
_LONGEST_OUTPUT = 5000
_IMAGES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".svg": "image/svg+xml",
}
_DOCUMENTS = (".pdf", ".docx", ".doc", ".odt", ".md", ".html")
_LINKED_IMAGE = re.compile(r"""!\[[^\]\n]{0,200}\]\(<?([^)>"\n]{1,300})|<img [^>]{0,200}?src=["']([^"']+)""")


def given_lines(exercise: LoadedExercise) -> set[str]:
    """Every line that came with the exercise, without its outer spaces."""
    sources = (SOLUTION.sub("", HIDDEN.sub("", cell.source)) for cell in exercise.notebook.all_cells)
    lines = {line.strip() for source in sources for line in source.splitlines()}
    # The blanks are filled in, in all but the given code.
    filled = {_filled_in(line, exercise) for line in lines}
    return lines | filled | {"", WRITE_HERE, "# Write your answer here.", "pass  # Write your answer here."}


def question_text(exercise: LoadedExercise, number: str) -> tuple[str, str]:
    """The task as it is put in the master, and the master's model answer."""
    cells = exercise.notebook.all_cells
    at = next((at for at, cell in enumerate(cells) if cell.answers == number), 0)
    prompt = cells[at - 1].source if at and not cells[at - 1].is_code else ""
    blocks = (
        found[0] for cell in cells if cell.answers == number for found in SOLUTION.finditer(cell.source)
    )
    prompt = prompt.partition("<details")[0].strip()  # the hints
    model_answer = "\n".join(line for block in blocks for line in block.splitlines()[1:-1])
    return _filled_in(prompt, exercise), _filled_in(model_answer, exercise)


def _filled_in(text: str, exercise: LoadedExercise) -> str:
    try:
        return filled_in(text, exercise.exercise.numbers)
    except ValueError:  # doubled braces in code are no blank
        return text


def read_written(
    task: Task, notebook: Notebook, exercise: LoadedExercise, files: Mapping[str, Path]
) -> tuple[WrittenAnswer, Mark]:
    """`files` are the student's own, by their paths from the notebook. Only a sure blank gets its 0 here."""
    given = given_lines(exercise)
    cells = notebook.all_cells
    own = {at for at, cell in enumerate(cells) if _is_the_students(cell, given)}
    stretches = {t.number: _stretch(cells, t.number, own) for t in exercise.tasks.values() if t.is_written}
    blocks = [block for at in stretches[task.number] if at in own for block in _blocks(cells[at], files)]
    remark = ""
    if not blocks:
        stray = sorted(at for at in own.difference(*stretches.values()) if not cells[at].is_code)
        blocks = [block for at in stray for block in _blocks(cells[at], files)]
        documents = [name for name in files if name.lower().endswith(_DOCUMENTS)]
        blocks += [Block("output", f"Also handed in: {name}") for name in documents]
        remark = "Nothing is in the place for this answer. What is written elsewhere is shown instead."
    answer = WrittenAnswer(blocks, dict(task.rubric), *question_text(exercise, task.number))
    return answer, Mark(
        task.number, task.title, task.points, None, [], remark
    ) if blocks else task.unanswered()


def _is_the_students(cell: Cell, given: set[str]) -> bool:
    lines = without_written_heading(cell.source).splitlines()
    return any(line.strip() not in given for line in lines)


def _stretch(cells: list[Cell], number: str, own: set[int]) -> range:
    """The cells from a question's answer cell to its check, with the student's own on either side."""
    places = [at for at, cell in enumerate(cells) if cell.answers == number or number in cell.checks]
    if not places:
        return range(0)

    def is_loose(at: int) -> bool:
        return (
            0 <= at < len(cells)
            and not (cells[at].answers or cells[at].checks)
            and (at in own or not cells[at].source.strip())
        )

    start, end = places[0], places[-1] + 1
    while is_loose(start - 1):
        start -= 1
    while is_loose(end):
        end += 1
    return range(start, end)


def _blocks(cell: Cell, files: Mapping[str, Path]) -> Iterator[Block]:
    text = without_written_heading(cell.source).replace(WRITE_HERE, "")
    text = text.removeprefix(answer_heading(cell.answers) if cell.answers else "").strip()
    if text:
        yield Block("code" if cell.is_code else "text", text[:_LARGEST_BLOCK])
    try:
        yield from _stored_blocks(cell.stored)
    except (TypeError, AttributeError):
        yield Block("output", "The cell's figures are damaged.")
    for link in () if cell.is_code else _LINKED_IMAGE.finditer(text):
        name = str(PurePosixPath(unquote((link[1] or link[2]).strip())))
        kind = _IMAGES.get(PurePosixPath(name).suffix.lower())
        if kind and name in files:
            yield _image(kind, b64encode(files[name].read_bytes()).decode())
        elif not name.startswith("attachment:"):
            yield Block("output", f"The picture {name} was not handed in.")


def _stored_blocks(stored: Any) -> Iterator[Block]:
    outputs = stored.get("outputs") or ()
    bundles = [output.get("data") or {"text/plain": output.get("text", "")} for output in outputs]
    for bundle in (*(stored.get("attachments") or {}).values(), *bundles):
        kind = next((kind for kind in _IMAGES.values() if kind in bundle), "")
        content = "".join(bundle.get(kind or "text/plain", ""))
        if kind == "image/svg+xml" and "<" in content:
            content = b64encode(content.encode(errors="replace")).decode()
        if kind:
            yield _image(kind, re.sub(r"[^A-Za-z0-9+/=]", "", content))
        elif content.strip():
            yield Block("output", content[:_LONGEST_OUTPUT].rstrip())


def _image(kind: str, encoded: str) -> Block:
    if len(encoded) > _LARGEST_BLOCK:
        return Block("output", "A picture here is too large to show. Open the notebook to see it.")
    return Block("image", f"data:{kind};base64,{encoded}")
