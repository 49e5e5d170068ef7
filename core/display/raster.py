"""A picture's regions as pixels: tints, shading, hatching and antialiased boundaries."""

import math
from functools import lru_cache

import numpy as np

from ..base.arrays import Array
from ..base.limits import LABELS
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


@lru_cache(maxsize=LABELS.most)
def _ramps(label: Label, look: Look, heat: bool) -> Array:
    """(classes × levels × levels, RUN) the pixels of a run that fades from one level to another."""
    first, last = np.indices((LEVELS, LEVELS)).reshape(2, -1, 1)
    levels = np.rint(first + (last - first) * (np.arange(RUN) + 0.5) / RUN).astype(np.intp)
    return np.ascontiguousarray(_palette(label, look, heat).reshape(-1, LEVELS)[:, levels].reshape(-1, RUN))


def _between_rows(levels: Array) -> Array:
    """(rows − 1, RUN, columns): each row, and the three steps from it towards the next."""
    first, last = levels[:-1], levels[1:]
    middle = (first + last + 1) >> 1
    return np.stack([first, (first + middle) >> 1, middle, (middle + last) >> 1], axis=1)


def _blend(pixels: Array, where: Array, colour: str, opacity: Array | int) -> None:
    """Mix a colour into flat packed pixels, with opacity 0 to 256. Red and blue go together."""
    old, new = pixels[where], _packed_colour(colour)
    rest = 256 - opacity
    red_blue = ((old & 0xFF00FF) * rest + (new & 0xFF00FF) * opacity) >> 8 & 0xFF00FF
    green = ((old & 0xFF00) * rest + (new & 0xFF00) * opacity) >> 8 & 0xFF00
    pixels[where] = red_blue | green | np.uint32(0xFF000000)


@lru_cache(maxsize=8)
def _stamps(width: float) -> tuple[Array, Array]:
    """The pen's coverage (nearby pixels, positions within a pixel), and those pixels' offsets along a side (m, 1)."""
    reach = math.ceil(width / 2 + 0.05)
    offsets = np.arange(-reach, reach + 1)
    gaps = (offsets + 0.5 - (np.arange(SUBPIXELS)[:, None] + 0.5) / SUBPIXELS) ** 2
    distances = np.sqrt(gaps[:, None, :, None] + gaps[None, :, None, :])
    coverage = np.clip(width / 2 + 0.55 - distances, 0, min(1.0, width))
    return (coverage * 225).astype(np.uint8).reshape(SUBPIXELS**2, -1).T.copy(), offsets[:, None]


def _hatching(shape: tuple[int, ...], scale: float, falling: bool) -> Array:
    """Stripes through the first pixel, so that they lie alike in an image with more rows and columns."""
    first = 0 if falling else 1 - shape[0]
    diagonals = np.arange(first, first + sum(shape)) % round(HATCH_GAP * scale + 1) < max(1, round(1.3 * scale))
    stripes = np.lib.stride_tricks.sliding_window_view(diagonals, shape[1])[: shape[0]]
    return stripes if falling else stripes[::-1]


