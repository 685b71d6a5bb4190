"""Choosing the scene for a model."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from deskit.language.model import BaseModel
from deskit.views.graph.scene import GraphScene
from deskit.views.line.scene import LineScene
from deskit.views.scene import STAGE, Scene, Size

_SCENES: dict[str, Callable[[Any, Size], Scene]] = {"event graph": GraphScene, "line": LineScene}


def scene_for(model: BaseModel, room: Size = STAGE) -> Scene:
    # Models that differ only in their positions are equal, so the cache is told the positions too.
    return _cached_scene(model, tuple(model.positions.items()), room)


@lru_cache(maxsize=16)
def _cached_scene(model: BaseModel, _positions: object, room: Size) -> Scene:
    return _SCENES[model.kind](model, room)
