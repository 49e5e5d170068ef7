"""Drawing one picture's regions with matplotlib: as paths for SVG and PDF, and as pixels for PNG."""

from typing import Any

import contourpy
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.image import PcolorImage
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from ..base.arrays import Array
from ..display.look import Look, to_rgb
from ..display.picture import Picture
from ..display.raster import Raster
from ..regions.edges import Tracer
from ..regions.grid import Viewport
from ..scene.label import Label
from .page import Page

FADE_LAYERS = 20  # nested translucent paths stand for the shading
ON_TOP = 2.2  # the boundaries' z-order, above the markers
TOLERANCE = 0.12  # how far a simplified path may stray, in lattice pixels


def hatch_style(name: str, look: Look) -> dict[str, Any]:
    lines = "/" if name == "rival" else "\\"
    return {"facecolor": "none", "edgecolor": look.hatch(name), "linewidth": 0, "hatch": lines * 7}


class _Pixels(Artist):
    """An image put straight on the canvas. imshow would resample it, at several times the memory."""

    def __init__(self, rgba: Array, axes: Axes, zorder: float) -> None:
        super().__init__()
        self.rgba, self.corner = np.ascontiguousarray(rgba[::-1]), (round(axes.bbox.x0), round(axes.bbox.y0))
        self.set(zorder=zorder, in_layout=False)

    def draw(self, renderer: Any) -> None:
        context = renderer.new_gc()
        renderer.draw_image(context, *self.corner, self.rgba)
        context.restore()


def _simplified(vertices: Array, codes: Array | None, viewport: Viewport) -> Path:
    """A path in plot coordinates, from pixel coordinates, without the vertices that add nothing."""
    if codes is not None:  # matplotlib simplifies open paths only, and each outline ends where it began
        codes = np.where(codes == Path.CLOSEPOLY, Path.LINETO, codes)
    path = Path(vertices, codes)
    path.should_simplify, path.simplify_threshold = True, TOLERANCE
    path = path.cleaned(simplify=True, remove_nans=True)
    kept = np.asarray(path.codes) != Path.STOP
    return Path(viewport.to_places(np.asarray(path.vertices)[kept]), np.asarray(path.codes)[kept])


def _add(axes: Axes, vertices: Array, codes: Array | None, viewport: Viewport, **style: Any) -> None:
    if len(vertices) > 1:
        style = {"zorder": 0, "in_layout": False, "snap": False} | style
        axes.add_artist(PathPatch(_simplified(vertices, codes, viewport), **style))


def _fade(axes: Axes, picture: Picture, look: Look) -> None:
    assert picture.fade is not None
    stride = max(1, 2 // picture.fade_step)
    values = np.pad(picture.fade[::stride, ::stride], 1, "edge")  # reaching past the frame, which clips it
    kind: Any = "ChunkCombinedCode"
    contours: Any = contourpy.contour_generator(z=values, fill_type=kind)
    for number in range(FADE_LAYERS - 1):
        (vertices,), (codes,) = contours.filled((number + 0.5) / FADE_LAYERS, 2)
        if vertices is not None:
            colour = (look.heat if picture.heat else look.paper, 1 / (FADE_LAYERS - number))
            pixels = (vertices - 1) * stride * picture.fade_step
            _add(axes, pixels, codes, picture.viewport, facecolor=colour, linewidth=0)


def _fade_as_image(axes: Axes, picture: Picture, look: Look) -> None:
    assert picture.fade is not None
    pixels = np.empty((*picture.fade.shape, 4), np.uint8)
    pixels[..., :3], pixels[..., 3] = to_rgb(look.heat if picture.heat else look.paper), 255 * picture.fade
    corners = np.array([(0, 0), picture.fade.shape[::-1]]) - 0.5
    (left, bottom), (right, top) = picture.viewport.to_places(corners * picture.fade_step)
    across, up = np.linspace(left, right, pixels.shape[1] + 1), np.linspace(bottom, top, len(pixels) + 1)
    image = PcolorImage(axes, across, up, pixels)
    image.set(zorder=0, in_layout=False)
    axes.add_artist(image)


def _draw_pixels(page: Page, axes: Axes, picture: Picture, label: Label) -> None:
    flips, scale = (bool(axes.xaxis_inverted()), not axes.yaxis_inverted()), page.figure.dpi / 72 * page.pixel
    raster = Raster(picture, label, page.look, scale, flips)
    packed = raster.fills()
    axes.add_artist(_Pixels(packed.view(np.uint8).reshape(*packed.shape, 4)[..., [2, 1, 0, 3]], axes, zorder=0))
    line = np.empty((*packed.shape, 4), np.uint8)
    line[..., :3], line[..., 3] = to_rgb(page.look.ink), raster.boundary_coverage()
    axes.add_artist(_Pixels(line, axes, ON_TOP))


def draw_regions(page: Page, axes: Axes, picture: Picture, label: Label, name: str) -> None:
    """`name` makes the ids of an SVG's parts unique."""
    look, viewport = page.look, picture.viewport
    assert picture.labels is not None
    if not page.vector:
        _draw_pixels(page, axes, picture, label)
        return
    tracer, fills = Tracer(picture.labels, picture.crossings), look.fills(label) / 255
    for position, (vertices, codes) in tracer.fills().items():
        if position == len(fills):  # rejected
            continue
        # A hairline of its own colour closes the seams that antialiasing leaves between neighbours.
        colour = tuple(fills[position])
        _add(axes, vertices, codes, viewport, color=colour, linewidth=0.3, gid=f"region-{name}-{position}")
    if picture.fade is not None:
        (_fade_as_image if page.shading_as_image else _fade)(axes, picture, look)
    for overlay, mask in picture.hatches.items():
        _add(axes, *Tracer(mask.view(np.uint8)).fills()[1], viewport, **hatch_style(overlay, look))
    pen = {"edgecolor": look.ink, "linewidth": look.line * page.pixel, "joinstyle": "round", "capstyle": "round"}
    _add(axes, tracer.lines(), None, viewport, fill=False, zorder=ON_TOP, gid=f"boundaries-{name}", **pen)
