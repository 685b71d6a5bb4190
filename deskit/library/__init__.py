"""Ready models, as TOML files in this folder."""

import os
from pathlib import Path
from typing import Any

from deskit.formats import sigma
from deskit.formats.files import FilePath, as_path
from deskit.formats.model_file import read_model
from deskit.kernel.errors import ModelError, suggestion

_FOLDER = Path(__file__).parent


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def load(name_or_path: FilePath) -> Any:
    """Return a model from the library or from a file.

    Args:
        name_or_path: A library model's name, such as "mm1" or "jobshop"; the path of a TOML file, of SIGMA's
            .MOD file or of a Model Library page; or the pasted text of such a page.

    Returns:
        An `EventGraph` or a `Line`.

    >>> from deskit import load
    >>> load("mm1").settings
    {'arrival_rate': 0.9, 'service_rate': 1.0}
    """
    if isinstance(name_or_path, str) and "\n" in name_or_path.strip():
        return sigma.read_pasted(name_or_path)
    if name_or_path in names():
        return read_model(_FOLDER / f"{name_or_path}.toml")
    path = as_path(name_or_path)
    if not os.path.lexists(path) and not path.suffix and len(path.parts) < 2:
        hint = suggestion(path.name, names()) or f" The library has {', '.join(names())}."
        raise ModelError(f"No library model or file is named {name_or_path}.{hint}")
    return sigma.read_sigma(path) if sigma.is_sigma(path) else read_model(path)
