"""The layout of a .MOD file: four sections of numbered blocks, each made of `Key: value` lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from deskit.formats.sigma.outline import (
    BLANK,
    EdgeOutline,
    Outline,
    Text,
    VariableOutline,
    VertexOutline,
    check_length,
)
from deskit.kernel.errors import ModelError, shortened, suggestion

_SECTIONS = ("MODEL DEFAULTS", "STATE VARIABLES", "VERTICES", "EDGES")
_HEADING = re.compile(r"(State Variable|Vertex|Graphics Edge|Sub-Edge) ?# ?[0-9]+", re.IGNORECASE)
_STOP_EVENT = re.compile(r"(.*)\( ?([^ ()]+) iterations? ?\)")
_COORDINATE = r"(-?[0-9]{1,3}(?:\.[0-9]*)?)"
_LOCATION = re.compile(rf"X: ?{_COORDINATE} ?; ?Y: ?{_COORDINATE} ?(;|$)", re.IGNORECASE)
_PIXELS_IN_A_UNIT = 150
# These say how SIGMA draws a model and where it writes, and have no effect on a run.
_DISPLAY_KEYS = {
    "output file", "output plot style", "run mode", "trace events", "hide edges", "bitmap(inactive)",
    "bitmap(active)", "use flowchart shapes", "use opaque bitmaps", "location", "local trace",
    "trace location",
}  # fmt: skip


@dataclass
class _Block:
    kind: str
    heading: Text
    fields: dict[str, Text] = field(default_factory=dict)

    def take(self, key: str) -> Text:
        if key.lower() not in self.fields:
            raise ModelError(f"line {self.heading.line}: {self.heading.text} has no line `{key}:`.")
        return self.fields.pop(key.lower())

    def optional(self, key: str) -> Text:
        return self.fields.pop(key.lower(), self.heading._replace(text=""))

    def choice(self, key: str, *choices: str) -> str:
        given = self.take(key)
        for choice in choices:
            if given.text.lower() == choice.lower():
                return choice
        hint = suggestion(given.text, choices)
        raise ModelError(f"line {given.line}: `{key}: {shortened(given.text)}` is not supported.{hint}")


def read_mod(text: str) -> Outline:
    lines = [Text(" ".join(line.split()), number) for number, line in enumerate(text.split("\n"), start=1)]
    present = {line.text.upper() for line in lines}
    for section in _SECTIONS:
        if section not in present:
            raise ModelError(f"there is no {section} section, so this is not the whole of a SIGMA model.")
    outline = Outline()
    for block in _blocks(lines):
        _read_block(block, outline)
        for key, value in block.fields.items():
            if key not in _DISPLAY_KEYS:
                outline.remark(value, f"`{shortened(key)}:` is not known, and is ignored.")
    return outline


def _blocks(lines: list[Text]) -> Iterator[_Block]:
    block, key = _Block("", BLANK), ""
    for line in lines:
        check_length(len(line.text), line.line)
        if not line.text.strip("-"):
            key = ""
        elif (heading := _HEADING.fullmatch(line.text)) or line.text.upper() in _SECTIONS:
            yield block
            block, key = _Block((heading[1] if heading else line.text).lower(), line), ""
        elif ":" in line.text and block.kind:
            written, _, value = line.text.partition(":")
            key = written.strip().lower()
            if key in block.fields:
                raise ModelError(f"line {line.line}: {block.heading.text} has `{shortened(written)}:` twice.")
            block.fields[key] = Text(value.strip(), line.line)
        elif key.endswith("description"):
            earlier = block.fields[key]
            check_length(len(earlier.text), earlier.line)
            block.fields[key] = earlier._replace(text=f"{earlier.text} {line.text}")
        else:
            raise ModelError(f"line {line.line}: `{shortened(line.text)}` is not part of a SIGMA model.")
    yield block


def _read_block(block: _Block, outline: Outline) -> None:
    if block.kind == "model defaults":
        _read_defaults(block, outline)
    elif block.kind == "state variable":
        is_real = block.choice("Type", "INTEGER", "REAL") == "REAL"
        note = block.optional("Description").text
        outline.variables.append(VariableOutline(block.take("Name"), block.take("Size"), is_real, note))
    elif block.kind == "vertex":
        name, note = block.take("Name"), block.optional("Description").text
        parameters, changes = block.take("Parameter(s)"), block.take("State Changes")
        position = _position(block.optional("Location"), outline)
        outline.events.append(VertexOutline(name, parameters, note, [changes], position))
    elif block.kind == "sub-edge" or (block.kind == "graphics edge" and block.fields):
        keys = ("Origin", "Destination", "Condition", "Delay", "Priority", "Attributes")
        source, target, condition, delay, priority, arguments = map(block.take, keys)
        cancels = block.choice("Type", "Scheduling", "Cancelling", "Canceling") != "Scheduling"
        note = block.optional("Description").text
        outline.arrows.append(
            EdgeOutline(source, target, condition, delay, priority, arguments, cancels, note)
        )
    elif block.fields:
        first = next(iter(block.fields.values()))
        raise ModelError(f"line {first.line}: a numbered heading, such as `Vertex #1`, is missing above it.")


def _position(location: Text, outline: Outline) -> tuple[int, int] | None:
    """SIGMA's y axis points up, and deskit's points down."""
    if found := _LOCATION.match(location.text.replace(",", ".")):
        return round(float(found[1]) * _PIXELS_IN_A_UNIT), round(-float(found[2]) * _PIXELS_IN_A_UNIT)
    if location.text:
        outline.remark(location, f"the location `{shortened(location.text)}` cannot be read, and is ignored.")
    return None


def _read_defaults(block: _Block, outline: Outline) -> None:
    outline.name = re.sub(r"(?i)\.mod$", "", block.optional("Model Name").text)
    outline.description = block.optional("Model Description").text
    outline.traced = block.optional("Trace Vars")
    outline.seed = block.take("Random Number Seed")
    outline.initial_values = block.optional("Initial Values")
    if block.choice("Ending Condition", "STOP_ON_TIME", "STOP_ON_EVENT") == "STOP_ON_TIME":
        outline.stop_at = block.take("Ending Time")
        return
    event = block.take("Event")
    parts = _STOP_EVENT.fullmatch(event.text)
    if not parts or not parts[1].strip():
        raise ModelError(f"line {event.line}: write the event and its count, as in `END (1 iterations)`.")
    outline.stop_event, outline.stop_at = Text(parts[1].strip(), event.line), Text(parts[2], event.line)
