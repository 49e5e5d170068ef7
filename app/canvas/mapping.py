"""Between a plot's coordinates and its pixels, and where things can be grabbed."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from ...core.base.arrays import Array
from ...core.display.look import ELLIPSE
from ...core.scene.contents import ellipse_of
from ...core.scene.extent import Extent
from ...core.scene.frame import Frame
from ...core.scene.scene import Blob, Points

REACH = 9  # pixels within which the mouse grabs a handle


class Mapping:
    def __init__(self, area: QRectF, extent: Extent, flips: tuple[bool, bool], frame: Frame) -> None:
        self.area, self.extent, self.frame = area, extent, frame
        low, high = np.array(extent[::2]), np.array(extent[1::2])
        self.middle, self.centre = (low + high) / 2, np.array(area.center().toTuple())
        self.scale = np.array([area.width(), area.height()]) / (high - low) * np.where(flips, -1, 1)

    def pixels(self, places: Array) -> Array:
        return np.asarray((places - self.middle) * self.scale + self.centre)

    def places(self, pixels: Array) -> Array:
        return np.asarray((pixels - self.centre) / self.scale + self.middle)

    def place(self, position: QPointF) -> Array:
        return self.places(np.array(position.toTuple()))

    def of(self, x: Array | tuple[float, ...], folds: Array | None = None) -> Array:
        """The pixels of points given in all the features."""
        return self.pixels(self.frame.project(np.asarray(x), folds))

    def of_rows(self, points: Points, rows: Array | slice = slice(None)) -> Array:
        return self.of(points.x.array[rows], points.folds_of(rows))

    def rectangle(self, extent: Extent) -> QRectF:
        first, second = self.pixels(np.array([extent[::2], extent[1::2]])).round(3).tolist()
        return QRectF(QPointF(*first), QPointF(*second)).normalized()

    def visible(self, pixels: Array, margin: float = 6) -> Array:
        half = np.array([self.area.width(), self.area.height()]) / 2 + margin
        offsets = np.abs(pixels - self.centre)
        return np.asarray((offsets[:, 0] <= half[0]) & (offsets[:, 1] <= half[1]))

    def shape(self, blob: Blob, tilt_near: float) -> Shape:
        """Measured on screen, so that the handles are square to each other whatever the units."""
        first, second, tilt = ellipse_of(self.frame.covariance(blob) * self.scale * self.scale[:, None], tilt_near)
        x, y = self.of(blob.centre).tolist()
        return Shape(complex(x, y), (ELLIPSE * first, ELLIPSE * second), tilt)


@dataclass(frozen=True)
class Shape:
    """A blob's outline in pixels."""

    centre: complex
    radii: tuple[float, float]
    tilt: float

    @property
    def handles(self) -> tuple[complex, complex]:
        turn = complex(np.cos(self.tilt), np.sin(self.tilt))
        return self.centre + self.radii[0] * turn, self.centre - 1j * self.radii[1] * turn

    def depth(self, position: complex) -> float:
        """Below 1 inside the outline, or within reach of it."""
        offset = (position - self.centre) * complex(np.cos(self.tilt), -np.sin(self.tilt))
        return float(np.hypot(offset.real / (self.radii[0] + REACH), offset.imag / (self.radii[1] + REACH)))


@dataclass(frozen=True)
class Target:
    """What is under the mouse."""

    kind: Literal["centre", "handle", "inside", "point", "slice"]
    index: int = 0  # a blob's id or a point's row
    axis: int = 0
