"""A picture's regions as pixels: tints, shading, hatching and antialiased boundaries."""

import math
from functools import lru_cache

import numpy as np

from ..base.arrays import Array
from ..regions.cells import MixedCells
from ..regions.grid import upsampled
from ..scene.label import Label
from .look import STRIP_TINT, Look, mix, to_rgb
from .picture import Picture

LEVELS = 64
SUBPIXELS = 8
HATCH_GAP = 7
RUN = 4  # pixels side by side that one look-up colours
BAND = 1 << 16  # runs coloured at a time, to stay in the cache


def _packed(rgb: Array) -> Array:
    red, green, blue = np.moveaxis(np.rint(rgb).astype(np.uint32), -1, 0)
    return np.asarray(np.uint32(0xFF000000) | red << 16 | green << 8 | blue)


@lru_cache(maxsize=16)
def _packed_colour(colour: str) -> Array:
    return _packed(to_rgb(colour))


@lru_cache(maxsize=16)
def _palette(label: Label, look: Look, heat: bool) -> Array:
    """(classes × levels) packed colours, and then the blank of a rejected pixel."""
    hidden = np.linspace(0, 1, LEVELS)[:, None]
    colours = look.fills(label)[:, None] * (1 - hidden) + to_rgb(look.heat if heat else look.paper) * hidden
    return np.append(_packed(colours), np.repeat(_packed(to_rgb(look.paper)), LEVELS))


@lru_cache(maxsize=4)
def _ramps(label: Label, look: Look, heat: bool) -> Array:
    """(classes × levels × levels, RUN) the pixels of a run that fades from one level to another."""
    first, last = np.indices((LEVELS, LEVELS)).reshape(2, -1, 1)
    levels = np.rint(first + (last - first) * (np.arange(RUN) + 0.5) / RUN).astype(np.intp)
    return np.ascontiguousarray(_palette(label, look, heat).reshape(-1, LEVELS)[:, levels].reshape(-1, RUN))


def _blend(pixels: Array, where: Array, colour: str, opacity: Array | int) -> None:
    """Mix a colour into flat packed pixels, with opacity 0 to 256. Red and blue go together."""
    old, new = pixels[where], _packed_colour(colour)
    rest = 256 - opacity
    red_blue = ((old & 0xFF00FF) * rest + (new & 0xFF00FF) * opacity) >> 8 & 0xFF00FF
    green = ((old & 0xFF00) * rest + (new & 0xFF00) * opacity) >> 8 & 0xFF00
    pixels[where] = red_blue | green | np.uint32(0xFF000000)


@lru_cache(maxsize=8)
def _stamps(width: float) -> tuple[Array, Array]:
    """The pen's coverage of nearby pixels, for each position within a pixel; and those pixels' offsets."""
    reach = math.ceil(width / 2 + 0.05)
    offsets = np.arange(-reach, reach + 1)
    gaps = (offsets + 0.5 - (np.arange(SUBPIXELS)[:, None] + 0.5) / SUBPIXELS) ** 2
    distances = np.sqrt(gaps[:, None, :, None] + gaps[None, :, None, :])
    coverage = np.clip(width / 2 + 0.55 - distances, 0, min(1.0, width))
    return (coverage * 225).astype(np.uint8).reshape(SUBPIXELS**2, -1), offsets


def _hatching(shape: tuple[int, ...], scale: float, rising: bool) -> Array:
    diagonals = np.arange(sum(shape)) % round(HATCH_GAP * scale + 1) < max(1, round(1.3 * scale))
    stripes = np.lib.stride_tricks.sliding_window_view(diagonals, shape[1])[: shape[0]]
    return stripes if rising else stripes[::-1]


