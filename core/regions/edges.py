"""Boundaries, located between the pixels and traced as paths.

They come from the decision itself. A score margin would not do: it is exactly zero over whole
saturated or tied areas.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..models.model import leader
from .grid import DecisionField


@dataclass(frozen=True, eq=False)
class Crossings:
    """Where the class changes between neighbouring pixels."""

    column: Array  # (n,) of the lower or left pixel
    row: Array
    upward: Array  # (n,) 1 if the neighbour is above, 0 if to the right
    share: Array  # (n,) how far towards the neighbour

    def pixels(self) -> tuple[Array, Array]:
        return self.column + self.share * (1 - self.upward), self.row + self.share * self.upward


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
    field: DecisionField, labels: Array, wanted: list[int], halvings: int, budget: float = np.inf
) -> dict[int, Crossings]:
    """For each wanted label of a (labels, height, width) map, its crossings, placed by bisection.

    There are fewer halvings if they would evaluate more points than the `budget`.
    """
    found = {label: _changes(labels[label]) for label in wanted}
    ends = np.cumsum([len(part.row) for part in found.values()])
    for halving in range(int(min(halvings, budget / ends[-1])) if ends[-1] else 0):
        across, up = map(np.concatenate, zip(*(part.pixels() for part in found.values())))
        codes = field.labels_at(across, up)
        for (label, part), end in zip(found.items(), ends):
            same = codes[label, end - len(part.row) : end] == labels[label, part.row, part.column]
            part.share[:] += (same - 0.5) * 0.5 ** (halving + 1)
    return found


def interpolated_crossings(log_scores: Array) -> tuple[Array, Crossings]:
    """The winners of (classes, height, width) scores, and where their lead falls to 0 on the way to each neighbour.

    It takes no further evaluation, and is exact for straight boundaries. A lead without a finite size ends halfway.
    """
    labels = leader(log_scores.reshape(len(log_scores), -1))[0].reshape(log_scores.shape[1:])
    found = _changes(labels)
    here, there = (found.row, found.column), (found.row + found.upward, found.column + 1 - found.upward)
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
