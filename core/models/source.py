"""The table exactly as a user passed it to an estimator, kept for the user's own classifiers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import Array

HINT = "hint "  # starts the name of each column that a hint expert gets besides the features


@dataclass(frozen=True, eq=False)
class Source:
    table: Any  # a data frame, with its names, text and gaps; or an array
    text: Array  # (d,) true for a column that does not hold numbers

    @property
    def is_frame(self) -> bool:
        return not isinstance(self.table, np.ndarray)

    def take(self, rows: Array | slice) -> Source:
        return Source(self.table.iloc[rows] if self.is_frame else self.table[rows], self.text)

    def features(self, columns: Sequence[int]) -> Source:
        index = list(columns)
        return Source(self.table.iloc[:, index] if self.is_frame else self.table[:, index], self.text[index])

    def extended(self, columns: Array) -> Source:
        text = np.append(self.text, np.zeros(columns.shape[1], bool))
        if not self.is_frame:
            return Source(np.hstack([self.table, columns]), text)
        frame = self.table.rename(columns=str)
        return Source(frame.assign(**{f"{HINT}{number}": column for number, column in enumerate(columns.T)}), text)

    def filled(self, x: Array, missing: Array) -> Source:
        """With the gaps among the numbers taken from `x`. Both arrays are (n, d)."""
        table = self.table.copy()
        for column in np.flatnonzero(missing.any(axis=0) & ~self.text):
            if self.is_frame:
                table.isetitem(column, x[:, column])
            else:
                table[:, column] = x[:, column]
        return Source(table, self.text)