class Raster:
    """Images of `picture.viewport.padded(picture.spacing)`, with `scale` pixels to one of the screen's.

    `flips` says whether to reverse the columns and the rows. Unflipped, row 0 is the bottom.
    """

    def __init__(self, picture: Picture, label: Label, look: Look, scale: float, flips: tuple[bool, bool]) -> None:
        assert picture.labels is not None and picture.crossings
        self.picture, self.label, self.look, self.scale, self.spacing = picture, label, look, scale, picture.spacing
        self.facing = tuple(slice(None, None, -1 if flip else 1) for flip in reversed(flips))
        self.labels = np.ascontiguousarray(picture.labels[self.facing])
        self.crossings = picture.crossings.mirrored(self.labels.shape, flips)
        self.cells = MixedCells(self.labels, self.crossings, self.spacing) if self.spacing > 1 else None
        self.shape = tuple((size - 1) * self.spacing if self.cells else size for size in self.labels.shape)

    def image(self) -> Array:
        """`fills`, with the boundaries."""
        image, coverage = self.fills(), self.boundary_coverage().ravel()
        where = (coverage > 0).nonzero()[0]
        _blend(image.ravel(), where, self.look.ink, coverage[where].astype(np.uint32))
        return image

    def fills(self) -> Array:
        """(height, width) pixels as 0xAARRGGBB."""
        image = self._colour_cells(self.cells) if self.cells else self._colour_pixels()
        for name, mask in self.picture.hatches.items():
            hatched = self._at_pixels(mask[self.facing]) & _hatching(self.shape, self.scale, name == "rival")
            colour, opacity = self.look.hatch(name)
            _blend(image.ravel(), np.flatnonzero(hatched), colour, round(256 * opacity))
        return image

    def boundary_coverage(self) -> Array:
        """(height, width): how much of each pixel the boundaries cover, from 0 to 255."""
        across, up = self.cells.boundary() if self.cells else self.crossings.pixels()
        stamps, offsets = _stamps(self.look.line * self.scale)
        pad = len(offsets)
        coverage = np.zeros((self.shape[0] + 2 * pad, self.shape[1] + 2 * pad), np.uint8)
        stride = coverage.shape[1]
        fine_row, fine_column = (((place + 0.5) * SUBPIXELS).astype(np.intp) for place in (up, across))
        row, column = fine_row // SUBPIXELS, fine_column // SUBPIXELS  # several times as fast as `divmod`
        centres = (row + pad) * stride + column + pad
        kinds = (fine_row - row * SUBPIXELS) * SUBPIXELS + fine_column - column * SUBPIXELS
        around, step = (offsets[:, None] * stride + offsets).ravel(), 1_000_000 // pad**2 + 1
        for part in (slice(start, start + step) for start in range(0, len(centres), step)):
            np.maximum.at(coverage.ravel(), (centres[part, None] + around).ravel(), stamps.take(kinds[part], 0).ravel())
        return np.ascontiguousarray(coverage[pad:-pad, pad:-pad])

    def _at_pixels(self, mask: Array) -> Array:
        """Each pixel takes the value of the nearest point of the lattice."""
        if self.cells is None:
            return mask
        rows, columns = ((np.arange(size) + self.spacing // 2) // self.spacing for size in self.shape)
        return np.asarray(mask.take(columns, axis=1).take(rows, axis=0))

    def _levels(self) -> Array:
        """How far the fill has faded, at each point of the lattice."""
        if self.picture.fade is None:
            return np.zeros(self.labels.shape, np.uint8)
        levels = (self.picture.fade * (LEVELS - 1) + 0.5).astype(np.uint8)
        return np.ascontiguousarray(upsampled(levels, self.picture.fade_step, *self.labels.shape)[self.facing])

    def _colour_pixels(self) -> Array:
        palette = _palette(self.label, self.look, self.picture.heat)
        return np.asarray(palette[self.labels * np.uint16(LEVELS) + self._levels()])

    def _colour_cells(self, cells: MixedCells) -> Array:
        """Each cell in its first corner's class, a run of pixels at a time. Then the mixed cells, pixel by pixel."""
        levels, spacing, (height, width) = self._levels(), self.spacing, self.shape
        ends = upsampled(levels, spacing // RUN, height // RUN + 1, width // RUN + 1).astype(np.uint16)
        classes = self.labels[:-1, :-1].repeat(spacing // RUN, axis=0).repeat(spacing // RUN, axis=1)
        first_ramp = classes * np.intp(LEVELS**2)
        ramps = _ramps(self.label, self.look, self.picture.heat)
        image = np.empty(self.shape, np.uint32)
        rows = np.arange(1, 2 * RUN, 2, dtype=np.uint16)[:, None]  # in eighths, from one row of ends to the next
        band = BAND // width + 1
        for start in range(0, height // RUN, band):
            own = ends[start : start + band + 1, None]
            shades = (own[:-1] * (2 * RUN - rows) + own[1:] * rows + RUN) // (2 * RUN)
            index = first_ramp[start : start + band, None] + (shades[..., :-1] * LEVELS + shades[..., 1:])
            ramps.take(index, axis=0, mode="clip", out=image.reshape(-1, RUN, width // RUN, RUN)[start : start + band])
        shades = (cells.interpolated(levels) + 0.5).astype(np.uint8)
        palette = _palette(self.label, self.look, self.picture.heat)
        image.ravel()[cells.pixels(width)] = palette.take(cells.classes() * np.uint16(LEVELS) + shades)
        return image


@lru_cache(maxsize=16)
def _strip_steps(label: Label, look: Look) -> Array:
    """(classes, 4) what each class's top adds to the bytes of a pixel under it. The last also makes it opaque."""
    colours = np.array([[*mix(look.paper, colour, STRIP_TINT)[::-1], 255] for colour in look.colours(label)])
    return np.asarray(-np.diff(colours + 0.5, axis=0, append=0), np.float32)


def rasterise_strip(beliefs: Array, label: Label, look: Look, length: int, thickness: int) -> Array:
    """(thickness, length) pixels of the beliefs (classes, n) stacked from row 0, with antialiased edges."""
    steps, points = np.linspace(0, beliefs.shape[1] - 1, length), np.arange(beliefs.shape[1])
    tops = np.array([np.interp(steps, points, top) for top in beliefs.cumsum(axis=0) * thickness], np.float32)
    below = np.clip(tops[:, None] - np.arange(thickness, dtype=np.float32)[:, None], 0, 1)
    channels = below.reshape(len(tops), -1).T @ _strip_steps(label, look)
    return np.asarray(channels.astype(np.uint8).view("<u4").reshape(thickness, length))
