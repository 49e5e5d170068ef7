"""Starting layouts. Curved shapes are chains of blobs, so their Bayes optimum is still known."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import structs

from ..base.blocks import Block
from ..base.names import look_up
from ..base.params import Param, resolve
from ..models.classifiers.catalogue import classifier_choice
from ..models.specification import View
from .contents import add_blobs, covariance_of
from .recipe import Recipe
from .recipes import default_method
from .scene import Blob, Scene
from .structure import make_labels, new_scene


@dataclass(frozen=True)
class Spot:
    classes: tuple[int, ...]
    place: complex
    along: complex = 0  # the direction and length of a stretch


@dataclass(frozen=True)
class Layout:
    title: str
    spots: Callable[..., Iterator[Spot]]
    own: tuple[Param, ...]
    spread: float = 0.3
    curved: bool = False  # opens with a classifier that can follow it

    @property
    def params(self) -> tuple[Param, ...]:
        spread = Param("spread", "Spread", self.spread, "The standard deviation of each blob.", 0.01, 5, slider=True)
        return (
            *self.own,
            spread,
            Param("samples", "Samples a class", 60, "For each class or pair.", 1, 100_000),
        )


def _turn(share: float) -> complex:
    return complex(math.cos(math.tau * share), math.sin(math.tau * share))


def _curve(classes: tuple[int, ...], path: Callable[[float], complex], pieces: int) -> Iterator[Spot]:
    for piece in range(pieces):
        start, middle, end = (path((piece + offset) / pieces) for offset in (0, 0.5, 1))
        yield Spot(classes, middle, (end - start) / 2.4)


def _grid(rows: int, columns: int, shear: float) -> Iterator[Spot]:
    for s, c in np.ndindex(rows, columns):
        across, up = s - (rows - 1) / 2, c - (columns - 1) / 2
        yield Spot((s, c), complex(across + shear * up, up))


def _clusters(rows: int, columns: int) -> Iterator[Spot]:
    for s, c in np.ndindex(rows, columns):
        yield Spot((s, c), 2j * _turn(c / columns) * max(1, columns / 5) + 0.6j * _turn(s / rows))


def _ring(classes: int) -> Iterator[Spot]:
    return (Spot((k,), 1j * _turn(k / classes) * max(1, classes / 5)) for k in range(classes))


def _xor() -> Iterator[Spot]:
    return (Spot((int(a == b),), complex(a, b)) for a in (-1, 1) for b in (-1, 1))


def _moons() -> Iterator[Spot]:
    yield from _curve((0,), lambda t: _turn(t / 2) - (0.5 + 0.25j), 6)
    yield from _curve((1,), lambda t: (0.5 + 0.25j) - _turn(t / 2), 6)


def _spirals(classes: int, turns: float) -> Iterator[Spot]:
    def arm(k: int) -> Callable[[float], complex]:
        return lambda t: (0.4 + 2 * t) * _turn(k / classes + turns * t)

    for k in range(classes):
        yield from _curve((k,), arm(k), math.ceil(10 * turns))


def _random(classes: int, second: int, seed: int) -> Iterator[Spot]:
    random = np.random.RandomState(seed)
    for cell in np.ndindex((classes, second) if second else (classes,)):
        yield Spot(cell, complex(*random.uniform(-2, 2, 2)))


_CLASSES = Param("classes", "Classes", 3, "How many classes.", 2, 40)
_ROWS = replace(_CLASSES, name="rows", title="Classes of s")
_COLUMNS = replace(_CLASSES, name="columns", title="Classes of c")
_SHEAR = Param("shear", "Shear", 0.6, "How far each row is pushed sideways.", -3, 3)
_TURNS = Param("turns", "Turns", 1.0, "How far each arm winds.", 0.25, 4)
_SECOND = Param("second", "Classes of a second label", 0, "Leave at None for one label.", 0, 40, zero="None")
_SEED = Param("seed", "Seed", 1, "Another number gives other centres.", 0, 9999)

LAYOUTS = {
    "grid": Layout("Grid (two labels)", _grid, (_ROWS, _COLUMNS, _SHEAR)),
    "clusters": Layout("Clusters (two labels)", _clusters, (_ROWS, _COLUMNS)),
    "ring": Layout("Ring", _ring, (replace(_CLASSES, default=5),)),
    "xor": Layout("XOR", _xor, (), 0.5, curved=True),
    "moons": Layout("Moons", _moons, (), 0.12, curved=True),
    "spirals": Layout("Spirals", _spirals, (replace(_CLASSES, default=2, high=8), _TURNS), 0.12, curved=True),
    "random": Layout("Random", _random, (_CLASSES, _SECOND, _SEED)),
}


def make_layout(name: str, given: Mapping[str, Any]) -> Scene:
    layout = look_up(LAYOUTS, name, "layout")
    values: dict[str, Any] = resolve(layout.params, given, name)
    spread, samples = values.pop("spread"), values.pop("samples")
    spots = list(layout.spots(**values))
    sizes = [int(size) + 1 for size in np.max([spot.classes for spot in spots], axis=0)]
    scene = new_scene(sizes[0])
    if len(sizes) == 2:
        labels = make_labels({"s": scene.labels[0].names, "c": [str(k + 1) for k in range(sizes[1])]})
        scene = structs.replace(scene, labels=labels, recipe=Recipe(default_method(2)))
    if layout.curved:
        recipe = structs.replace(scene.recipe, classifier=classifier_choice("knn"))
        scene = structs.replace(scene, views=(View(0, "Both", (0, 1)),), recipe=recipe)
    count = max(1, round(samples * math.prod(sizes) / len(spots)))
    blobs = []
    for spot in spots:
        shape = covariance_of(math.hypot(spread, abs(spot.along)), spread, float(np.angle(spot.along)))
        blobs.append(Blob(0, spot.classes, (spot.place.real, spot.place.imag), Block((shape + shape.T) / 2), count, 0))
    return add_blobs(scene, blobs)
