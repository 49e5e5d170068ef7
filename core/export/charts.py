"""Drawing charts and grids with matplotlib."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from ..display.charts import BAND_OPACITY, Chart, Grid, confusion_grids, error_chart
from ..evaluation.engine import score
from ..evaluation.sweep import Curves
from ..scene.recipes import title_of
from ..scene.scene import Scene
from .page import Page, render
from .panel_artist import marker_style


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


def draw_chart(page: Page, chart: Chart) -> None:
    axes, look, entries = page.figure.add_subplot(), page.look, []
    for series in chart.series:
        axes.fill_between(series.x, *series.band, color=series.colour, alpha=BAND_OPACITY, linewidth=0)
        style = marker_style(series.symbol, series.colour, look.marker, look) if series.symbol else {}
        style |= {"color": series.colour, "linewidth": 1.1, "linestyle": "--" if series.dashed else "-"}
        entries.append((axes.plot(series.x, series.y, **style)[0], series.title))
    for axis, drawn, set_scale in ((chart.x, axes.xaxis, axes.set_xscale), (chart.y, axes.yaxis, axes.set_yscale)):
        if axis.logarithmic:
            set_scale("log")
            drawn.set_minor_locator(NullLocator())
        if axis.ticks:
            drawn.set_ticks([value for value, _ in axis.ticks], [text for _, text in axis.ticks])
        drawn.set_label_text(axis.title)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color=look.faint, alpha=0.2, linewidth=0.5)
    note = page.wrapped(chart.note, 0.9 * page.figure.get_figwidth(), 0.85)
    axes.set_title(note, fontsize=0.85 * page.scene.figure.font_size, color=look.faint)
    page.legend(entries)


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
    return render(scene, lambda page: draw_chart(page, error_chart(curves, page.look)), kind)
