"""Choosing the scene for a model."""

from functools import lru_cache

from deskit.graphs.model import EventGraph
from deskit.language.model import BaseModel
from deskit.lines.model import Line
from deskit.views.graph.scene import GraphScene
from deskit.views.line.scene import LineScene
from deskit.views.scene import Scene

_WIDEST_IN_A_NARROW_SPACE = 620


@lru_cache(maxsize=16)
def scene_for(model: BaseModel, narrow: bool = False) -> Scene:
    if isinstance(model, Line):
        return LineScene(model)
    assert isinstance(model, EventGraph)
    scene = GraphScene(model)
    return GraphScene(model, brief=True) if narrow and scene.width > _WIDEST_IN_A_NARROW_SPACE else scene
