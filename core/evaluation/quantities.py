"""What an experiment or an animation can vary. Each quantity changes the scene, a recipe or the training rows."""

import dataclasses
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Array
from ..base.blocks import Block
from ..base.errors import ClassifuseError
from ..base.params import Param
from ..models.classifiers.catalogue import DIMENSIONS
from ..models.complementary.methods import BETA, ROUNDS
from ..models.data import Data
from ..models.specification import NOISE, OVERCONFIDENCE, Choice, View, with_params
from ..scene.recipe import Recipe
from ..scene.scene import Scene
from ..scene.structure import add_features


@dataclass(frozen=True)
class Quantity:
    param: Param  # its name, title and range
    values: tuple[float, ...]  # the default ones
    needs: str = ""  # said when it does not apply
    applies: Callable[[Scene], bool] = lambda scene: True
    scene: Callable[[Scene, float], Scene] | None = None
    recipe: Callable[[Recipe, float], Recipe] = lambda recipe, value: recipe
    rows: Callable[[Data, float, np.random.RandomState], Array] | None = None  # which of a table's to train on
    logarithmic: bool = False
    untitled: float = 0  # the value that a recipe's title leaves unsaid
    present: Callable[[Scene], float | None] = lambda scene: None  # its value in a scene, if that can be told


def _with_samples(scene: Scene, value: float) -> Scene:
    """So many samples for each cell, shared among its blobs in proportion."""
    if not scene.designed:
        return scene
    totals, so_far, blobs = Counter[tuple[int, ...]](), Counter[tuple[int, ...]](), []
    for blob in scene.blobs:
        totals[blob.classes] += blob.count
    for blob in scene.blobs:
        scale, before = value / (totals[blob.classes] or 1), so_far[blob.classes]
        so_far[blob.classes] += blob.count
        blobs.append(replace(blob, count=round(so_far[blob.classes] * scale) - round(before * scale)))
    return replace(scene, blobs=tuple(blobs))


def _few_rows(data: Data, value: float, random: np.random.RandomState) -> Array:
    """At most so many rows of each cell. A larger value keeps the rows of a smaller one."""
    order = random.permutation(len(data))
    order = order[np.argsort(data.cells[1][order], kind="stable")]
    cell = data.cells[1][order]
    return np.sort(order[np.arange(len(order)) - cell.searchsorted(cell) < value])


def _with_spread(scene: Scene, value: float) -> Scene:
    return replace(scene, blobs=tuple(replace(b, covariance=Block(b.covariance.array * value**2)) for b in scene.blobs))


def _has_separate_views(scene: Scene) -> bool:
    columns = [column for view in scene.views for column in view.features]
    return scene.designed and len(scene.views) > 1 and len(set(columns)) == len(columns)


def _with_correlation(scene: Scene, value: float) -> Scene:
    """Each view keeps its own covariance, and its j-th whitened feature correlates with the others' j-th."""
    size = len(scene.features)
    rank = -1 - np.arange(size)
    for view in scene.views:
        rank[list(view.features)] = range(len(view.features))
    links = np.where(np.eye(size), 1, value * (rank[:, None] == rank))
    if np.linalg.eigvalsh(links)[0] <= 1e-9:
        raise ClassifuseError(f"{len(scene.views)} views cannot all have the correlation {value:g} with each other.")
    blobs = []
    for blob in scene.blobs:
        root = np.diag(np.sqrt(blob.covariance.array.diagonal()))
        for block in (np.ix_(view.features, view.features) for view in scene.views):
            root[block] = np.linalg.cholesky(blob.covariance.array[block])
        covariance = root @ links @ root.T
        blobs.append(replace(blob, covariance=Block((covariance + covariance.T) / 2)))
    return replace(scene, blobs=tuple(blobs))


def _noisy_views(scene: Scene) -> list[View]:
    return [view for view in scene.views if view.noise] or list(scene.views)


def _overconfident_views(scene: Scene) -> list[View]:
    """By default only the first, since views that are all equally overconfident have the same product."""
    return [view for view in scene.views if view.overconfidence != 1] or [scene.views[0]]


def _view_quantity(param: Param, values: tuple[float, ...], views_of: Callable[[Scene], list[View]]) -> Quantity:
    def with_value(scene: Scene, value: float) -> Scene:
        chosen, change = {view.id for view in views_of(scene)}, {param.name: float(value)}
        return replace(scene, views=tuple(replace(v, **change) if v.id in chosen else v for v in scene.views))

    return Quantity(
        param,
        values,
        "one label",
        lambda scene: len(scene.labels) == 1,
        with_value,
        logarithmic=param.low > 0,
        present=lambda scene: getattr(views_of(scene)[0], param.name),
    )


def _set(choice: Choice, name: str, value: float) -> Choice:
    return with_params(choice, {name: value}) if name in choice.params else choice


QUANTITIES = {
    quantity.param.name: quantity
    for quantity in (
        Quantity(
            Param("samples", "Samples per class", 1, "Training samples in each class or combination.", 1, 2e6),
            (2, 3, 5, 10, 20, 50),
            scene=_with_samples,
            rows=_few_rows,
            logarithmic=True,
        ),
        Quantity(
            Param("spread", "Spread (× the scene's)", 1.0, "Scales every blob.", 1e-3, 1e3),
            (0.5, 0.75, 1, 1.5, 2, 3),
            "a designed scene",
            lambda scene: scene.designed,
            _with_spread,
            present=lambda scene: 1,
        ),
        Quantity(
            Param("correlation", "Correlation between views", 0.0, "Within each class.", -0.999, 0.999),
            (0, 0.2, 0.4, 0.6, 0.8, 0.95),
            "a designed scene with two or more views that share no feature",
            _has_separate_views,
            _with_correlation,
        ),
        Quantity(
            Param(
                "dimensions",
                "Extra dimensions",
                0,
                "Features of pure noise, dealt out to the views.",
                0,
                1998,
            ),
            (0, 2, 4, 8, 16, 32),
            "a designed scene",
            lambda scene: scene.designed,
            lambda scene, value: add_features(scene, int(value), own_views=False),
        ),
        _view_quantity(NOISE, (0, 0.05, 0.1, 0.2, 0.3), _noisy_views),
        _view_quantity(OVERCONFIDENCE, (1, 2, 5, 10, 20), _overconfident_views),
        Quantity(
            dataclasses.replace(ROUNDS, low=1),
            (1, 2, 3, 4, 6, 10),
            "two or more labels",
            lambda scene: len(scene.labels) > 1,
            recipe=lambda recipe, value: replace(recipe, method=_set(recipe.method, "rounds", value)),
        ),
        Quantity(
            BETA,
            (0.03, 0.1, 0.3, 1, 3),
            "two or more labels",
            lambda scene: len(scene.labels) > 1,
            recipe=lambda recipe, value: replace(recipe, method=_set(recipe.method, "beta", float(value))),
            untitled=1.0,
            logarithmic=True,
        ),
        Quantity(
            dataclasses.replace(DIMENSIONS, name="L", default=1, low=1),
            (1, 2, 3, 4),
            "Fisher's linear discriminant as the classifier",
            lambda scene: scene.recipe.classifier.name == "lda",
            recipe=lambda recipe, value: replace(recipe, classifier=_set(recipe.classifier, "dimensions", value)),
        ),
    )
}
