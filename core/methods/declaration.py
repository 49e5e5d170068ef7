"""How a method is declared. The picker, forms, Compare, command line and scene file all read this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..classifiers.base import Classifier
from ..data import Data
from ..model import Model
from ..params import Param


@dataclass(frozen=True)
class ViewSetup:
    name: str
    columns: tuple[int, ...]
    classifier: Classifier
    weight: float = 1.0


@dataclass(frozen=True)
class Setup:
    """All that a method may need besides the data."""

    classifier: Classifier
    views: tuple[ViewSetup, ...]
    params: Mapping[str, Any]
    experts: tuple[Classifier, ...] = ()  # for a chain, each label's own classifier, if they differ


@dataclass(frozen=True)
class Method:
    name: str  # stored in scene files: never change one
    title: str
    summary: str
    formula: str
    family: str  # the heading in the picker
    fit: Callable[[Data, Setup], Model]
    params: tuple[Param, ...] = ()
    labels: tuple[int, int] = (1, 1)  # it applies with this few to this many labels
    prior_term: str = ""  # goes before the formula while the parameter "prior" is on
    uses_views: bool = False
    uses_classifier: bool = True
    takes_moments: bool = True  # false if it needs the samples themselves
    needs_truth: bool = False  # applies to designed scenes alone
    each: str | None = None  # a parameter that titles name; each of its options is ranked
    cost: Callable[[int], float] = lambda cells: 0  # its own rough nanoseconds a point

    def misfit(self, n_labels: int) -> str:
        needs = {(1, 1): "one label", (2, 2): "exactly two labels"}.get(self.labels, "two or more labels")
        return f"The method “{self.name}” needs {needs}, but this has {n_labels}."
