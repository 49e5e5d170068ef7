"""The scene: one immutable value that says everything about a picture except what is selected.

These fields are also the scene file's format, which docs/formats.md describes.
"""

from typing import Any, Literal, cast

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Array
from ..base.blocks import Block, IntBlock, TextBlock
from ..base.errors import ClassifuseError
from ..base.names import find_names, listing
from ..base.values import Frozen
from ..models.specification import ClassWeights, View
from .label import Label
from .recipe import Focus, Recipe
from .settings import ChartStyles, FigureStyle, Layers
from .slide import PageName, Slide


class Feature(Frozen, frozen=True):
    """The fields after the name say how it was read from a table, so that new rows are read in the same way."""

    name: str
    column: str | None = None  # the table's name for it, where that differs
    level: str | None = None  # this feature is 1 where the column has that value, and else 0
    unit: str | None = None  # what came with every number, such as "mm" or "%"; None if that is not known
    decimal: Literal[".", ","] | None = None  # the table's decimal mark, if it showed one
    file: str | None = None  # which of several files it came from, by the stem of that one's name
    logarithm: bool = False  # it is a model's log-probability or logit, which may be saved as −inf
    sentinel: float | None = None  # a number that marks its gaps, such as −999
    filler: bool = False  # it is always 0, and gives a table with one feature a second axis to be drawn on

    @property
    def heading(self) -> str:
        """The name of its column in a table."""
        return self.column or self.name


class Blob(Frozen, frozen=True):
    id: int
    classes: tuple[int, ...]  # a class id for each label
    centre: tuple[float, ...]
    covariance: Block
    count: int
    seed: int


class Points(Frozen, frozen=True):
    """Painted or imported rows."""

    x: Block  # (n, features); NaN is a gap
    classes: IntBlock  # (n, labels) class ids
    imported: bool = False  # real measurements, which a stray drag must not move
    group_name: str = ""
    groups: IntBlock | None = None  # (n,)
    held_out: IntBlock | None = None  # (n,) 1 for a test row
    id_name: str = ""
    ids: TextBlock | None = None  # the cells of the table's id column
    folds: IntBlock | None = None  # (n,) which of a plane's held-out fits draws each row, from 1; 0 for the whole one

    def folds_of(self, rows: Array | slice) -> Array:
        return np.asarray((self.folds.array if self.folds else np.zeros(self.x.shape[0], int))[rows])


class Projection(Frozen, frozen=True):
    """A plane that mixes the features. It is fixed when chosen, so that it holds still during a drag."""

    kind: Literal["principal", "discriminant", "classes"]
    centre: tuple[float, ...]
    directions: Block  # (2, d): coordinates = directions @ (x − centre)
    basis: Block  # (2, d): how x moves with each coordinate
    held_out: Block | None = None  # (2 × folds, d): the directions as fitted without each fold of the points
    classes: tuple[int, ...] = ()  # the ids of those that it was turned to part; none for all


class Plane(Frozen, frozen=True):
    axes: tuple[tuple[int, int], ...] = ((0, 1),)  # one pair of features, or two for linked plots
    projection: Projection | None = None  # shown instead of the axes
    through: tuple[float, ...] | None = None  # the point that the slice passes through; None: the mean
    odds: tuple[int, int] | None = None  # two views of saved outputs, by id, whose log-odds are shown instead
    by_label: tuple[Projection, ...] = ()  # a plane for each label, shown instead of the axes and the projection
    surface: bool = False  # the features that are not shown follow the data, and not a flat slice


class Tile(Frozen, frozen=True):
    """One panel of Compare."""

    recipe: Recipe | None  # None: the samples alone
    label: int = 0


