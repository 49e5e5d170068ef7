"""Adding rules and classifiers, from a script or from an installed plugin."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.logspace import log, normalise
from ..base.registry import PLUGINS
from .classifiers.blackbox import BlackBox
from .classifiers.catalogue import CLASSIFIERS, ClassifierKind
from .classifiers.weighting import fit_weighted
from .fusion.methods import fixed_rule_method
from .fusion.rules import RULES, Opinions, Outcome, Rule
from .registry import METHODS

UNKNOWN_COST = 500  # nanoseconds a point and class: a forest's, so that a slow plugin still gets a quick draft


def register_rule(
    name: str, function: Callable[[Array], ArrayLike], *, title: str = "", summary: str = "", formula: str = ""
) -> None:
    """Add a fixed rule, to be offered wherever the built-in ones are.

    Parameters
    ----------
    name : str
        What scenes, commands and estimators call it: letters, digits, hyphens and underscores.
    function : callable
        Takes log-posteriors of shape (n_views, n, n_classes), and returns scores of shape (n, n_classes).
        The largest score wins. It gets only the views that do not abstain on those rows. To give
        probabilities, a row's scores are scaled to sum to 1; if any is negative, they are taken as logarithms.
    title, summary, formula : str, optional
        What the window shows for it.

    See Also
    --------
    register_classifier
    """
    _check(name, function)
    method = fixed_rule_method(name, title or name, summary, formula)
    METHODS.add(replace(method, plugin=PLUGINS.owner_of(function)))
    RULES.add(Rule(name, partial(_apply, name, function)))


def register_classifier(name: str, factory: Callable[[], Any], *, title: str = "", summary: str = "") -> None:
    """Add a classifier, to be offered wherever the built-in ones are.

    Parameters
    ----------
    name : str
        What scenes, commands and estimators call it: letters, digits, hyphens and underscores.
    factory : callable
        Takes no arguments, and returns a new scikit-learn classifier that has `predict_proba`. Give a random
        one a fixed `random_state`, or the window and an exported model will differ.
    title, summary : str, optional
        What the window shows for it.

    See Also
    --------
    register_rule
    """
    _check(name, factory)
    make = partial(BlackBox, partial(_train, name, factory), compares_rows=True)
    plugin = PLUGINS.owner_of(factory)
    CLASSIFIERS.add(
        ClassifierKind(
            name, title or name, summary, make, (), UNKNOWN_COST, thread_safe=False, keeps_rows=True, plugin=plugin
        )
    )


def _check(name: str, function: object) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]*", name):
        raise ClassifuseError(f"A name may hold only letters, digits, hyphens and underscores, unlike {name!r}.")
    if not callable(function):
        raise ClassifuseError(f"“{name}” must be registered with a function, not with {function!r}.")


def _train(name: str, factory: Callable[[], Any], x: Array, y: Array, weights: Array | None) -> Any:
    try:
        estimator = factory()
        fit_weighted(estimator, x, y, weights)
        estimator.predict_proba(x[:1])
    except Exception as error:
        raise ClassifuseError(f"The classifier “{name}” failed ({type(error).__name__}: {error}).") from error
    return estimator


def _call(name: str, function: Callable[[Array], ArrayLike], log_posteriors: Array) -> Array:
    """(classes, n) scores, from log-posteriors (views, classes, n)."""
    given = np.ascontiguousarray(log_posteriors.transpose(0, 2, 1))
    try:
        scores = np.asarray(function(given), float)
    except Exception as error:
        raise ClassifuseError(f"The rule “{name}” failed ({type(error).__name__}: {error}).") from error
    if scores.shape != given.shape[1:]:
        raise ClassifuseError(f"The rule “{name}” gave scores of the shape {scores.shape}, not {given.shape[1:]}.")
    if not (scores < np.inf).all():
        raise ClassifuseError(f"The rule “{name}” gave a score that is NaN or +inf.")
    return scores.T


def _apply(name: str, function: Callable[[Array], ArrayLike], opinions: Opinions) -> Outcome:
    log_posteriors, speaking = normalise(opinions.scores, axis=1), opinions.weights > 0
    scores = np.empty(log_posteriors.shape[1:])
    if speaking.shape[1] == 1:
        scores[:] = _call(name, function, log_posteriors[speaking[:, 0]])
    else:
        patterns, pattern_of_point = np.unique(speaking, axis=1, return_inverse=True)
        for number, views in enumerate(patterns.T):
            points = pattern_of_point.ravel() == number
            scores[:, points] = _call(name, function, log_posteriors[views][:, :, points])

    def log_scores() -> Array:
        logs = np.where((scores < 0).any(axis=0), scores, log(np.maximum(scores, 0)))
        logs[:, logs.max(axis=0) == -np.inf] = 0  # no class scored at all
        return logs

    return Outcome(scores == scores.max(axis=0), log_scores)
