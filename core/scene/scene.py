"""The scene: one immutable value that says everything about a picture except zoom and selection.

These fields are also the scene file's format, which docs/formats.md describes.
"""

from typing import Literal

import numpy as np
from msgspec import Struct

from ..logspace import Array
from ..params import resolve
from .settings import FIGURE, LAYERS
from .values import Block, IntBlock, Params


class Part(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Feature(Part, frozen=True):
    name: str
    column: str | None = None  # with `level`: this feature is 1 where that table column has that value
    level: str | None = None


class Class(Part, frozen=True):
    id: int
    name: str
    colour: str
    symbol: str
    prior: float = 1.0  # a relative weight, used when the label's priors are "typed"


class Label(Part, frozen=True):
    name: str
    classes: tuple[Class, ...]
    priors: Literal["observed", "equal", "typed"] = "observed"

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(each.id for each in self.classes)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.classes)

    def by_id(self, class_id: int) -> Class:
        return self.classes[self.ids.index(class_id)]

    def positions(self, ids: Array) -> Array:
        lookup = np.zeros(max(self.ids) + 1, np.intp)
        lookup[list(self.ids)] = range(len(self.classes))
        return np.asarray(lookup[ids])


class Blob(Part, frozen=True):
    id: int
    classes: tuple[int, ...]  # a class id for each label
    centre: tuple[float, ...]
    covariance: Block
    count: int
    seed: int


class Points(Part, frozen=True):
    """Painted or imported rows."""

    x: Block  # (n, features); NaN is a gap
    classes: IntBlock  # (n, labels) class ids
    imported: bool = False  # they may be private
    group_name: str = ""
    groups: IntBlock | None = None  # (n,)
    held_out: IntBlock | None = None  # (n,) 1 for a test row


class Choice(Part, frozen=True):
    name: str
    params: Params = Params()


class Recipe(Part, frozen=True):
    """A method with everything that can be set about it."""

    method: Choice
    classifier: Choice = Choice("lda", Params({"dimensions": 0}))
    true_parameters: bool = False


class View(Part, frozen=True):
    name: str
    features: tuple[int, ...]
    classifier: Choice | None = None  # None: the recipe's
    weight: float = 1.0


class Projection(Part, frozen=True):
    """A plane that mixes the features. It is fixed when chosen, so that it holds still during a drag."""

    kind: Literal["principal", "discriminant"]
    centre: tuple[float, ...]
    directions: Block  # (2, d): coordinates = directions @ (x − centre)
    basis: Block  # (2, d): how x moves with each coordinate


class Plane(Part, frozen=True):
    axes: tuple[tuple[int, int], ...] = ((0, 1),)  # one pair of features, or two for linked plots
    projection: Projection | None = None  # shown instead of the axes
    through: tuple[float, ...] | None = None  # the point that the slice passes through; None: the mean


class Tile(Part, frozen=True):
    """One panel of Compare."""

    recipe: Recipe | None  # None: the samples alone
    label: int = 0


class Scene(Part, frozen=True):
    features: tuple[Feature, ...]
    labels: tuple[Label, ...]
    views: tuple[View, ...]
    recipe: Recipe
    blobs: tuple[Blob, ...] = ()
    points: Points | None = None
    plane: Plane = Plane()
    title: str = ""
    caption: str = ""
    fact: Literal[0, 1, 2, 3] = 0  # which of Cicconet's Facts to check live; 0: none
    layers: Params = Params(resolve(LAYERS, {}, "layers"))
    rival: Recipe | None = None  # hatch where this disagrees with the method
    tiles: tuple[Tile, ...] = ()
    columns: int = 0  # of Compare; 0: automatic
    comparing: bool = False
    figure: Params = Params(resolve(FIGURE, {}, "figure"))

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(len(label.classes) for label in self.labels)

    @property
    def designed(self) -> bool:
        """Whether every sample comes from a known blob, so that fresh ones can be drawn."""
        return self.points is None and any(blob.count for blob in self.blobs)

    @property
    def n_points(self) -> int:
        return len(self.points.x.array) if self.points else 0

    @property
    def n_samples(self) -> int:
        return self.n_points + sum(blob.count for blob in self.blobs)

    @property
    def data_key(self) -> tuple[object, ...]:
        """Equal for scenes with the same training data, whatever their names and colours."""
        classes = [(label.priors, *((each.id, each.prior) for each in label.classes)) for label in self.labels]
        return (self.blobs, self.points, len(self.features), *classes)

    def blob(self, blob_id: int) -> Blob:
        return next(blob for blob in self.blobs if blob.id == blob_id)

    def cell_name(self, classes: tuple[int, ...]) -> str:
        return ", ".join(label.by_id(class_id).name for label, class_id in zip(self.labels, classes))
