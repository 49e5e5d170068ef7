"""Pixels of a plane, and adaptive classification of them.

A lattice is classified first. Its step is then halved only where neighbours disagree, so the work
grows with the length of the boundaries and not with the area.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint, in_chunks
from ..base.limits import IMAGE_SIDE
from ..models.model import Decision
from ..models.query import Query
from ..models.threshold import doubtful
from ..scene.extent import Extent
from ..scene.frame import Frame

ROUGH_SPACING = 16  # that of a slow model's draft, where every point that is spared counts
# By the spacing: the least step at which a boundary's neighbouring cells are refined too.
LEAST_WIDENED = {1: 8, 4: 4, 8: 2, ROUGH_SPACING: math.inf}
LARGE_PLOT = 512  # pixels a side, from which the first lattice is twice as coarse
MANY_CELLS = 100  # likewise; with fewer, one more call to the model costs more than the points that it saves
SHADE_STEP = 4  # confidence is kept for every 4th pixel, and interpolated between them


def tie_mark(codes: Array) -> Any:
    """The top bit of a code, which is added to a class's position to mark a tie."""
    return codes.dtype.type(1 << (8 * codes.itemsize - 1))


@dataclass(frozen=True)
class Viewport:
    """Pixel (0, 0) is at the left and the bottom. A pixel is classified at its centre."""

    extent: Extent
    width: int
    height: int

    def __post_init__(self) -> None:
        IMAGE_SIDE.check(max(self.width, self.height))
        if min(self.width, self.height) < 1:
            raise ClassifuseError("An image must be at least one pixel wide and high.")
        if len(self.extent) != 4 or not np.isfinite(self.extent).all() or not (self.pixel > 0).all():
            raise ClassifuseError(f"An extent must be (left, right, bottom, top), not {self.extent}.")

    @cached_property
    def pixel(self) -> Array:
        left, right, bottom, top = self.extent
        return np.array([(right - left) / self.width, (top - bottom) / self.height])

    @cached_property
    def first(self) -> Array:
        return np.asarray(np.array(self.extent[::2]) + self.pixel / 2)

    def to_places(self, pixels: Array) -> Array:
        return np.asarray(self.first + pixels * self.pixel)

    def to_pixels(self, places: Array) -> Array:
        return np.asarray((places - self.first) / self.pixel)

    def lattice(self, factor: float) -> Viewport:
        """Scaled, and widened so that the centres of its outer pixels lie on this one's edges."""
        left, right, bottom, top = self.extent
        columns, rows = max(1, round(self.width * factor)), max(1, round(self.height * factor))
        across, up = (right - left) / columns / 2, (top - bottom) / rows / 2
        return Viewport((left - across, right + across, bottom - up, top + up), columns + 1, rows + 1)

    def padded(self, spacing: int) -> Viewport:
        """With more pixels at the right and the top, to make whole cells of `spacing` pixels a side."""
        (left, right, bottom, top), (across, up) = self.extent, self.pixel.tolist()
        columns, rows = -self.width % spacing, -self.height % spacing
        return Viewport(
            (left, right + columns * across, bottom, top + rows * up), self.width + columns, self.height + rows
        )

    def corners(self, spacing: int) -> Viewport:
        """The lattice of those cells' corners. At a spacing of 1 there are no cells: the pixels are the lattice."""
        return self if spacing == 1 else self.padded(spacing).lattice(1 / spacing)


