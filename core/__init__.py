"""Classifuse without its window: the rules, the chain, scenes and decision maps.

The scikit-learn estimators are in `classifuse.core.estimators`.
"""

from .complementary.equilibrium import equilibrium
from .errors import ClassifuseError
from .fusion.combine import combine
from .regions.maps import decision_map
from .scene.file import save_scene
from .sources import load_scene

__all__ = ["ClassifuseError", "combine", "decision_map", "equilibrium", "load_scene", "save_scene"]
