"""Edits to a scene's shape: its classes, labels, features and views. Each returns a new scene."""

import itertools
import string
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..base.blocks import Block, IntBlock
from ..base.errors import ClassifuseError
from ..base.names import joint_name
from ..models.classifiers.catalogue import is_given
from ..models.registry import METHODS
from ..models.specification import View
from .contents import add_blobs, keep_points
from .label import Class, Label
from .palette import COLOURS, SYMBOLS
from .parting import with_label_planes
from .recipe import Focus, Recipe
from .recipes import default_method, options_of
from .scene import Feature, Plane, Scene
from .slide import RankingResult


def put[T](items: Sequence[T], index: int, *new: T) -> tuple[T, ...]:
    """The items with the one at `index` replaced by any number of others."""
    return (*items[:index], *new, *items[index + 1 :])


def _unused[T](candidates: Iterable[T], taken: Iterable[T]) -> T:
    used = set(taken)
    return next(candidate for candidate in candidates if candidate not in used)


def _numbered(pattern: str) -> Iterable[str]:
    return map(pattern.format, itertools.count(1))


def _symbols_for(names: Sequence[str]) -> list[str]:
    """A class that is called after a symbol is drawn with it. The others take the rest in turn."""
    own = [name.casefold().removesuffix("s") if name.casefold() not in SYMBOLS else name.casefold() for name in names]
    rest = itertools.cycle([symbol for symbol in SYMBOLS if symbol not in own] or SYMBOLS)
    return [name if name in SYMBOLS else next(rest) for name in own]


def make_labels(classes: dict[str, Sequence[str]]) -> tuple[Label, ...]:
    """Labels from their class names. Each goes on through the palette, so that no two share a colour."""
    labels, start = [], 0
    for name, names in classes.items():
        made = [
            Class(slot, class_name, COLOURS[(start + slot) % len(COLOURS)], symbol)
            for slot, (class_name, symbol) in enumerate(zip(names, _symbols_for(names)))
        ]
        labels.append(Label(name, tuple(made)))
        start += len(names)
    return tuple(labels)


def new_scene(n_classes: int = 3) -> Scene:
    """Two features, one view of each, and classes with no samples yet."""
    names = [*string.ascii_uppercase, *itertools.islice(_numbered("Z{}"), 14)][:n_classes]
    views = (View(0, "X", (0,)), View(1, "Y", (1,)))
    return Scene((Feature("x"), Feature("y")), make_labels({"class": names}), views, Recipe(default_method(1)))


def change_label(scene: Scene, label: int, **changes: Any) -> Scene:
    return replace(scene, labels=put(scene.labels, label, replace(scene.labels[label], **changes)))


def change_class(scene: Scene, label: int, class_id: int, **changes: Any) -> Scene:
    classes = tuple(replace(c, **changes) if c.id == class_id else c for c in scene.labels[label].classes)
    return change_label(scene, label, classes=classes)


def as_ranked(scene: Scene, ranking: RankingResult) -> Scene:
    """The scene with a ranking's classifiers in its views, and with its priors where the classes are still the same."""
    own = set(ranking.own_classifiers)
    scene = replace(scene, views=tuple(v if v.id in own else replace(v, classifier=None) for v in scene.views))
    for index, (label, theirs) in enumerate(zip(scene.labels, ranking.labels)):
        if label.ids == theirs.ids:
            classes = tuple(replace(ours, prior=class_.prior) for ours, class_ in zip(label.classes, theirs.classes))
            scene = change_label(scene, index, priors=theirs.priors, classes=classes)
    return scene


def add_class(scene: Scene, label: int) -> Scene:
    own = scene.labels[label]
    everywhere = [class_.colour for other in scene.labels for class_ in other.classes]
    letters = () if own.names[0].isdigit() else string.ascii_uppercase
    new = Class(
        max(own.ids) + 1,
        _unused(itertools.chain(letters, _numbered("{}")), own.names),
        _unused(COLOURS, everywhere),
        min(SYMBOLS, key=[class_.symbol for class_ in own.classes].count),
    )
    return change_label(scene, label, classes=(*own.classes, new))


def duplicate_class(scene: Scene, label: int, class_id: int) -> Scene:
    """A new class with copies of this one's blobs, set a little aside."""
    scene = add_class(scene, label)
    new = scene.labels[label].ids[-1]
    own = [blob for blob in scene.blobs if blob.classes[label] == class_id]
    return add_blobs(scene, [replace(blob, classes=put(blob.classes, label, new)) for blob in own], aside=True)


