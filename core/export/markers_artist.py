"""Drawing samples' markers with matplotlib."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from ..base.arrays import Array
from ..display.markers import MarkerKind
from ..scene.palette import SYMBOLS


def symbol_path(symbol: str) -> Path:
    """With a radius of about 1."""
    if symbol == "circle":
        return Path.unit_circle()
    return Path([*SYMBOLS[symbol], SYMBOLS[symbol][0]], closed=True)


class MarkerRuns(Artist):
    """Markers of several kinds in a given order. A Line2D for each run of one kind would take five times as long."""

    def __init__(self, places: Array, kinds: Array, styles: Sequence[MarkerKind], radius: float, pixel: float) -> None:
        """`kinds` are positions in `styles`. The `radius` is in screen pixels, each of which is `pixel` points."""
        super().__init__()
        self.places, self.kinds, self.styles, self.radius, self.pixel = places, kinds, styles, radius, pixel
        self.set_zorder(2)
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        if not self.get_visible():
            return
        context, transform = renderer.new_gc(), self.get_transform().frozen()
        context.set_clip_rectangle(self.get_clip_box())
        context.set_snap(False)
        starts = np.flatnonzero(np.diff(self.kinds, prepend=-1))
        for kind, run in zip(self.kinds[starts], np.split(self.places, starts[1:])):
            style = self.styles[kind]
            context.set_foreground(style.edge or style.fill)
            context.set_linewidth(style.line * self.pixel)
            size = Affine2D().scale(renderer.points_to_pixels(self.radius * style.size * self.pixel))
            renderer.draw_markers(context, symbol_path(style.symbol), size, Path(run), transform, to_rgba(style.fill))
        context.restore()
