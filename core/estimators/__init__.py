"""scikit-learn estimators. They are thin layers over the code that the window uses."""

from .classifiers import (
    ComplementaryClassifier,
    FusionClassifier,
    MethodClassifier,
    SharedStructureClassifier,
    SpecifiedClassifier,
)
from .columns import ColumnsByName
from .from_scene import scene_estimator, scene_pipeline, training_rows
from .wrappers import BuiltIn

__all__ = [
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
]
