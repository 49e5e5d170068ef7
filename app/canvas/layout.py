"""Where each plot goes, so that the data get the most room."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF

from ...core.display.panels import columns_of
from ...core.display.picture import has_caveat, strip_views
from .stage import Stage

STRIP = 20
GAP = 6
TALLEST = 1.6  # a lone plot's height over its width, if the data keep their shape
SLACK = 1.12  # how far the shape of one among several may stray from theirs


@dataclass(frozen=True)
class Cell:
    box: QRect  # in the canvas
    area: QRectF  # the plot within that box
    title_lines: int
    title_height: int  # with the line that says how much the plot shows
    axes: tuple[bool, bool]  # whether it has its own, across and up


def _trimmed(stage: Stage, width: int, height: int) -> tuple[int, int]:
    """A plot's size. Where the data keep their shape, more would only be empty plane."""
    shape = stage.cameras[0].shape
    if shape is None or len({camera.shape for camera in stage.cameras}) > 1:
        return width, height
    if len(stage.panels) == 1 or stage.scene.comparing:
        return width, min(height, round(TALLEST * width))
    return min(width, round(SLACK * shape * height)), min(height, round(SLACK * width / shape))


def lay_out(stage: Stage, width: int, height: int) -> list[Cell]:
    """Plots of one plane share their axes, except in Compare, where each has its score underneath."""
    scene, theme, count = stage.scene, stage.theme, len(stage.panels)
    line, strip = round(1.25 * theme.text), round(STRIP * theme.scale) + 4
    above, beside = (strip * any(axis in strip_views(scene, frame) for frame in stage.frames) for axis in (0, 1))
    left, under = round((30 if scene.comparing else 52) * theme.scale), 2 * line + 8
    shared = len(stage.frames) == 1 and not scene.comparing
    inner_left, inner_under = (GAP, GAP) if shared else (left, under)
    room = width - (left - inner_left), height - (under - inner_under)
    longest = max(len(panel.title) for panel in stage.panels) * 0.58 * theme.text
    title_lines = 1 if longest else 0
    heading = GAP + line * (title_lines + has_caveat(scene))
    margins = inner_left + 10 + beside, heading + above + inner_under
    columns = columns_of(scene, count, room, margins, stage.cameras[0].shape)
    rows = math.ceil(count / columns)
    if longest > 0.9 * (room[0] // columns - margins[0]):
        title_lines, heading, margins = 2, heading + line, (margins[0], margins[1] + line)
    across, up = _trimmed(stage, max(room[0] // columns - margins[0], 8), max(room[1] // rows - margins[1], 8))
    step = across + margins[0], up + margins[1]
    origin = max(room[0] - columns * step[0], 0) // 2, max(room[1] - rows * step[1], 0) // 2
    cells = []
    for index in range(count):
        row, column = divmod(index, columns)
        has_across, has_up = not shared or index + columns >= count, not shared or column == 0
        own_left, own_under = left if has_up else inner_left, under if has_across else inner_under
        right_edge = origin[0] + left - inner_left + (column + 1) * step[0]
        size = own_left + across + 10 + beside, heading + above + up + own_under
        box = QRect(right_edge - size[0], origin[1] + row * step[1], *size)
        area = QRectF(own_left, heading + above, across, up)
        cells.append(Cell(box, area, title_lines, heading, (has_across, has_up)))
    return cells
