"""What makes a scene valid. Files and edits pass through the same checks."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

import numpy as np
from msgspec.structs import asdict, replace

from ..base.errors import ClassifuseError
from ..base.limits import BLOBS, LARGEST_VALUE, PANELS, VIEWS, check_shape
from ..base.names import look_up
from ..base.params import resolve
from ..models.classifiers.catalogue import resolved_classifier
from ..models.registry import method_of, resolved_method
from ..models.specification import VIEW_PARAMS, View
from .label import Label
from .palette import SYMBOLS
from .recipe import Recipe
from .recipes import options_of
from .sampling import covariance_root
from .scene import Blob, Points, Projection, Scene
from .settings import FIGURE_KINDS, FIGURE_PARAMS, LEAST_FONT_SIZE, FigureStyle, parse_limits, parse_pixels
from .slide import Slide

LARGEST_ID = 1_000_000


def _require(condition: object, message: str) -> None:
    if not condition:
        raise ClassifuseError(message)


def _distinct(values: Iterable[Hashable], what: str) -> None:
    for value, count in Counter(values).items():
        _require(count == 1, f"Two {what} “{value}”.")


def _is_point(values: Sequence[float], size: int) -> bool:
    return len(values) == size and all(abs(value) <= LARGEST_VALUE for value in values)


@lru_cache(maxsize=16)
def _check_label(label: Label) -> None:
    _require(label.classes, f"The label “{label.name}” needs at least one class.")
    _distinct(label.ids, f"classes of “{label.name}” have the id")
    _distinct(label.names, "classes of one label cannot both be called")
    for class_ in label.classes:
        _require(0 <= class_.id < LARGEST_ID, f"The class “{class_.name}” needs an id from 0 to {LARGEST_ID - 1}.")
        _require(re.fullmatch("#[0-9a-fA-F]{6}", class_.colour), f"“{class_.colour}” is not a colour like #0072b2.")
        _require(1e-9 <= class_.prior <= 1e9, f"The prior of “{class_.name}” must be a positive number.")
        look_up(SYMBOLS, class_.symbol, "symbol")


@lru_cache(maxsize=64)  # a drag changes one blob
def _check_blob(blob: Blob, size: int, ids: tuple[tuple[int, ...], ...]) -> None:
    name, matrix = f"Blob {blob.id}", blob.covariance.array
    known = len(blob.classes) == len(ids) and all(class_id in valid for class_id, valid in zip(blob.classes, ids))
    _require(known, f"{name} needs one existing class for each label.")
    _require(_is_point(blob.centre, size), f"{name} needs a centre of {size} numbers, each within ±1e100.")
    _require(blob.count >= 0, f"{name} has a negative sample count.")
    _require(0 <= blob.seed < 2**32, f"{name} needs a seed from 0 to {2**32 - 1}.")
    _require(matrix.shape == (size, size), f"{name} needs a {size} × {size} covariance.")
    _require(blob.covariance.largest <= LARGEST_VALUE**2, f"{name} is too widely spread.")
    _require((matrix == matrix.T).all(), f"{name} needs a symmetric covariance without gaps.")
    try:
        _require(covariance_root(blob.covariance).diagonal().min() > 1 / LARGEST_VALUE, f"{name} is too narrow.")
    except np.linalg.LinAlgError:
        raise ClassifuseError(f"{name} needs a positive-definite covariance.") from None


def _check_points(points: Points, size: int, ids: tuple[tuple[int, ...], ...]) -> None:
    shape = points.x.shape
    _require(shape[1:] == (size,) and shape[0], f"The points need one or more rows of {size} numbers.")
    _require(points.x.largest <= LARGEST_VALUE, "The points hold a value beyond ±1e100.")
    _require(points.classes.shape == (shape[0], len(ids)), "Each point needs one class for each label.")
    known = all(class_id in valid for cell in points.classes.row_counts for class_id, valid in zip(cell, ids))
    _require(known, "A point has a class that does not exist.")
    ids_fit = points.ids is None or (len(points.ids.shape) == 2 and points.ids.shape[0] == shape[0])
    _require(ids_fit and (points.ids is None or points.ids.shape[1]), "The points need one id for each row.")
    for name, block in (("groups", points.groups), ("held_out", points.held_out), ("folds", points.folds)):
        fits = block is None or (block.array.shape == shape[:1] and block.array.min() >= 0)
        _require(fits, f"The points' {name} need one whole number, zero or more, for each row.")


@lru_cache(maxsize=32)
def _check_projection(projection: Projection, size: int, n_folds: int) -> None:
    blocks = [block.array for block in (projection.directions, projection.basis)]
    fits = all(block.shape == (2, size) and (np.abs(block) <= LARGEST_VALUE).all() for block in blocks)
    _require(fits and _is_point(projection.centre, size), "The projection does not match the features.")
    dual = np.allclose(blocks[0] @ blocks[1].T, np.eye(2), atol=1e-4)
    _require(dual, "The projection's basis does not match its directions.")
    if held_out := projection.held_out:
        fits = held_out.shape[1:] == (size,) and held_out.shape[0] in range(max(2 * n_folds, 2), 200, 2)
        _require(fits and (np.abs(held_out.array) <= LARGEST_VALUE).all(), "A plane needs directions for each fold.")


def _check_plane(scene: Scene) -> None:
    plane, size = scene.plane, len(scene.features)
    pairs = all(a != b and 0 <= a < size and 0 <= b < size for a, b in plane.axes)
    _require(pairs and len(plane.axes) in (1, 2), "Each plot's axes must be two different features.")
    _require(plane.through is None or _is_point(plane.through, size), f"The slice needs a point of {size} numbers.")
    _require(len(plane.by_label) in (0, len(scene.labels)), "Either every label has a plane of its own, or none has.")
    n_folds = int(scene.points.folds.largest) if scene.points and scene.points.folds else 0
    for projection in filter(None, [plane.projection, *plane.by_label]):
        _check_projection(projection, size, n_folds)


@lru_cache(maxsize=4)
def _check_slide(slide: Slide) -> None:
    for left, right, bottom, top in slide.extents:
        fits = _is_point((left, right, bottom, top), 4) and min(right - left, top - bottom) > 1 / LARGEST_VALUE
        _require(fits, "The saved zoom must be (left, right, bottom, top).")
    if pin := slide.pin:
        values = [*pin.place, *(value or 0 for value in pin.point)]
        _require(pin.plane >= 0 and _is_point(values, len(values)), "The pinned point must be within ±1e100.")
    if slide.ranking:
        _require(bool(slide.ranking.findings), "The saved ranking needs a verdict.")
        _require(len(set(map(len, slide.ranking.table))) == 1, "The saved ranking needs rows of one length.")
    if sweep := slide.sweep:
        rows = [sweep.values, *(row for curve in sweep.curves for row in (curve.errors, curve.low, curve.high))]
        fits = all(_is_point(row, len(sweep.values)) for row in rows)
        _require(fits, "The saved sweep needs a number for each of its values.")
        _require(not sweep.logarithmic or min(sweep.values, default=1) > 0, "The saved sweep needs values above 0.")


@lru_cache(maxsize=16)
def _check_figure(style: FigureStyle) -> None:
    resolve(FIGURE_PARAMS, asdict(style), "the figure")
    _require(not 0 < style.font_size < LEAST_FONT_SIZE, f"font_size must be {LEAST_FONT_SIZE} or more, or 0.")
    parse_pixels(style.pixels)
    parse_limits(style.x_limits)
    parse_limits(style.y_limits)


def _view(view: View, size: int) -> View:
    name = f"The view “{view.name}”"
    _require(view.features, f"{name} needs at least one feature.")
    _require(min(view.features) >= 0 and max(view.features) < size, f"{name} has a feature that does not exist.")
    _require(len(set(view.features)) == len(view.features), f"{name} has a feature twice.")
    for param in VIEW_PARAMS:
        param.checked(getattr(view, param.name))
    _require(view.id >= 0, f"{name} needs an id of zero or more.")
    return replace(view, classifier=resolved_classifier(view.classifier)) if view.classifier else view


def _recipe(recipe: Recipe, scene: Scene) -> Recipe:
    choice = resolved_method(recipe.method)
    method = method_of(choice)
    method.check_labels(len(scene.labels))
    if point := recipe.operating_point:
        has_rivals = scene.has_class(point.focus) and scene.sizes[point.focus.label] > 1
        _require(has_rivals, "A threshold needs a class that exists, and another to set it against.")
        _require(abs(point.log_odds) <= LARGEST_VALUE, "A threshold's log-odds must be within ±1e100.")
    for param in method.params:
        exists = not param.among or choice.params[param.name] in (options_of(scene, param) or ())
        _require(exists, f"“{method.title}” needs one of the scene's {param.among}, but the chosen one does not exist.")
    return replace(recipe, method=choice, classifier=resolved_classifier(recipe.classifier))


def validated(scene: Scene) -> Scene:
    """The scene with every parameter spelled out, or an error that names what is wrong."""
    size = len(scene.features)
    _require(size >= 2, "A scene needs at least two features.")
    _require(scene.labels and scene.views, "A scene needs at least one label and one view.")
    _require(scene.points is None or len(scene.points.x.shape) == 2, "The points must be a list of rows.")
    _distinct((label.name for label in scene.labels), "labels cannot both be called")
    _distinct((feature.name for feature in scene.features), "features cannot both be called")
    check_shape(scene.n_samples, size, {label.name: len(label.classes) for label in scene.labels})
    BLOBS.check(len(scene.blobs))
    VIEWS.check(len(scene.views))
    PANELS.check(max(len(scene.tiles), scene.columns))
    _require(scene.columns >= 0, "The number of columns cannot be negative.")
    _distinct((blob.id for blob in scene.blobs), "blobs have the id")
    _distinct((view.id for view in scene.views), "views have the id")
    ids = tuple(label.ids for label in scene.labels)
    for label in scene.labels:
        _check_label(label)
    for blob in scene.blobs:
        _check_blob(blob, size, ids)
    if scene.points:
        _check_points(scene.points, size, ids)
    _check_plane(scene)
    _require(all(0 <= tile.label < len(ids) for tile in scene.tiles), "A panel shows a label that does not exist.")
    for figure in FIGURE_KINDS:
        _check_figure(scene.style_of(figure))
    _check_slide(scene.slide)
    _require(scene.has_class(scene.in_question), "The class in question does not exist.")
    _require(0 <= scene.reject <= 1, "The reject threshold must be from 0 to 1.")
    return replace(
        scene,
        views=tuple(_view(view, size) for view in scene.views),
        private=scene.private or bool(scene.points and scene.points.imported),
        recipe=_recipe(scene.recipe, scene),
        rival=scene.rival and _recipe(scene.rival, scene),
        tiles=tuple(replace(tile, recipe=tile.recipe and _recipe(tile.recipe, scene)) for tile in scene.tiles),
    )
