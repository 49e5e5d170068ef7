"""Decision maps of scenes."""

import dataclasses
from functools import partial

import numpy as np

from ..base.arrays import Array
from ..fitting.cache import cache_for
from ..fitting.models import fitted
from ..models.data import Data
from ..models.fit import FittedModel
from ..scene.extent import Extent, default_extent
from ..scene.frame import Frame
from ..scene.plane import frames, plane_of, sample_places
from ..scene.recipe import Recipe
from ..scene.recipes import cost_of
from ..scene.sampling import training
from ..scene.scene import Scene
from .grid import DecisionField, DecisionMap, Viewport, classify, live_step

SEEDS = 400
CHECK_SECONDS = 4  # the budget for checking every pixel


def field_of(
    scene: Scene, model: FittedModel, frame: Frame, viewport: Viewport, label: int | None = None, shading: bool = True
) -> DecisionField:
    """With a `label`, it holds only that one."""
    chunk = min(model.chunk, 4_000_000 // len(scene.features))
    decide, most_classes = model.model.decide, max(scene.sizes)
    return DecisionField(decide, frame, viewport, chunk, model.thread_safe, most_classes, scene.reject, label, shading)


def seeds_of(scene: Scene, frame: Frame, viewport: Viewport) -> Array:
    """The pixels of the blob centres, and of some samples of every class, however rare."""
    return viewport.to_pixels(cache_for(scene).get(("seeds", frame.key), lambda: frame.project(_seed_points(scene))))


def _seed_points(scene: Scene) -> Array:
    data = training(scene)
    centres = np.array([blob.centre for blob in scene.blobs]).reshape(-1, data.x.shape[1])
    return np.vstack([centres, data.x[_rows_of_every_cell(data)]])


def _rows_of_every_cell(data: Data) -> Array:
    cells, cell = data.cells
    order, sizes = np.argsort(cell.astype(np.min_scalar_type(len(cells))), kind="stable"), np.bincount(cell)
    each = min(SEEDS // len(cells) + 1, int(sizes.max()))
    places = np.arange(each) * sizes[:, None] // each
    return np.asarray(order[((sizes.cumsum() - sizes)[:, None] + places).ravel()])


def thorough_step(scene: Scene, recipe: Recipe, viewport: Viewport) -> int:
    """1, to check every pixel; or the finest lattice that fits the budget."""
    seconds, step = cost_of(scene, recipe) * viewport.width * viewport.height * 1e-9, 1
    while seconds > CHECK_SECONDS * step**2 and step < live_step(viewport):
        step *= 2
    return step


def decision_map(
    scene: Scene, width: int, height: int, extent: Extent | None = None, dense: bool = False, label: int | str = 0
) -> DecisionMap:
    """Draw the scene's samples, fit its method, and classify the pixels of its plane.

    Parameters
    ----------
    scene : Scene
        As from `load_scene`.
    width, height : int
        In pixels.
    extent : (left, right, bottom, top), optional
        By default, around the data.
    dense : bool, default=False
        Evaluate every pixel, and not only those near a boundary, a sample or a lattice point.
    label : int or str, default=0
        Where each label has a plane of its own: whose, by its position or its name.

    Returns
    -------
    DecisionMap
        With `labels`, `confidence` and `tied`, each of shape (n_labels, height, width), the `extent`, and the
        `places` (n, 2) at which the scene's samples are drawn.
    """
    frame = frames(scene)[plane_of(scene, scene.label_position(label))]
    if extent is None:
        extent = default_extent(scene, frame, max(width, 1) / max(height, 1))
    viewport = Viewport(extent, width, height)
    field = field_of(scene, fitted(scene, scene.recipe), frame, viewport)
    found = classify(field, 1) if dense else classify(field, live_step(viewport), seeds_of(scene, frame, viewport))
    return dataclasses.replace(found, find_places=partial(sample_places, scene, frame))
