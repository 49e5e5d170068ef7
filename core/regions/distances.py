"""Rings of equal weighted distance, as in Cicconet's Fact 2. Two rings of one size meet on the boundary."""

import numpy as np

from ..base.arrays import Array
from ..fitting.models import fitted
from ..models.fusion.models import ViewModel
from ..models.registry import method_choice
from ..scene.frame import Frame
from ..scene.recipe import Recipe
from ..scene.scene import Scene
from .grid import Viewport
from .maps import field_of

MOST_RINGS = 8


def distance_rings(scene: Scene, recipe: Recipe, frame: Frame, viewport: Viewport) -> dict[int, Array]:
    """By class position, (n, 2) plot coordinates with NaN between pieces. A ring ends where another class is nearer."""
    import contourpy

    nearest = fitted(scene, Recipe(method_choice("weighted-distance"), true_parameters=recipe.true_parameters))
    across, up = np.meshgrid(np.arange(viewport.width), np.arange(viewport.height))
    query = field_of(scene, nearest, frame, viewport).query(across.ravel(), up.ravel())
    assert isinstance(nearest.model, ViewModel)
    squares = sum(
        -2 * own.view.weight * own.fitted.kernel(query.features(own.view.features))
        for own in nearest.model.view_experts
    )
    distances = np.sqrt(squares).reshape(-1, *across.shape)
    winner, rings = distances.argmin(axis=0), {}
    for position in np.unique(winner).tolist():
        contours = contourpy.contour_generator(z=distances[position], line_type="ChunkCombinedNan")
        lines = [line for (line,), *_ in contours.multi_lines(np.arange(1.0, MOST_RINGS + 1)) if line is not None]
        if lines:
            pixels = np.vstack([np.vstack([line, [np.nan, np.nan]]) for line in lines])
            column, row = np.rint(np.nan_to_num(pixels)).astype(int).T
            pixels[winner[row, column] != position] = np.nan
            rings[position] = viewport.to_places(pixels)
    return rings
