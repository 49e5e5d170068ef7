"""A picture's regions as pixels: tints, shading, hatching and antialiased boundaries."""

import math
from functools import lru_cache

import numpy as np

from ..base.arrays import Array
from ..regions.grid import upsampled
from ..scene.label import Label
from .look import STRIP_TINT, Look, mix, to_rgb
from .picture import Picture

LEVELS = 64
SUBPIXELS = 8
HATCH_GAP = 7
BAND = 1 << 16  # pixels coloured at a time, to stay in the cache


def _packed(rgb: Array) -> Array:
    red, green, blue = np.moveaxis(np.rint(rgb).astype(np.uint32), -1, 0)
    return np.asarray(np.uint32(0xFF000000) | red << 16 | green << 8 | blue)


@lru_cache(maxsize=16)
def _palette(label: Label, look: Look, heat: bool) -> Array:
    """(classes × levels) packed colours, and then the blank of a rejected pixel."""
    hidden = np.linspace(0, 1, LEVELS)[:, None]
    colours = look.fills(label)[:, None] * (1 - hidden) + to_rgb(look.heat if heat else look.paper) * hidden
    return np.append(_packed(colours), np.repeat(_packed(to_rgb(look.paper)), LEVELS))


def _blend(pixels: Array, where: Array, colour: str, opacity: Array | int) -> None:
    """Mix a colour into flat packed pixels, with opacity 0 to 256. Red and blue go together."""
    old, new = pixels[where], _packed(to_rgb(colour))
    rest = 256 - opacity
    red_blue = ((old & 0xFF00FF) * rest + (new & 0xFF00FF) * opacity) >> 8 & 0xFF00FF
    green = ((old & 0xFF00) * rest + (new & 0xFF00) * opacity) >> 8 & 0xFF00
    pixels[where] = red_blue | green | np.uint32(0xFF000000)


@lru_cache(maxsize=8)
def _stamps(width: float) -> tuple[Array, Array]:
    """The pen's coverage of nearby pixels, for each position within a pixel; and those pixels' offsets."""
    reach = math.ceil(width / 2 + 0.5)
    offsets = np.arange(1 - reach, reach + 1)
    gaps = (offsets - (np.arange(SUBPIXELS)[:, None] + 0.5) / SUBPIXELS) ** 2
    distances = np.sqrt(gaps[:, None, :, None] + gaps[None, :, None, :])
    coverage = np.clip(width / 2 + 0.55 - distances, 0, min(1.0, width))
    return (coverage * 225).astype(np.uint8).reshape(SUBPIXELS**2, -1), offsets


def boundary_coverage(picture: Picture, width: float, flips: tuple[bool, bool]) -> Array:
    """(height, width): how much of each pixel the boundaries cover, from 0 to 255."""
    assert picture.labels is not None and picture.crossings
    shape, (across, up) = picture.labels.shape, picture.crossings.pixels()
    across, up = shape[1] - 1 - across if flips[0] else across, shape[0] - 1 - up if flips[1] else up
    stamps, offsets = _stamps(width)
    pad = len(offsets)
    coverage = np.zeros((shape[0] + 2 * pad, shape[1] + 2 * pad), np.uint8)
    stride = coverage.shape[1]
    row, sub_row = np.divmod((up * SUBPIXELS).astype(np.intp), SUBPIXELS)
    column, sub_column = np.divmod((across * SUBPIXELS).astype(np.intp), SUBPIXELS)
    centres, kinds = (row + pad) * stride + column + pad, sub_row * SUBPIXELS + sub_column
    around, step = (offsets[:, None] * stride + offsets).ravel(), 1_000_000 // pad**2 + 1
    for part in (slice(start, start + step) for start in range(0, len(centres), step)):
        np.maximum.at(coverage.ravel(), (centres[part, None] + around).ravel(), stamps.take(kinds[part], 0).ravel())
    return np.ascontiguousarray(coverage[pad:-pad, pad:-pad])


def _hatching(shape: tuple[int, ...], scale: float, rising: bool) -> Array:
    diagonals = np.arange(sum(shape)) % round(HATCH_GAP * scale + 1) < max(1, round(1.3 * scale))
    stripes = np.lib.stride_tricks.sliding_window_view(diagonals, shape[1])[: shape[0]]
    return stripes if rising else stripes[::-1]


def rasterise(picture: Picture, label: Label, look: Look, scale: float, flips: tuple[bool, bool]) -> Array:
    """`rasterise_fills`, with the boundaries."""
    image = rasterise_fills(picture, label, look, scale, flips)
    coverage = boundary_coverage(picture, look.line * scale, flips).ravel()
    where = np.flatnonzero(coverage > 0)
    _blend(image.ravel(), where, look.ink, coverage[where].astype(np.uint32))
    return image


def rasterise_fills(picture: Picture, label: Label, look: Look, scale: float, flips: tuple[bool, bool]) -> Array:
    """(height, width) pixels as 0xAARRGGBB, with `scale` of them to a screen pixel.

    `flips` says whether to reverse the columns and the rows. Unflipped, row 0 is the bottom.
    """
    assert picture.labels is not None and picture.crossings
    height, width = picture.labels.shape
    facing = tuple(slice(None, None, -1 if flip else 1) for flip in reversed(flips))
    labels, levels = picture.labels[facing], None
    if picture.fade is not None:
        levels = (picture.fade * (LEVELS - 1) + 0.5).astype(np.uint8)
        levels = upsampled(levels, picture.fade_step, height, width)[facing]
    palette, image = _palette(label, look, picture.heat), np.empty((height, width), np.uint32)
    for rows in (slice(start, start + BAND // width + 1) for start in range(0, height, BAND // width + 1)):
        index = labels[rows] * np.uint16(LEVELS)
        if levels is not None:
            index += levels[rows]
        palette.take(index, out=image[rows], mode="wrap")
    for name, mask in picture.hatches.items():
        where = np.flatnonzero(mask[facing] & _hatching(image.shape, scale, name == "rival"))
        colour, opacity = look.hatch(name)
        _blend(image.ravel(), where, colour, round(256 * opacity))
    return image


def rasterise_strip(beliefs: Array, label: Label, look: Look, length: int, thickness: int) -> Array:
    """(thickness, length) pixels of the beliefs (classes, n) stacked from row 0, with antialiased edges."""
    steps = np.linspace(0, beliefs.shape[1] - 1, length)
    tops = [np.interp(steps, np.arange(beliefs.shape[1]), top) for top in beliefs.cumsum(axis=0) * thickness]
    below = np.clip(np.array(tops, np.float32)[:, None] - np.arange(thickness, dtype=np.float32)[:, None], 0, 1)
    colours = np.array([*(mix(look.paper, colour, STRIP_TINT) for colour in look.colours(label)), np.zeros(3)])
    return _packed(np.tensordot(below, (colours[:-1] - colours[1:]).astype(np.float32), (0, 0)))
