"""Plots for use from Python: as matplotlib figures, and in a notebook."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from msgspec.structs import replace

from ..base.errors import ClassifuseError
from ..display.look import LIGHT, PRINT
from ..display.panels import Panel, columns_of, panels_of, shared_notes
from ..display.picture import Fitter, Picture, compute_pictures, strip_views
from ..fitting.models import fitted
from ..fitting.sources import load_scene
from ..regions.grid import Viewport
from ..scene.extent import default_extent
from ..scene.frame import Frame
from ..scene.markers import Markers, markers_of
from ..scene.plane import frames
from ..scene.scene import Scene
from .legend import add_legend
from .page import Page
from .panel_artist import draw_panel, legend_groups
from .plots import add_strips, fitting_caveat, plots_figure, set_limits, set_up_axes, title_height

PANEL_INCHES = (4.9, 4.3)  # with its margins
MARGINS = (0.8, 0.15, 0.65, 0.55)  # in inches: left, right, bottom, top
TITLE_GAP = 0.3  # from the plot down to its axis title
MARKER = 4.2  # a figure on a screen needs larger markers than one on paper
FONT_SIZE = 8
LEGEND_ROWS = 20
NOTEBOOK_DPI = 120


def _new_axes(scene: Scene, count: int, names: Sequence[str]) -> list[Axes]:
    """On a figure of pyplot's, so that `show` finds it. Fixed margins are several times as quick as a layout engine."""
    from matplotlib import pyplot

    columns = columns_of(scene, count, (1.6, 1))
    rows, (left, right, bottom, top) = math.ceil(count / columns), MARGINS
    legend = math.ceil(len(names) / LEGEND_ROWS) * (0.6 + 0.075 * max(map(len, names), default=0))
    width, height = columns * PANEL_INCHES[0] + legend, rows * PANEL_INCHES[1]
    figure, found = pyplot.figure(figsize=(width, height), layout="none"), []
    for row, column in (divmod(index, columns) for index in range(count)):
        corner = (column * PANEL_INCHES[0] + left) / width, ((rows - 1 - row) * PANEL_INCHES[1] + bottom) / height
        size = (PANEL_INCHES[0] - left - right) / width, (PANEL_INCHES[1] - bottom - top) / height
        axes = figure.add_axes((*corner, *size))
        axes.xaxis.set_label_coords(0.5, -TITLE_GAP / (size[1] * height))
        found.append(axes)
    return found


def _panels(scene: Scene, label: int | str | None, n_axes: int) -> list[Panel]:
    panels = panels_of(scene)
    if label is not None:
        panels = [panel for panel in panels if panel.label == scene.label_position(label)]
    if n_axes > len(panels) or not panels:
        raise ClassifuseError(f"There are {len(panels)} panels to draw, but {n_axes} axes were given.")
    return panels[: n_axes or None]


def _dress(page: Page, axes: Axes, panel: Panel, frame: Frame, picture: Picture, markers: Markers) -> None:
    inches = axes.bbox.width / page.figure.dpi, axes.bbox.height / page.figure.dpi
    inner = 0.85 * inches[0], 0.85 * inches[1]
    set_up_axes(page, axes, frame, (True, True), inner)
    add_strips(axes, strip_views(page.scene, frame), inner)
    set_limits(page.style, axes, picture.viewport.extent)
    notes = [*shared_notes(page.scene, frame, markers), *picture.notes]
    lines = [panel.title, ". ".join(notes), fitting_caveat(page, picture, inches[0])]
    axes.set_title(
        "\n".join(filter(None, lines)), loc="left", fontsize=FONT_SIZE, y=title_height(axes), parse_math=False
    )


def plot(
    source: Any,
    X: Any = None,
    y: Any = None,
    *,
    ax: Any = None,
    label: int | str | None = None,
    grid_resolution: int = 500,
    **columns: Any,
) -> Figure:
    """Draw the decision regions of a scene, or of any fitted classifier, with any number of features.

    With more than two, each label gets a plane that parts its classes. The regions are those of a surface through
    the data, and each row is drawn by a plane that was fitted without it.

    Parameters
    ----------
    source : Scene, fitted classifier, or anything that `load_scene` takes
        A classifier needs `predict`. If it has `predict_proba` too, the regions fade where it is unsure.
    X, y : array-like or data frame, optional
        For a classifier: the rows to draw, as its `predict` takes them, and their classes.
    ax : matplotlib.axes.Axes, or a list of them, optional
        Where to draw the first panels. By default a new figure gets them all.
    label : int or str, optional
        Draw only this one of several labels.
    grid_resolution : int, default=500
        The points along each side of the grid. Only those near a boundary are all evaluated.
    **columns
        For a table, as for `load_scene`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    scene, fit = _scene_and_fitter(source, X, y, columns)
    given = [] if ax is None else list(np.ravel(ax))
    panels, planes = _panels(scene, label, len(given)), frames(scene)
    aspect = given[0].bbox.width / given[0].bbox.height if given else 1.27
    viewports = [Viewport(default_extent(scene, frame, aspect), grid_resolution, grid_resolution) for frame in planes]
    markers = markers_of(scene, len(panels))
    pictures = compute_pictures(scene, panels, viewports, markers, "live", fit)
    if all(picture.problem for picture, panel in zip(pictures, panels) if panel.recipe) and pictures[-1].problem:
        raise ClassifuseError(pictures[-1].problem)
    look = dataclasses.replace(PRINT if scene.figure.greyscale else LIGHT, marker=MARKER)
    groups = legend_groups(scene, look, panels, pictures, FONT_SIZE) if scene.figure.legend else []
    entries = [entry for group in groups for entry in group]
    grid = given or _new_axes(scene, len(panels), [name for _, name in entries])
    figure, style = cast(Figure, grid[0].get_figure(root=True)), replace(scene.figure, font_size=9.0)
    page = Page(figure, scene, style, look, "svg", free_height=False, shading_as_image=True)
    for axes, panel, picture in zip(grid, panels, pictures):
        _dress(page, axes, panel, planes[panel.plane], picture, markers)
        draw_panel(page, axes, panel, planes[panel.plane], picture, markers)
    if entries:
        corner = max(grid, key=lambda axes: (axes.bbox.x1, axes.bbox.y1))
        beside = 1.07 if corner.child_axes else 1.01
        place = {"loc": "upper left", "bbox_to_anchor": (beside, 1), "borderaxespad": 0}
        add_legend(corner, entries, fontsize=FONT_SIZE, ncols=math.ceil(len(entries) / LEGEND_ROWS), **place)
    return page.figure


def _scene_and_fitter(source: Any, X: Any, y: Any, columns: dict[str, Any]) -> tuple[Scene, Fitter]:
    if X is None and y is None and not hasattr(type(source), "predict"):
        return load_scene(source, **columns), fitted
    if X is None or y is None or columns:
        raise ClassifuseError("A classifier is drawn with its rows and their classes, as in plot(model, X, y).")
    from ..fitting.outside import outside_scene

    scene, model = outside_scene(source, X, y)
    return scene, lambda scene, recipe: model


def scene_png(scene: Scene) -> bytes | None:
    """None for a scene with nothing to draw. It never carries imported rows, since notebooks get passed on."""
    try:
        return plots_figure(scene.with_style("plots", dpi=NOTEBOOK_DPI, embed_rows=False), "png")
    except ClassifuseError:
        return None