class Raster:
    """Images of `picture.viewport.padded(picture.spacing)`, with `scale` pixels to one of the screen's.

    `flips` says whether to reverse the columns and the rows. Unflipped, row 0 is the bottom.
    """

    def __init__(self, picture: Picture, label: Label, look: Look, scale: float, flips: tuple[bool, bool]) -> None:
        assert picture.labels is not None and picture.crossings
        self.picture, self.label, self.look, self.scale, self.spacing = picture, label, look, scale, picture.spacing
        self.facing = tuple(slice(None, None, -1 if flip else 1) for flip in reversed(flips))
        self.mirrored = flips[0] != flips[1]
        self.labels = np.ascontiguousarray(picture.labels[self.facing])
        self.crossings = picture.crossings.mirrored(self.labels.shape, flips)
        self.cells = MixedCells(self.labels, self.crossings, self.spacing) if self.spacing > 1 else None
        self.shape = tuple((size - 1) * self.spacing if self.cells else size for size in self.labels.shape)

    def image(self) -> Array:
        """`fills`, with the boundaries."""
        image, (coverage, where) = self.fills(), self._stamped()
        _blend(image.ravel(), where, self.look.ink, coverage[where].astype(np.uint32))
        return image

    def fills(self) -> Array:
        """(height, width) pixels as 0xAARRGGBB."""
        image = self._colour_cells(self.cells) if self.cells else self._colours(self.labels, self._levels())
        for name, mask in self.picture.hatches.items():
            stripes = _hatching(self.shape, self.scale, falling=(name == "rival") != self.mirrored)
            hatched = (self._at_pixels(mask) & stripes)[self.facing]
            colour, opacity = self.look.hatch(name)
            _blend(image.ravel(), np.flatnonzero(hatched), colour, round(256 * opacity))
        return image

    def boundary_coverage(self) -> Array:
        """(height, width): how much of each pixel the boundaries cover, from 0 to 255."""
        return self._stamped()[0].reshape(self.shape)

    def _stamped(self) -> tuple[Array, Array]:
        """That coverage, flattened, and the positions of the pixels that have any. A position may repeat."""
        across, up = self.cells.boundary() if self.cells else self.crossings.pixels()
        (stamps, offsets), (height, width) = _stamps(self.look.line * self.scale), self.shape
        fine_row, fine_column = (((place + 0.5) * SUBPIXELS).astype(np.intp) for place in (up, across))
        row, column = fine_row // SUBPIXELS, fine_column // SUBPIXELS  # several times as fast as `divmod`
        kinds = (fine_row - row * SUBPIXELS) * SUBPIXELS + fine_column - column * SUBPIXELS
        coverage, touched, step = np.zeros(height * width, np.uint8), [np.empty(0, np.intp)], 1_000_000 // len(stamps)
        for part in (slice(start, start + step) for start in range(0, len(kinds), step)):
            rows, columns = (row[part] + offsets).clip(0, height - 1), (column[part] + offsets).clip(0, width - 1)
            ink = stamps.take(kinds[part], axis=1).ravel()
            inked = (ink > 0).nonzero()[0]
            touched.append((rows[:, None] * width + columns).take(inked))
            np.maximum.at(coverage, touched[-1], ink.take(inked))
        return coverage, np.concatenate(touched)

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

    def _colours(self, classes: Array, levels: Array) -> Array:
        """By indexing, since `take` would first copy a whole image's indices at eight bytes each."""
        return np.asarray(_palette(self.label, self.look, self.picture.heat)[classes * np.uint16(LEVELS) + levels])

    def _colour_cells(self, cells: MixedCells) -> Array:
        """Each cell in its first corner's class, a run of pixels at a time. Then the mixed cells, pixel by pixel."""
        levels, spacing, (height, width) = self._levels(), self.spacing, self.shape
        ends = _between_rows(upsampled(levels, spacing // RUN, height // RUN + 1, width // RUN + 1))
        ramps = _ramps(self.label, self.look, self.picture.heat)
        index_type = np.min_scalar_type(len(ramps)).type  # the narrowest is the fastest
        classes = self.labels[:-1, :-1]
        if spacing > RUN:
            classes = classes.repeat(spacing // RUN, axis=1).repeat(spacing // RUN, axis=0)
        runs = ends[..., :-1] * index_type(LEVELS)  # each one's place in `ramps`, from its two levels and its class
        runs += ends[..., 1:]
        runs += (classes * index_type(LEVELS**2))[:, None]
        image, band = np.empty(self.shape, np.uint32), BAND // width + 1
        for rows in (slice(start, start + band) for start in range(0, len(runs), band)):
            ramps.take(runs[rows], axis=0, mode="clip", out=image.reshape(*runs.shape, RUN)[rows])
        shades = (cells.interpolated(levels) + 0.5).astype(np.uint8)
        image.ravel()[cells.pixels(width)] = self._colours(cells.classes(), shades)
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
