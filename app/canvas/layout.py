"""Where each plot goes, so that the data get the most room."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF

from ...core.display.caveats import has_caveat
from ...core.display.panels import columns_of, own_axes, sets_methods_together
from ...core.display.picture import strip_views
from ...core.scene.scene import Scene
from .stage import Stage

STRIP = 20
GAP = 6
BARE_SIDE = 2  # the room for a plot's frame, where it has no axis
SMALLEST_PLOT = 8
AXIS_WIDTH = 4.35  # in text sizes: an upright title, and tick labels of five characters
LETTER_WIDTH = 0.56  # in text sizes, on average
TALLEST = 1.6  # a lone plot's height over its width, if the data keep their shape
SLACK = 1.12  # how far the shape of one among several may stray from theirs


@dataclass(frozen=True)
class Cell:
    box: QRect  # in the canvas
    area: QRectF  # the plot within that box
    title_lines: int
    title_height: int  # with the line that has its score, and says how much it shows
    axes: tuple[bool, bool]  # whether it has its own, across and up


def _trimmed(stage: Stage, width: int, height: int) -> tuple[int, int]:
    """A plot's size. Where the data keep their shape, more would only be empty plane."""
    shape = stage.cameras[0].shape
    if shape is None or len({camera.shape for camera in stage.cameras}) > 1:
        return width, height
    if len(stage.panels) == 1 or stage.scene.comparing:
        return width, min(height, round(TALLEST * width))
    return min(width, round(SLACK * shape * height)), min(height, round(SLACK * width / shape))


def has_second_line(scene: Scene) -> bool:
    return has_caveat(scene) or sets_methods_together(scene)


def lay_out(stage: Stage, width: int, height: int) -> list[Cell]:
    """Neighbours on one plane share their axes. All the plots have the same size."""
    scene, theme, count = stage.scene, stage.theme, len(stage.panels)
    line, strip = theme.line, round(STRIP * theme.scale) + 4
    above, beside = (strip * any(axis in strip_views(scene, frame) for frame in stage.frames) for axis in (0, 1))
    left, under, right = round(AXIS_WIDTH * theme.small_text), 2 * line + 8, 10 + beside
    longest = max(len(panel.title) for panel in stage.panels) * LETTER_WIDTH * theme.small_text
    title_lines = 1 if longest else 0
    heading = GAP + line * (title_lines + has_second_line(scene))

    inner = (0, 0) if len(stage.frames) == 1 else (left, under)
    room = width - (left - inner[0]), height - (under - inner[1])
    columns = columns_of(scene, count, room, (inner[0] + right, inner[1] + heading + above), stage.cameras[0].shape)
    rows, axes = math.ceil(count / columns), own_axes(stage.panels, columns)
    lefts = [left if any(up for _, up in axes[column::columns]) else BARE_SIDE for column in range(columns)]
    unders = [
        under if any(across for across, _ in axes[row * columns :][:columns]) else BARE_SIDE for row in range(rows)
    ]
    across = max((width - sum(lefts)) // columns - right, SMALLEST_PLOT)
    if longest > across:
        title_lines, heading = 2, heading + line
    across, up = _trimmed(stage, across, max((height - sum(unders)) // rows - heading - above, SMALLEST_PLOT))

    widths, heights = [own + across + right for own in lefts], [heading + above + up + own for own in unders]
    origin = max(width - sum(widths), 0) // 2, max(height - sum(heights), 0) // 2
    cells = []
    for index in range(count):
        row, column = divmod(index, columns)
        box = QRect(origin[0] + sum(widths[:column]), origin[1] + sum(heights[:row]), widths[column], heights[row])
        cells.append(Cell(box, QRectF(lefts[column], heading + above, across, up), title_lines, heading, axes[index]))
    return cells
