"""The first step of an exported model: raw columns, by name, to features."""

from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..fitting.new_rows import feature_rows, joined_like, usual_decimal
from ..fitting.sources import tables_of
from ..scene.scene import Feature
from ..tables.table import Table


class ColumnsByName(TransformerMixin, BaseEstimator):
    """Picks features out of a data frame or a file, in any order and letter case. Gaps become NaN.

    For a scene that was joined from several files, X is a list of new files or frames, or a dictionary of them
    by the names of the views. `ids` gives the order of the rows.

    Parameters
    ----------
    features : tuple of Feature
        A scene's `features`.
    id : str, optional
        The column on which several files are joined. By default it is guessed.
    """

    def __init__(self, features: tuple[Feature, ...] = (), id: str = "") -> None:
        self.features = features
        self.id = id

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def _table(self, X: Any) -> Table:
        return joined_like(self.features, tables_of(X, usual_decimal(self.features)), self.id)

    def transform(self, X: Any) -> Array:
        return feature_rows(self.features, self._table(X))

    def ids(self, X: Any) -> list[str]:
        """The id of each row that several files give when they are joined."""
        table = self._table(X)
        if table.id is None:
            raise ClassifuseError("These rows were not joined on an id, so they keep their own order.")
        return list(map(table.columns[table.id].cell, range(len(table.rows))))