def delete_class(scene: Scene, label: int, class_id: int) -> Scene:
    if scene.points:
        scene = keep_points(scene, scene.points.classes.array[:, label] != class_id)
    scene = replace(scene, blobs=tuple(blob for blob in scene.blobs if blob.classes[label] != class_id))
    scene = change_label(scene, label, classes=tuple(c for c in scene.labels[label].classes if c.id != class_id))
    return _refocused(scene, lambda focus: focus if scene.has_class(focus) and scene.sizes[focus.label] > 1 else None)


def _refocused(scene: Scene, change: Callable[[Focus], Focus | None]) -> Scene:
    """With the class in question changed, also in each operating point. None drops it."""

    def kept(recipe: Recipe) -> Recipe:
        point = recipe.operating_point
        focus = point and change(point.focus)
        return replace(recipe, operating_point=replace(point, focus=focus) if point and focus else None)

    return replace(
        scene,
        focus=scene.focus and change(scene.focus),
        recipe=kept(scene.recipe),
        rival=scene.rival and kept(scene.rival),
        tiles=tuple(replace(tile, recipe=tile.recipe and kept(tile.recipe)) for tile in scene.tiles),
    )


def _conformed(scene: Scene) -> Scene:
    """Drop or replace the recipes that no longer apply to the scene's shape."""

    def applies(recipe: Recipe | None) -> bool:
        if recipe is None:
            return True
        method, values = METHODS[recipe.method.name], recipe.method.params
        in_range = all(values[p.name] in (options_of(scene, p) or ()) for p in method.params if p.among)
        return method.takes(len(scene.labels)) and in_range

    fallback = replace(scene.recipe, method=default_method(len(scene.labels)))
    return replace(
        scene,
        recipe=scene.recipe if applies(scene.recipe) else fallback,
        rival=scene.rival if applies(scene.rival) else None,
        tiles=tuple(tile for tile in scene.tiles if applies(tile.recipe) and tile.label < len(scene.labels)),
        fact=scene.fact if len(scene.labels) == 1 else 0,
    )


def add_label(scene: Scene) -> Scene:
    """A new label with two classes. Every sample starts in the first."""
    name = _unused(itertools.islice(_numbered("label {}"), 1, None), (label.name for label in scene.labels))
    new = make_labels({**{label.name: label.names for label in scene.labels}, name: ("1", "2")})[-1]
    taken = {class_.colour for label in scene.labels for class_ in label.classes}
    free = (colour for colour in COLOURS if colour not in taken)
    new = replace(new, classes=tuple(replace(class_, colour=colour) for class_, colour in zip(new.classes, free)))
    plane = replace(
        scene.plane,
        by_label=scene.plane.by_label + tuple(replace(own, classes=()) for own in scene.plane.by_label[-1:]),
    )
    points = scene.points and replace(
        scene.points, classes=IntBlock(np.pad(scene.points.classes.array, ((0, 0), (0, 1))))
    )
    blobs = tuple(replace(blob, classes=(*blob.classes, 0)) for blob in scene.blobs)
    return _conformed(replace(scene, labels=(*scene.labels, new), blobs=blobs, points=points, plane=plane))


def delete_label(scene: Scene, label: int) -> Scene:
    if len(scene.labels) == 1:
        raise ClassifuseError("A scene needs at least one label.")
    points = scene.points and replace(scene.points, classes=IntBlock(np.delete(scene.points.classes.array, label, 1)))
    blobs = tuple(replace(blob, classes=put(blob.classes, label)) for blob in scene.blobs)
    kept = put(range(len(scene.labels)), label)
    tiles = tuple(replace(tile, label=kept.index(tile.label)) for tile in scene.tiles if tile.label in kept)
    plane = replace(scene.plane, by_label=put(scene.plane.by_label, label))
    scene = replace(scene, labels=put(scene.labels, label), blobs=blobs, points=points, tiles=tiles, plane=plane)

    def renumbered(focus: Focus) -> Focus | None:
        return replace(focus, label=kept.index(focus.label)) if focus.label in kept else None

    return _conformed(_refocused(scene, renumbered))


def add_features(scene: Scene, count: int = 1, own_views: bool = True) -> Scene:
    """New features on which the blobs all agree, until they are moved. Points get a gap."""
    size, features = len(scene.features), list(scene.features)
    for _ in range(count):
        features.append(Feature(_unused(itertools.chain("xyzw", _numbered("x{}")), (f.name for f in features))))
    variance = float(np.mean([blob.covariance.array.diagonal().mean() for blob in scene.blobs] or [1]))
    blobs = []
    for blob in scene.blobs:
        covariance = np.eye(size + count) * variance
        covariance[:size, :size] = blob.covariance.array
        blobs.append(replace(blob, centre=blob.centre + (0.0,) * count, covariance=Block(covariance)))
    padding = ((0, 0), (0, count))
    points = scene.points and replace(
        scene.points, x=Block(np.pad(scene.points.x.array, padding, constant_values=np.nan))
    )
    new = range(size, size + count)
    if own_views:
        views = (*scene.views, *new_views(scene, [(features[index].name.upper(), (index,)) for index in new]))
    else:
        n_views = len(scene.views)
        views = tuple(replace(v, features=(*v.features, *new[i::n_views])) for i, v in enumerate(scene.views))
    changed = replace(scene, features=tuple(features), blobs=tuple(blobs), points=points, views=views)
    return _with_planes_refitted(changed, scene.plane.axes)


