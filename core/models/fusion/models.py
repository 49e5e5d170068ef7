"""Fitted models for one label and several views."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Array
from ...base.errors import ClassifuseError
from ...base.jobs import in_chunks
from ...base.logspace import log, normalise, softmax
from ..classifiers.base import FittedClassifier
from ..classifiers.catalogue import classifier_kind, make_classifier
from ..classifiers.given import FittedGiven
from ..folds import Splitter, assign_folds, deal_folds
from ..model import Decision, Expert, Model, WorkedStep
from ..query import Query
from ..specification import Choice, Specification, View
from ..training import TrainingSet
from .distortion import Distortion
from .rules import RULES, Rule, fuse

SIDE_BY_SIDE_VALUES = 50_000  # in a view, on average
SIDE_BY_SIDE_WIDTH = 500  # features in the widest view
STACKING_FLOOR = -12.0  # a stacker sees no log-posterior below this, so that one outlier cannot rule it


@dataclass(frozen=True, eq=False)
class ViewExpert:
    view: View
    fitted: FittedClassifier
    distortion: Distortion | None = None

    def _answer(self, query: Query, what: str) -> tuple[Array, Array | None]:
        key = (self.fitted, self.distortion, what)
        if key not in query.reports:
            if what == "density":
                posterior, silent = self._answer(query, "posterior")
                query.reports[key] = self.fitted.without_priors(posterior), silent
            else:
                own = query.features(self.view.features)
                scores, silent = self.fitted.answer(own) if what == "posterior" else (self.fitted.kernel(own), None)
                query.reports[key] = self.distortion(scores, own) if self.distortion else scores, silent
        return query.reports[key]

    def held_out_report(self, training: TrainingSet, specification: Specification, folds: Splitter) -> Array:
        """(classes, n) log-posteriors for each training row, from a fit that did not see it."""
        report = training.held_out_reports(self.view.features, specification.classifier_of(self.view), folds)
        if self.distortion is None:
            return report
        return normalise(self.distortion(report, Query.of(training.data.features(self.view.features))))

    def report(self, query: Query, what: str = "posterior") -> Array:
        """(classes, n) logarithms of the "posterior", the "density" or the "kernel"."""
        return self._answer(query, what)[0]

    def lacks_data(self, query: Query) -> Array | None:
        if query.missing is None or self.fitted.reads_gaps:
            return None
        return np.asarray(query.missing[list(self.view.features)].all(axis=0))

    def abstains(self, query: Query, what: str = "posterior") -> Array | None:
        """(n,) true where the view has no data or its classifier no answer. None if that is nowhere."""
        lacking, silent = self.lacks_data(query), self._answer(query, what)[1]
        if lacking is None or silent is None:
            return silent if lacking is None else lacking
        return np.asarray(lacking | silent)


def fit_view_experts(training: TrainingSet, specification: Specification) -> list[ViewExpert]:
    """An expert for each view that is not muted."""
    views = [view for view in specification.views if view.weight]
    if not views:
        raise ClassifuseError("Every view has weight 0. Give one a weight.")
    _fit_side_by_side(training, [(view.features, specification.classifier_of(view)) for view in views])
    return [
        ViewExpert(
            view,
            training.fit_view(view.features, specification.classifier_of(view)),
            Distortion(view, training.data.features(view.features)) if view.distorted else None,
        )
        for view in views
    ]


def _fit_side_by_side(training: TrainingSet, wanted: list[tuple[tuple[int, ...], Choice]]) -> None:
    """Fit four or more views on several threads, for `training` to keep, if they are Gaussians of a middling size.

    Those leave the interpreter free, and gain little from BLAS's own threads.
    """
    if training.compresses:  # then each fit is a few small sums
        return
    wanted = sorted(wanted, key=lambda pair: -len(pair[0]))
    worthwhile = len(training.data) * sum(len(features) for features, _ in wanted) > SIDE_BY_SIDE_VALUES * len(wanted)
    if worthwhile and len(wanted[0][0]) <= SIDE_BY_SIDE_WIDTH and all(classifier_kind(c).gaussian for _, c in wanted):
        in_chunks(lambda part: training.fit_view(*wanted[part.start]), len(wanted), 1)


class ViewModel(Model):
    """What the models built from views have in common."""

    def __init__(self, view_experts: list[ViewExpert], reports: str = "posterior") -> None:
        self.view_experts, self.reports = view_experts, reports

    def classifiers(self) -> list[FittedClassifier]:
        return [expert.fitted for expert in self.view_experts]

    def speaking(self, query: Query) -> list[ViewExpert]:
        """Those that do not abstain at the query's first point."""
        masks = [expert.abstains(query, self.reports) for expert in self.view_experts]
        return [expert for expert, mask in zip(self.view_experts, masks) if mask is None or not mask[0]]

    def steps(self, query: Query) -> list[WorkedStep]:
        if not (speaking := self.speaking(query)):
            return []
        logs = np.stack([normalise(expert.report(query, self.reports))[:, 0] for expert in speaking])
        title = f"Each view's {self.reports}"
        if self.reports != "posterior":
            title += ", scaled to sum to 1"
        return [WorkedStep.of_logs(title, 0, logs, tuple(expert.view.name for expert in speaking))]

    def experts(self, label: int) -> list[Expert]:
        return [expert.report for expert in self.view_experts]


