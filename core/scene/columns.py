"""Choosing labels and features by name, in tables and scenes alike."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from ..errors import ClassifuseError
from ..params import look_up
from .scene import Scene
from .structure import delete_label, keep_features
from .validation import validated


def find_names(known: Sequence[str], wanted: Sequence[str] | str, what: str, patterns: bool = True) -> list[int]:
    """Positions of the wanted names, in any letter case. A name may be a pattern, such as fou_*."""
    found: list[int] = []
    for name in (each.strip() for each in ([wanted] if isinstance(wanted, str) else wanted)):
        folded = name.casefold()
        matches = [index for index, each in enumerate(known) if each == name] or [
            index for index, each in enumerate(known) if each.casefold() == folded
        ]
        if len(matches) > 1:
            raise ClassifuseError(f"“{name}” could mean " + " or ".join(f"“{known[i]}”" for i in matches) + ".")
        if patterns and not matches:
            matches = [index for index, each in enumerate(known) if fnmatchcase(each.casefold(), folded)]
        found += matches or [look_up({each: index for index, each in enumerate(known)}, name, what)]
    return list(dict.fromkeys(found))


def choose_columns(scene: Scene, labels: Sequence[str] | None = None, features: Sequence[str] | None = None) -> Scene:
    """The scene with only these labels and features."""
    if features:
        scene = keep_features(scene, find_names([each.name for each in scene.features], features, "feature"))
    if labels:
        kept = find_names([each.name for each in scene.labels], labels, "label")
        for label in reversed(range(len(scene.labels))):
            scene = scene if label in kept else delete_label(scene, label)
    return validated(scene)
