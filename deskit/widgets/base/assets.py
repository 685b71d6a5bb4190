"""The scripts and styles that are sent to the browser with a widget."""

import re
from pathlib import Path

from deskit.views.static_output import STYLES

STATIC = Path(__file__).parents[1] / "static"

_IMPORT = re.compile(r'^import .* from "(\.[^"]+)";\n', re.MULTILINE)


def script(entry: Path) -> str:
    """Return a module joined to those that it imports, since anywidget takes a single text.

    The modules then share one scope, so their top-level names must differ.
    """
    texts: dict[Path, str] = {}

    def include(path: Path) -> None:
        if path not in texts:
            text = path.read_text(encoding="utf-8")
            for imported in _IMPORT.findall(text):
                include((path.parent / imported).resolve())
            texts[path] = _IMPORT.sub("", text)

    include(entry)
    return "\n".join(texts.values())


def styles(*names: str) -> str:
    """Return the styles that all panels share, followed by those in the named files."""
    files = (STATIC / name for name in ("theme.css", *names))
    return "".join([*STYLES.values(), *(file.read_text(encoding="utf-8") for file in files)])
