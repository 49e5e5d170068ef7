"""Classifuse: see how classifiers combine.

Every public name is here. Each is imported when first used, so importing the package costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "2.0.0"

if TYPE_CHECKING:
    from .app.explore import explore
    from .core import ClassifuseError, combine, decision_map, equilibrium, load_scene, save_scene
    from .core.estimators import (
        BuiltIn,
        ColumnsByName,
        ComplementaryClassifier,
        FusionClassifier,
        MethodClassifier,
        SharedStructureClassifier,
        SpecifiedClassifier,
        scene_estimator,
        scene_pipeline,
        training_rows,
    )
    from .core.evaluation import report
    from .core.evaluation.protocol import plan
    from .core.evaluation.ranking import rank
    from .core.evaluation.sweep import sweep
    from .core.export.notebook import plot
    from .core.models.plugins import register_classifier, register_rule
    from .core.models.specification import Choice, Specification, Threshold, View
    from .core.scene.file import decode_scene
    from .core.scene.scene import Scene

__all__ = [
    "BuiltIn",
    "Choice",
    "ClassifuseError",
    "ColumnsByName",
    "ComplementaryClassifier",
    "FusionClassifier",
    "MethodClassifier",
    "Scene",
    "SharedStructureClassifier",
    "Specification",
    "SpecifiedClassifier",
    "Threshold",
    "View",
    "__version__",
    "combine",
    "decision_map",
    "decode_scene",
    "equilibrium",
    "explore",
    "load_scene",
    "plan",
    "plot",
    "rank",
    "register_classifier",
    "register_rule",
    "report",
    "save_scene",
    "scene_estimator",
    "scene_pipeline",
    "sweep",
    "training_rows",
]

_NAMES_BY_MODULE = {
    ".app.explore": ("explore",),
    ".core.export.notebook": ("plot",),
    ".core": ("ClassifuseError", "combine", "decision_map", "equilibrium", "load_scene", "save_scene"),
    ".core.estimators": (
        "BuiltIn",
        "ColumnsByName",
        "ComplementaryClassifier",
        "FusionClassifier",
        "MethodClassifier",
        "SharedStructureClassifier",
        "SpecifiedClassifier",
        "scene_estimator",
        "scene_pipeline",
        "training_rows",
    ),
    ".core.evaluation.protocol": ("plan",),
    ".core.evaluation.ranking": ("rank",),
    ".core.evaluation.sweep": ("sweep",),
    ".core.models.plugins": ("register_classifier", "register_rule"),
    ".core.models.specification": ("Choice", "Specification", "Threshold", "View"),
    ".core.scene.file": ("decode_scene",),
    ".core.scene.scene": ("Scene",),
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name == "report":
            return import_module(".core.evaluation.report", __name__)
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return vars(import_module(module, __name__))[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
