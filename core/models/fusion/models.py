"""Fitted models for one label and several views."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Array
from ...base.errors import ClassifuseError
from ...base.logspace import log, normalise, softmax
from ..classifiers.base import FittedClassifier
from ..classifiers.catalogue import make_classifier
from ..model import Decision, Expert, Model, WorkedStep
from ..query import Query
from ..specification import Choice, Specification, View
from ..training import TrainingSet
from .rules import RULES, fuse

STACKING_FLOOR = -12.0  # a stacker sees no log-posterior below this, so that one outlier cannot rule it


@dataclass(frozen=True, eq=False)
class ViewExpert:
    view: View
    fitted: FittedClassifier

    def report(self, query: Query, what: str = "posterior") -> Array:
        """(classes, n) logarithms of the "posterior", the "density" or the "kernel"."""
        key = (self.fitted, what)
        if key not in query.reports:
            own = query.features(self.view.features)
            if what == "posterior":
                query.reports[key] = self.fitted.posterior(own)
            elif what == "density":
                query.reports[key] = self.fitted.density(own)
            else:
                query.reports[key] = self.fitted.kernel(own)
        return query.reports[key]

    def absent(self, query: Query) -> Array:
        """(n,) true where the view has no data."""
        if query.missing is None:
            return np.zeros(query.n, bool)
        return np.asarray(query.missing[list(self.view.features)].all(axis=0))


def fit_view_experts(training: TrainingSet, specification: Specification) -> list[ViewExpert]:
    """An expert for each view that is not muted."""
    views = [view for view in specification.views if view.weight]
    if not views:
        raise ClassifuseError("Every view has weight 0. Give one a weight.")
    return [ViewExpert(view, training.fit_view(view.features, specification.classifier_of(view))) for view in views]


class ViewModel(Model):
    """What the models built from views have in common."""

    def __init__(self, view_experts: list[ViewExpert], reports: str = "posterior") -> None:
        self.view_experts, self.reports = view_experts, reports

    def classifiers(self) -> list[FittedClassifier]:
        return [expert.fitted for expert in self.view_experts]

    def steps(self, query: Query) -> list[WorkedStep]:
        present = [expert for expert in self.view_experts if not expert.absent(query)[0]]
        if not present:
            return []
        values = np.stack([softmax(expert.report(query, self.reports))[:, 0] for expert in present])
        title = f"Each view's {self.reports}"
        if self.reports != "posterior":
            title += ", scaled to sum to 1"
        return [WorkedStep(title, 0, values, tuple(expert.view.name for expert in present))]

    def experts(self, label: int) -> list[Expert]:
        return [expert.report for expert in self.view_experts]


class Fusion(ViewModel):
    """A fixed rule. With the prior term on, densities and kernels are first multiplied by the priors."""

    def __init__(self, view_experts: list[ViewExpert], rule: Choice, reports: str, priors: Array | None) -> None:
        super().__init__(view_experts, reports)
        self.rule = rule  # by name, so that a saved model finds a plugin's rule again
        self.priors = priors
        self.weights = np.array([[expert.view.weight] for expert in view_experts])

    def decide(self, query: Query) -> list[Decision]:
        scores = np.stack([expert.report(query, self.reports) for expert in self.view_experts])
        if self.priors is not None and self.reports != "posterior":
            scores += log(self.priors)[:, None]
        weights = self.weights
        if query.missing is not None:
            weights = weights * ~np.stack([expert.absent(query) for expert in self.view_experts])
        return [fuse(RULES.named(self.rule.name, self.rule.plugin).apply, scores, weights, self.priors)]


class Stacking(ViewModel):
    """Logistic regression on the views' log-posteriors for rows that they were not trained on."""

    def __init__(self, training: TrainingSet, specification: Specification) -> None:
        super().__init__(fit_view_experts(training, specification))
        data = training.data
        self.log_priors = log(data.priors())[:, None]
        reports = [
            training.held_out_reports(expert.view.features, specification.classifier_of(expert.view))
            for expert in self.view_experts
        ]
        rows = Query(data.x.T, missing=None if data.missing is None else data.missing.T)
        inputs = replace(data, x=self._inputs(reports, rows).T, missing=None, names=None)
        self.stacker = make_classifier(Choice("logistic")).fit(inputs)

    def _inputs(self, reports: Sequence[Array], query: Query) -> Array:
        parts = [
            np.where(expert.absent(query), self.log_priors, report)
            for expert, report in zip(self.view_experts, reports)
        ]
        return np.asarray(np.maximum(np.vstack(parts), STACKING_FLOOR))

    def decide(self, query: Query) -> list[Decision]:
        reports = [normalise(expert.report(query)) for expert in self.view_experts]
        return [Decision.of(self.stacker.posterior(Query(self._inputs(reports, query))))]
