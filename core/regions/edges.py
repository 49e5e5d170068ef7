"""Boundaries, located between the pixels and traced as paths.

They come from the decision itself. A class's lead over its neighbour only sharpens them, and only where it has been
seen to change smoothly: a tree's lead jumps, and the sum rule's is exactly zero over whole saturated areas.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..models.model import leader, pick
from .grid import DecisionField

CALL_SECONDS = 0.0003  # roughly what it costs to ask a model at all
MOST_BEND = 0.25  # of a smooth lead over three points, as a share of its fall
LEAST_SMOOTH = 0.9  # the share of the crossings; the rest are junctions and corners


@dataclass(frozen=True, eq=False)
class Crossings:
    """Where the class changes between neighbouring pixels."""

    column: Array  # (n,) of the lower or left pixel
    row: Array
    upward: Array  # (n,) 1 if the neighbour is above, 0 if to the right
    share: Array  # (n,) how far towards the neighbour

    def pixels(self) -> tuple[Array, Array]:
        return self.column + self.share * (1 - self.upward), self.row + self.share * self.upward

    def sides(self) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
        """The rows and columns of the pixels, and those of their neighbours."""
        return (self.row, self.column), (self.row + self.upward, self.column + 1 - self.upward)

    def mirrored(self, shape: tuple[int, ...], flips: tuple[bool, bool]) -> Crossings:
        """Those of the same (height, width) map with its columns reversed, or its rows, as `flips` says."""
        column = shape[1] - 2 + self.upward - self.column if flips[0] else self.column
        row = shape[0] - 1 - self.upward - self.row if flips[1] else self.row
        return Crossings(column, row, self.upward, np.where(np.take(flips, self.upward), 1 - self.share, self.share))


def _changes(labels: Array) -> Crossings:
    width, flat = labels.shape[1], labels.ravel()
    changed = np.zeros(labels.shape, bool)
    np.not_equal(flat[1:], flat[:-1], out=changed.ravel()[:-1])
    changed[:, -1] = False
    changed.ravel()[:-width] |= flat[width:] != flat[:-width]
    pixels = np.flatnonzero(changed)  # one search for both directions
    row, own = pixels // width, flat[pixels]
    column = pixels - row * width
    across = (flat.take(pixels + 1, mode="clip") != own) & (column < width - 1)
    up = (flat.take(pixels + width, mode="clip") != own) & (row < len(labels) - 1)
    upward, which = np.array([across, up]).nonzero()
    return Crossings(column[which], row[which], upward, np.full(len(which), 0.5))


def find_crossings(
    field: DecisionField,
    labels: Array,
    wanted: list[int],
    halvings: int,
    nanoseconds_a_point: float = 1,
    seconds: float = np.inf,
    by_leads: bool = False,
) -> dict[int, Crossings]:
    """For each wanted label of a (labels, height, width) map, its crossings, placed by bisection.

    There are fewer halvings if they would take over so many `seconds`. With `by_leads`, a quick model's crossings
    are interpolated after two halvings, if its scores prove smooth.
    """
    found = {label: _changes(labels[label]) for label in wanted}
    one_halving = sum(len(part.row) for part in found.values()) * nanoseconds_a_point * 1e-9
    left, gap = int(min(halvings, seconds / one_halving)) if one_halving else 0, 1.0
    if by_leads and left > 2 and one_halving < left * CALL_SECONDS:
        if _placed_by_leads(field, labels, found):
            return found
        left, gap = left - 2, 1 / 4
    while left:
        at_once = 2 if left > 1 and one_halving < CALL_SECONDS else 1  # with three points in one call
        left, gap = left - at_once, gap / 2**at_once
        answers = field.labels_at(*_cuts(found, gap, 2**at_once - 1))
        for label, own in _by_label(found, answers.shape[1]):
            _narrow(found[label], labels[label], answers[label, own], gap)
    return found


def _cuts(found: dict[int, Crossings], gap: float, count: int) -> tuple[Array, Array]:
    """The pixel coordinates of `count` points around each crossing, `gap` apart."""
    offsets = gap * (np.arange(count)[:, None] - (count - 1) / 2)
    tried = [replace(part, share=part.share + offsets).pixels() for part in found.values()]
    across, up = (np.concatenate(parts, axis=None) for parts in zip(*tried))
    return across, up


def _by_label(found: dict[int, Crossings], n_points: int) -> Iterator[tuple[int, slice]]:
    """Each label that has crossings, with its run of the points from `_cuts`."""
    start, count = 0, n_points // sum(len(part.row) for part in found.values())
    for label, part in found.items():
        end = start + count * len(part.row)
        if end > start:
            yield label, slice(start, end)
        start = end


def _narrow(part: Crossings, labels: Array, answers: Array, gap: float) -> None:
    """From the classes at its cuts, move each crossing to the middle of the gap that it lies in."""
    same = answers.reshape(-1, len(part.row)) == labels[part.row, part.column]
    part.share[:] += (same.sum(axis=0) - len(same) / 2) * gap


def _placed_by_leads(field: DecisionField, labels: Array, found: dict[int, Crossings]) -> bool:
    """Narrow each crossing to a quarter. If nearly all the leads are smooth, go on to where they fall to 0."""
    across, up = _cuts(found, 1 / 4, 3)
    decisions, roots = field.decisions(across, up), {}
    for label, own in _by_label(found, len(across)):
        part, scores = found[label], decisions[label].log_scores[:, own]
        _narrow(part, labels[label], decisions[label].labels[own], 1 / 4)
        ours, theirs = (pick(scores, np.tile(labels[label][side], 3)).reshape(3, -1) for side in part.sides())
        roots[label] = _smooth_roots(ours, theirs, part.share)
    if np.isfinite(np.concatenate(list(roots.values()))).mean() < LEAST_SMOOTH:
        return False
    for label, shares in roots.items():
        np.copyto(found[label].share, shares, where=np.isfinite(shares))
    return True


def _smooth_roots(ours: Array, theirs: Array, quarters: Array) -> Array:
    """Where two classes' scores (3, n), at ¼, ½ and ¾ of an edge, are level.

    NaN where the lead bends too much, or would end well outside the quarter whose middle is given.
    """
    with np.errstate(all="ignore"):
        first, middle, last = ours - theirs
        early, late = first - middle, middle - last
        roots = 0.5 + middle / np.where(quarters < 0.5, early, late) / 4
        smooth = (np.abs(early - late) < MOST_BEND * (early + late)) & (np.abs(roots - quarters) < 1 / 6)
    return np.asarray(np.where(smooth, roots.clip(quarters - 0.124, quarters + 0.124), np.nan))  # never on a corner


def interpolated_crossings(log_scores: Array) -> tuple[Array, Crossings]:
    """The winners of (classes, height, width) scores, and where their lead falls to 0 on the way to each neighbour.

    It takes no further evaluation, and is exact for straight boundaries. A lead without a finite size ends halfway.
    """
    labels = leader(log_scores.reshape(len(log_scores), -1))[0].reshape(log_scores.shape[1:])
    found = _changes(labels)
    here, there = found.sides()
    ours, theirs = labels[here], labels[there]
    with np.errstate(all="ignore"):
        lead, lag = (log_scores[ours, *at] - log_scores[theirs, *at] for at in (here, there))
        shares = lead / (lead - lag)
    np.copyto(found.share, shares, where=np.isfinite(lead - lag) & (lead > lag))
    found.share.clip(0, 1, out=found.share)
    return labels, found


def _with_successors(mask: Array) -> Array:
    widened = mask.copy()
    widened[1:] |= mask[:-1]
    return widened


def _only(vertices: Array, kept: Array) -> Array:
    """The kept vertices of a path, with NaN where it has been cut."""
    return np.asarray(np.where(kept[:, None], vertices, np.nan)[_with_successors(kept)])


class Tracer:
    """Paths around the classes of one label. Neighbouring classes share their vertices exactly."""

    def __init__(self, labels: Array, crossings: Crossings | None = None) -> None:
        self.labels = labels
        self.shares = np.full((2, *labels.shape), 0.5, np.float32)
        if crossings:
            self.shares[crossings.upward, crossings.row, crossings.column] = crossings.share

    def _contours(self, classes: slice = slice(None)) -> Iterator[tuple[int, Any, Array]]:
        import contourpy

        for position in np.flatnonzero(np.bincount(self.labels.ravel()))[classes]:
            mask = self.labels == position
            rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
            left, bottom = max(columns[0] - 1, 0), max(rows[0] - 1, 0)
            box = mask[bottom : rows[-1] + 2, left : columns[-1] + 2]
            if min(box.shape) > 1:
                kinds: Any = {"line_type": "ChunkCombinedNan", "fill_type": "ChunkCombinedCode"}
                yield int(position), contourpy.contour_generator(z=box, **kinds), np.array([left, bottom])

    def _placed(self, vertices: Array) -> tuple[Array, Array, Array]:
        """The vertices moved to their crossings, with the pixels that each lies between."""
        low = np.fmax(vertices, 0).astype(int)  # NaN becomes 0
        between = vertices - low > 0.25
        shares = self.shares[between[:, 1].astype(int), low[:, 1], low[:, 0]]
        return vertices + between * (shares[:, None] - 0.5), low, low + between

    def fills(self) -> dict[int, tuple[Array, Array]]:
        """For each class present: vertices in pixel coordinates, and matplotlib's path codes."""
        last = np.array(self.labels.shape[::-1]) - 1
        result = {}
        for position, contour, corner in self._contours():
            (vertices,), (codes,) = contour.filled(0.5, 2)
            placed = self._placed(vertices + corner)[0]
            result[position] = (placed - 0.5 * (placed == 0) + 0.5 * (placed == last), codes)
        return result

    def lines(self) -> Array:
        """(n, 2) pixel coordinates of every boundary, once, with NaN between the pieces."""
        pieces, owners = [np.empty((0, 2))], [np.empty(0, int)]
        for position, contour, corner in self._contours(slice(-1)):  # the lower class draws a shared boundary
            (vertices,) = contour.lines(0.5)[0]
            if vertices is not None:
                pieces += [vertices + corner, np.full((1, 2), np.nan)]
                owners.append(np.full(len(vertices) + 1, position))
        placed, low, high = self._placed(np.concatenate(pieces))
        ours = np.maximum(self.labels[low[:, 1], low[:, 0]], self.labels[high[:, 1], high[:, 0]]) > np.concatenate(
            owners
        )
        ours &= ~np.isnan(placed[:, 0])
        return _only(placed, _with_successors(ours))


def interpolated_lines(tables: Sequence[Array]) -> list[Array]:
    """`Tracer.lines` for each of several (classes, height, width) log scores.

    On a small lattice a tracing's fixed cost dominates, so they are traced as one sheet, each above the last.
    """
    _, height, width = tables[0].shape
    sheet = np.full((max(map(len, tables)), len(tables), height, width), -np.inf)
    for number, table in enumerate(tables):
        sheet[: len(table), number] = table
    tracer = Tracer(*interpolated_crossings(sheet.reshape(len(sheet), -1, width)))
    tracer.shares[1, height - 1 :: height] = 0.5  # a crossing between two tables lies in neither
    lines, found = tracer.lines(), []
    for number in range(len(tables)):
        own = lines - (0, number * height)
        found.append(_only(own, (own[:, 1] >= 0) & (own[:, 1] <= height - 1)))
    return found
