"""Filling gaps."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Array
from .data import Data


def impute(data: Data) -> tuple[Data, Array]:
    """The rows with each gap set to its feature's mean, and those means."""
    means = np.einsum("nd->d", data.x) / len(data)
    if not np.isnan(means).any():
        return data, means
    gaps = np.isnan(data.x)
    anchor = np.nan_to_num(np.fmax.reduce(data.x, axis=0))  # keeps a constant feature exactly constant
    means = anchor + np.nansum(data.x - anchor, axis=0) / np.maximum((~gaps).sum(axis=0), 1)
    return replace(data, x=np.where(gaps, means, data.x), missing=gaps), means
