"""Fitted models for one label and several views."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..classifiers.base import Constant, Scorer
from ..classifiers.catalogue import make_classifier
from ..data import Data
from ..errors import ClassifuseError
from ..logspace import Array, log, normalise, softmax
from ..methods.declaration import ViewSetup
from ..model import Expert, Model, Step, Verdict
from ..query import Query
from .rules import Rule, fuse

STACKING_FOLDS = 5
STACKING_FLOOR = -12.0  # a stacker sees no log-posterior below this, so that one outlier cannot rule it


@dataclass(frozen=True, eq=False)
class FittedView:
    name: str
    columns: tuple[int, ...]
    scorer: Scorer
    weight: float

    def report(self, query: Query, what: str = "posterior") -> Array:
        """(classes, n) log scores; `what` names a method of `Scorer`."""
        key = (self.scorer, what)
        if key not in query.memo:
            query.memo[key] = getattr(self.scorer, what)(query.features(self.columns))
        return query.memo[key]

    def absent(self, query: Query) -> Array:
        """(n,) true where the view has no data."""
        if query.missing is None:
            return np.zeros(query.n, bool)
        return np.asarray(query.missing[list(self.columns)].all(axis=0))


def fit_views(data: Data, views: Sequence[ViewSetup]) -> list[FittedView]:
    """Each view learns from the rows where it has data. Methods fitted to the same data share the fits."""
    if not any(view.weight for view in views):
        raise ClassifuseError("Every view has weight 0. Give one a weight.")
    fitted = []
    for view in views:
        key = (view.columns, view.classifier)
        if key not in data.memo:
            data.memo[key] = _fit_view(data, view)
        fitted.append(FittedView(view.name, view.columns, data.memo[key], view.weight))
    return fitted


def _fit_view(data: Data, view: ViewSetup) -> Scorer:
    own = data.features(view.columns)
    if own.missing is not None and (absent := own.missing.all(axis=1)).any():
        priors = data.priors()
        if absent.all():
            return Constant(priors)
        # A class that this view never saw keeps its imputed rows, or the view would veto it everywhere.
        unseen = np.bincount(own.y[~absent, 0], minlength=len(priors)) == 0
        own = replace(own.take(~absent | unseen[own.y[:, 0]]), tilt=None).with_priors([priors])
    return view.classifier.fit(own)


class ViewModel(Model):
    """What the models built from views have in common."""

    views: list[FittedView]
    reports = "posterior"

    def steps(self, query: Query) -> list[Step]:
        views = [view for view in self.views if view.weight and not view.absent(query)[0]]
        if not views:
            return []
        values = np.stack([softmax(view.report(query, self.reports))[:, 0] for view in views])
        title = f"Each view's {self.reports}" + ("" if self.reports == "posterior" else ", scaled to sum to 1")
        return [Step(title, 0, values, tuple(view.name for view in views))]

    def experts(self, label: int) -> list[Expert]:
        return [view.report for view in self.views if view.weight]


class Fusion(ViewModel):
    """A fixed rule. With the prior term on, densities and kernels are first multiplied by the priors."""

    def __init__(self, views: list[FittedView], rule: Rule, reports: str, priors: Array | None) -> None:
        self.views = [view for view in views if view.weight]
        self.rule, self.reports, self.priors = rule, reports, priors
        self.weights = np.array([[view.weight] for view in self.views])

    def decide(self, query: Query) -> list[Verdict]:
        scores = np.stack([view.report(query, self.reports) for view in self.views])
        if self.priors is not None and self.reports != "posterior":
            scores += log(self.priors)[:, None]
        weights = self.weights
        if query.missing is not None:
            weights = weights * ~np.stack([view.absent(query) for view in self.views])
        return [fuse(self.rule, scores, weights, self.priors)]


class Stacking(ViewModel):
    """Logistic regression on the views' log-posteriors for rows that they were not trained on."""

    def __init__(self, data: Data, views: Sequence[ViewSetup]) -> None:
        speaking = [view for view in views if view.weight] or views
        self.views, self.log_priors = fit_views(data, speaking), log(data.priors())[:, None]
        fold = data.folds(STACKING_FOLDS, np.random.RandomState(0))
        if not fold.any():
            raise ClassifuseError("Stacking needs at least two groups, to hold one out.")
        inputs = np.empty((len(data), len(speaking) * data.sizes[0]))
        for held in (fold == number for number in range(fold.max() + 1)):
            query = Query(data.x[held].T, missing=None if data.missing is None else data.missing[held].T)
            inputs[held] = self._inputs(fit_views(data.take(~held), speaking), query).T
        self.stacker = make_classifier("logistic", {}).fit(replace(data, x=inputs, missing=None, names=None))

    def _inputs(self, views: list[FittedView], query: Query) -> Array:
        parts = [np.where(view.absent(query), self.log_priors, normalise(view.report(query))) for view in views]
        return np.asarray(np.maximum(np.vstack(parts), STACKING_FLOOR))

    def decide(self, query: Query) -> list[Verdict]:
        return [Verdict.of(self.stacker.posterior(Query(self._inputs(self.views, query))))]
