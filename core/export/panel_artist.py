"""Drawing what is inside one panel with matplotlib, and the legend entries that explain it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from msgspec.structs import replace

from ..base.arrays import Array
from ..display.look import OVERLAYS, RING, STRIP_TINT, Look, mix
from ..display.markers import MarkerKind, kinds_of, marker_kinds
from ..display.panels import Panel, outline_of, shown_label
from ..display.picture import Picture, strip_title
from ..scene.extent import within
from ..scene.frame import Frame
from ..scene.markers import Markers
from ..scene.plane import frames
from ..scene.scene import Scene
from .legend import Entry
from .markers_artist import MarkerRuns, symbol_path
from .page import Page
from .regions_artist import ON_TOP, draw_regions, hatch_style

KEY_RADIUS = 0.28  # of a marker in the legend, in font sizes
# The weight and the dashes of each overlay that is a line.
LINES = {"bayes": (1, (3.5, 3)), "expert": (1, (1, 1.6)), "hinted": (1.25, (4, 1.5)), "distance": (0.7, ())}


def marker_style(kind: MarkerKind, radius: float, pixel: float) -> dict[str, Any]:
    """For a Line2D. The `radius` is in screen pixels, each of which is `pixel` points."""
    outline = symbol_path(kind.symbol)
    return {
        "linestyle": "none",
        "marker": outline,
        "markersize": 2 * radius * kind.size * pixel * np.abs(np.asarray(outline.vertices)).max(),
        "markerfacecolor": kind.fill,
        "markeredgecolor": kind.edge or "none",
        "markeredgewidth": kind.line * pixel,
    }


def _overlay(name: str, colour: str, look: Look, radius: float, pixel: float) -> dict[str, Any]:
    if name in LINES:
        weight, dashes = LINES[name]
        return {"color": colour, "linewidth": weight * look.line * pixel, "dashes": dashes, "zorder": ON_TOP - 0.1}
    if name == "errors":
        return marker_style(MarkerKind("circle", "none", look.alarm, RING, 1.2), radius, pixel)
    return marker_style(MarkerKind("circle", look.paper, look.ink, 1, 1.2), radius, pixel)


def draw_panel(page: Page, axes: Axes, panel: Panel, frame: Frame, picture: Picture, markers: Markers) -> None:
    scene, look, pixel = page.scene, page.look, page.pixel
    label, radius = shown_label(scene, panel.label, frame), look.marker_radius(len(markers.x)) * page.style.marker_size
    colours, extent = look.colours(label), picture.viewport.extent

    def plot(places: Array, **style: Any) -> None:
        axes.add_artist(Line2D(*places.T, in_layout=False, **style))

    def plot_markers(places: Array, classes: Array, shown: Array, hollow: Array | None = None) -> None:
        order, kinds = kinds_of(classes, len(label.classes), shown, hollow)
        visible = within(places, extent)[order]
        axes.add_artist(MarkerRuns(places[order[visible]], kinds[visible], marker_kinds(label, look), radius, pixel))

    if picture.labels is not None:
        draw_regions(page, axes, picture, label, str(page.figure.axes.index(axes)))
    for stroke in picture.boundaries:
        colour = look.stroke(scene, panel.label, stroke.kind, stroke.index)
        plot(stroke.places, **_overlay(stroke.kind, colour, look, radius, pixel))
    if picture.dots:
        plot_markers(*picture.dots, shown=np.zeros(len(picture.dots[1]), bool))
    if scene.layers.samples and panel.with_samples:
        places = markers.places(frame)
        plot_markers(places, markers.y[:, panel.label], frame.shows(markers.y), picture.rings.get("elsewhere"))
        if "errors" in picture.rings:
            wrong = places[picture.rings["errors"]]
            plot(wrong[within(wrong, extent)], **_overlay("errors", look.alarm, look, radius, pixel))
    if scene.blobs and scene.layers.blobs and panel.with_blobs:
        hues = [colours[label.ids.index(blob.classes[panel.label])] for blob in scene.blobs]
        outlines = [outline_of(blob, frame) for blob in scene.blobs]
        lines = LineCollection(outlines, colors=hues, linewidths=0.6 * look.line * pixel, zorder=1, in_layout=False)
        axes.add_collection(lines, autolim=False)
    if picture.problem:
        problem = page.wrapped(picture.problem, 0.9 * axes.bbox.width / page.figure.dpi)
        axes.text(0.5, 0.5, problem, transform=axes.transAxes, ha="center", va="center")
    _draw_strips(page, axes, picture, colours)


def strip_id(axis: int) -> str:
    return f"strip-{axis}"


def _draw_strips(page: Page, axes: Axes, picture: Picture, colours: list[str]) -> None:
    extent = picture.viewport.extent
    for axis, (view, beliefs) in picture.strips.items():
        strip: Any = next(child for child in axes.child_axes if child.get_gid() == strip_id(axis))
        along, top = np.linspace(extent[2 * axis], extent[2 * axis + 1], beliefs.shape[1]), beliefs.cumsum(axis=0)
        fill = strip.fill_betweenx if axis else strip.fill_between
        for position in reversed(range(len(top))):
            fill(along, 0, top[position], color=mix(page.look.paper, colours[position], STRIP_TINT) / 255, linewidth=0)
        spot = {"x": 0.42, "y": 0.99, "ha": "center", "va": "top"} if axis else {"x": 0.01, "y": 0.42, "va": "center"}
        size = min(0.8 * page.font_size, 0.8 * min(strip.bbox.size) * 72 / page.figure.dpi)
        strip.text(
            s=strip_title(view), rotation=-90 * axis, size=size, transform=strip.transAxes, parse_math=False, **spot
        )


def legend_groups(
    scene: Scene, look: Look, panels: Sequence[Panel], pictures: Sequence[Picture], font_size: float
) -> list[list[Entry]]:
    """The classes of each label, and then each overlay on its own."""
    groups, frame = list[list[Entry]](), frames(scene)[0]
    strokes = {stroke.kind for picture in pictures for stroke in picture.boundaries}
    pixel = KEY_RADIUS * font_size / look.marker
    for index in sorted({0, 1} if "hinted" in strokes else {panel.label for panel in panels}):
        label = shown_label(scene, index, frame)
        label = replace(label, classes=tuple(dict.fromkeys(label.classes)))
        groups.append([(None, f"{label.name}:")] if len(scene.labels) > 1 else [])
        for class_, kind, fill in zip(label.classes, marker_kinds(label, look), look.fills(label) / 255):
            marker = Line2D([], [], **marker_style(kind, look.marker, pixel))
            handle = (Patch(facecolor=tuple(fill)), marker) if look.grey else marker  # a grey must be matched
            groups[-1].append((handle, class_.name))
    for name, title in OVERLAYS.items():
        if any(name in picture.hatches for picture in pictures):
            groups.append([(Patch(**hatch_style(name, look)), title)])
        elif name in strokes or any(len(picture.rings.get(name, ())) for picture in pictures):
            style = _overlay(name, look.ink if name == "bayes" else look.faint, look, look.marker, 0.8 * pixel)
            groups.append([(Line2D([], [], **style), title)])
    return groups
