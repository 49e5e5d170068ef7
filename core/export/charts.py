"""Drawing charts and grids with matplotlib."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from ..base.errors import ClassifuseError
from ..display.charts import BAND_OPACITY, Chart, Grid, confusion_grids, error_chart
from ..display.curve_charts import curve_charts
from ..display.look import mix, to_hex
from ..display.markers import MarkerKind
from ..evaluation.engine import score
from ..evaluation.probability_curves import ProbabilityCurves
from ..scene.recipes import title_of
from ..scene.scene import Scene
from ..scene.settings import parse_limits
from ..scene.slide import SweepResult
from .legend import Entry
from .page import Page, render
from .panel_artist import marker_style
from .plots import set_limits
from .ticks import mark_values, space_ticks

GREY_DASHES = ("-", (0, (5, 1.5)), (0, (1, 1)), (0, (4, 1, 1, 1)), (0, (8, 2)), (0, (1, 2.5)))


def draw_grid(page: Page, axes: Axes, grid: Grid, side: float) -> None:
    """A heat map that is `side` inches wide."""
    assert grid.heat and grid.meanings
    look, font, size = page.look, page.font_size, len(grid.columns)
    fills, dark = grid.heat
    axes.pcolormesh(np.arange(size), np.arange(len(grid.rows)), fills / 255, edgecolor=look.paper, linewidth=0.5)
    longest = max(len(text) for cells in grid.cells for text in cells)
    small = min(0.9 * font, 0.62 * side * 72 / size / (0.65 * longest + 0.4))
    for row, column in np.ndindex(dark.shape):
        if text := grid.cells[row][column]:
            colour = look.paper if dark[row, column] else look.ink
            axes.text(column, row, text, ha="center", va="center", color=colour, size=small)
    crowded = sum(map(len, grid.columns)) * font > 80 * side
    ticks = min(0.85 * font, 0.6 * side * 72 / size)
    axes.set_xticks(range(size), grid.columns, rotation=90 if crowded else 0, size=ticks, parse_math=False)
    axes.set_yticks(range(len(grid.rows)), grid.rows, size=ticks, parse_math=False)
    axes.set_xlabel(page.typed(page.style.x_title or grid.meanings[1], side))
    axes.set_ylabel(page.typed(page.style.y_title or grid.meanings[0], side))
    axes.set_ylim(len(grid.rows) - 0.5, -0.5)
    axes.set(aspect=1, frame_on=False)
    axes.tick_params(length=0)


def draw_chart(page: Page, axes: Axes, chart: Chart) -> list[Entry]:
    """Returns its entries for a legend."""
    look, entries, pixel = page.look, [], page.pixel
    for index, series in enumerate(chart.series):
        if series.band:
            axes.fill_between(series.x, *series.band, color=series.colour, alpha=BAND_OPACITY, linewidth=0, zorder=0)
        style: dict[str, Any] = {}
        if series.symbol:
            kind = MarkerKind(series.symbol, series.colour, look.ink if look.grey else look.paper, 1.1, 0.5)
            style = marker_style(kind, look.marker * page.style.marker_size, pixel)
        style |= {
            "color": series.colour,
            "linewidth": (2.7 if series.strong else 1.9) * pixel,
            "zorder": 3 if series.strong else 2,
        }
        dashes = GREY_DASHES[index % len(GREY_DASHES)] if look.grey and not series.band else "-"
        style["linestyle"] = "--" if series.dashed else dashes
        (line,) = axes.plot(series.x, series.y, **style)
        if series.title:
            entries.append((line, series.title))
    if chart.handle:
        axes.plot(*chart.handle, "o", color=look.ink, markerfacecolor=look.paper, markersize=8 * pixel, zorder=4)
    space_ticks(axes)
    for axis, drawn, set_scale in ((chart.x, axes.xaxis, axes.set_xscale), (chart.y, axes.yaxis, axes.set_yscale)):
        if axis.logarithmic:
            set_scale("log")
            drawn.set_minor_locator(NullLocator())
        if axis.ticks:
            mark_values(drawn, dict(axis.ticks))
        drawn.set_label_text(page.plain(axis.title))
    for axis, set_range in ((chart.x, axes.set_xlim), (chart.y, axes.set_ylim)):
        if axis.limits:
            low, high = axis.limits
            set_range(low - 0.02 * (high - low), high + 0.02 * (high - low))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color=to_hex(mix(look.paper, look.faint, 0.2)), linewidth=0.5)
    axes.set_axisbelow(True)
    return entries


def confusion_figure(scene: Scene, kind: str) -> bytes:
    """One matrix for each label, of test samples."""
    card = score(scene, [scene.recipe], with_training=False)
    tally = card.first_test

    def draw(page: Page) -> None:
        figure, count, font = page.figure, len(scene.labels), page.font_size
        side = min(figure.get_figwidth() / count, 0.5 * max(scene.sizes) + 1.5)
        if page.free_height:
            page.set_height(side + font / 15)
        for index, grid in enumerate(confusion_grids(scene, tally, page.look)):
            axes = page.add_panel(1, count, index)
            draw_grid(page, axes, grid, side)
            axes.set_title(page.panel_title(index, grid.title, side))
        note = f"{title_of(scene, scene.recipe)}. {card.protocol.describe()}."
        figure.supxlabel(page.wrapped(note, figure.get_figwidth(), 0.85), fontsize=0.85 * font)
        page.lay_out()

    return render(scene, "confusion", draw, kind)


def sweep_figure(scene: Scene, sweep: SweepResult, kind: str) -> bytes:
    def draw(page: Page) -> None:
        axes, chart, style = page.add_panel(1, 1, 0), error_chart(sweep, page.look), page.style
        width, height = page.figure.get_size_inches()
        page.suit(width, height)
        page.legend(*([entry] for entry in draw_chart(page, axes, chart)))
        axes.set_title(
            page.wrapped(chart.note, 0.88 * width, 0.85), fontsize=0.85 * page.font_size, color=page.look.faint
        )
        across, up = parse_limits(style.x_limits), parse_limits(style.y_limits)
        if across and chart.x.logarithmic and across[0] <= 0:
            raise ClassifuseError("This x axis is logarithmic, so its limits must be above 0.")
        set_limits(style, axes, (*(across or axes.get_xlim()), *(up or axes.get_ylim())))
        axes.set_xlabel(page.typed(style.x_title or chart.x.title, width))
        axes.set_ylabel(page.typed(style.y_title or chart.y.title, height))
        if page.free_height:
            page.set_height(height + page.legend_height)
        page.lay_out()

    return render(scene, "sweep", draw, kind)


def probability_figure(scene: Scene, curves: ProbabilityCurves, kind: str) -> bytes:
    """The four charts of the Curves view."""

    def draw(page: Page) -> None:
        width, entries = page.figure.get_figwidth(), []
        page.suit(width / 2, width / 2)
        for index, chart in enumerate(curve_charts(scene, curves, page.look)):
            axes = page.add_panel(2, 2, index)
            entries.append(draw_chart(page, axes, chart))
            axes.set_title(page.panel_title(index, chart.note, 0.4 * width))
            for drawn, axis in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
                drawn.set_label_text(page.wrapped(axis.title, 0.38 * width, whole_words=True))
        page.set_heading(curves.describe())
        page.legend(*([entry] for entry in entries[0]))
        if page.free_height:
            page.set_height(0.85 * width + page.legend_height + 0.3)
        page.lay_out()

    return render(scene, "curves", draw, kind)
