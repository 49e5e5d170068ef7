"""The exported figure of a scene's plots: one, a pair, or the Compare grid."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes

from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..display.caveats import caveats
from ..display.charts import panel_scores
from ..display.panels import columns_of, own_axes, panels_of, shared_notes, shown_recipes
from ..display.picture import Picture, Quality, compute_pictures, strip_views
from ..evaluation.engine import score
from ..regions.grid import Viewport
from ..scene.extent import Extent, data_extent, keeps_shape, shape_of, widened
from ..scene.frame import Frame
from ..scene.markers import markers_of
from ..scene.odds import OddsFrame
from ..scene.plane import frames
from ..scene.projections import shorter_titles
from ..scene.recipes import cost_of
from ..scene.scene import Scene
from ..scene.settings import FigureStyle, parse_limits
from .page import MARGIN, Page, render
from .panel_artist import draw_panel, legend_groups, strip_id
from .ticks import space_ticks

LATTICE = 900  # pixels across the page on which vector regions are traced
SKETCH, SLOW_SKETCH = (160, 128), (40, 32)  # in pixels
SLOW_POINT = 20_000  # nanoseconds
STRIP = 0.06  # of a plot's side
SMALL = 0.88  # the size of a panel's title, in font sizes


def _axis_title(page: Page, frame: Frame, axis: int, inches: float) -> tuple[str, float]:
    """Its text and size. A mix of features is set smaller, and names fewer of them if that saves a line."""
    if own := (page.style.x_title, page.style.y_title)[axis]:
        return page.typed(own, inches), page.font_size
    title = frame.titles[axis]
    mixed = frame.axes is None and not isinstance(frame, OddsFrame)
    scale, shorter = (SMALL, shorter_titles(title)) if mixed else (1, [])
    wrapped = [page.wrapped(text, inches, scale, whole_words=True) for text in (title, *shorter)]
    return min(wrapped, key=lambda text: text.count("\n")), scale * page.font_size


def set_up_axes(page: Page, axes: Axes, frame: Frame, titled: tuple[bool, bool], inches: tuple[float, float]) -> None:
    """`inches` is roughly the plot's size, to which long axis titles are wrapped."""
    axes.set_autoscale_on(False)
    space_ticks(axes)
    if not all(titled):
        axes.tick_params(bottom=titled[0], labelbottom=titled[0], left=titled[1], labelleft=titled[1])
    for axis, drawn in enumerate((axes.xaxis, axes.yaxis)):
        if titled[axis]:
            text, size = _axis_title(page, frame, axis, inches[axis])
            drawn.set_label_text(text, size=size, parse_math=page.style.mathematics)


def add_strips(axes: Axes, strips: Iterable[int], inches: tuple[float, float]) -> None:
    """Room for a view's beliefs along each of these axes."""
    for axis in strips:
        box = (1.012, 0, STRIP * inches[1] / inches[0], 1) if axis else (0, 1.015, 1, STRIP)
        strip = axes.inset_axes(box, sharey=axes) if axis else axes.inset_axes(box, sharex=axes)
        strip.set_autoscale_on(False)
        strip.set_axis_off()
        strip.set_gid(strip_id(axis))


def title_height(axes: Axes) -> float:
    """Above the strip, if there is one along the top."""
    return 1 + 1.3 * STRIP if any(strip.get_gid() == strip_id(0) for strip in axes.child_axes) else 1


def set_limits(style: FigureStyle, axes: Axes, extent: Extent) -> None:
    left, right, bottom, top = extent
    axes.set_xlim((right, left) if style.x_reversed else (left, right))
    axes.set_ylim((top, bottom) if style.y_reversed else (bottom, top))


def fitting_caveat(page: Page, picture: Picture, inches: float) -> str:
    """The longest wording that fits on one line."""
    wordings = caveats(picture.agreement, picture.outside)
    return next((text for text in wordings if "\n" not in page.wrapped(text, inches, SMALL)), wordings[-1])


