"""Colours and weights, shared by the window and the exported figure. Lengths are in screen pixels."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..base.arrays import Array
from ..scene.label import Label
from ..scene.palette import COLOURS
from ..scene.scene import Scene

LUMA = (0.299, 0.587, 0.114)
RING = 1.9  # a ring around a marker, in marker radii
STRIP_TINT = 0.58
ELLIPSE = 2  # a blob's outline, in spreads

# What each overlay is called in a legend.
OVERLAYS = {
    "bayes": "Bayes boundary",
    "expert": "experts' boundaries",
    "hinted": "experts, coloured by hint",
    "distance": "1, 2, 3… spreads from a centre",
    "errors": "misclassified",
    "elsewhere": "not in its given region",
    "ties": "tied or undecided",
    "rival": "the methods disagree",
}


@dataclass(frozen=True)
class Look:
    paper: str = "#ffffff"
    ink: str = "#2b3038"
    faint: str = "#737b87"
    alarm: str = "#c4122f"
    heat: str = "#4a0d67"
    tint: float = 0.3  # how much of its class's colour a sure region has
    line: float = 1.4
    marker: float = 3.3  # radius
    lift: float = 0.0  # how much white is added to markers, so that they stand out on dark fills
    grey: bool = False

    def colours(self, label: Label) -> list[str]:
        return [_lifted(colour, self.lift) for colour in self._hues(label)]

    def _hues(self, label: Label) -> list[str]:
        if not self.grey:
            return [class_.colour for class_ in label.classes]
        ids = list(dict.fromkeys(label.ids))  # classes that are drawn alike share an id
        levels = dict(zip(ids, np.linspace(10, 215, len(ids))))
        return [to_hex(np.full(3, levels[class_id])) for class_id in label.ids]

    def fills(self, label: Label) -> Array:
        """(classes, 3) the colours of sure regions, 0 to 255."""
        return np.array([mix(self.paper, colour, self.tint) for colour in self._hues(label)])

    def series(self, index: int) -> str:
        """The colour of a curve or of an expert's boundary."""
        return self.faint if self.grey else COLOURS[index % len(COLOURS)]

    def hatch(self, overlay: str) -> tuple[str, float]:
        """Its colour and opacity."""
        return (self.alarm, 0.6) if overlay == "rival" else (self.ink, 0.3)

    def stroke(self, scene: Scene, label: int, kind: str, index: int) -> str:
        """The colour of a line of one of the `OVERLAYS`, in the plot of a label."""
        if kind in ("hinted", "distance"):
            return self.colours(scene.labels[1 - label if kind == "hinted" else label])[index]
        return self.series(index) if kind == "expert" else self.ink

    def rim(self, colour: str) -> str:
        """A marker's edge, which parts it from its neighbours and from its own region's tint."""
        return self.ink if self.grey else to_hex(mix(colour, "#000000", 0.45))

    def marker_radius(self, count: int) -> float:
        return self.marker * float(np.clip((400 / max(count, 1)) ** 0.2, 0.6, 1))

    def for_projector(self) -> Look:
        return replace(self, tint=self.tint * 1.5, line=3.0, marker=5.0)


LIGHT = Look()
DARK = Look("#171a20", "#e3e7ee", "#98a1af", "#ff6b7d", "#f3d9ff", tint=0.33, line=1.3, lift=0.22)
PRINT = Look(ink="#000000", faint="#555555", alarm="#000000", heat="#000000", tint=0.42, grey=True)


def to_rgb(colour: str) -> Array:
    return np.array(list(bytes.fromhex(colour[1:])), float)


def to_hex(rgb: Array) -> str:
    return "#" + bytes(np.rint(rgb).astype(np.uint8)).hex()


def mix(base: str, colour: str, share: float) -> Array:
    return np.asarray(to_rgb(base) * (1 - share) + to_rgb(colour) * share)


@lru_cache(maxsize=1024)
def _lifted(colour: str, share: float) -> str:
    return to_hex(mix(colour, "#ffffff", share))


def heat_colours(shares: Array, colours: list[str], look: Look) -> tuple[Array, Array]:
    """Cell colours (rows, classes, 3) for shares from 0 to 1, and which cells are nearer the ink than the paper."""
    paper, ink = to_rgb(look.paper), to_rgb(look.ink)
    fills = paper + (np.array([to_rgb(colour) for colour in colours]) - paper) * (0.06 + 0.74 * shares[..., None])
    brightness = fills @ LUMA
    return fills, np.abs(brightness - ink @ LUMA) < np.abs(brightness - paper @ LUMA)
