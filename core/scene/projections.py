"""Choosing a plane that mixes the features, and saying which ones make up its axes."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Array
from ..base.blocks import Block
from ..base.errors import ClassifuseError
from ..models.classifiers.moments import moments
from ..models.imputation import impute
from ..models.specification import View
from .sampling import training
from .scene import Feature, Plane, Projection, Scene

TITLE_LENGTH = 44  # characters, roughly
JUDGED_ROWS = 50_000  # enough to tell which features part the classes
LEAST_SHARE = 0.05  # a feature with less of an axis is not named


def projection_onto(
    kind: Literal["principal", "classes"],
    centre: Array,
    directions: Array,
    offsets: Array,
    held_out: Block | None = None,
    classes: tuple[int, ...] = (),
) -> Projection:
    """`offsets` are the samples less the centre. A step in the plot moves along their regression on the place."""
    basis, _, rank, _ = np.linalg.lstsq(offsets @ directions.T, offsets, rcond=1e-7)
    if rank < 2:
        raise ClassifuseError("The samples lie along one line, so they span no plane.")
    return Projection(kind, tuple(centre.tolist()), Block(directions), Block(basis), held_out, classes)


def with_principal_plane(scene: Scene) -> Scene:
    """Show the principal plane of the standardised features."""
    data, centre = impute(training(scene))
    offsets, whole = data.x - centre, moments(data.relabelled(np.zeros(len(data), int), 1), "pooled")
    scale = whole.inverse_scale()
    directions = whole.covariance.spectrum(scale)[1][:, :-3:-1].T * scale
    signs = np.where(((offsets @ directions.T) ** 3).sum(axis=0) < 0, -1, 1)  # so as not to depend on the solver
    projection, old = projection_onto("principal", centre, directions * signs[:, None], offsets), scene.plane
    return replace(scene, plane=Plane(old.axes[:1], projection, old.through, surface=old.surface))


def telling_axes(scene: Scene) -> tuple[int, int]:
    """The feature that best parts the first label's classes, and of the rest the last label's."""
    data, chosen = impute(training(scene).sample(JUDGED_ROWS))[0], list[int]()
    for label in (0, len(scene.labels) - 1):
        found = moments(data.label(label), "none")
        apart = found.shares @ ((found.means - found.shares @ found.means) * found.inverse_scale()) ** 2
        apart[scene.categories] = -1
        apart[chosen] = -2
        chosen.append(int(apart.argmax()))
    return min(chosen), max(chosen)


def shares_of(directions: Array, basis: Array) -> Array:
    """(2, d) how much of each axis each feature makes up: its weight times its slope, which no unit changes."""
    sizes = np.abs(directions * basis)
    return np.asarray(sizes / sizes.sum(axis=1, keepdims=True))


def _largest(names: Sequence[str], shares: Array) -> tuple[str, float]:
    """The largest parts in words, and how much they come to. There is always room for two."""
    parts, total = list[str](), 0.0
    for index in np.argsort(-shares, kind="stable").tolist():
        part = f"{names[index]}\N{NO-BREAK SPACE}({shares[index]:.0%})"
        too_long = len(parts) > 1 and len(", ".join([*parts, part])) > TITLE_LENGTH
        if too_long or (parts and shares[index] < LEAST_SHARE):
            break
        parts.append(part)
        total += shares[index]
    return ", ".join(parts) + ("…" if total < 0.9 else ""), total


def shorter_titles(title: str) -> list[str]:
    """One of `axis_titles` with fewer and fewer parts, and last with two parts and no shares."""
    parts = title.removesuffix("…").split("%), ")
    fewer = ["%), ".join(parts[:count]) + "%)…" for count in reversed(range(2, len(parts)))]
    return [*fewer, re.sub(r"\N{NO-BREAK SPACE}\(\d+%\)", "", fewer[-1] if fewer else title)]


@lru_cache(maxsize=64)
def axis_titles(projection: Projection, features: tuple[Feature, ...], views: tuple[View, ...]) -> tuple[str, str]:
    """Such as "Higher length (60%), lower depth (31%)". Where no few features make one up, views are named."""
    directions, titles = projection.directions.array, []
    for weights, shares in zip(directions, shares_of(directions, projection.basis.array)):
        signed = [f"{'lower' if weight < 0 else 'higher'} {own.name}" for weight, own in zip(weights, features)]
        parts, total = _largest(signed, shares)
        title = parts[0].upper() + parts[1:]
        if total < 0.5 and 1 < len(views) < len(features):
            by_view = np.array([shares[list(view.features)].sum() for view in views])
            title = f"Mix of the views {_largest([view.name for view in views], by_view)[0]}"
        elif total < 0.1:
            leaders = [signed[index] for index in np.argsort(-shares, kind="stable")[:2]]
            title = f"Many features, led by {' and '.join(leaders)}"
        titles.append(title)
    return titles[0], titles[1]
