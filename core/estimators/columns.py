"""The first step of an exported model: raw columns, by name, to features."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..fitting.new_rows import feature_rows
from ..scene.scene import Feature
from ..tables.column import Column
from ..tables.table import Table, TableFile


class ColumnsByName(TransformerMixin, BaseEstimator):
    """Picks features out of a data frame, in any order and letter case. Gaps become NaN.

    Parameters
    ----------
    features : tuple of Feature
        A scene's `features`.
    """

    def __init__(self, features: tuple[Feature, ...] = ()) -> None:
        self.features = features

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> Array:
        if not hasattr(X, "columns"):
            names = ", ".join(dict.fromkeys(feature.column or feature.name for feature in self.features[:8]))
            raise ClassifuseError(f"This model matches columns by name, so it needs a data frame with {names}.")
        columns = [Column.of(str(name).strip(), series, None) for name, series in X.items()]
        return feature_rows(self.features, Table(TableFile("the data frame", b""), columns, np.arange(1, len(X) + 1)))
