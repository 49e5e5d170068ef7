"""Drawing charts and grids with matplotlib."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from ..display.charts import BAND_OPACITY, Chart, Grid, confusion_grids, error_chart
from ..display.curve_charts import curve_charts
from ..evaluation.engine import score
from ..evaluation.probability_curves import ProbabilityCurves
from ..evaluation.sweep import Curves
from ..scene.recipes import title_of
from ..scene.scene import Scene
from .page import Page, render
from .panel_artist import marker_style

GREY_DASHES = ("-", (0, (5, 1.5)), (0, (1, 1)), (0, (4, 1, 1, 1)), (0, (8, 2)), (0, (1, 2.5)))


def draw_grid(page: Page, axes: Axes, grid: Grid, side: float) -> None:
    """A heat map that is `side` inches wide."""
    assert grid.heat and grid.meanings
    look, font, size = page.look, page.scene.figure.font_size, len(grid.columns)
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
    axes.set_xticks(range(size), grid.columns, rotation=90 if crowded else 0, size=ticks)
    axes.set_yticks(range(len(grid.rows)), grid.rows, size=ticks)
    axes.set(ylabel=grid.meanings[0], xlabel=grid.meanings[1], ylim=(len(grid.rows) - 0.5, -0.5))
    axes.set(aspect=1, frame_on=False)
    axes.tick_params(length=0)


def draw_chart(page: Page, axes: Axes, chart: Chart) -> list[tuple[Any, str]]:
    """Returns its entries for a legend."""
    look, entries = page.look, []
    for index, series in enumerate(chart.series):
        if series.band:
            axes.fill_between(series.x, *series.band, color=series.colour, alpha=BAND_OPACITY, linewidth=0)
        style = marker_style(series.symbol, series.colour, look.marker, look) if series.symbol else {}
        style |= {
            "color": series.colour,
            "linewidth": 1.5 if series.strong else 1.0,
            "zorder": 3 if series.strong else 2,
        }
        dashes = GREY_DASHES[index % len(GREY_DASHES)] if look.grey and not series.band else "-"
        style["linestyle"] = "--" if series.dashed else dashes
        (line,) = axes.plot(series.x, series.y, **style)
        if series.title:
            entries.append((line, series.title))
    if chart.handle:
        axes.plot(*chart.handle, "o", color=look.ink, markerfacecolor=look.paper, markersize=4.5, zorder=4)
    for axis, drawn, set_scale in ((chart.x, axes.xaxis, axes.set_xscale), (chart.y, axes.yaxis, axes.set_yscale)):
        if axis.logarithmic:
            set_scale("log")
            drawn.set_minor_locator(NullLocator())
        if axis.ticks:
            drawn.set_ticks([value for value, _ in axis.ticks], [text for _, text in axis.ticks])
        drawn.set_label_text(axis.title)
    for axis, set_limits in ((chart.x, axes.set_xlim), (chart.y, axes.set_ylim)):
        if axis.limits:
            low, high = axis.limits
            set_limits(low - 0.02 * (high - low), high + 0.02 * (high - low))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color=look.faint, alpha=0.2, linewidth=0.5)
    return entries


def confusion_figure(scene: Scene, kind: str) -> bytes:
    """One matrix for each label, of test samples."""
    card = score(scene, [scene.recipe], with_training=False)
    tally = card.first_test

    def draw(page: Page) -> None:
        figure, count, font = page.figure, len(scene.labels), scene.figure.font_size
        side = min(figure.get_figwidth() / count, 0.5 * max(scene.sizes) + 1.5)
        if page.free_height:
            page.set_height(side + font / 15)
        for index, grid in enumerate(confusion_grids(scene, tally, page.look)):
            axes = figure.add_subplot(1, count, index + 1)
            draw_grid(page, axes, grid, side)
            axes.set_title(page.lettered(index, grid.title))
        note = f"{title_of(scene, scene.recipe)}. {card.protocol.describe()}."
        figure.supxlabel(page.wrapped(note, figure.get_figwidth(), 0.85), fontsize=0.85 * font)

    return render(scene, draw, kind)


def curves_figure(scene: Scene, curves: Curves, kind: str) -> bytes:
    def draw(page: Page) -> None:
        axes, chart = page.figure.add_subplot(), error_chart(curves, page.look)
        entries = draw_chart(page, axes, chart)
        note = page.wrapped(chart.note, 0.9 * page.figure.get_figwidth(), 0.85)
        axes.set_title(note, fontsize=0.85 * scene.figure.font_size, color=page.look.faint)
        page.legend(entries)

    return render(scene, draw, kind)


def probability_figure(scene: Scene, curves: ProbabilityCurves, kind: str) -> bytes:
    """The four charts of the Curves view."""

    def draw(page: Page) -> None:
        figure, width = page.figure, page.figure.get_figwidth()
        entries = []
        for index, chart in enumerate(curve_charts(scene, curves, page.look)):
            axes = figure.add_subplot(2, 2, index + 1)
            entries.append(draw_chart(page, axes, chart))
            axes.set_title(page.wrapped(page.lettered(index, chart.note), 0.4 * width))
        note = page.wrapped(curves.describe(), width, 0.85)
        if heading := figure.get_suptitle():
            note = f"{heading}\n{note}"
        figure.suptitle(note, fontsize=0.85 * scene.figure.font_size)
        legend_height = page.legend(entries[0])
        if page.free_height:
            page.set_height(0.85 * width + legend_height + 0.3)

    return render(scene, draw, kind)
