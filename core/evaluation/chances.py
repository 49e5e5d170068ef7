"""The true class probabilities of a designed scene's test samples.

Crediting an answer with its true chance of being right has the same mean as checking it against the class that was
drawn, with less noise. And since the Bayes rule takes the best chance at every sample, nothing can beat it by luck.
"""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.jobs import in_chunks
from ..base.logspace import softmax
from ..models.data import Data, combinations_of
from ..models.query import Query
from ..models.references import Mixture
from ..scene.sampling import truth
from ..scene.scene import Scene
from .protocol import Split


@dataclass(frozen=True, eq=False)
class Chances:
    cells: Array  # (m, n_labels) class positions
    sizes: tuple[int, ...]
    by_cell: Array  # (m, n)
    by_label: list[Array]  # (classes, n) for each label

    @classmethod
    def of(cls, truth: Data, rows: Array) -> Chances:
        mixture, cells = Mixture(truth), truth.cells[0]
        members = [classes == np.arange(size)[:, None] for classes, size in zip(cells.T, truth.sizes)]
        by_cell = np.empty((len(cells), len(rows)), np.float32)
        by_label = [np.empty((size, len(rows))) for size in truth.sizes]

        def work(part: slice) -> None:
            by_cell[:, part] = shares = softmax(mixture.posterior(Query(np.ascontiguousarray(rows[part].T))))
            for table, member in zip(by_label, members):
                table[:, part] = member @ shares

        in_chunks(work, len(rows), 400_000 // len(truth) + 1)
        return cls(cells, truth.sizes, by_cell, by_label)

    @classmethod
    def of_split(cls, scene: Scene, split: Split) -> Chances | None:
        """None unless the test rows are fresh samples of a designed scene."""
        if split.rows is not None:
            return None
        return split.test_cache.get("chances", lambda: cls.of(truth(scene), split.test.x))

    def all_right(self, chosen: Array) -> float:
        """The expected number of rows in which every one of the (n, n_labels) answers is right."""
        distinct, numbers = combinations_of(np.vstack([self.cells, chosen]), self.sizes)
        cell_of = np.full(len(distinct), -1)
        cell_of[numbers[: len(self.cells)]] = np.arange(len(self.cells))
        cell = cell_of[numbers[len(self.cells) :]]
        possible = np.flatnonzero(cell >= 0)
        return float(self.by_cell[cell[possible], possible].sum(dtype=float))
