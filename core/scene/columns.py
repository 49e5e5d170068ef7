"""Choosing labels and features by name, in a scene."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..base.names import find_names
from .scene import Scene
from .slide import Slide
from .structure import delete_label, keep_features
from .validation import validated


def choose_columns(scene: Scene, labels: Sequence[str] | None = None, features: Sequence[str] | None = None) -> Scene:
    """The scene with only these labels and features."""
    if labels or features:  # they make other planes
        scene = replace(scene, slide=Slide())
    if features:
        scene = keep_features(scene, find_names([feature.name for feature in scene.features], features, "feature"))
    if labels:
        kept = find_names([label.name for label in scene.labels], labels, "label")
        for label in reversed(range(len(scene.labels))):
            scene = scene if label in kept else delete_label(scene, label)
    return validated(scene)
