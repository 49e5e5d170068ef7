"""What all the plots show at one moment, and what they remember between scenes."""

from dataclasses import dataclass, field

import numpy as np

from ...core.base.arrays import Array
from ...core.display.panels import Markers, Panel, markers_of, panels_of
from ...core.scene.frame import Frame
from ...core.scene.plane import Extent, data_extent, frames, keeps_shape, widened
from ...core.scene.scene import Scene
from ..theme import Theme

BRUSH_RADIUS = 22


@dataclass
class Camera:
    """The part of a plane that is in view."""

    wanted: Extent
    round_blobs: bool

    def extent(self, aspect: float) -> Extent:
        return widened(self.wanted, aspect) if self.round_blobs else self.wanted

    def zoom(self, extent: Extent, about: Array, factor: float, shift: Array | float = 0.0) -> None:
        low, high = (about + (np.array(corner) - about) * factor + shift for corner in (extent[::2], extent[1::2]))
        reach = np.maximum(np.abs(low), np.abs(high))
        if ((high - low > 1e-10 * reach) & (reach < 1e100) & (high - low > 1e-100)).all():
            self.wanted = (float(low[0]), float(high[0]), float(low[1]), float(high[1]))


@dataclass
class Stage:
    scene: Scene
    theme: Theme
    panels: list[Panel] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    cameras: list[Camera] = field(default_factory=list)
    markers: Markers = field(init=False)
    places: list[Array] = field(default_factory=list)  # of the markers, on each plane
    tool: str = "move"
    brush: float = BRUSH_RADIUS
    pin: Array | None = None  # the point being worked at the cursor, in all the features
    tilts: dict[int, float] = field(default_factory=dict)  # keeps each blob's handles on the side last used
    holding: bool = False  # a picture is due at once, so painting without it would be wasted
    waiting: str = ""  # progress of a slow picture; the one on screen is out of date meanwhile
    scores: dict[int, str] = field(default_factory=dict)  # by panel

    def show(self, scene: Scene, afresh: bool = False) -> None:
        old, self.scene, planes = self.scene, scene, [frame.key for frame in self.frames]
        self.panels, self.frames = panels_of(scene), frames(scene)
        self.markers = markers_of(scene, len(self.panels))
        self.places = [frame.project(self.markers.x) for frame in self.frames]
        moved = planes != [frame.key for frame in self.frames]
        if afresh or moved or len(old.features) != len(scene.features):
            self.fit()
            self.pin = None

    def fit(self) -> None:
        boxes = [data_extent(self.scene, frame) for frame in self.frames]
        self.cameras = [Camera(box, keeps_shape(self.scene, box)) for box in boxes]

    @property
    def flips(self) -> tuple[bool, bool]:
        """Whether values fall as screen coordinates rise, across and down."""
        return self.scene.figure.x_reversed, not self.scene.figure.y_reversed
