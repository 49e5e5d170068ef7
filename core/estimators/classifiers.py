"""The public estimators."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import ClassifuseError
from ..fusion import methods as fusion
from ..methods.declaration import Method, Setup, ViewSetup
from ..methods.registry import METHODS, method_named
from ..params import look_up
from ..scene.columns import find_names
from .base import MethodEstimator
from .wrappers import as_classifier


def _columns(owner: MethodEstimator, view: Any) -> tuple[int, ...]:
    size = owner.n_features_in_
    wanted: Any = [view] if isinstance(view, str | int | np.integer) else view
    if not isinstance(wanted, slice) and any(isinstance(each, str) for each in wanted):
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


def _setup(owner: MethodEstimator, estimator: Any, views: Any, weights: Any, params: dict[str, Any]) -> Setup:
    columns = [_columns(owner, view) for view in (range(owner.n_features_in_) if views is None else views)]
    several = isinstance(estimator, list | tuple)
    classifiers = [as_classifier(each) for each in estimator] if several else [as_classifier(estimator)] * len(columns)
    factors = np.ones(len(columns)) if weights is None else np.asarray(weights, float)
    if not columns or len(classifiers) != len(columns):
        raise ClassifuseError(f"There are {len(columns)} views, but {len(classifiers)} estimators.")
    if factors.shape != (len(columns),) or not (np.isfinite(factors) & (factors >= 0)).all():
        raise ClassifuseError(f"weights must be one number, zero or more, for each of the {len(columns)} views.")
    parts = enumerate(zip(columns, classifiers, factors.tolist()))
    return Setup(classifiers[0], tuple(ViewSetup(f"view {number}", *part) for number, part in parts), params)


class FusionClassifier(MethodEstimator):
    """One classifier for each view of the features, combined by a rule.

    estimator: None for Fisher's linear discriminant; a name such as "qda"; any scikit-learn classifier
        with probabilities; or a list with one for each view. Wrap a fitted one in `FrozenEstimator`.
    views: lists of columns, by position or name, which may overlap. By default, one for each feature.
    rule: "product", "sum", "max", "min", "median", "vote", "weighted-distance", "concatenation" or "stacking".
    weights: one for each view. A view whose features are all NaN abstains on that row.
    reports: "posterior", "density" or "kernel".
    prior: whether a fixed rule counts the priors exactly once.
    priors: None for the class frequencies, "equal", or a number for each class as a list or dictionary.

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
        prior: bool = True,
        priors: Any = None,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.rule = rule
        self.weights = weights
        self.reports = reports
        self.prior = prior
        self.priors = priors

    def _plan(self, n_labels: int) -> tuple[Method, Setup]:
        method = look_up({each.name: each for each in fusion.METHODS if not each.each}, self.rule, "rule")
        params = {param.name: getattr(self, param.name) for param in method.params}
        return method, _setup(self, self.estimator, self.views, self.weights, params)


class ComplementaryClassifier(MethodEstimator):
    """Hiraoka and Mishima's classifiers that trade hints. y is (n, n_labels).

    estimator: as for `FusionClassifier`; a list has one for each label. A frozen hint expert must have
        been fitted to X followed by the other labels, one-hot, with their classes sorted.
    experts: "independent" for one classifier for each hint, or "hint" for one that takes it as an input.
    beta: the relaxation. Below 1 it softens the experts.
    mediated: predict the most probable combination, and not each label's most probable class.
    priors: None, "equal", or a list with an entry for each label.

    With a single label there is no hint to trade, and this is the estimator alone.
    """

    def __init__(
        self,
        estimator: Any = None,
        experts: str = "independent",
        beta: float = 1.0,
        *,
        mediated: bool = False,
        priors: Any = None,
    ) -> None:
        self.estimator = estimator
        self.experts = experts
        self.beta = beta
        self.mediated = mediated
        self.priors = priors

    def _plan(self, n_labels: int) -> tuple[Method, Setup]:
        if n_labels == 1:
            return METHODS["concatenation"], _setup(self, self.estimator, [slice(None)], None, {})
        own = tuple(map(as_classifier, self.estimator)) if isinstance(self.estimator, list | tuple) else ()
        if own and len(own) != n_labels:
            raise ClassifuseError(f"There are {n_labels} labels, but {len(own)} estimators.")
        params = {"experts": self.experts, "beta": self.beta}
        setup = Setup(as_classifier(None if own else self.estimator), (), params, own)
        return METHODS["mediated" if self.mediated else "complementary"], setup


class SharedStructureClassifier(MethodEstimator):
    """Our own model for few samples: each label shifts the mean, and the rest is shrunk. y is (n, n_labels).

    decision: "marginals" for each label's most probable class, or "pair" for the best combination.
    unseen: whether combinations without training rows may be predicted.
    priors: None, "equal", or a list with an entry for each label.
    """

    def __init__(self, *, decision: str = "marginals", unseen: bool = False, priors: Any = None) -> None:
        self.decision = decision
        self.unseen = unseen
        self.priors = priors

    def _plan(self, n_labels: int) -> tuple[Method, Setup]:
        method = replace(METHODS["shared-structure"], labels=(1, METHODS["shared-structure"].labels[1]))
        return method, Setup(as_classifier(None), (), {"decision": self.decision, "unseen": self.unseen})


class MethodClassifier(MethodEstimator):
    """Any method by name, such as the baselines "combined", "separated", "hierarchical" and "bilinear".

    params: the method's parameters, as in a scene file. The rest is as for `FusionClassifier`.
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

    def _plan(self, n_labels: int) -> tuple[Method, Setup]:
        return method_named(self.method), _setup(self, self.estimator, self.views, self.weights, self.params or {})