class DecisionField:
    """A decision as a function of pixel coordinates, which need not be whole."""

    def __init__(
        self,
        decide: Callable[[Query], list[Decision]],
        frame: Frame,
        viewport: Viewport,
        chunk: int,
        thread_safe: bool,
        most_classes: int,
        reject: float = 0.0,
        label: int | None = None,
        shading: bool = True,
    ) -> None:
        self.frame, self.reject, self.shading = frame, reject, shading
        self.wanted = slice(None) if label is None else slice(label, label + 1)
        self.code_type = np.uint8 if most_classes < 128 else np.uint16
        self.decide, self.viewport, self.chunk, self.thread_safe = decide, viewport, chunk, thread_safe
        if frame.flat:
            self.plane = np.column_stack([frame.basis.T * viewport.pixel, frame.lift(viewport.first)])

    def query(self, across: Array, up: Array) -> Query:
        coords = np.empty((3, *np.broadcast(across, up).shape))
        coords[0], coords[1], coords[2] = across, up, 1
        if self.frame.flat:
            return Query(coords.reshape(3, -1), self.plane)
        return self.frame.query(coords[:2].reshape(2, -1) * self.viewport.pixel[:, None] + self.viewport.first[:, None])

    def decisions(self, across: Array, up: Array) -> list[Decision]:
        """Those of the wanted labels, in one call to the model."""
        return self.decide(self.query(across, up))[self.wanted]

    def _read(self, across: Array, up: Array, shaded: bool) -> tuple[Array, Array]:
        decisions = self.decisions(across, up)
        codes = np.empty((len(decisions), len(decisions[0].labels)), self.code_type)
        confidence = np.zeros(codes.shape if shaded else (0, 0), np.float32)
        for row, decision in enumerate(decisions):
            codes[row] = decision.labels
            if np.count_nonzero(decision.tied):
                codes[row] += decision.tied.view(np.uint8) * tie_mark(codes)
            if self.reject:
                codes[row, doubtful(decision.log_proba, self.reject)] = len(decision.log_proba)
            if shaded and self.shading:
                confidence[row] = decision.confidence
        return codes, confidence

    def at(self, across: Array, up: Array, shaded: bool = False) -> tuple[Array, Array]:
        """Codes (labels, n) at the given pixels, and their confidence if `shaded`."""
        if len(across) <= self.chunk:
            checkpoint("Drawing")
            return self._read(across, up, shaded)
        return _joined(self.in_chunks(lambda part: self._read(across[part], up[part], shaded), len(across), self.chunk))

    def in_chunks[T](self, work: Callable[[slice], T], total: int, size: int) -> list[T]:
        return in_chunks(work, total, size, "Drawing", alone=not self.thread_safe)

    def labels_at(self, across: Array, up: Array) -> Array:
        codes = self.at(across, up)[0]
        return np.asarray(codes & ~tie_mark(codes))

    def log_scores(self) -> list[Array]:
        """For each label, (classes, height, width) at every pixel."""
        columns, rows = np.arange(self.viewport.width), np.arange(self.viewport.height)

        def work(part: slice) -> list[Array]:
            return [decision.log_scores for decision in self.decisions(columns, rows[part, None])]

        parts = self.in_chunks(work, len(rows), max(1, self.chunk // len(columns)))
        return [np.hstack(own).reshape(-1, len(rows), len(columns)) for own in zip(*parts)]

    def lattice(self, columns: Array, rows: Array) -> tuple[Array, Array]:
        """Codes and confidence (labels, rows, columns)."""
        shape = (-1, len(rows), len(columns))
        if len(columns) > self.chunk:
            codes, confidence = self.at(*_points(columns, rows), True)
        else:
            band = self.chunk // len(columns)
            parts = self.in_chunks(lambda part: self._read(columns, rows[part, None], True), len(rows), band)
            codes, confidence = _joined(parts)
        return codes.reshape(shape), confidence.reshape(shape)


def _points(columns: Array, rows: Array) -> tuple[Array, Array]:
    return np.tile(columns, len(rows)), rows.repeat(len(columns))


def _joined(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    if len(parts) == 1:
        return parts[0]
    return np.hstack([codes for codes, _ in parts]), np.hstack([confidence for _, confidence in parts])


@dataclass(frozen=True, eq=False)
class DecisionMap:
    """Arrays are (n_labels, height, width). Row 0 is the bottom, as for `imshow(origin="lower")`."""

    extent: Extent  # left, right, bottom, top
    codes: Array
    shade: Array  # the confidence at every `shade_step`th pixel
    shade_step: int
    find_places: Callable[[], Array] | None = None

    @cached_property
    def places(self) -> Array:
        """(n, 2) where each of the scene's samples is drawn: those of the blobs, and then the points."""
        assert self.find_places
        return self.find_places()

    @cached_property
    def labels(self) -> Array:
        """Positions in each label's list of classes. A rejected pixel has the position after the last."""
        return np.asarray(self.codes & ~tie_mark(self.codes))

    @cached_property
    def tied(self) -> Array:
        return np.asarray(self.codes >= tie_mark(self.codes))

    @cached_property
    def confidence(self) -> Array:
        """The probability of the chosen class: exact in a dense map, and interpolated otherwise."""
        return upsampled(self.shade, self.shade_step, *self.codes.shape[1:])


def upsampled(values: Array, step: int, height: int, width: int) -> Array:
    """At every pixel, from values at every `step`, a power of two."""
    while step > 1:
        values, step = doubled(values), step // 2
    return values[..., :height, :width]


def doubled(values: Array) -> Array:
    """Twice the rows and columns, with means between the old values. Integers must be below 128."""

    def mean(a: Array, b: Array) -> Array:
        return np.asarray((a + b) >> 1 if a.dtype == np.uint8 else (a + b) * 0.5)

    wide = np.empty((*values.shape[:-1], 2 * values.shape[-1]), values.dtype)
    wide[..., ::2], wide[..., -1] = values, values[..., -1]
    wide[..., 1:-1:2] = mean(values[..., :-1], values[..., 1:])
    result = np.empty((*wide.shape[:-2], 2 * wide.shape[-2], wide.shape[-1]), values.dtype)
    result[..., ::2, :], result[..., -1, :] = wide, wide[..., -1, :]
    result[..., 1:-1:2, :] = mean(wide[..., :-1, :], wide[..., 1:, :])
    return result


def _repeated(codes: Array) -> Array:
    """Twice the rows and columns, by repetition. Multiplying by 257 writes each byte twice."""
    if codes.dtype != np.uint8:
        return codes.repeat(2, axis=1).repeat(2, axis=2)
    count, height, width = codes.shape
    result = np.empty((count, height, 2, width), np.uint16)
    np.multiply(codes, np.uint16(257), out=result[:, :, 0])
    result[:, :, 1] = result[:, :, 0]
    return result.view(np.uint8).reshape(count, 2 * height, 2 * width)


def _disagreements(codes: Array) -> Array:
    """Masks (3, rows, columns), each true at the lower left of what it marks.

    They mark the cells whose corners disagree, the edges across whose ends do, and the edges up.
    """
    count, height, width = codes.shape
    masks = np.zeros((3, height, width), bool)
    cells, across, up = masks.reshape(3, -1)
    for flat in codes.reshape(count, -1):
        across[:-1] |= flat[:-1] != flat[1:]
        up[:-width] |= flat[:-width] != flat[width:]
    np.logical_or(across[:-width], across[width:], out=cells[:-width])
    cells |= up
    masks[:2, :, -1] = False
    return masks


def _widen(masks: Array) -> None:
    """Also mark the neighbours of each marked cell, and all their edges."""
    cells, across, up = masks
    for view in (cells, cells.T):
        before = view.copy()
        view[1:] |= before[:-1]
        view[:-1] |= before[1:]
    masks[1:] = cells
    across[1:] |= cells[:-1]
    up[:, 1:] |= cells[:, :-1]


def _midpoints(masks: Array) -> tuple[Array, Array]:
    """Columns and rows, on the finer lattice, of the middles of the marked cells and edges."""
    _, height, width = masks.shape
    marked = masks.ravel().nonzero()[0]
    first_across, first_up = marked.searchsorted((height * width, 2 * height * width)).tolist()
    rows = marked // width
    columns = 2 * (marked - rows * width)
    rows *= 2
    columns[:first_up] += 1
    rows[:first_across] += 1
    rows[first_across:first_up] -= 2 * height
    rows[first_up:] -= 4 * height - 1
    return columns, rows


def classify(field: DecisionField, step: int, seeds: Array | None = None, spacing: int = 1) -> DecisionMap:
    """Refine from a lattice of every `step`th pixel, a power of two. Step 1 evaluates every pixel.

    A sliver can hide between lattice points. `seeds` (n, 2) are pixels, such as those of samples,
    where that is checked. The neighbours of the coarse cells that get refined are too.
    `spacing` is how many of the screen's pixels each of the field's stands for.
    """
    width, height = field.viewport.width, field.viewport.height
    columns, rows = (np.arange(0, max(size, 2) + step - 1, step) for size in (width, height))
    shade_step, seeded = min(step, max(1, SHADE_STEP // spacing)), None
    if seeds is None or step == 1:
        codes, shade = field.lattice(columns, rows)
    else:  # in the same call as the lattice, since on so few points the call is most of the cost
        across, up = np.rint(seeds[((seeds >= 0) & (seeds <= [width - 1, height - 1])).all(axis=1)]).astype(int).T
        size, (all_across, all_up) = len(rows) * len(columns), _points(columns, rows)
        found = field.at(np.concatenate([all_across, across]), np.concatenate([all_up, up]), shaded=True)
        codes, shade = (np.ascontiguousarray(part[:, :size]).reshape(-1, len(rows), len(columns)) for part in found)
        seeded = across, up, found[0][:, size:]
    while step > 1:
        masks = _disagreements(codes)
        if seeded:
            cell = seeded[1] // step, seeded[0] // step
            missed = (codes[:, cell[0], cell[1]] != seeded[2]).any(axis=0)
            masks[:, cell[0][missed], cell[1][missed]] = True
        if step >= LEAST_WIDENED[spacing]:
            _widen(masks)
        step //= 2
        shaded = step >= shade_step
        codes, shade = _repeated(codes), doubled(shade) if shaded else shade
        columns, rows = _midpoints(masks)
        if len(columns):
            new_codes, confidence = field.at(columns * step, rows * step, shaded)
            where = rows * codes.shape[2] + columns
            for label in range(len(codes)):
                codes[label].ravel()[where] = new_codes[label]
                if shaded:
                    shade[label].ravel()[where] = confidence[label]
    return DecisionMap(field.viewport.extent, codes[:, :height, :width], shade, shade_step)


def live_step(viewport: Viewport, spacing: int = 1) -> int:
    """Between the points that are classified first, among those of `viewport.corners(spacing)`."""
    side = min(viewport.width, viewport.height)
    if spacing > 1:
        return 4 if side >= MANY_CELLS * spacing or spacing == ROUGH_SPACING else 2
    return 16 if side >= LARGE_PLOT else 8 if side >= 128 else 4
