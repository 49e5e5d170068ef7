"""A picture's regions as pixels: tints, shading, hatching and antialiased boundaries."""

import math
from functools import lru_cache

import numpy as np

from ..base.arrays import Array
from ..regions.edges import Crossings
from ..regions.grid import upsampled
from ..scene.label import Label
from .look import STRIP_TINT, Look, mix, to_rgb
from .picture import Picture

LEVELS = 64
SUBPIXELS = 8
HATCH_GAP = 7
BAND = 1 << 15  # blocks coloured at a time, to stay in the cache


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
    fine_row, fine_column = (up * SUBPIXELS).astype(np.intp), (across * SUBPIXELS).astype(np.intp)
    row, column = fine_row // SUBPIXELS, fine_column // SUBPIXELS  # several times as fast as `divmod`
    centres = (row + pad) * stride + column + pad
    kinds = (fine_row - row * SUBPIXELS) * SUBPIXELS + fine_column - column * SUBPIXELS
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


def _colour(picture: Picture, palette: Array, facing: tuple[slice, ...]) -> Array:
    """Unless each pixel has a shade of its own, two by two pixels share one, which is a quarter of the work."""
    assert picture.labels is not None and picture.crossings
    side = 1 if picture.fade is not None and picture.fade_step == 1 else 2
    corners = picture.labels[::side, ::side]
    n_rows, n_columns = corners.shape
    levels = np.zeros(corners.shape, np.uint8)
    if picture.fade is not None:
        levels = (picture.fade * (LEVELS - 1) + 0.5).astype(np.uint8)
        levels = upsampled(levels, picture.fade_step // side, n_rows, n_columns)

    image = np.empty((side * n_rows, side * n_columns), np.uint32)
    run = np.uint64 if side == 2 else np.uint32  # a block's pixels in one row, as one number
    runs, blocks = palette.repeat(side).view(run), image.view(run)[facing].reshape(n_rows, side, n_columns)
    band = BAND // n_columns + 1
    for rows in (slice(start, start + band) for start in range(0, n_rows, band)):
        index = corners[rows] * np.uint16(LEVELS)
        index += levels[rows]
        blocks[rows] = runs.take(index, mode="wrap")[:, None]

    height, width = picture.labels.shape
    upright = image[facing][:height, :width]
    if side == 2:
        row, column = _in_mixed_blocks(picture.crossings, height, width)
        upright[row, column] = palette[picture.labels[row, column] * np.uint16(LEVELS) + levels[row >> 1, column >> 1]]
    return np.ascontiguousarray(upright[facing])


def _in_mixed_blocks(crossings: Crossings, height: int, width: int) -> tuple[Array, Array]:
    """The rows and columns of the pixels that may differ from their block's first one."""
    inside = np.where(crossings.upward, crossings.row, crossings.column) & 1 == 0
    row, column = crossings.row[inside] & ~1, crossings.column[inside] & ~1
    above, beside = np.minimum(row + 1, height - 1), np.minimum(column + 1, width - 1)
    return np.concatenate([row, above, above]), np.concatenate([beside, column, beside])


def rasterise_fills(picture: Picture, label: Label, look: Look, scale: float, flips: tuple[bool, bool]) -> Array:
    """(height, width) pixels as 0xAARRGGBB, with `scale` of them to a screen pixel.

    `flips` says whether to reverse the columns and the rows. Unflipped, row 0 is the bottom.
    """
    assert picture.labels is not None and picture.crossings
    facing = tuple(slice(None, None, -1 if flip else 1) for flip in reversed(flips))
    image = _colour(picture, _palette(label, look, picture.heat), facing)
    for name, mask in picture.hatches.items():
        where = np.flatnonzero(mask[facing] & _hatching(image.shape, scale, name == "rival"))
        colour, opacity = look.hatch(name)
        _blend(image.ravel(), where, colour, round(256 * opacity))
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