def _around(scenes: Sequence[Scene]) -> list[Extent]:
    """For each plane, the box that holds the data of every scene."""
    boxes = np.array([[data_extent(scene, frame) for frame in frames(scene)] for scene in scenes])
    return [(low[0], high[1], low[2], high[3]) for low, high in zip(boxes.min(0).tolist(), boxes.max(0).tolist())]


class PanelGrid:
    """Lays the panels out on a page, and only then works them out at the size that they got.

    With several scenes, as in an animation, the one layout has room for each of them.
    """

    def __init__(
        self, page: Page, scenes: Sequence[Scene], extents: Sequence[Extent] | None, aspect: float | None
    ) -> None:
        self.page, self.scenes, self.figure, self.width = page, scenes, page.figure, page.figure.get_figwidth()
        scene, self.panels = scenes[0], panels_of(scenes[0])
        across, up = parse_limits(page.style.x_limits), parse_limits(page.style.y_limits)
        self.boxes = [(*(across or box[:2]), *(up or box[2:])) for box in extents or _around(scenes)]
        round_blobs, given = keeps_shape(scene, self.boxes[0]), bool(extents or across or up)
        # To keep blobs round, limits of our own grow to fill the plot; given ones set the plot's shape.
        self.stretch, self.locked = round_blobs and not given, round_blobs and given
        self.aspect = shape_of(self.boxes[0]) if self.locked else aspect
        if self.stretch and not aspect:
            self.aspect = min(max(shape_of(self.boxes[0]), 0.8), 1.8)

        room = self.width, self.width / 1.6 if page.free_height else self.figure.get_figheight()
        self.columns = columns_of(scene, len(self.panels), room, shape=self.aspect, gaps=0.6)
        self.rows = math.ceil(len(self.panels) / self.columns)
        self.grid = [page.add_panel(self.rows, self.columns, index) for index in range(len(self.panels))]
        self.linked = len({panel.plane for panel in self.panels}) == 1 and len(self.panels) > 1

    def lay_out(self, heading: str = "") -> None:
        """Sketches tell which notes and legend entries there will be, and so how much room the plots get."""
        page, sketches, captions = self.page, list[Picture](), []
        for number, scene in enumerate(self.scenes):
            checkpoint("Laying out", number / len(self.scenes))
            slow = max(cost_of(scene, recipe) for recipe in shown_recipes(scene)) > SLOW_POINT
            own = self._pictures(scene, SLOW_SKETCH if slow else SKETCH, "live")
            problems = [sketch.problem for sketch, panel in zip(own, self.panels) if panel.recipe]
            if problems and all(problems):
                raise ClassifuseError(problems[0])
            sketches += own
            captions.append(self._captions(scene, own))
        planes = frames(self.scenes[0])
        for axes, panel, titled in zip(self.grid, self.panels, own_axes(self.panels, self.columns)):
            set_up_axes(page, axes, planes[panel.plane], titled, self._plot_size)
            strips = {axis for scene in self.scenes for axis in strip_views(scene, frames(scene)[panel.plane])}
            add_strips(axes, sorted(strips), self._plot_size)
            set_limits(page.style, axes, self.boxes[panel.plane])
        self._set_titles([max(texts, key=lambda text: (text.count("\n"), len(text))) for texts in zip(*captions)])
        page.set_heading(heading, max(map(self._shared_notes, self.scenes), key=len), bold=bool(heading))
        page.legend(*legend_groups(self.scenes[0], page.look, self.panels, sketches, page.font_size))
        self._fit()
        page.suit(self.grid[0].bbox.width / self.figure.dpi, self.grid[0].bbox.height / self.figure.dpi)

    def draw(self, scene: Scene, heading: str = "") -> None:
        page, panels, planes = self.page, panels_of(scene), frames(scene)
        page.scene = scene
        scale = LATTICE * self.columns**0.5 / (self.width * self.figure.dpi) if page.vector else 1
        sides = np.multiply(self.grid[0].get_position().size, self.figure.bbox.size)
        pictures = self._pictures(scene, [max(2, round(side * scale)) for side in sides], "thorough")
        self._set_titles(self._captions(scene, pictures))
        page.set_heading(heading, self._shared_notes(scene), bold=bool(heading))
        for axes, panel, picture in zip(self.grid, panels, pictures):
            for part in (axes, *axes.child_axes):  # an earlier frame's
                for artist in (*part.artists, *part.lines, *part.patches, *part.collections, *part.texts):
                    artist.remove()
            axes.apply_aspect()
            set_limits(page.style, axes, picture.viewport.extent)
            draw_panel(page, axes, panel, planes[panel.plane], picture, markers_of(scene, len(panels)))

    def _extents(self, aspect: float) -> list[Extent]:
        return [widened(box, aspect) if self.stretch else box for box in self.boxes]

    def _pictures(self, scene: Scene, pixels: Sequence[int], quality: Quality) -> list[Picture]:
        viewports = [Viewport(extent, *pixels) for extent in self._extents(pixels[0] / pixels[1])]
        return compute_pictures(scene, panels_of(scene), viewports, markers_of(scene, len(self.panels)), quality)

    @property
    def _plot_size(self) -> tuple[float, float]:
        """In inches, roughly, before the layout is known."""
        with_axes = sum(up for _, up in own_axes(self.panels, self.columns)[: self.columns])
        width = (self.width - self.page.font_size / 17 * with_axes) / self.columns - 2 * MARGIN
        width = max(width, 0.5 * self.width / self.columns)
        if self.page.free_height:
            return width, width / (self.aspect or 1.15)
        return width, 0.7 * self.figure.get_figheight() / self.rows

    def _shared_notes(self, scene: Scene) -> str:
        """Panels of one plane share their notes, at the top."""
        markers = markers_of(scene, len(self.panels))
        return ". ".join(shared_notes(scene, frames(scene)[0], markers)) if self.linked else ""

    def _captions(self, scene: Scene, pictures: Sequence[Picture]) -> list[str]:
        page, planes, markers = self.page, frames(scene), markers_of(scene, len(self.panels))
        scores = {}
        if page.style.scores:
            scores = panel_scores(scene, score(scene, shown_recipes(scene), with_training=False))
        captions, inches = [], self._plot_size[0]
        for index, (panel, picture) in enumerate(zip(panels_of(scene), pictures)):
            first = not self.linked and panel.plane not in [other.plane for other in self.panels[:index]]
            notes = [scores.get(index, ""), *(shared_notes(scene, planes[panel.plane], markers) if first else [])]
            notes += [*picture.notes, fitting_caveat(page, picture, inches)]
            lines = [
                page.panel_title(index, panel.title, inches, SMALL),
                *(page.wrapped(n, inches, SMALL) for n in notes),
            ]
            captions.append("\n".join(filter(None, lines)))
        return captions

    def _set_titles(self, captions: Sequence[str]) -> None:
        """The titles of a row start on the same line."""
        for index, (axes, caption) in enumerate(zip(self.grid, captions)):
            start = index - index % self.columns
            lacking = max(text.count("\n") for text in captions[start : start + self.columns]) - caption.count("\n")
            axes.set_title(caption + "\n " * lacking, fontsize=SMALL * self.page.font_size, y=title_height(axes))

    def _fit(self) -> None:
        page, figure, first = self.page, self.figure, self.grid[0]
        if page.free_height:  # guess, measure, and correct
            shape = min(max(self.aspect or (1.3 if self.columns == 1 else 1.0), 0.4), 3)
            row = self.width / self.columns / shape + page.font_size / 9
            figure.set_figheight(self.rows * row + page.legend_height + 0.5)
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
                set_limits(page.style, axes, extents[panel.plane])
            page.lay_out()
        figure.set_layout_engine("none")


def plots_figure(
    scene: Scene,
    kind: str,
    extents: Sequence[Extent] | None = None,
    aspect: float | None = None,
) -> bytes:
    """A file of the scene's plots, computed afresh at the figure's own resolution.

    `extents`, one for each plane, and a plot's `aspect` make it match the screen.
    """

    def draw(page: Page) -> None:
        grid = PanelGrid(page, [scene], extents, aspect)
        grid.lay_out()
        grid.draw(scene)

    return render(scene, "plots", draw, kind)
