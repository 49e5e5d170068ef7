"""Turning a scene into images for the plots. `draw` runs on the worker's thread."""

import math
import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from PySide6.QtGui import QImage

from ...core.base.arrays import Array
from ...core.base.blas import one_blas_thread_if
from ...core.display.look import Look
from ...core.display.panels import Panel, shown_label
from ...core.display.picture import Picture, Quality, compute_pictures
from ...core.display.raster import Raster, rasterise_strip
from ...core.fitting.models import fitted, roughly_fitted
from ...core.models.classifiers.catalogue import ROUGH
from ...core.regions.grid import ROUGH_SPACING, Viewport
from ...core.regions.maps import CHECK_SECONDS
from ...core.scene.extent import Extent
from ...core.scene.frame import Frame
from ...core.scene.markers import Markers
from ...core.scene.recipes import cost_of
from ...core.scene.scene import Scene

POINTS_A_CELL = 50  # roughly how many points a map classifies, for each cell along the plot's side
SLOW_SECONDS = 0.1  # a picture that would take longer without cells gets a draft first
# A picture whose points would take longer than this gets cells of twice the side.
QUICK_SECONDS = 0.001
DRAFT_SECONDS = 0.015

Pass = Literal["draft", "live", "thorough"]


@dataclass(frozen=True, eq=False)
class Drawing:
    picture: Picture
    image: QImage | None = None
    strips: dict[int, QImage] = field(default_factory=dict)
    markers: int = 0  # how many there were, for the picture's rings

    @cached_property
    def extent(self) -> Extent:
        """The image's."""
        return self.picture.viewport.padded(self.picture.spacing).extent


@dataclass(frozen=True, eq=False)
class Request:
    scene: Scene
    panels: list[Panel]
    frames: list[Frame]
    viewports: list[Viewport]
    markers: Markers
    look: Look
    ratio: float
    flips: tuple[bool, bool]
    strip: int  # a strip's thickness in device pixels
    dragging: bool

    @cached_property
    def _nanoseconds_a_point(self) -> float:
        return sum(cost_of(self.scene, recipe) for recipe in {panel.recipe for panel in self.panels if panel.recipe})

    def seconds(self, spacing: int) -> float:
        """Roughly how long the points of its maps will take."""
        points = POINTS_A_CELL * math.sqrt(self.viewports[0].width * self.viewports[0].height) / spacing
        return points * self._nanoseconds_a_point * 1e-9

    def spacing(self, quality: Pass) -> int:
        """The side of a pass's cells in pixels, or 1 for none."""
        if quality == "thorough":
            return 1
        if quality == "draft":
            return 8 if self.seconds(8) <= DRAFT_SECONDS else ROUGH_SPACING
        if self.first_pass == "draft":  # this picture will be seen for seconds, so it is as fine as can be afforded
            return 1 if self.seconds(1) <= CHECK_SECONDS else 4
        if self.scene.reject:  # the blank band along each boundary is often thinner than a cell
            return 1
        if self.ratio >= 2:  # on a dense screen the larger cells look the same
            return 8
        return 4 if self.seconds(4) <= QUICK_SECONDS else 8

    @property
    def first_pass(self) -> Pass:
        if self.seconds(spacing=1) > SLOW_SECONDS:
            return "draft"
        choices = {self.scene.recipe.classifier, *(view.classifier for view in self.scene.views)}
        return "draft" if self.dragging and any(choice and choice.name in ROUGH for choice in choices) else "live"


@dataclass(frozen=True, eq=False)
class Delivery:
    request: Request
    drawings: list[Drawing]
    quality: Pass
    seconds: float = 0.0  # how long it took


def _image(pixels: Array) -> QImage:
    pixels = np.ascontiguousarray(pixels)
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGB32)  # it keeps the array


def _drawing(request: Request, panel: Panel, picture: Picture) -> Drawing:
    if picture.labels is None:
        return Drawing(picture)
    label = shown_label(request.scene, panel.label, request.frames[panel.plane])
    look, flips, strips = request.look, request.flips, {}
    for axis, (_, beliefs) in picture.strips.items():
        length = (picture.viewport.width, picture.viewport.height)[axis] // 2  # it is stretched when painted
        pixels = rasterise_strip(beliefs, label, look, length, request.strip)[:, :: -1 if flips[axis] else 1]
        strips[axis] = _image(pixels.T if axis else pixels[::-1])
    image = _image(Raster(picture, label, look, request.ratio, flips).image())
    return Drawing(picture, image, strips, len(request.markers.x))


def draw(request: Request, quality: Pass) -> Delivery:
    """A draft has larger cells, and during a drag a rougher model too."""
    began, spacing = time.perf_counter(), request.spacing(quality)
    fit = roughly_fitted if quality == "draft" and request.dragging else fitted
    care: Quality = "thorough" if quality == "thorough" else "live"
    with one_blas_thread_if(request.dragging and quality != "thorough" and len(request.scene.features) > 2):
        pictures = compute_pictures(
            request.scene, request.panels, request.viewports, request.markers, care, fit, spacing
        )
        drawings = [_drawing(request, *pair) for pair in zip(request.panels, pictures)]
    return Delivery(request, drawings, quality, time.perf_counter() - began)
