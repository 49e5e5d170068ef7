"""What all the plots show at one moment, and what they remember between scenes."""

from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from ...core.base.arrays import Array
from ...core.display.panels import Panel, panels_of
from ...core.display.probe import Probe
from ...core.scene.extent import Extent, data_extent, keeps_shape, shape_of, widened
from ...core.scene.frame import Frame
from ...core.scene.markers import Markers, markers_of
from ...core.scene.plane import frames
from ...core.scene.scene import Scene
from ...core.scene.slide import Pin, Slide
from ..theme import Theme

BRUSH_RADIUS = 22
TURN_MS = 600


@dataclass
class Camera:
    """The part of a plane that is in view."""

    wanted: Extent
    shape: float | None  # the data's width over their height, if both axes share one scale

    def extent(self, aspect: float) -> Extent:
        return widened(self.wanted, aspect) if self.shape else self.wanted

    def zoom(self, extent: Extent, about: Array, factor: float, shift: Array | float = 0.0) -> None:
        low, high = (about + (np.array(corner) - about) * factor + shift for corner in (extent[::2], extent[1::2]))
        reach = np.maximum(np.abs(low), np.abs(high))
        if ((high - low > 1e-10 * reach) & (reach < 1e100) & (high - low > 1e-100)).all():
            self.wanted = (float(low[0]), float(high[0]), float(low[1]), float(high[1]))


@dataclass
class Turn:
    """The markers on their way from one plane to another."""

    start: list[Array]  # their pixels in each plot
    done: float = 0.0


def _only_samples_differ(old: Scene, new: Scene) -> bool:
    """And not their kind, on which the methods and planes that apply depend."""
    kinds = {(scene.designed, bool(scene.blobs), scene.points is None) for scene in (old, new)}
    return len(kinds) == 1 and replace(new, blobs=old.blobs, points=old.points) == old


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
    pin: Probe | None = None
    turn: Turn | None = None
    tilts: dict[int, float] = field(default_factory=dict)  # keeps each blob's handles on the side last used
    holding: bool = False  # a picture is due at once, so painting without it would be wasted
    waiting: str = ""  # progress of a slow picture; the one on screen is out of date meanwhile
    scores: dict[int, str] = field(default_factory=dict)  # by panel

    def show(self, scene: Scene, afresh: bool = False) -> None:
        old, self.scene, planes = self.scene, scene, [frame.key for frame in self.frames]
        if afresh or not _only_samples_differ(old, scene):
            self.panels = panels_of(scene)
        self.frames = frames(scene)
        self.markers = markers_of(scene, len(self.panels))
        self.places = list(map(self.markers.places, self.frames))
        afresh |= len(old.features) != len(scene.features)
        if afresh or planes != [frame.key for frame in self.frames]:
            kept = {} if afresh else dict(zip(planes, self.cameras))
            self.cameras = [kept.pop(frame.key) if frame.key in kept else self._camera(frame) for frame in self.frames]
            self.pin = None
        if self._pinned_row_is_gone():
            self.pin = None

    def _pinned_row_is_gone(self) -> bool:
        """Its values must not be shown, or saved, once the scene no longer has them."""
        pin, points = self.pin, self.scene.points
        if pin is None or pin.sample is None or pin.sample < 0:
            return False
        if points is None or pin.sample >= self.scene.n_points:
            return True
        return not np.array_equal(points.x.array[pin.sample], pin.point, equal_nan=True)

    def _camera(self, frame: Frame) -> Camera:
        box = data_extent(self.scene, frame)
        return Camera(box, shape_of(box) if keeps_shape(self.scene, box) else None)

    def fit(self) -> None:
        self.cameras = list(map(self._camera, self.frames))

    def slide(self) -> Slide:
        """The zoom and the pin."""
        extents = tuple(camera.wanted for camera in self.cameras)
        if extents == tuple(self._camera(frame).wanted for frame in self.frames):
            extents = ()
        if (pin := self.pin) is None or not np.isfinite(pin.place).all() or np.isinf(pin.point).any():
            return Slide(extents=extents)
        point = tuple(None if np.isnan(value) else value for value in pin.point.tolist())
        return Slide(extents=extents, pin=Pin(pin.plane, (float(pin.place[0]), float(pin.place[1])), point, pin.sample))

    def look_as(self, slide: Slide) -> None:
        """What does not fit the scene's planes is passed over: they may have been changed from Python."""
        self.fit()
        self.pin = None
        if len(slide.extents) == len(self.cameras):
            for camera, extent in zip(self.cameras, slide.extents):
                camera.wanted = extent
        if (pin := slide.pin) and pin.plane < len(self.frames) and len(pin.point) == len(self.scene.features):
            self.pin = Probe(np.array(pin.point, float), pin.plane, np.array(pin.place), pin.sample)

    @property
    def flips(self) -> tuple[bool, bool]:
        """Whether values fall as screen coordinates rise, across and down."""
        return self.scene.figure.x_reversed, not self.scene.figure.y_reversed