class Scene(Frozen, frozen=True):
    """Samples, the method that classifies them, and how they are drawn. `load_scene` makes one.

    Attributes
    ----------
    features : tuple of Feature
        Each has a `name`.
    labels : tuple of Label
        Each has a `name`, and the `names` of its classes.
    views : tuple of View
        The groups of features that get a classifier each.
    recipe : Recipe
        The method and its classifier.
    """

    features: tuple[Feature, ...]
    labels: tuple[Label, ...]
    views: tuple[View, ...]
    recipe: Recipe
    next_view_id: int = 0  # a new view's id is at least this, so that it never takes a deleted view's
    blobs: tuple[Blob, ...] = ()
    points: Points | None = None
    private: bool = False  # rows were imported, so any of its numbers may come from them, even once they are gone
    plane: Plane = Plane()
    title: str = ""
    caption: str = ""
    fact: Literal[0, 1, 2, 3] = 0  # which of Cicconet's Facts to check live; 0: none
    layers: Layers = Layers()
    rival: Recipe | None = None  # hatch where this disagrees with the method
    tiles: tuple[Tile, ...] = ()
    columns: int = 0  # of Compare; 0: automatic
    comparing: bool = False
    figure: FigureStyle = FigureStyle()  # of the plots
    charts: ChartStyles = ChartStyles()
    slide: Slide = Slide()  # read when the scene is opened, and written when it is saved
    focus: Focus | None = None  # for the log-odds plane and the curves; None: the first label's last class
    reject: float = 0.0  # no class is given where none is this probable

    def __repr__(self) -> str:
        labels = listing([label.name for label in self.labels], 6)
        shape = f"{self.n_samples:,} samples, {len(self.features):,} features"
        return f"<Scene {self.title!r}: {shape}; labels: {labels}; method: {self.recipe.method.name}>"

    def _repr_png_(self) -> bytes | None:
        from ..export.notebook import scene_png

        return scene_png(self)

    @property
    def categories(self) -> list[int]:
        """The features that are 1 for one category of a column, and else 0."""
        return [index for index, feature in enumerate(self.features) if feature.level is not None]

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(len(label.classes) for label in self.labels)

    @property
    def designed(self) -> bool:
        """Whether every sample comes from a known blob, so that fresh ones can be drawn."""
        return self.points is None and any(blob.count for blob in self.blobs)

    @property
    def n_points(self) -> int:
        return self.points.x.shape[0] if self.points else 0

    @property
    def id_name(self) -> str:
        return self.points.id_name if self.points else ""

    @property
    def n_samples(self) -> int:
        return self.n_points + sum(blob.count for blob in self.blobs)

    @property
    def data_key(self) -> tuple[object, ...]:
        """Equal only for scenes with the same samples, whatever their names and colours. It holds no rows."""
        blocks = []
        if points := self.points:
            blocks = [points.x, points.classes, points.groups, points.held_out]
        serials = tuple(block.serial if block else None for block in blocks)
        return (self.blobs, serials, len(self.features), *(label.ids for label in self.labels))

    @property
    def priors(self) -> tuple[ClassWeights, ...]:
        return tuple(label.class_weights for label in self.labels)

    @property
    def in_question(self) -> Focus:
        return self.focus or Focus(0, self.labels[0].ids[-1])

    def style_of(self, figure: str) -> FigureStyle:
        """For one of `FIGURE_KINDS`."""
        return self.figure if figure == "plots" else cast(FigureStyle, getattr(self.charts, figure))

    def with_style(self, figure: str, **changes: Any) -> Scene:
        style = replace(self.style_of(figure), **changes)
        if figure == "plots":
            return replace(self, figure=style)
        return replace(self, charts=replace(self.charts, **{figure: style}))

    def label_position(self, label: int | str) -> int:
        """From a label's position or its name."""
        names = [own.name for own in self.labels]
        if isinstance(label, str):
            return find_names(names, label, "label", patterns=False)[0]
        if not 0 <= label < len(names):
            raise ClassifuseError(f"There is no label {label}. From 0, the labels are {listing(names, 20)}.")
        return label

    def without_findings(self) -> Scene:
        """Without the results and the pinned row that it was saved with, which an edit may since have outdated."""
        page: PageName = "curves" if self.slide.page == "curves" else "plots"
        return replace(self, slide=Slide(page, self.slide.extents, plays=self.slide.plays))

    def has_class(self, focus: Focus) -> bool:
        return 0 <= focus.label < len(self.labels) and focus.class_id in self.labels[focus.label].ids

    def position_of(self, focus: Focus) -> int:
        return self.labels[focus.label].ids.index(focus.class_id)

    def name_of(self, focus: Focus) -> str:
        return self.labels[focus.label].by_id(focus.class_id).name

    def blob(self, blob_id: int) -> Blob:
        return next(blob for blob in self.blobs if blob.id == blob_id)

    def cell_name(self, classes: tuple[int, ...]) -> str:
        return ", ".join(label.by_id(class_id).name for label, class_id in zip(self.labels, classes))
