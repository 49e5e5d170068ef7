"""The product rule with its exponents learned, and the choice of its experts."""

import dataclasses
import heapq
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...base.arrays import Array
from ...base.jobs import checkpoint
from ...base.logspace import log, normalise, softmax
from ..classifiers.blackbox import is_frozen
from ..classifiers.catalogue import classifier_choice, is_given
from ..data import Data
from ..exponents import Exponents, learn_exponents
from ..folds import inner_folds
from ..model import Decision, WorkedStep
from ..query import Query
from ..specification import Choice, EstimatorChoice, Specification, View
from ..training import TrainingSet
from .models import ViewModel, fit_view_experts, log_of_zero

ALL_FEATURES = "All features"
MOST_ROWS = 50_000  # the exponents are few, so a sample of a large table settles them
MOST_REPORTS = 20_000_000  # experts × classes × rows, likewise
LEADING_SHARE = 0.1  # without an expert that gives this much of the product, the others get new exponents
MOST_FALLBACKS = 40
FALLBACK_ROWS = 4_000
WILD = 30.0  # nats by which an expert puts the true class behind its first choice
KNEE = 5.0  # nats behind the first choice, past which a tamed expert's reports grow only as a logarithm
LEAST_GAIN = 5.0  # nats of held-out loss, for taming to be worth a departure from the plain product

Absent = frozenset[int]


def _speaking(specification: Specification) -> list[View]:
    views = [view for view in specification.views if view.weight]
    return [replace(view, classifier=specification.classifier_of(view)) for view in views]


def _all_features(views: Sequence[View], classifier: Choice) -> list[View]:
    """One more view, of all their features, unless one of them is that already."""
    features = {feature for view in views for feature in view.features}
    if not views or any(set(view.features) == features and view.classifier == classifier for view in views):
        return []
    return [View(-1, ALL_FEATURES, tuple(sorted(features)), classifier)]


def learned_product_views(specification: Specification) -> list[View]:
    """Each view, and their commonest classifier on all the features, for where the views are far from independent."""
    views = _speaking(specification)
    fitted = [view for view in views if not is_given(view.classifier)]
    choices = Counter(specification.classifier_of(view) for view in fitted)
    users = [choice.estimator for choice in choices if isinstance(choice, EstimatorChoice)]
    # A user's estimator that was made for one view may not take the others' columns.
    if len(fitted) < 2 or (users and (len(choices) > 1 or is_frozen(users[0]))):
        return views
    return views + _all_features(fitted, choices.most_common(1)[0][0])


def auto_views(specification: Specification) -> list[View]:
    """A linear and a kernel expert for each view, and for all the features. Saved outputs stay as they are."""
    speaking, linear, kernel = _speaking(specification), classifier_choice("lda"), classifier_choice("kernel")
    fitted = [view for view in speaking if not is_given(view.classifier)]
    views = [replace(view, classifier=choice) for view in fitted for choice in (linear, kernel)]
    views += _all_features(views, linear)
    views += _all_features([*views, *speaking], kernel)
    named = [replace(view, name=f"{view.name}, {specification.classifier_of(view).name}") for view in views]
    return [view for view in speaking if is_given(view.classifier)] + named


def _tame(posterior: Array) -> Array:
    """Finite log-posteriors (classes, n) in the same order, with the far ones drawn in."""
    return np.asarray(-KNEE * np.log1p((posterior.max(axis=0) - posterior) / KNEE))


