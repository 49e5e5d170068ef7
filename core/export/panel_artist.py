"""Drawing what is inside one panel with matplotlib, and the legend entries that explain it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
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
from .markers_artist import MarkerRuns, symbol_path
from .page import PIXEL, Page
from .regions_artist import draw_regions, hatch_style


def marker_style(symbol: str, colour: str, radius: float, look: Look) -> dict[str, Any]:
    outline = symbol_path(symbol)
    return {
        "linestyle": "none",
        "marker": outline,
        "markersize": 2 * radius * PIXEL * np.abs(outline.vertices).max(),
        "markerfacecolor": colour,
        "markeredgecolor": look.ink if look.grey else look.paper,
        "markeredgewidth": 0.5 * PIXEL,
    }


def _kind_style(kind: MarkerKind, radius: float, look: Look) -> dict[str, Any]:
    edge = {"markeredgecolor": kind.edge or "none", "markeredgewidth": kind.line * PIXEL}
    return marker_style(kind.symbol, kind.fill, radius * kind.size, look) | edge


def _overlay(name: str, look: Look, radius: float, index: int = 0) -> dict[str, Any]:
    if name == "bayes":
        return {"color": look.ink, "linewidth": look.line * PIXEL, "dashes": (3.5, 3)}
    if name == "expert":
        return {"color": look.series(index), "linewidth": look.line * PIXEL, "dashes": (1, 1.6)}
    if name == "errors":
        ring = {"markerfacecolor": "none", "markeredgecolor": look.alarm, "markeredgewidth": 1.2 * PIXEL}
        return {"linestyle": "none", "marker": "o", "markersize": 2 * RING * radius * PIXEL, **ring}
    return _kind_style(MarkerKind("circle", look.paper, look.ink, 1, 1.2), radius, look)


def draw_panel(page: Page, axes: Axes, panel: Panel, frame: Frame, picture: Picture, markers: Markers) -> None:
    scene, look = page.scene, page.look
    label, radius = shown_label(scene, panel.label, frame), look.marker_radius(len(markers.x))
    colours, extent = look.colours(label), picture.viewport.extent

    def plot(places: Array, **style: Any) -> None:
        axes.add_artist(Line2D(*places.T, in_layout=False, **style))

    if picture.labels is not None:
        draw_regions(page, axes, picture, label, str(page.figure.axes.index(axes)))
    for stroke in picture.boundaries:
        plot(stroke.places, **_overlay(stroke.kind, look, radius, stroke.index))

    def plot_markers(places: Array, classes: Array, shown: Array, hollow: Array | None = None) -> None:
        order, kinds = kinds_of(classes, len(label.classes), shown, hollow)
        visible = within(places, extent)[order]
        axes.add_artist(MarkerRuns(places[order[visible]], kinds[visible], marker_kinds(label, look), radius, PIXEL))

    if picture.dots:
        plot_markers(*picture.dots, shown=np.zeros(len(picture.dots[1]), bool))
    if scene.layers.samples and panel.with_samples:
        places = markers.places(frame)
        plot_markers(places, markers.y[:, panel.label], frame.shows(markers.y), picture.rings.get("elsewhere"))
        if "errors" in picture.rings:
            wrong = places[picture.rings["errors"]]
            plot(wrong[within(wrong, extent)], **_overlay("errors", look, radius))
    for blob in scene.blobs if scene.layers.blobs and panel.with_samples else ():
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
        size = min(0.7 * scene.figure.font_size, 0.8 * min(strip.bbox.size) * 72 / page.figure.dpi)
        strip.text(
            s=strip_title(view), rotation=-90 * axis, size=size, transform=strip.transAxes, parse_math=False, **spot
        )


def legend_entries(
    scene: Scene, look: Look, panels: Sequence[Panel], pictures: Sequence[Picture]
) -> list[tuple[Any, str]]:
    entries, frame = list[tuple[Any, str]](), frames(scene)[0]
    for label in (shown_label(scene, index, frame) for index in sorted({panel.label for panel in panels})):
        label = replace(label, classes=tuple(dict.fromkeys(label.classes)))
        prefix = f"{label.name}: " if len(scene.labels) > 1 else ""
        for class_, kind, fill in zip(label.classes, marker_kinds(label, look), look.fills(label) / 255):
            marker = Line2D([], [], **_kind_style(kind, 4.2, look))
            handle = (Patch(facecolor=tuple(fill)), marker) if look.grey else marker  # a grey must be matched
            entries.append((handle, prefix + class_.name))
    for name, title in OVERLAYS.items():
        if any(name in picture.hatches for picture in pictures):
            entries.append((Patch(**hatch_style(name, look)), title))
        elif any(len(p.rings.get(name, ())) or name in [stroke.kind for stroke in p.boundaries] for p in pictures):
            entries.append((Line2D([], [], **_overlay(name, look, look.marker)), title))
    return entries
