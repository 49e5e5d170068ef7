"""The exported figure of a scene's plots: one, a pair, or the Compare grid."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ..base.errors import ClassifuseError
from ..display.panels import columns_of, panels_of, shared_notes
from ..display.picture import Picture, Quality, caveats, compute_pictures, strip_views
from ..regions.grid import Viewport
from ..scene.extent import Extent, data_extent, keeps_shape, shape_of, widened
from ..scene.frame import Frame
from ..scene.markers import markers_of
from ..scene.plane import frames
from ..scene.scene import Scene
from ..scene.settings import parse_limits
from .page import Page, render
from .panel_artist import draw_panel, legend_entries
from .ticks import space_ticks

LATTICE = 900  # pixels across the page on which vector regions are traced
STRIP = 0.055  # of a plot's side


def _axis_title(page: Page, frame: Frame, axis: int, inches: float) -> str:
    """On two lines at most, if that can be had by naming fewer of the features that make it up."""
    title = frame.titles[axis]
    parts = [title] if frame.axes else title.split(", ")
    shorter = [", ".join(parts[:count]) + ", …" for count in reversed(range(1, len(parts)))]
    wrapped = [page.wrapped(text, inches, whole_words=True) for text in (title, *shorter)]
    return next((text for text in wrapped if text.count("\n") < 2), wrapped[-1])


def set_up_axes(page: Page, axes: Axes, frame: Frame, titled: tuple[bool, bool], inches: tuple[float, float]) -> None:
    """`inches` is roughly the plot's size, to which long axis titles are wrapped."""
    style = page.scene.figure
    axes.set_autoscale_on(False)
    space_ticks(axes)
    if not all(titled):
        axes.tick_params(labelbottom=titled[0], labelleft=titled[1])
    if titled[0]:
        axes.set_xlabel(style.x_title or _axis_title(page, frame, 0, inches[0]), parse_math=False)
    if titled[1]:
        axes.set_ylabel(style.y_title or _axis_title(page, frame, 1, inches[1]), parse_math=False)
    for axis in strip_views(page.scene, frame):
        box = (1.012, 0, 0.75 * STRIP, 1) if axis else (0, 1.015, 1, STRIP)
        strip = axes.inset_axes(box, sharey=axes) if axis else axes.inset_axes(box, sharex=axes)
        strip.set_autoscale_on(False)
        strip.set_axis_off()


def set_limits(scene: Scene, axes: Axes, extent: Extent) -> None:
    axes.set_xlim(extent[1::-1] if scene.figure.x_reversed else extent[:2])
    axes.set_ylim(extent[:1:-1] if scene.figure.y_reversed else extent[2:])


def fitting_caveat(page: Page, picture: Picture, inches: float) -> str:
    """The longest wording that fits on one line."""
    wordings = caveats(picture)
    return next((text for text in wordings if "\n" not in page.wrapped(text, inches, 0.85)), wordings[-1])


