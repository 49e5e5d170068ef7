"""How a method is declared. The picker, forms, Compare, command line and scene file all read this."""

from collections.abc import Callable
from dataclasses import dataclass

from ..base.errors import ClassifuseError
from ..base.limits import LABELS
from ..base.params import Param
from .model import Model
from .specification import Specification, View
from .training import TrainingSet

# For a method whose estimate has been improved. Only a scene that was saved before then shows it.
ESTIMATE = Param(
    "estimate",
    "Estimate",
    "current",
    "This scene was saved by release 1.0, and still uses its estimate. The current one is more accurate.",
    options={"current": "Current", "1.0": "As in release 1.0"},
    applies=lambda values: values["estimate"] != "current",
)


@dataclass(frozen=True)
class Method:
    name: str  # stored in scene files: never change one
    title: str
    summary: str
    formula: str
    family: str  # the heading in the picker
    fit: Callable[[TrainingSet, Specification], Model]
    params: tuple[Param, ...] = ()
    labels: tuple[int, int] = (1, 1)  # it applies with this few to this many labels
    prior_term: str = ""  # goes before the formula while the parameter "prior" is on
    uses_views: bool = False  # each view has a classifier of its own
    uses_classifier: bool = True
    expert_views: Callable[[Specification], list[View]] | None = None  # if they are not simply the views
    holds_out: bool = False  # it also fits each expert to inner folds
    takes_moments: bool = True  # false if it needs the samples themselves
    needs_truth: bool = False  # applies to designed scenes alone
    variant: str | None = None  # a parameter that titles name, and whose options are ranked one by one
    cost: Callable[[int], float] = lambda n_cells: 0  # its own rough nanoseconds a point
    plugin: str = ""

    def takes(self, n_labels: int) -> bool:
        return self.labels[0] <= n_labels <= self.labels[1]

    def check_labels(self, n_labels: int) -> None:
        LABELS.check(n_labels)
        if not self.takes(n_labels):
            needs = {(1, 1): "one label", (2, 2): "exactly two labels"}.get(self.labels, "two or more labels")
            raise ClassifuseError(f"The method “{self.name}” needs {needs}, but this has {n_labels}.")
