"""A label and its classes."""

from typing import Literal

import numpy as np

from ..base.arrays import Array
from ..base.values import Frozen
from ..models.specification import ClassWeights


class Class(Frozen, frozen=True):
    id: int
    name: str
    colour: str
    symbol: str
    prior: float = 1.0  # a relative weight, used when the label's priors are "typed"


class Label(Frozen, frozen=True):
    name: str
    classes: tuple[Class, ...]
    priors: Literal["observed", "equal", "typed"] = "observed"

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(class_.id for class_ in self.classes)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(class_.name for class_ in self.classes)

    @property
    def class_weights(self) -> ClassWeights:
        """The priors, up to a factor. None stands for the observed frequencies."""
        if self.priors == "observed":
            return None
        return tuple(class_.prior if self.priors == "typed" else 1.0 for class_ in self.classes)

    def by_id(self, class_id: int) -> Class:
        return self.classes[self.ids.index(class_id)]

    def positions(self, ids: Array) -> Array:
        lookup = np.zeros(max(self.ids) + 1, np.intp)
        lookup[list(self.ids)] = range(len(self.classes))
        return np.asarray(lookup[ids])
