"""Classifuse without its window: the rules, the chain, scenes and decision maps.

The scikit-learn estimators are in `classifuse.core.estimators`.
"""

from .base.errors import ClassifuseError
from .fitting.sources import load_scene
from .models.complementary.equilibrium import equilibrium
from .models.fusion.combine import combine
from .regions.maps import decision_map
from .scene.file import save_scene

__all__ = ["ClassifuseError", "combine", "decision_map", "equilibrium", "load_scene", "save_scene"]