class _HeldOutReports:
    """The experts' log-densities for rows that they did not see, from which the exponents are learned."""

    def __init__(self, reports: Array, absent: Array, data: Data) -> None:
        self.reports, self.absent = reports, absent  # (experts, classes, n) and (experts, n)
        self.classes, self.counts = data.y[:, 0], data.counts

    def learn(self, without: Absent = frozenset()) -> Exponents:
        kept = np.array([expert not in without for expert in range(len(self.reports))])

        def learn_from(rows: Array | slice) -> Exponents:
            reports = (self.reports[kept] if without else self.reports)[:, :, rows]
            found = learn_exponents(reports, self.classes[rows], None if self.counts is None else self.counts[rows])
            exponents, shares = np.zeros((2, len(kept)))
            exponents[kept], shares[kept] = found.exponents, found.shares
            return Exponents(exponents, found.biases, shares, found.loss)

        found = learn_from(slice(None))
        # The rows that lack a leading expert will be decided by other exponents, so they should not set these.
        complete = np.asarray(~self.absent[_leading(found)].any(axis=0))
        if len(complete) / 3 <= complete.sum() < len(complete) and set(self.classes[complete]) == set(self.classes):
            return dataclasses.replace(learn_from(complete), loss=found.loss)
        return found

    def fallbacks(self, whole: Exponents) -> dict[Absent, Exponents]:
        """Exponents for doing without some leading experts. The likeliest to be needed come first."""
        found: dict[Absent, Exponents] = {frozenset(): whole}
        waiting: list[tuple[int, int, tuple[int, ...]]] = [(0, 0, ())]
        while waiting and len(found) <= MOST_FALLBACKS:
            cost, depth, experts = heapq.heappop(waiting)
            without = frozenset(experts)
            if without and (without in found or len(without) == len(self.reports)):
                continue
            if without:
                found[without] = self.learn(without)
            for rank, expert in enumerate(_leading(found[without])):
                heapq.heappush(waiting, (cost + rank + 1, depth + 1, (*experts, expert)))
        return found


def _leading(found: Exponents) -> list[int]:
    """The experts that the product could not do without, the strongest first."""
    order = np.argsort(-found.shares, kind="stable")
    return [int(expert) for expert in order if found.shares[expert] >= LEADING_SHARE]


