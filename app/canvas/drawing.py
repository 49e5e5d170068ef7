"""Turning a scene into images for the plots. `draw` runs on the worker's thread."""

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
from ...core.display.raster import rasterise, rasterise_strip
from ...core.fitting.models import fitted, roughly_fitted
from ...core.models.classifiers.catalogue import ROUGH
from ...core.regions.grid import Viewport
from ...core.scene.frame import Frame
from ...core.scene.markers import Markers
from ...core.scene.recipes import cost_of
from ...core.scene.scene import Scene

EVALUATED = 0.06  # roughly the share of pixels that a live map classifies
SLOW_SECONDS = 0.1  # a picture that is expected to take longer gets a draft first
DRAFT_SECONDS = 0.015
SMALLEST_DRAFT = 0.06  # of the pixels along a side

Pass = Literal["draft", "live", "thorough"]


@dataclass(frozen=True, eq=False)
class Drawing:
    picture: Picture
    image: QImage | None = None
    strips: dict[int, QImage] = field(default_factory=dict)
    markers: int = 0  # how many there were, for the picture's rings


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
    def seconds(self) -> float:
        """Roughly how long its live pictures will take."""
        cost = sum(cost_of(self.scene, recipe) for recipe in {panel.recipe for panel in self.panels if panel.recipe})
        return cost * self.viewports[0].width * self.viewports[0].height * EVALUATED * 1e-9

    @property
    def first_pass(self) -> Pass:
        if self.seconds > SLOW_SECONDS:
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


def _drawing(request: Request, panel: Panel, picture: Picture, scale: float) -> Drawing:
    if picture.labels is None:
        return Drawing(picture)
    label = shown_label(request.scene, panel.label, request.frames[panel.plane])
    look, flips, strips = request.look, request.flips, {}
    for axis, (_, beliefs) in picture.strips.items():
        length = (picture.viewport.width, picture.viewport.height)[axis] // 2  # it is stretched when painted
        pixels = rasterise_strip(beliefs, label, look, length, request.strip)[:, :: -1 if flips[axis] else 1]
        strips[axis] = _image(pixels.T if axis else pixels[::-1])
    image = _image(rasterise(picture, label, look, max(request.ratio * scale, 0.6), flips))
    return Drawing(picture, image, strips, len(request.markers.x))


def draw(request: Request, quality: Pass) -> Delivery:
    """A draft has fewer pixels, and during a drag a rougher model too."""
    began, viewports, scale, fit = time.perf_counter(), request.viewports, 1.0, fitted
    if quality == "draft":
        scale = float(np.clip(DRAFT_SECONDS / max(request.seconds, 1e-9), SMALLEST_DRAFT, 1))
        fit = roughly_fitted if request.dragging else fitted
        viewports = [viewport.scaled(scale) for viewport in viewports]
    care: Quality = "thorough" if quality == "thorough" else "live"
    with one_blas_thread_if(request.dragging and quality != "thorough" and len(request.scene.features) > 2):
        pictures = compute_pictures(request.scene, request.panels, viewports, request.markers, care, fit)
        drawings = [_drawing(request, *pair, scale) for pair in zip(request.panels, pictures)]
    return Delivery(request, drawings, quality, time.perf_counter() - began)