class _PanelGrid:
    """Lays the panels out on a page, and only then works them out at the size that they got."""

    def __init__(self, page: Page, extents: Sequence[Extent] | None, aspect: float | None) -> None:
        self.page, self.scene, self.figure = page, page.scene, page.figure
        scene, self.width = page.scene, page.figure.get_figwidth()
        self.panels, self.planes = panels_of(scene), frames(scene)
        self.markers = markers_of(scene, len(self.panels))
        room = self.width, self.width / 1.5 if page.free_height else self.figure.get_figheight()
        self.columns = columns_of(scene, len(self.panels), room)
        self.rows = math.ceil(len(self.panels) / self.columns)
        self.grid = [self.figure.add_subplot(self.rows, self.columns, n + 1) for n in range(len(self.panels))]
        self.linked = len({panel.plane for panel in self.panels}) == 1

        across, up = parse_limits(scene.figure.x_limits), parse_limits(scene.figure.y_limits)
        boxes = extents or [data_extent(scene, frame) for frame in self.planes]
        self.boxes = [(*(across or box[:2]), *(up or box[2:])) for box in boxes]
        round_blobs, given = keeps_shape(scene, self.boxes[0]), bool(extents or across or up)
        # To keep blobs round, limits of our own grow to fill the plot; given ones set the plot's shape.
        self.stretch, self.locked = round_blobs and not given, round_blobs and given
        self.aspect = shape_of(self.boxes[0]) if self.locked else aspect

    def draw(self) -> None:
        # A sketch tells which notes and legend entries there will be, and so how much room the plots get.
        sketches = self._pictures((160, 128), "live")
        problems = [sketch.problem for sketch, panel in zip(sketches, self.panels) if panel.recipe]
        if problems and all(problems):
            raise ClassifuseError(problems[0])
        self._dress()
        self._caption(sketches)
        self._lay_out(self.page.legend(legend_entries(self.scene, self.page.look, self.panels, sketches)))
        scale = LATTICE * self.columns**0.5 / (self.width * self.figure.dpi) if self.page.vector else 1
        sides = np.multiply(self.grid[0].get_position().size, self.figure.bbox.size)
        pictures = self._pictures([max(2, round(side * scale)) for side in sides], "thorough")
        self._caption(pictures)
        for axes, panel, picture in zip(self.grid, self.panels, pictures):
            axes.apply_aspect()
            set_limits(self.scene, axes, picture.viewport.extent)
            draw_panel(self.page, axes, panel, self.planes[panel.plane], picture, self.markers)

    def _extents(self, aspect: float) -> list[Extent]:
        return [widened(box, aspect) if self.stretch else box for box in self.boxes]

    def _pictures(self, pixels: Sequence[int], quality: Quality) -> list[Picture]:
        viewports = [Viewport(extent, *pixels) for extent in self._extents(pixels[0] / pixels[1])]
        return compute_pictures(self.scene, self.panels, viewports, self.markers, quality)

    @property
    def _plot_size(self) -> tuple[float, float]:
        """In inches, roughly, before the layout is known."""
        width = 0.85 * self.width / self.columns
        if self.page.free_height:
            return width, width / (self.aspect or 1.15)
        return width, 0.7 * self.figure.get_figheight() / self.rows

    def _dress(self) -> None:
        """Linked panels share their axis titles, along the edges, and their notes, at the top."""
        for index, (axes, panel) in enumerate(zip(self.grid, self.panels)):
            lowest, first = index + self.columns >= len(self.panels), index % self.columns == 0
            below, beside = self.panels[index + self.columns :: self.columns][:1], self.panels[index - 1]
            titled = lowest or below[0].plane != panel.plane, first or beside.plane != panel.plane
            set_up_axes(self.page, axes, self.planes[panel.plane], titled, self._plot_size)
            set_limits(self.scene, axes, self.boxes[panel.plane])
        notes = ". ".join(shared_notes(self.scene, self.planes[0], self.markers))
        if self.linked and len(self.panels) > 1 and notes:
            heading = "\n".join(filter(None, [self.figure.get_suptitle(), self.page.wrapped(notes, self.width)]))
            self.figure.suptitle(heading, fontsize=self.scene.figure.font_size)

    def _caption(self, pictures: Sequence[Picture]) -> None:
        for index, (axes, panel, picture) in enumerate(zip(self.grid, self.panels, pictures)):
            frame, alone = self.planes[panel.plane], not self.linked or len(self.panels) == 1
            own = shared_notes(self.scene, frame, self.markers) if alone else []
            lines = [
                self.page.lettered(index, panel.title),
                *own,
                *picture.notes,
                fitting_caveat(self.page, picture, self._plot_size[0]),
            ]
            text = "\n".join(self.page.wrapped(line, 0.88 * self.width / self.columns, 0.9) for line in lines if line)
            lift = 1 + 1.3 * STRIP if 0 in strip_views(self.scene, frame) else 1
            axes.set_title(text, fontsize=0.9 * self.scene.figure.font_size, y=lift)

    def _lay_out(self, legend_height: float) -> None:
        page, figure, first = self.page, self.figure, self.grid[0]
        if page.free_height:  # guess, measure, and correct
            shape = min(max(self.aspect or (1.3 if self.columns == 1 else 1.0), 0.4), 3)
            row = self.width / self.columns / shape + self.scene.figure.font_size / 12
            figure.set_figheight(self.rows * row + legend_height + 0.5)
            page.lay_out()
            spare = self.rows * (first.bbox.height - first.bbox.width / shape) / figure.dpi
            page.set_height(figure.get_figheight() - spare)
        if self.locked and self.aspect:
            for axes in self.grid:
                axes.set_box_aspect(1 / self.aspect)
        page.lay_out()
        if self.stretch:  # wider limits can mean wider tick labels
            extents = self._extents(first.bbox.width / first.bbox.height)
            for axes, panel in zip(self.grid, self.panels):
                set_limits(self.scene, axes, extents[panel.plane])
            page.lay_out()
        figure.set_layout_engine("none")


def plots_figure(
    scene: Scene,
    kind: str,
    extents: Sequence[Extent] | None = None,
    aspect: float | None = None,
) -> bytes:
    """A PNG, SVG or PDF of the scene's plots, computed afresh at the figure's own resolution.

    `extents`, one for each plane, and a plot's `aspect` make it match the screen.
    """
    return render(scene, lambda page: _PanelGrid(page, extents, aspect).draw(), kind)
