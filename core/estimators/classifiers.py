"""The public estimators. Each only says which specification its parameters stand for."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.names import find_names, look_up
from ..models.fit import FittedModel
from ..models.registry import METHODS, method_choice
from ..models.specification import Choice, Specification, View
from .base import MethodEstimator
from .wrappers import as_choice


def _columns(owner: MethodEstimator, view: Any) -> tuple[int, ...]:
    size = owner.n_features_in_
    wanted: Any = [view] if isinstance(view, str | int | np.integer) else view
    if not isinstance(wanted, slice) and any(isinstance(column, str) for column in wanted):
        if not hasattr(owner, "feature_names_in_"):
            raise ClassifuseError("Views can name columns only when X is a data frame.")
        return tuple(find_names(list(owner.feature_names_in_), list(wanted), "column"))
    try:
        columns = np.arange(size)[wanted if isinstance(wanted, slice) else list(wanted)]
    except IndexError as error:
        raise ClassifuseError(f"The view {view} does not fit X, which has {size} feature(s).") from error
    if not len(columns):
        raise ClassifuseError("A view needs at least one column.")
    return tuple(columns.tolist())


def _with_views(owner: MethodEstimator, method: Choice, estimator: Any, views: Any, weights: Any) -> Specification:
    columns = [_columns(owner, view) for view in (range(owner.n_features_in_) if views is None else views)]
    if isinstance(estimator, list | tuple):
        classifiers = list(map(as_choice, estimator))
    else:
        classifiers = [as_choice(estimator)] * len(columns)
    factors = np.ones(len(columns)) if weights is None else np.asarray(weights, float)
    if not columns or len(classifiers) != len(columns):
        raise ClassifuseError(f"There are {len(columns)} views, but {len(classifiers)} estimators.")
    if factors.shape != (len(columns),) or not (np.isfinite(factors) & (factors >= 0)).all():
        raise ClassifuseError(f"weights must be one number, zero or more, for each of the {len(columns)} views.")
    parts = enumerate(zip(columns, classifiers, factors.tolist()))
    return Specification(method, classifiers[0], tuple(View(number, f"view {number}", *part) for number, part in parts))


def _one_classifier(owner: MethodEstimator, estimator: Any) -> Specification:
    """What a method for several labels comes down to with one."""
    return _with_views(owner, Choice("concatenation"), estimator, [slice(None)], None)


class FusionClassifier(MethodEstimator):
    """One classifier for each view of the features, combined by a rule.

    Parameters
    ----------
    estimator : str, estimator or list, optional
        By default Fisher's linear discriminant. A name such as "qda", a `BuiltIn`, any scikit-learn classifier
        with probabilities, or a list with one for each view. Wrap a fitted one in `FrozenEstimator`.
        "given" takes a view's columns as a model's saved probabilities or logits.
    views : list of lists, optional
        Each view's columns, by position or name. They may overlap. By default each feature is a view.
    rule : str, default="product"
        "product", "sum", "max", "min", "median", "vote", "learned-product", "auto", "weighted-distance",
        "concatenation", "stacking", or a registered rule.
    weights : array-like of shape (n_views,), optional
        A view with weight 0 abstains, as does one whose features are all NaN in a row.
    reports : {"posterior", "density", "kernel"}, default="posterior"
        What each view passes to a fixed rule.
    prior : bool, optional
        Whether a fixed rule counts the priors exactly once. By default the sum does not, and the others do.
    priors : "equal", list or dict, optional
        A number for each class. By default, the frequencies in y.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    estimators_ : list
        The fitted classifier of each view whose weight is not 0.
    exponents_ : ndarray
        For a learned product, the exponent of each of `estimators_`.
    n_features_in_ : int

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [5, 5], [5, 6], [6, 5]]
    >>> FusionClassifier(rule="sum").fit(X, list("aaabbb")).predict([[4, 6]]).tolist()
    ['b']
    """

    several_labels = False

    def __init__(
        self,
        estimator: Any = None,
        views: Any = None,
        rule: str = "product",
        *,
        weights: Any = None,
        reports: str = "posterior",
        prior: bool | None = None,
        priors: Any = None,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.rule = rule
        self.weights = weights
        self.reports = reports
        self.prior = prior
        self.priors = priors

    def _specify(self, classes: Sequence[Array]) -> Specification:
        rules = {name: method for name, method in METHODS.items() if method.labels == (1, 1) and not method.variant}
        known = {param.name for param in look_up(rules, self.rule, "rule").params}
        given = {"reports": self.reports, "prior": self.prior}
        method = method_choice(
            self.rule, **{name: given[name] for name in known & set(given) if given[name] is not None}
        )
        specification = _with_views(self, method, self.estimator, self.views, self.weights)
        return replace(specification, priors=self._class_weights(self.priors, classes))


class ComplementaryClassifier(MethodEstimator):
    """Hiraoka and Mishima's classifiers that trade hints, for y of shape (n, n_labels).

    With a single label there is no hint to trade, and this is the estimator alone.

    Parameters
    ----------
    estimator : str, estimator or list, optional
        As for `FusionClassifier`, but a list has one for each label. A frozen hint expert must have been fitted
        to X followed by the other labels, one-hot, with their classes sorted.
    experts : {"independent", "hint"}, default="independent"
        One classifier for each hint, or one that takes the hint as an input.
    beta : float, default=1.0
        The relaxation. Below 1 it softens the experts.
    mediated : bool, default=False
        Predict the most probable combination, and not each label's most probable class.
    priors : "equal" or list, optional
        A list has an entry for each label, as for `FusionClassifier`.
    rounds : int, default=0
        Stop after this many trades of hints, from a blank guess. 0 solves for the equilibrium, as `mediated` needs.

    Attributes
    ----------
    classes_ : list of ndarray
    estimators_ : list
        The fitted experts: those of the first label, hint by hint, and then those of the next.
    n_features_in_ : int
    """

    def __init__(
        self,
        estimator: Any = None,
        experts: str = "independent",
        beta: float = 1.0,
        *,
        mediated: bool = False,
        priors: Any = None,
        rounds: int = 0,
    ) -> None:
        self.estimator = estimator
        self.experts = experts
        self.beta = beta
        self.mediated = mediated
        self.rounds = rounds
        self.priors = priors

    def _specify(self, classes: Sequence[Array]) -> Specification:
        priors = self._class_weights(self.priors, classes)
        if len(classes) == 1:
            return replace(_one_classifier(self, self.estimator), priors=priors)
        params: dict[str, Any] = {"experts": self.experts, "beta": self.beta}
        if self.rounds:
            params["rounds"] = self.rounds
        method = method_choice("mediated" if self.mediated else "complementary", **params)
        if not isinstance(self.estimator, list | tuple):
            return Specification(method, as_choice(self.estimator), priors=priors)
        if len(self.estimator) != len(classes):
            raise ClassifuseError(f"There are {len(classes)} labels, but {len(self.estimator)} estimators.")
        own = tuple(map(as_choice, self.estimator))
        return Specification(method, priors=priors, label_classifiers=own)


class SharedStructureClassifier(MethodEstimator):
    """Our own model for few samples: each label shifts the mean, and the rest is shrunk.

    y has the shape (n, n_labels). With a single label there is nothing to share, and this is Fisher's
    linear discriminant.

    Parameters
    ----------
    decision : {"marginals", "pair"}, default="marginals"
        Predict each label's most probable class, or the most probable combination.
    unseen : bool, default=False
        Whether combinations without training rows may be predicted.
    priors : "equal" or list, optional
        A list has an entry for each label, as for `FusionClassifier`.

    Attributes
    ----------
    classes_ : list of ndarray
    estimators_ : list
        The one fitted classifier of the combinations.
    n_features_in_ : int
    """

    def __init__(self, *, decision: str = "marginals", unseen: bool = False, priors: Any = None) -> None:
        self.decision = decision
        self.unseen = unseen
        self.priors = priors

    def _specify(self, classes: Sequence[Array]) -> Specification:
        priors = self._class_weights(self.priors, classes)
        if len(classes) == 1:
            return replace(_one_classifier(self, None), priors=priors)
        method = method_choice("shared-structure", decision=self.decision, unseen=self.unseen)
        return Specification(method, priors=priors)


class MethodClassifier(MethodEstimator):
    """Any method by name, such as the baselines "combined", "separated", "hierarchical" and "bilinear".

    Parameters
    ----------
    method : str, default="concatenation"
        A built-in method or a registered rule.
    params : dict, optional
        The method's parameters, as in a scene file. A view's id is its position in `views`.
    estimator, views, weights, priors : optional
        As for `FusionClassifier`. With several labels, a list of `priors` has an entry for each.

    Attributes
    ----------
    classes_ : ndarray, or a list with one for each label
    estimators_ : list
        The fitted classifiers that the method combines.
    exponents_ : ndarray
        For a learned product, the exponent of each.
    n_features_in_ : int
    """

    def __init__(
        self,
        method: str = "concatenation",
        params: dict[str, Any] | None = None,
        estimator: Any = None,
        views: Any = None,
        *,
        weights: Any = None,
        priors: Any = None,
    ) -> None:
        self.method = method
        self.params = params
        self.estimator = estimator
        self.views = views
        self.weights = weights
        self.priors = priors

    def _specify(self, classes: Sequence[Array]) -> Specification:
        method = method_choice(self.method, **(self.params or {}))
        specification = _with_views(self, method, self.estimator, self.views, self.weights)
        return replace(specification, priors=self._class_weights(self.priors, classes))


class SpecifiedClassifier(MethodEstimator):
    """Fits a `Specification` exactly as the window does. Exported models and scripts use it.

    Parameters
    ----------
    specification : Specification
        The method, the views with their classifiers, and the priors.
    classes : list of lists, optional
        Each label's classes, in the order of the specification's priors. By default those in y, sorted.

    Attributes
    ----------
    classes_ : ndarray, or a list with one for each label
    estimators_ : list
        The fitted classifiers that the method combines.
    exponents_ : ndarray
        For a learned product, the exponent of each.
    n_features_in_ : int
    """

    def __init__(self, specification: Specification, classes: Any = None) -> None:
        self.specification = specification
        self.classes = classes

    def _class_order(self) -> Any:
        return self.classes

    def _specify(self, classes: Sequence[Array]) -> Specification:
        for view in self.specification.views:
            _columns(self, view.features)
        if self.specification.priors:
            self._class_weights(self.specification.priors[0] if self._flat else self.specification.priors, classes)
        return self.specification

    def adopt(self, model: FittedModel) -> Self:
        """Become fitted by taking a model that was fitted to this specification and these classes."""
        classes = [np.array(names, object) for names in self.classes]
        self._flat = len(classes) == 1
        self.classes_ = classes[0] if self._flat else classes
        self.n_features_in_, self._numeric = len(model.means), np.ones(len(model.means), bool)
        return self._keep(model)
