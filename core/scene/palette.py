"""The colours and symbols that new classes get."""

import colorsys
import math

from ..base.limits import CROSSED_CLASSES, LABELS

# The first eight are from Okabe and Ito's and from Tol's palettes for colour-blind readers.
_SAFE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7b5cc4", "#999933")


_MORE = ("#a62c54", "#7a4a2b", "#22337d", "#7cc02f", "#c02bd0", "#00bfb0", "#25572f", "#ff7088", "#cdbb00")


def _spaced(index: int) -> str:
    rgb = colorsys.hls_to_rgb((0.97 + index * 0.381966) % 1, (0.4, 0.52, 0.62)[index % 3], 0.55)
    return "#" + "".join(f"{round(255 * part):02x}" for part in rgb)


COLOURS = (*_SAFE, *_MORE, *dict.fromkeys(map(_spaced, range(2 * LABELS.most * CROSSED_CLASSES.most))))

Outline = list[tuple[float, float]]


def _polygon(corners: int, radius: float, turn: float = 0, inner: float = 1) -> Outline:
    angles = [math.tau * (corner / corners + turn) for corner in range(corners)]
    radii = [radius * (inner if corner % 2 else 1) for corner in range(corners)]
    return [(size * math.sin(angle), size * math.cos(angle)) for angle, size in zip(angles, radii)]


def _cross(turn: float) -> Outline:
    arm = [(-0.42, 1.2), (0.42, 1.2), (0.42, 0.42)]
    angles = [math.tau * (turn - quarter / 4) for quarter in range(4)]
    return [(x * math.cos(a) - y * math.sin(a), x * math.sin(a) + y * math.cos(a)) for a in angles for x, y in arm]


# Outlines of about equal area, with y upwards. The window and the figures draw the same ones.
SYMBOLS: dict[str, Outline] = {
    "circle": _polygon(24, 1),
    "triangle": _polygon(3, 1.38),
    "square": _polygon(4, 1.22, 1 / 8),
    "diamond": _polygon(4, 1.25),
    "triangle-down": _polygon(3, 1.38, 1 / 2),
    "plus": _cross(0),
    "star": _polygon(10, 1.45, inner=0.5),
    "cross": _cross(1 / 8),
    "pentagon": _polygon(5, 1.13),
    "triangle-right": _polygon(3, 1.38, 1 / 4),
    "triangle-left": _polygon(3, 1.38, 3 / 4),
}
