"""The exported figure of a scene's plots: one, a pair, or the Compare grid."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path

from ..errors import ClassifuseError
from ..logspace import Array
from ..regions.grid import Viewport
from ..scene.palette import SYMBOLS
from ..scene.plane import Extent, Frame, data_extent, frames, keeps_shape, widened
from ..scene.scene import Scene
from ..scene.settings import parse_limits
from .look import HOLE, OVERLAYS, RING, STRIP_TINT, Look, mix
from .page import PIXEL, Page, render
from .panels import Markers, Panel, columns_of, markers_of, outline_of, panels_of, shared_notes
from .picture import Picture, strip_title, strip_views, work_out
from .regions_artist import draw_regions, hatch_style

LATTICE = 900  # pixels across the page on which vector regions are traced
STRIP = 0.055  # of a plot's side


def _marker(symbol: str, colour: str, radius: float, look: Look) -> dict[str, Any]:
    outline = np.array([*SYMBOLS[symbol], SYMBOLS[symbol][0]])
    return {
        "linestyle": "none",
        "marker": "o" if symbol == "circle" else Path(outline, closed=True),
        "markersize": 2 * radius * PIXEL * np.abs(outline).max(),
        "markerfacecolor": colour,
        "markeredgecolor": look.ink if look.grey else look.paper,
        "markeredgewidth": 0.5 * PIXEL,
    }


def _overlay(name: str, look: Look, radius: float, index: int = 0) -> dict[str, Any]:
    if name == "bayes":
        return {"color": look.ink, "linewidth": look.line * PIXEL, "dashes": (3.5, 3)}
    if name == "expert":
        return {"color": look.series(index), "linewidth": look.line * PIXEL, "dashes": (1, 1.6)}
    if name == "errors":
        ring = {"markerfacecolor": "none", "markeredgecolor": look.alarm, "markeredgewidth": 1.2 * PIXEL}
        return {"linestyle": "none", "marker": "o", "markersize": 2 * RING * radius * PIXEL, **ring}
    hole = {"color": look.paper, "markeredgewidth": 0}
    return {"linestyle": "none", "marker": "o", "markersize": 2 * HOLE * radius * PIXEL, **hole}


def _within(places: Array, extent: Extent) -> Array:
    return np.asarray(((places >= extent[::2]) & (places <= extent[1::2])).all(axis=1))


def _draw_panel(page: Page, axes: Axes, panel: Panel, frame: Frame, picture: Picture, markers: Markers) -> None:
    scene, look = page.scene, page.look
    label, radius = scene.labels[panel.label], look.marker_radius(len(markers.x))
    colours, extent = look.colours(label), picture.viewport.extent

    def plot(places: Array, **style: Any) -> None:
        axes.add_artist(Line2D(*places.T, in_layout=False, **style))

    if picture.labels is not None:
        draw_regions(page, axes, picture, label, str(page.figure.axes.index(axes)))
    for stroke in picture.strokes:
        plot(stroke.places, **_overlay(stroke.kind, look, radius, stroke.index))
    shown = [(*picture.dots, 0.45 * radius)] if picture.dots else []
    shown += [(frame.project(markers.x), markers.y[:, panel.label], radius)] * (
        scene.layers["samples"] and panel.with_samples
    )
    for places, classes, size in shown:
        inside = _within(places, extent)
        for position, each in enumerate(label.classes):
            plot(places[inside & (classes == position)], **_marker(each.symbol, colours[position], size, look))
    for name, rows in picture.rings.items() if panel.with_samples else ():
        places = frame.project(markers.x[rows])
        plot(places[_within(places, extent)], **_overlay(name, look, radius))
    for blob in scene.blobs * (scene.layers["blobs"] and panel.with_samples):
        colour = colours[label.ids.index(blob.classes[panel.label])]
        plot(outline_of(blob, frame), color=colour, linewidth=0.7 * look.line * PIXEL, alpha=0.75)
    if picture.problem:
        problem = page.wrapped(picture.problem, 0.9 * axes.bbox.width / page.figure.dpi)
        axes.text(0.5, 0.5, problem, transform=axes.transAxes, ha="center", va="center")
    for axis, (view, beliefs) in picture.strips.items():
        strip: Any = axes.child_axes[list(picture.strips).index(axis)]
        along, top = np.linspace(extent[2 * axis], extent[2 * axis + 1], beliefs.shape[1]), beliefs.cumsum(axis=0)
        fill = strip.fill_betweenx if axis else strip.fill_between
        for position in reversed(range(len(top))):
            fill(along, 0, top[position], color=mix(look.paper, colours[position], STRIP_TINT) / 255, linewidth=0)
        spot = {"x": 0.5, "y": 0.99, "ha": "center", "va": "top"} if axis else {"x": 0.01, "y": 0.45, "va": "center"}
        size = min(0.7 * scene.figure["font_size"], 0.8 * min(strip.bbox.size) * 72 / page.figure.dpi)
        strip.text(s=strip_title(view), rotation=-90 * axis, size=size, transform=strip.transAxes, **spot)


def _set_up(page: Page, axes: Axes, frame: Frame, titled: tuple[bool, bool]) -> None:
    style = page.scene.figure
    axes.set_autoscale_on(False)
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    axes.tick_params(labelbottom=titled[0], labelleft=titled[1])
    axes.set_xlabel((style["x_title"] or frame.titles[0]) * titled[0])
    axes.set_ylabel((style["y_title"] or frame.titles[1]) * titled[1])
    for axis in strip_views(page.scene, frame):
        box = (1.012, 0, 0.75 * STRIP, 1) if axis else (0, 1.015, 1, STRIP)
        strip = axes.inset_axes(box, sharey=axes) if axis else axes.inset_axes(box, sharex=axes)
        strip.set_autoscale_on(False)
        strip.set_axis_off()


def _set_limits(scene: Scene, axes: Axes, extent: Extent) -> None:
    axes.set_xlim(extent[1::-1] if scene.figure["x_reversed"] else extent[:2])
    axes.set_ylim(extent[:1:-1] if scene.figure["y_reversed"] else extent[2:])


def _legend_entries(page: Page, panels: Sequence[Panel], pictures: Sequence[Picture]) -> list[tuple[Any, str]]:
    scene, look, entries = page.scene, page.look, list[tuple[Any, str]]()
    for label in (scene.labels[index] for index in sorted({panel.label for panel in panels})):
        prefix = f"{label.name}: " * (len(scene.labels) > 1)
        for each, colour, fill in zip(label.classes, look.colours(label), look.fills(label) / 255):
            handle = Patch(facecolor=tuple(fill)), Line2D([], [], **_marker(each.symbol, colour, 4.2, look))
            entries.append((handle, prefix + each.name))
    for name, title in OVERLAYS.items():
        if any(name in picture.hatches for picture in pictures):
            entries.append((Patch(**hatch_style(name, look)), title))
        elif any(len(p.rings.get(name, ())) or name in [stroke.kind for stroke in p.strokes] for p in pictures):
            under = [Line2D([], [], **_marker("circle", look.faint, 4.2, look))] * (name == "elsewhere")
            entries.append(((*under, Line2D([], [], **_overlay(name, look, 4.2 if under else look.marker))), title))
    return entries


def _draw(page: Page, extents: Sequence[Extent] | None, aspect: float | None) -> None:
    scene, figure, style = page.scene, page.figure, page.scene.figure
    panels, planes = panels_of(scene), frames(scene)
    markers, width = markers_of(scene, len(panels)), figure.get_figwidth()
    columns = columns_of(scene, len(panels), 1.5 if page.free_height else width / figure.get_figheight())
    rows = math.ceil(len(panels) / columns)
    across, up = parse_limits(style["x_limits"]), parse_limits(style["y_limits"])
    boxes = list(extents or [data_extent(scene, frame) for frame in planes])
    boxes = [(*(across or box[:2]), *(up or box[2:])) for box in boxes]
    round_blobs = keeps_shape(scene, boxes[0])
    stretch = round_blobs and not (extents or across or up)  # the limits are ours, so they may grow to fill the page
    if round_blobs and not stretch:
        aspect = (boxes[0][1] - boxes[0][0]) / (boxes[0][3] - boxes[0][2])

    def viewports(pixels: Sequence[int]) -> list[Viewport]:
        return [Viewport(widened(box, pixels[0] / pixels[1]) if stretch else box, *pixels) for box in boxes]

    # A sketch tells which notes and legend entries there will be, and so how much room the plots get.
    sketches = work_out(scene, panels, viewports((160, 128)), markers, "live")
    if all(sketch.problem for sketch, panel in zip(sketches, panels) if panel.recipe) and any(p.recipe for p in panels):
        raise ClassifuseError(next(sketch.problem for sketch in sketches if sketch.problem))
    grid = [figure.add_subplot(rows, columns, index + 1) for index in range(len(panels))]
    linked = len({panel.plane for panel in panels}) == 1

    def caption(pictures: Sequence[Picture]) -> None:
        for index, (axes, panel, picture) in enumerate(zip(grid, panels, pictures)):
            notes = list(picture.notes)
            if not linked or len(panels) == 1:
                notes = shared_notes(scene, planes[panel.plane], markers) + notes
            lines = [page.lettered(index, panel.title), *notes]
            text = "\n".join(page.wrapped(line, 0.88 * width / columns, 0.9) for line in lines if line)
            lift = 1 + 1.3 * STRIP * (0 in strip_views(scene, planes[panel.plane]))
            axes.set_title(text, fontsize=0.9 * style["font_size"], y=lift)

    for index, (axes, panel) in enumerate(zip(grid, panels)):
        edge = (index + columns >= len(panels) or not linked, index % columns == 0 or not linked)
        _set_up(page, axes, planes[panel.plane], edge)
        _set_limits(scene, axes, boxes[panel.plane])
    caption(sketches)
    shared = ". ".join(shared_notes(scene, planes[0], markers))
    if linked and len(panels) > 1 and shared:
        heading = "\n".join(filter(None, [figure.get_suptitle(), page.wrapped(shared, width)]))
        figure.suptitle(heading, fontsize=style["font_size"])
    legend_height = page.legend(_legend_entries(page, panels, sketches))
    if page.free_height:
        shape = min(max(aspect or (1.3 if columns == 1 else 1.0), 0.4), 3)
        figure.set_figheight(rows * (width / columns / shape + style["font_size"] / 12) + legend_height + 0.5)
        page.lay_out()
        plot = grid[0].bbox
        page.set_height(figure.get_figheight() + rows * (plot.width / shape - plot.height) / figure.dpi)
    if round_blobs and not stretch and aspect:
        for axes in grid:
            axes.set_box_aspect(1 / aspect)
    page.lay_out()
    if stretch:  # wider limits can mean wider tick labels
        for axes, panel in zip(grid, panels):
            _set_limits(scene, axes, widened(boxes[panel.plane], grid[0].bbox.width / grid[0].bbox.height))
        page.lay_out()
    figure.set_layout_engine("none")

    scale = LATTICE * columns**0.5 / (width * figure.dpi) if page.vector else 1
    final = viewports(
        [max(2, round(side * scale)) for side in np.multiply(grid[0].get_position().size, figure.bbox.size)]
    )
    pictures = work_out(scene, panels, final, markers, "thorough")
    caption(pictures)
    for axes, panel, picture in zip(grid, panels, pictures):
        axes.apply_aspect()
        _set_limits(scene, axes, picture.viewport.extent)
        _draw_panel(page, axes, panel, planes[panel.plane], picture, markers)


def plots_figure(
    scene: Scene,
    kind: str,
    extents: Sequence[Extent] | None = None,
    aspect: float | None = None,
) -> bytes:
    """A PNG, SVG or PDF of the scene's plots, computed afresh at the figure's own resolution.

    `extents`, one for each plane, and a plot's `aspect` make it match the screen.
    """
    return render(scene, partial(_draw, extents=extents, aspect=aspect), kind)
