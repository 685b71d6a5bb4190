"""A program's source, with a marker where each process waits and a tint on the lines that have just run."""

from collections import defaultdict
from functools import lru_cache
from pathlib import PurePath

from markupsafe import Markup

from deskit.programs.playback import Playback
from deskit.programs.source import Place, SourceFile
from deskit.views.markup import classes, joined, tag

# A longer file is shown only near its markers, so that a frame stays small.
_LONGEST_SHOWN_WHOLE, _LINES_AROUND = 400, 25
_NAMES_ON_A_LINE = 2


def source_listing(run: Playback) -> Markup:
    frame = run.frame
    waiting: defaultdict[Place, list[str]] = defaultdict(list)
    calling: set[Place] = set()
    # Those that have just run come first, so that they are among the few that are named.
    for process in sorted(run.tables.processes.values(), key=lambda process: process.step != run.steps):
        if process.places:
            waiting[process.places[-1]].append(process.name)
            calling.update(process.places[:-1])
    wrong = [mistake.place for mistake in frame.mistakes if mistake.place]
    own = [place for turn in frame.turns for place in turn.lines[-1:]]
    current = next(iter([*wrong, *own[-1:], *frame.lines[-1:]]), None) or next(iter(waiting), None)
    ran, marked = set(frame.lines), {*waiting, *calling, *frame.lines, *wrong}
    files = [
        source
        for source in list(run.record.sources.values())
        if source
        and source.lines
        and (source.name in run.record.files or any(p.file == source.name for p in marked))
    ]
    rows = []
    for source in files:
        if len(files) > 1:
            rows.append(tag("div", _title(source), cls="file"))
        for number in _lines_to_show(source, {place.line for place in marked if place.file == source.name}):
            place = Place(source.name, number)
            style = (
                classes(ran=place in ran, current=place == current, wrong=place in wrong)
                if place in marked
                else ""
            )
            marker = _marker(waiting[place]) if place in waiting else "yield from" if place in calling else ""
            rows.append(_row(place, source.lines[number - 1], style, marker) if number else tag("div", "⋮"))
    if not rows:
        return tag("p", "There is no source to show: no process has been started from a cell or a file.")
    return tag("div", joined(rows), cls="dk-source")


def _title(source: SourceFile) -> str:
    is_a_cell = source.namespace.get("__file__") != source.name
    return "A cell" if is_a_cell else PurePath(source.name).name


def _lines_to_show(source: SourceFile, marked: set[int]) -> list[int]:
    """Return the lines' numbers, with a 0 wherever some are left out."""
    count = len(source.lines)
    if count <= _LONGEST_SHOWN_WHOLE:
        return list(range(1, count + 1))
    near = {
        n
        for line in marked
        for n in range(max(1, line - _LINES_AROUND), min(count, line + _LINES_AROUND) + 1)
    }
    return [shown for n in sorted(near) for shown in ((n,) if n == 1 or n - 1 in near else (0, n))]


def _marker(names: list[str]) -> str:
    if len(names) <= _NAMES_ON_A_LINE:
        return ", ".join(names)
    return f"{names[0]} and {len(names) - 1:,} more"


@lru_cache(maxsize=4096)
def _row(place: Place, text: str, style: str, marker: str) -> Markup:
    number = tag("a", place.line, data_action="run_to_line", data_key=f"{place.line} of {place.file}")
    return tag("div", number, tag("span", text, tag("i", "◀ ", marker) if marker else ""), cls=style or None)
