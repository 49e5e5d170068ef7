"""What a model is, before it is fitted. The window, the commands and the estimators all fit this one value."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import force_setattr, replace

from ..base.errors import ClassifuseError
from ..base.names import listing
from ..base.params import Param
from ..base.values import Frozen, Params


class Choice(Frozen, frozen=True, omit_defaults=True):
    """A method or a classifier, with its parameters.

    Parameters
    ----------
    name : str
        Such as "product" or "lda".
    params : mapping, optional
        Those left out take their defaults.
    plugin : str, optional
        The plugin that it comes from, to name in the error if that is missing.
    """

    name: str
    params: Params = Params()
    plugin: str = ""

    def __post_init__(self) -> None:
        given: Mapping[str, Any] = self.params
        if not isinstance(given, Params):
            force_setattr(self, "params", Params(given))


def with_params(choice: Choice, changes: Mapping[str, Any]) -> Choice:
    return replace(choice, params=choice.params | changes)


class EstimatorChoice(Choice, frozen=True):
    """A user's own scikit-learn classifier. It has no name to be saved under, so no scene holds one."""

    estimator: Any = None


class View(Frozen, frozen=True):
    """A group of features with a classifier of its own.

    Parameters
    ----------
    id : int
        What "single-view" refers to. It stays the same when other views come and go.
    name : str
        What the view is called in titles.
    features : tuple of int
        The positions of its columns. Views may overlap.
    classifier : Choice, optional
        By default, the specification's.
    weight : float, default=1.0
        An exponent in the product, and a factor in the sum and the vote. 0 mutes the view.
    noise : float, default=0.0
        The standard deviation of a smooth, repeatable error that is added to each of its posteriors.
    overconfidence : float, default=1.0
        A power to which its posteriors are raised, before any noise.
    """

    id: int
    name: str
    features: tuple[int, ...]
    classifier: Choice | None = None
    weight: float = 1.0
    noise: float = 0.0
    overconfidence: float = 1.0

    @property
    def distorted(self) -> bool:
        return self.noise != 0 or self.overconfidence != 1


WEIGHT = Param(
    "weight", "Weight", 1.0, "An exponent in the product, a factor in the sum. 0 mutes the view.", 0, 1e6, span=(0, 3)
)
NOISE = Param(
    "noise", "Noise", 0.0, "A smooth random error of this size is added to each posterior.", 0, 1, span=(0, 0.4)
)
OVERCONFIDENCE = Param(
    "overconfidence",
    "Overconfidence",
    1.0,
    "The posteriors are raised to this power. 1 is honest.",
    0.01,
    100,
    span=(1, 20),
)
VIEW_PARAMS = (WEIGHT, NOISE, OVERCONFIDENCE)


class Threshold(Frozen, frozen=True):
    """An operating point.

    Parameters
    ----------
    label, position : int
        The label, and the class's position among its classes.
    log_odds : float
        The class is chosen where log(p / (1 − p)) reaches this. Elsewhere the best of the other classes is.
    """

    label: int
    position: int
    log_odds: float


ClassWeights = tuple[float, ...] | None


class Specification(Frozen, frozen=True):
    """Everything that decides a model, apart from its training rows.

    Parameters
    ----------
    method : Choice
        How the classifiers are combined.
    classifier : Choice
        The classifier wherever no view or label has its own.
    views : tuple of View
        Used with one label.
    priors : tuple, optional
        For each label, a weight for each of its classes, or None for the observed frequencies.
    label_classifiers : tuple of Choice, optional
        For a chain, each label's own classifier.
    threshold : Threshold, optional
        Decide for one class by its probability, instead of taking the most probable class.
    """

    method: Choice
    classifier: Choice = Choice("lda")
    views: tuple[View, ...] = ()
    priors: tuple[ClassWeights, ...] = ()
    label_classifiers: tuple[Choice, ...] = ()
    threshold: Threshold | None = None

    def classifier_of(self, view: View) -> Choice:
        return view.classifier or self.classifier

    def view(self, view_id: int) -> View:
        for view in self.views:
            if view.id == view_id:
                return view
        ids = listing([str(view.id) for view in self.views], 12)
        raise ClassifuseError(f"There is no view {view_id}. The views are {ids}.")