class LearnedProduct(ViewModel):
    """Cicconet's product with an exponent for each expert.

    An absent expert contributes nothing. One that merely repeated it has an exponent near 0, so on such a row
    the exponents are those learned without the absent one.
    """

    def __init__(self, training: TrainingSet, specification: Specification, views: Sequence[View]) -> None:
        super().__init__(fit_view_experts(training, replace(specification, views=tuple(views))))
        self.priors = training.data.priors()
        self._finite_log_priors = np.log(np.where(self.priors > 0, self.priors, 1))
        most_rows = min(MOST_ROWS, MOST_REPORTS // (len(views) * len(self.priors)))
        sample = training.sample(most_rows)
        data, query = sample.data, Query.of(sample.data)

        reports = np.empty((len(views), len(self.priors), len(data)))
        absent = np.zeros((len(views), len(data)), bool)
        self.zeros = []
        for number, expert in enumerate(self.view_experts):
            checkpoint("Testing the experts", number / len(views))
            report = expert.held_out_report(sample, specification, inner_folds)
            if data.missing is not None and (lacking := expert.abstains(query, "density")) is not None:
                absent[number] = lacking
            self.zeros.append(log_of_zero(report[:, ~absent[number]]))
            reports[number] = self._evidence(report, self.zeros[-1])
            reports[number][:, absent[number]] = 0

        # A class of one row, or of one group, is never seen by the experts that report on it.
        usable = self.priors[data.y[:, 0]] > 0
        if not all(is_given(view.classifier) for view in views):
            usable &= sample.seen_when_held_out(inner_folds)
        if not usable.all():
            reports, absent, data = reports[:, :, usable], absent[:, usable], data.take(usable)
        self.tamed = [False] * len(views)
        self.whole = _HeldOutReports(reports, absent, data).learn()
        reports = self._tame_if_better(reports, absent, data)
        few = data.sample_rows(FALLBACK_ROWS)
        self._held_out = _HeldOutReports(reports[:, :, few], absent[:, few], data.take(few))

    def _tame_if_better(self, reports: Array, absent: Array, data: Data) -> Array:
        """A few rows on which it is wildly wrong can cost the best expert its exponent. Gives the reports in use."""
        log_priors, rows = self._finite_log_priors[:, None], np.arange(len(data))
        behind = reports.max(axis=1) - reports[:, data.y[:, 0], rows]
        wild = behind.max(axis=1, initial=0) > WILD
        if not wild.any():
            return reports
        tamed = reports.copy()
        for expert in np.flatnonzero(wild):
            tamed[expert] = np.where(absent[expert], 0, _tame(reports[expert] + log_priors) - log_priors)
        found = _HeldOutReports(tamed, absent, data).learn()
        if found.loss > self.whole.loss - LEAST_GAIN:
            return reports
        self.tamed, self.whole = wild.tolist(), found
        return tamed

    @cached_property
    def fallbacks(self) -> dict[Absent, Exponents]:
        return self._held_out.fallbacks(self.whole)

    def __getstate__(self) -> dict[str, Any]:
        """A saved model gets the fallbacks, and not the reports on training rows that they are learned from."""
        state = {**vars(self), "fallbacks": self.fallbacks}
        state.pop("_held_out", None)
        return state

    def _evidence(self, posterior: Array, zero: float, tamed: bool = False) -> Array:
        """(classes, n) finite log-densities. A probability of exactly 0 must not veto."""
        if posterior.min(initial=0) == -np.inf:
            posterior = np.where(posterior == -np.inf, zero, normalise(posterior))
        if tamed:
            posterior = _tame(posterior)
        return np.asarray(posterior - self._finite_log_priors[:, None])

    def _exponents_by_point(self, absent: Array) -> list[tuple[Exponents, Array]]:
        """Each set of exponents in use, with the positions of its points. `absent` is (experts, n)."""
        found, waiting = [], [(frozenset[int](), self.whole, np.arange(absent.shape[1]))]
        while waiting:
            without, exponents, points = waiting.pop()
            for expert in _leading(exponents):
                lacking = absent[expert, points]
                if lacking.any() and (fallback := self.fallbacks.get(without | {expert})):
                    waiting.append((without | {expert}, fallback, points[lacking]))
                    points = points[~lacking]
            if len(points):
                found.append((exponents, points))
        return found

    def _absent(self, query: Query) -> Array | None:
        masks = [expert.abstains(query) for expert in self.view_experts]
        if all(mask is None for mask in masks):
            return None
        return np.stack([np.zeros(query.n, bool) if mask is None else mask for mask in masks])

    def decide(self, query: Query) -> list[Decision]:
        absent = self._absent(query)
        exponents, biases = self.whole.exponents[:, None], self.whole.biases[:, None]
        if absent is not None:
            exponents, biases = np.repeat(exponents, query.n, axis=1), np.repeat(biases, query.n, axis=1)
            for found, points in self._exponents_by_point(absent):
                exponents[:, points], biases[:, points] = found.exponents[:, None], found.biases[:, None]
            exponents[absent] = 0
            biases[:, absent.all(axis=0)] = 0

        scores = np.zeros((len(self.priors), query.n))
        for expert, zero, tamed, exponent in zip(self.view_experts, self.zeros, self.tamed, exponents):
            evidence = self._evidence(expert.report(query), zero, tamed)
            evidence *= exponent
            scores += evidence
        scores += biases + log(self.priors)[:, None]
        return [Decision.of(scores)]

    def exponents(self) -> list[tuple[str, float]]:
        return [(expert.view.name, float(value)) for expert, value in zip(self.view_experts, self.whole.exponents)]

    def steps(self, query: Query) -> list[WorkedStep]:
        speaking, absent = self.speaking(query), self._absent(query)
        if not speaking:
            return []
        found = self.whole if absent is None else self._exponents_by_point(absent[:, :1])[0][0]
        exponents = dict(zip(self.view_experts, found.exponents))
        names, logs = [], []
        for expert, zero, tamed in zip(self.view_experts, self.zeros, self.tamed):
            if expert in speaking:
                report = expert.report(query)[:, :1]
                if tamed:
                    report = self._evidence(report, zero, tamed) + log(self.priors)[:, None]
                names.append(f"{exponents[expert]:.2f} × {expert.view.name}" + (", tamed" if tamed else ""))
                logs.append(normalise(report)[:, 0])
        total = sum(exponents[expert] for expert in speaking)
        term = softmax(found.biases + log(self.priors) - total * self._finite_log_priors)
        return [
            WorkedStep.of_logs("Each expert's exponent and posterior", 0, np.stack(logs), tuple(names)),
            WorkedStep("The prior term and the learned bias, scaled to sum to 1", 0, term[None], ("Priors",)),
        ]
