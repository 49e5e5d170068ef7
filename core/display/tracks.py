"""Numeric settings as things to play. The window's player and an exported animation both run these."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec.structs import replace

from ..base.errors import ClassifuseError
from ..base.limits import FRAMES
from ..base.names import look_up
from ..base.params import Param
from ..evaluation.quantities import QUANTITIES, Quantity
from ..models.classifiers.catalogue import classifier_kind
from ..models.registry import method_of
from ..models.specification import WEIGHT, with_params
from ..scene.recipe import Recipe
from ..scene.recipes import uses_own_classifier
from ..scene.scene import Scene
from ..scene.structure import change_view
from ..scene.validation import validated
from .panels import shown_recipes

STEPS = 40
RUN_SECONDS = 5
ANIMATION_FORMATS = {".gif": "GIF animation", ".png": "Numbered PNG frames"}
REJECT = Param("reject", "Reject below", 0.0, "No class is given where none is this probable.", 0, 1, span=(0, 0.99))


@dataclass(frozen=True)
class Track:
    title: str
    span: tuple[float, float]  # the stretch that is played unless another is asked for
    scene_at: Callable[[Scene, float], Scene]
    whole: bool = False
    logarithmic: bool = False
    present: float | None = None  # the setting's value before anything is played
    name: str = ""  # its key in `tracks_of`, if it is one of those
    zero: str = ""  # what 0 means, when it is not a count
    limits: tuple[float, float] = (-1e100, 1e100)  # of the values that the setting takes

    def values(self, first: float, last: float) -> list[float]:
        """Round numbers from one value to another."""
        if self.logarithmic and min(first, last) > 0:
            values = [float(f"{value:.2g}") for value in np.geomspace(first, last, STEPS + 1)]
        else:
            step = abs(last - first) / STEPS or 1
            digits = -math.floor(math.log10(step) + 1e-9)  # a step of 0.0999… counts as 0.1
            values = (np.linspace(first, last, STEPS + 1).round(digits) + 0).tolist()  # adding 0 turns −0 into 0
        values[0], values[-1] = first, last
        inside = [min(max(value, min(first, last)), max(first, last)) for value in values]
        steps: list[float] = list(dict.fromkeys(map(round, inside) if self.whole else inside))
        return [*steps, 0] if self.zero and 0 not in steps else steps  # such a 0 stands for no limit

    def caption(self, value: float) -> str:
        return f"{self.title}: {self.zero.lower() if self.zero and not value else format(value, '.6g')}"

    def frames(self, scene: Scene, values: Sequence[float]) -> list[tuple[str, Scene]]:
        """Each value's caption and scene."""
        FRAMES.check(len(values))
        return [(self.caption(value), validated(self.scene_at(scene, value))) for value in values]


def param_track(param: Param, present: float | None, scene_at: Callable[[Scene, float], Scene]) -> Track:
    low, high = param.span or (max(param.low, 1) if param.zero else param.low, param.high)
    whole = isinstance(param.default, int)
    logarithmic = low > 0 and high >= 15 * low

    def checked_scene_at(scene: Scene, value: float) -> Scene:
        value = param.typed(value)
        param.checked(value)
        return scene_at(scene, value if whole else float(value))

    limits = param.low, min(param.high, 1e100)
    return Track(
        param.title, (low, high), checked_scene_at, whole, logarithmic, present, zero=param.zero, limits=limits
    )


def _quantity_track(quantity: Quantity, scene: Scene) -> Track:
    assert quantity.scene
    span = quantity.param.span or (quantity.values[0], quantity.values[-1])
    return param_track(dataclasses.replace(quantity.param, span=span), quantity.present(scene), quantity.scene)


def _with_param(part: str, param: Param, scene: Scene, value: float) -> Scene:
    """In every panel whose method or classifier, as `part` says, has that parameter."""

    def changed(recipe: Recipe) -> Recipe:
        if param not in _params(recipe)[part]:
            return recipe
        return replace(recipe, **{part: with_params(getattr(recipe, part), {param.name: value})})

    tiles = tuple(replace(tile, recipe=tile.recipe and changed(tile.recipe)) for tile in scene.tiles)
    rival = scene.rival and changed(scene.rival)
    return replace(scene, recipe=changed(scene.recipe), rival=rival, tiles=tiles if scene.comparing else scene.tiles)


def _params(recipe: Recipe) -> dict[str, tuple[Param, ...]]:
    return {"method": method_of(recipe.method).params, "classifier": classifier_kind(recipe.classifier).params}


def track_name(param: Param) -> str:
    return param.track or param.name


def tracks_of(scene: Scene) -> dict[str, Track]:
    """By name, what can be played in a scene without saying which blob, class or view is meant."""
    tracks = {}
    for recipe in reversed(shown_recipes(scene)):
        for part, params in _params(recipe).items():
            if part == "classifier" and not uses_own_classifier(scene, recipe):
                continue
            for param in params:
                if type(param.default) in (int, float) and not param.among:
                    present = getattr(recipe, part).params.get(param.name, param.default)
                    track = param_track(param, present, partial(_with_param, part, param))
                    if track_name(param) == "L":  # there are no more than the classes give
                        track = dataclasses.replace(track, span=(1, max(2, max(scene.sizes) - 1)), logarithmic=False)
                    tracks[track_name(param)] = track
    for name, quantity in QUANTITIES.items():
        if quantity.scene and quantity.applies(scene) and (scene.designed or not quantity.rows):
            tracks[name] = _quantity_track(quantity, scene)
    if len(scene.labels) == 1 and len(scene.views) > 1:
        view = scene.views[0]
        weight = dataclasses.replace(WEIGHT, title=f"Weight of {view.name}")
        tracks["weight"] = param_track(weight, view.weight, lambda s, value: change_view(s, view.id, weight=value))
    tracks["reject"] = param_track(REJECT, scene.reject, lambda scene, value: replace(scene, reject=value))
    return {name: dataclasses.replace(track, name=name) for name, track in tracks.items()}


def track_named(scene: Scene, name: str) -> Track:
    tracks = tracks_of(scene)
    if name in QUANTITIES and name not in tracks:
        raise ClassifuseError(f"This scene has no “{name}” to vary. It has {', '.join(tracks)}.")
    return look_up(tracks, name, "setting to vary")


def frame_seconds(n_frames: int) -> float:
    """A run takes about five seconds, but a few frames are not held for longer than the eye needs."""
    return min(max(RUN_SECONDS / n_frames, 0.04), 0.7)