def _with_planes_refitted(scene: Scene, axes: tuple[tuple[int, int], ...]) -> Scene:
    """For a scene whose features have changed."""
    old = scene.plane
    scene = replace(scene, plane=Plane(axes, surface=old.surface))
    if old.by_label and len(scene.features) > 2:
        with suppress(ClassifuseError):
            return with_label_planes(scene)
    return scene


def _with_features(view: View, features: tuple[int, ...]) -> View:
    """Saved outputs that lose a column no longer say which class the others speak for, so they become features."""
    if is_given(view.classifier) and len(features) < len(view.features):
        return replace(view, features=features, classifier=None)
    return replace(view, features=features)


def keep_features(scene: Scene, kept: Sequence[int]) -> Scene:
    """The scene with only these features, in this order."""
    index, slots = list(kept), {old: new for new, old in enumerate(kept)}
    blobs = tuple(
        replace(b, centre=tuple(b.centre[i] for i in index), covariance=Block(b.covariance.array[index][:, index]))
        for b in scene.blobs
    )
    points = scene.points and replace(scene.points, x=Block(scene.points.x.array[:, index]))
    views = [_with_features(view, tuple(slots[i] for i in view.features if i in slots)) for view in scene.views]
    left = [view for view in views if view.features] or new_views(scene, [("View 1", tuple(slots.values()))])
    features = tuple(scene.features[i] for i in index)
    changed = with_views(replace(scene, features=features, blobs=blobs, points=points), left)
    return _with_planes_refitted(changed, Plane().axes)


def delete_feature(scene: Scene, feature: int) -> Scene:
    return keep_features(scene, put(range(len(scene.features)), feature))


def rename_feature(scene: Scene, feature: int, name: str) -> Scene:
    old = scene.features[feature]
    column = old.heading if scene.private else old.column  # the table still has the old name
    return replace(scene, features=put(scene.features, feature, replace(old, name=name, column=column)))


def _unused_view_id(scene: Scene) -> int:
    return max(scene.next_view_id, *(view.id + 1 for view in scene.views))


def new_views(scene: Scene, groups: Iterable[tuple[str, tuple[int, ...]]]) -> list[View]:
    """Views with these names and features, and ids that the scene has never used."""
    return [View(view_id, name, features) for view_id, (name, features) in enumerate(groups, _unused_view_id(scene))]


def with_views(scene: Scene, views: Iterable[View]) -> Scene:
    return _conformed(replace(scene, views=tuple(views), next_view_id=_unused_view_id(scene)))


def add_view(scene: Scene) -> Scene:
    name = _unused(_numbered("View {}"), (view.name for view in scene.views))
    return with_views(scene, [*scene.views, *new_views(scene, [(name, tuple(range(len(scene.features))))])])


def group_features(scene: Scene, features: Sequence[int]) -> Scene:
    """These features become the last view, and leave the others. A view that is left empty goes."""
    chosen, others = set(features), []
    for view in scene.views:
        if chosen.isdisjoint(view.features):
            others.append(view)
        elif left := tuple(feature for feature in view.features if feature not in chosen):
            others.append(_with_features(view, left))
    name = joint_name([scene.features[feature].name for feature in features])
    name = _unused(itertools.chain([name], _numbered("View {}")), (view.name for view in others))
    return with_views(scene, [*others, *new_views(scene, [(name, tuple(features))])])


def change_view(scene: Scene, view_id: int, **changes: Any) -> Scene:
    return replace(scene, views=tuple(replace(view, **changes) if view.id == view_id else view for view in scene.views))


def delete_view(scene: Scene, view_id: int) -> Scene:
    return with_views(scene, [view for view in scene.views if view.id != view_id])


def without_view_classifiers(scene: Scene, keep_given: bool = False) -> Scene:
    """The scene with the recipe's classifier in every view; or in all but those of saved outputs."""
    views = [v if keep_given and is_given(v.classifier) else replace(v, classifier=None) for v in scene.views]
    return replace(scene, views=tuple(views))