class Fusion(ViewModel):
    """A fixed rule. With the prior term on, densities and kernels are first multiplied by the priors."""

    def __init__(
        self, view_experts: list[ViewExpert], rule: Choice, reports: str, priors: Array, prior_term: bool
    ) -> None:
        super().__init__(view_experts, reports)
        self.rule = rule  # by name, so that a saved model finds a plugin's rule again
        self.priors, self.prior_term = priors, prior_term
        self.counted = priors  # what every report holds, and the prior term counts only once
        self.weights = np.array([[expert.view.weight] for expert in view_experts])
        self.shifts: Array | None = None  # (views, classes, 1), added to the reports
        if prior_term and reports != "posterior":
            self.shifts = np.tile(log(priors)[:, None], (len(view_experts), 1, 1))
        if prior_term and (reports != "posterior" or self._rule.prior_term):
            self._count_class_weights_once()
        # Saved outputs do not say which priors they hold, so only our own shift of them is known to repeat.
        saved = [expert.fitted for expert in view_experts if isinstance(expert.fitted, FittedGiven)]
        if reports == "posterior" and len(saved) == len(view_experts):
            self.counted = saved[0].prior_ratios / saved[0].prior_ratios.sum()

    @property
    def _rule(self) -> Rule:
        return RULES.named(self.rule.name, self.rule.plugin)

    def _count_class_weights_once(self) -> None:
        """Weights inside the experts are part of their priors, so all the experts are brought to the same ones."""
        own = [expert.fitted.class_weights for expert in self.view_experts]
        if declared := [np.log(weights) for weights in own if weights is not None]:
            common = np.mean(declared, axis=0)
            shifts = np.stack([common if weights is None else common - np.log(weights) for weights in own])[:, :, None]
            self.shifts = shifts if self.shifts is None else self.shifts + shifts
            self.priors = self.counted = softmax(log(self.priors) + common)

    def decide(self, query: Query) -> list[Decision]:
        scores = np.array([expert.report(query, self.reports) for expert in self.view_experts])
        if self.shifts is not None:
            scores += self.shifts
        weights, masks = self.weights, [expert.abstains(query, self.reports) for expert in self.view_experts]
        if any(mask is not None for mask in masks):
            weights = np.repeat(weights, query.n, axis=1)
            for row, mask in zip(weights, masks):
                if mask is not None:
                    row[mask] = 0
        return [fuse(self._rule.apply, scores, weights, self.counted if self.prior_term else None, self.priors)]

    def steps(self, query: Query) -> list[WorkedStep]:
        steps, term = super().steps(query), self._rule.prior_term
        if steps and self.prior_term and term:
            total = sum(expert.view.weight for expert in self.speaking(query))
            if shown := term(self.counted, total):
                steps.append(WorkedStep(shown[0], 0, shown[1][None], ("Priors",)))
        return steps


class Stacking(ViewModel):
    """Logistic regression on the views' log-posteriors for rows that they were not trained on."""

    def __init__(self, training: TrainingSet, specification: Specification) -> None:
        super().__init__(fit_view_experts(training, specification))
        data, first_release = training.data, specification.method.params["estimate"] == "1.0"
        self.log_priors = log(data.priors())[:, None]
        folds = deal_folds if first_release else assign_folds
        reports = [expert.held_out_report(training, specification, folds) for expert in self.view_experts]
        self.zeros = [STACKING_FLOOR if first_release else log_of_zero(report) for report in reports]
        inputs = replace(data, x=self._inputs(reports, Query.of(data)).T, missing=None, source=None)
        self.stacker = make_classifier(Choice("logistic")).fit(inputs)

    def _inputs(self, reports: Sequence[Array], query: Query) -> Array:
        parts = []
        for expert, report, zero in zip(self.view_experts, reports, self.zeros):
            if (lacking := expert.lacks_data(query)) is not None:
                report = np.where(lacking, self.log_priors, report)
            parts.append(np.where(report == -np.inf, zero, report))
        return np.asarray(np.maximum(np.vstack(parts), STACKING_FLOOR))

    def decide(self, query: Query) -> list[Decision]:
        reports = [normalise(expert.report(query)) for expert in self.view_experts]
        return [Decision.of(self.stacker.posterior(Query(self._inputs(reports, query))))]


def log_of_zero(reports: Array) -> float:
    """What a learned combination sees for a probability of 0: half the least that the expert ever gives.

    A forest's 0 means only that none of its trees voted for the class. As a huge negative logarithm, it would
    drown out the differences between the classes that did get votes.
    """
    return float(reports.min(where=reports > -np.inf, initial=0) - np.log(2))
